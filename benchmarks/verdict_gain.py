"""What verdicts are worth, in a simulation that answers from the true events.

    python benchmarks/verdict_gain.py study.yaml recordings.tsv --new new --counts 10 25 50 100

Run it in the folder of a finished study of one model. It answers the first questions of the
review page, or as many on random moments, and trains again. Clip mAP is that of the final model
on the folder `--new`; without one it is cross-validated, against all the true events. The study
is left with the last of these verdicts.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from snakemake.utils import update_config

from field import events_near, present, read_events
from weaksound.audio.waveforms import read_waveform
from weaksound.cli.run import WORKFLOW_ROOT
from weaksound.core.clips import Clips
from weaksound.core.grid import Grid
from weaksound.core.tables import read_tables
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.files import CorpusFiles
from weaksound.evaluation.metrics import mean_average_precision
from weaksound.features.kinds import make_extractor
from weaksound.listening.suspect_questions import plan_review
from weaksound.models.stored import StoredModel
from weaksound.study.loading import load_settings
from weaksound.study.plan import RunKey, fold_runs
from weaksound.study.settings import Study
from weaksound.study.steps import corpus, runs
from weaksound.tagging.fold_files import FoldFiles
from weaksound.tagging.held_out import moments_of

VERDICTS = "simulated_verdicts.csv"


def cross_validated(study: Study, truth: pd.DataFrame) -> float:
    """Train and score each fold."""
    keys = fold_runs(study, "tagging", study.models)
    for key in keys:
        runs.train(study, key).execute()
        runs.score(study, key).execute()
    table = read_tables(key.folder(study) / "held_out.csv" for key in keys)
    scores = table.pivot(index="path", columns="class", values="score")
    return mean_average_precision(
        present(truth, list(scores.index), list(scores)), scores.to_numpy()
    )


def on_new_files(study: Study, folder: Path) -> Callable[[], float]:
    """Return what trains the final model and tests it. The features are computed once."""
    key, files = RunKey(study.models[0]), sorted(folder.glob("*.wav"))
    model = StoredModel.load(runs.model_file(study, key._replace(fold=0)))
    ((kind, spec),) = model.features.items()
    extractor = make_extractor(spec, model.encoders.get(kind))
    clips = Clips.of(extractor(read_waveform(file, extractor.sample_rate)) for file in files)
    labels = present(
        read_events(folder.with_suffix(".tsv")), [file.name for file in files], model.classes
    )

    def measure() -> float:
        runs.train_final(study, key).execute()
        scores = StoredModel.load(runs.model_file(study, key)).score(
            {kind: clips}, {kind: Grid.of_step(1)}
        )
        return mean_average_precision(labels, scores.presence)

    return measure


def main() -> None:
    """Print a CSV row for each choice of moments and number of verdicts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overlay", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--new", type=Path)
    parser.add_argument("--counts", type=int, nargs="+", default=[10, 25, 50, 100])
    options = parser.parse_args()
    config = yaml.safe_load((WORKFLOW_ROOT / "config.yaml").read_text())
    update_config(config, yaml.safe_load(options.overlay.read_text()))
    config["corpora"][config["corpus"]]["verdicts"] = VERDICTS
    study, truth = load_settings(config), read_events(options.truth)
    measure = (
        on_new_files(study, options.new) if options.new else lambda: cross_validated(study, truth)
    )

    def answer(moments: pd.DataFrame) -> pd.DataFrame:
        rows = moments[["path", "class", "seconds"]]
        heard = [len(events_near(truth, *row)) > 0 for row in rows.to_numpy()]
        table = rows.assign(present=heard)
        table.to_csv(VERDICTS, index=False)
        # A study remembers the verdicts that it has read, so this takes a new one.
        corpus.annotate(load_settings(config)).execute()
        return table

    answer(pd.DataFrame(columns=["path", "class", "seconds"]))
    print("moments,verdicts,yes,clip_map", f"none,0,0,{measure():.4f}", sep="\n", flush=True)
    loaded, most = Corpus.load(CorpusFiles.below(study.folder)), max(options.counts)
    folds = [
        FoldFiles.below(key.folder(study)) for key in fold_runs(study, "tagging", study.models)
    ]
    queue, _ = plan_review(loaded, moments_of(loaded, folds), most)
    rng = np.random.default_rng(0)
    drawn = loaded.recordings.sample(most, replace=True, random_state=rng)
    drawn["class"], drawn["seconds"] = (
        rng.choice(loaded.classes, most),
        rng.uniform(0, drawn["seconds"]).round(2),
    )
    for name, moments in (("page", queue), ("random", drawn)):
        for count in options.counts:
            yes = answer(moments.head(count))["present"].sum()
            print(f"{name},{count},{yes},{measure():.4f}", flush=True)


if __name__ == "__main__":
    main()
