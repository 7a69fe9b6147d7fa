"""A search from one exemplar a class, in a simulation that answers from the true events.

    python benchmarks/search.py ARCHIVE ARCHIVE.tsv NEW NEW.tsv SCRATCH --seeds 0 1 2 > curve.csv

Both tables are DCASE's, and only the files that they list are used. Each exemplar is an event of
the archive, drawn by the seed, with a second to either side. Each round answers ten questions a
class: the page's first, or as many random moments. Clip mAP is that of the final model on NEW.
"""

import argparse
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from field import events_near, present, read_events, weaksound
from weaksound.audio.wav_writing import write_wav
from weaksound.audio.waveforms import read_excerpts
from weaksound.detector.scorer import Scorer
from weaksound.evaluation.metrics import mean_average_precision
from weaksound.models.stored import StoredModel
from weaksound.store.recording import OpenRecording

ANSWERS_PER_CLASS, ROUNDS, MARGIN_SECONDS = 10, 3, 1
COLUMNS = ["path", "class", "seconds"]


class NewRecordings:
    """Test recordings. Every model of one study reads the same vectors, so they are made once."""

    def __init__(self, folder: Path, table: Path) -> None:
        self._folder, self._truth = folder, read_events(table)
        self._names = list(pd.read_csv(table, sep="\t")["filename"].unique())
        self._rows: list[OpenRecording] = []

    def clip_map(self, model: Path) -> float:
        """Return it over the classes that they hold."""
        scorer = Scorer(StoredModel.load(model))
        if not self._rows:
            for name in self._names:
                with scorer.read(self._folder / name, for_events=False) as recording:
                    in_memory = {key: rows[:] for key, rows in recording.rows.items()}
                    self._rows.append(replace(recording, rows=in_memory))
        scores = np.vstack([scorer.score(recording).presence for recording in self._rows])
        labels = present(self._truth, self._names, scorer.model.classes)
        return mean_average_precision(labels, scores)


def write_exemplars(folder: Path, audio: Path, truth: pd.DataFrame, seed: int) -> None:
    """Cut one event of each class."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    events = truth.groupby("event_label").sample(random_state=seed)
    for name, onset, offset, label in events.itertuples(index=False):
        span = np.array([[max(0, onset - MARGIN_SECONDS), offset + MARGIN_SECONDS]])
        (samples,), rate = read_excerpts(audio / name, span)
        write_wav(folder / f"{label}.wav", samples, rate, "FLOAT")


def random_questions(scratch: Path, classes: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """Return a round of moments that are spread evenly over the archive's time."""
    files = pd.read_csv(scratch / "results/search/archive/manifest.csv")
    labels = classes * ANSWERS_PER_CLASS
    drawn = files.sample(len(labels), replace=True, weights="seconds", random_state=rng)
    return drawn.assign(**{"class": labels, "seconds": rng.uniform(0, drawn["seconds"]).round(2)})


def main() -> None:
    """Print a CSV row for each seed, choice of questions and round."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("archive", "archive_truth", "new", "new_truth", "scratch"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--model", default="pretrained")
    parser.add_argument("--questions", nargs="+", default=["page", "random"])
    options = parser.parse_args()
    scratch, truth = options.scratch, read_events(options.archive_truth)
    classes, model = sorted(set(truth["event_label"])), f"results/search/final/{options.model}.h5"
    if not (scratch / "archive").exists():
        (scratch / "archive").mkdir(parents=True)
        for name in pd.read_csv(options.archive_truth, sep="\t")["filename"].unique():
            (scratch / "archive" / name).symlink_to(options.archive.resolve() / name)
    entry = {"archive": "archive", "exemplars": "exemplars", "verdicts": "verdicts.csv"}
    review = {"questions": ANSWERS_PER_CLASS * len(classes), "megabytes": 100}
    overlay = {"corpus": "search", "corpora": {"search": entry}, "models": options.model}
    (scratch / "search.yaml").write_text(json.dumps(overlay | {"review": review}))
    new = NewRecordings(options.new, options.new_truth)

    print("seed,questions,answers_per_class,yeses_per_class,clip_map", flush=True)
    for seed in options.seeds:
        write_exemplars(scratch / "exemplars", options.archive, truth, seed)
        for choice in options.questions:
            rng, rows = np.random.default_rng(seed), list[tuple[object, ...]]()
            for round_ in range(ROUNDS + 1):
                verdicts = pd.DataFrame(rows, columns=[*COLUMNS, "present"])
                verdicts.to_csv(scratch / "verdicts.csv", index=False)
                asks_page = choice == "page" and round_ < ROUNDS
                how = "-q", "all", "--cores", "1", "--configfile", "search.yaml"
                weaksound(scratch, "run", "reports/questions.csv" if asks_page else model, *how)
                counts = np.array([len(verdicts), verdicts["present"].sum()]) / len(classes)
                clip_map = new.clip_map(scratch / model)
                print(f"{seed},{choice},{counts[0]:g},{counts[1]:.1f},{clip_map:.4f}", flush=True)
                if asks_page:
                    asked = pd.read_csv(scratch / "reports/questions.csv")
                else:
                    asked = random_questions(scratch, classes, rng)
                moments = asked[COLUMNS].itertuples(index=False)
                rows += [(*own, len(events_near(truth, *own)) > 0) for own in moments]


if __name__ == "__main__":
    main()
