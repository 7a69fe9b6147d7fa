"""Train on one part of a natural corpus and find the events in the other, by the commands alone.

    python benchmarks/natural.py AUDIO TRAIN.tsv TEST.tsv SCRATCH --collar 0.02 --seeds 0 1 2

Both tables are DCASE's: filename, onset, offset and event_label. With --tags, TRAIN is a table of
tags instead. `onset_f1` is `event_f1` without its test of the offsets.
"""

import argparse
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd

from field import read_events, summarise, weaksound
from weaksound.evaluation.matching import count_matches


def onset_f1(found: pd.DataFrame, truth: pd.DataFrame, collar: float) -> float:
    """Match events one to one by their onsets."""
    keys, hits = ["filename", "event_label"], 0
    found_of = dict(list(found.groupby(keys)["onset"]))
    for key, onsets in truth.groupby(keys)["onset"]:
        true, own = (
            np.sort(times)[:, None].repeat(2, 1) for times in (onsets, found_of.get(key, []))
        )
        hits += count_matches(true, own, collar)
    return 2 * hits / (len(found) + len(truth))


def measure(options: argparse.Namespace, model: str, seed: int) -> dict[str, float]:
    """Return the figures of one model and seed."""
    scratch, audio, test = options.scratch, options.audio.resolve(), options.test.resolve()
    labels = {"tags" if options.tags else "annotations": str(options.train.resolve())}
    corpora = {"natural": {"source": str(audio), "classes": options.classes} | labels}
    overlay = {"corpus": "natural", "corpora": corpora, "study": f"{model}{seed}", "seed": seed}
    scratch.mkdir(parents=True, exist_ok=True)
    (scratch / "natural.yaml").write_text(json.dumps(overlay))
    file = f"results/{model}{seed}/final/{model}.h5"
    how = "--forceall", "-q", "all", "--cores", "1", "--configfile", "natural.yaml"
    _, training = weaksound(scratch, "run", file, *how)

    files = [str(audio / name) for name in pd.read_csv(test, sep="\t")["filename"].unique()]
    gap = [] if options.gap is None else ["--gap", str(options.gap)]
    printed, predicting = weaksound(scratch, "predict", file, *files, "--format", "csv", *gap)
    found = pd.read_csv(io.StringIO(printed)).rename(columns={"class": "event_label"})
    found["filename"] = found["path"].map(lambda path: Path(path).name)
    against = "--truth", str(test), "--collar", str(options.collar), "--json", *gap
    figures = json.loads(weaksound(scratch, "evaluate", file, *files, *against)[0])
    truth = read_events(test)
    truth = truth[truth["event_label"].isin(options.classes or truth["event_label"])]
    names = "event_f1", "count_error", "psds1", "psds2", "clip_map"
    return {name: figures[name] for name in names} | {
        "onset_f1": onset_f1(found, truth, options.collar),
        "training_cpu_seconds": training,
        "predict_times_real_time": 3600 * figures["hours"] / predicting,
    }


def main() -> None:
    """Print each run's figures as JSON, and then their median and range for each model."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("audio", "train", "test", "scratch"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--tags", action="store_true")
    parser.add_argument("--classes", nargs="+")
    parser.add_argument("--collar", type=float, default=0.2)
    parser.add_argument("--gap", type=float)
    parser.add_argument("--models", nargs="+", default=["pretrained", "mil"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    options = parser.parse_args()
    summarise(
        {"model": model, "seed": seed} | measure(options, model, seed)
        for model in options.models
        for seed in options.seeds
    )


if __name__ == "__main__":
    main()
