"""The bring-your-own path, end to end, on mixtures whose true events are known.

    python benchmarks/own_recordings.py path/to/dcase2016_task2_train scratch/

Writes 500 mixtures as WAV files with two of their five tags, trains `mil` from the table, and
scores it on 200 mixtures of other recordings. Only the documented commands are used.
"""

import argparse
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import sed_eval
import soundfile

from weaksound.audio.waveforms import read_waveform
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.corpus.index import annotate, index_audio, listed_files
from weaksound.corpus.listing import list_corpus
from weaksound.corpus.settings import CorpusSettings
from weaksound.corpus.splits import split_corpus
from weaksound.evaluation.metrics import mean_average_precision
from weaksound.paper.mixing.layouts import draw_events, place_events, render

RATE = 44_100
PATTERN = r"(?:^|/)(?P<label>[A-Za-z]+)\d{3}\.wav$"
OVERLAY = "{corpus: mixed, corpora: {mixed: {source: train, tags: tags.csv}}, models: [mil]}"
MODEL = "results/mixed/final/mil.h5"


def write_mixtures(
    corpus: Corpus, pool: pd.Series, folder: Path, count: int, overlap: int
) -> pd.DataFrame:
    """Mix five recordings of `pool` at a time, and return a row per event."""
    folder.mkdir(parents=True)
    waveforms = [read_waveform(path, RATE) for path in locate(corpus.root, corpus.recordings)]
    lengths, rng = np.array([len(waveform) for waveform in waveforms]), np.random.default_rng(count)
    draws, rows = draw_events(np.flatnonzero(pool), lengths, segments=count, events=5, rng=rng), []
    for number, draw in enumerate(draws):
        onsets, name = place_events(lengths[draw], overlap), f"{number:03d}.wav"
        soundfile.write(folder / name, render([waveforms[i] for i in draw], onsets), RATE, "FLOAT")
        rows += [
            (name, onset / RATE, (onset + lengths[i]) / RATE, corpus.recordings["label"][i])
            for i, onset in zip(draw, onsets, strict=True)
        ]
    return pd.DataFrame(rows, columns=["filename", "onset", "offset", "event_label"])


def segment_f1(truth: pd.DataFrame, estimate: Path, classes: list[str]) -> float:
    """Return sed_eval's micro-averaged F1 on one-second segments; it reads our file itself."""
    metrics = sed_eval.sound_event.SegmentBasedMetrics(classes, time_resolution=1.0)
    found = sed_eval.io.load_event_list(str(estimate))
    for name, events in truth.groupby("filename"):
        metrics.evaluate(events.to_dict("records"), found.filter(filename=f"test/{name}"))
    return float(metrics.results_overall_metrics()["f_measure"]["f_measure"])


def main() -> None:
    """Print the three figures as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--overlap", type=int, default=0)
    parser.add_argument("--cores", default="2")
    options = parser.parse_args()
    work: Path = options.work

    def weaksound(*arguments: str) -> str:
        command = [str(Path(sys.executable).with_name("weaksound")), *arguments]
        return subprocess.check_output(command, cwd=work, text=True)

    entry = CorpusSettings(source=str(options.events), pattern=PATTERN)
    listing = list_corpus(options.events, "events", entry)
    audio = index_audio(options.events, listed_files(listing), max_minutes=1).audio
    corpus = annotate("events", options.events, listing, audio)
    unseen = split_corpus(corpus, fold=0, parts=4, seed=0)["set"] == "test"
    train = write_mixtures(corpus, ~unseen, work / "train", 500, options.overlap)
    test = write_mixtures(corpus, unseen, work / "test", 200, options.overlap)
    kept = train.groupby("filename").sample(2, random_state=0)
    kept.groupby("filename")["event_label"].agg(",".join).to_csv(work / "tags.csv")
    (work / "mixed.yaml").write_text(OVERLAY)

    targets = "reports/tagging.pdf", MODEL
    weaksound("run", *targets, "--quiet", "--cores", options.cores, "--configfile", "mixed.yaml")
    scores = pd.read_csv(io.StringIO(weaksound("predict", MODEL, "test")))[corpus.classes]
    truth = pd.crosstab(test["filename"], test["event_label"])[corpus.classes] > 0
    (work / "events.txt").write_text(weaksound("predict", MODEL, "test", "--events"))
    present = set(zip(train["filename"], train["event_label"], strict=True))
    suspects = pd.read_csv(work / "reports/suspects.csv").head(100)
    figures = {
        "mean_average_precision": mean_average_precision(truth.to_numpy(), scores.to_numpy()),
        "withheld_in_first_100": len(
            present & set(zip(suspects["path"], suspects["class"], strict=True))
        ),
        "segment_f1": segment_f1(test, work / "events.txt", corpus.classes),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
