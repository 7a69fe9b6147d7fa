"""Time and memory against the hours of audio, however they are cut into files.

    python benchmarks/scaling.py scratch/ --model mil --hours 1 10 --seconds 5 1800

The audio is noise at 16 kHz with chirps of five classes. Each file has one class and its tag.
"""

import argparse
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import chirp

from field import weaksound

RATE, CLASSES, SECONDS_PER_CHIRP = 16_000, 5, 30
PITCHES = 500 * 1.6 ** np.arange(CLASSES)


def write_corpus(folder: Path, count: int, seconds: int) -> None:
    """Write recordings/ and tags.csv. With few files, there are fewer classes."""
    (folder / "recordings").mkdir(parents=True)
    rng, times, rows = np.random.default_rng(0), np.arange(RATE // 2) / RATE, ["filename,tags"]
    for number in range(count):
        label, samples = (
            number % min(CLASSES, max(1, count // 4)),
            0.01 * rng.standard_normal(seconds * RATE, np.float32),
        )
        for start in rng.integers(len(samples) - RATE, size=max(1, seconds // SECONDS_PER_CHIRP)):
            pitch = PITCHES[label] * rng.uniform(0.9, 1.1)
            samples[start : start + len(times)] += 0.03 * chirp(times, pitch, 0.5, 1.3 * pitch)
        soundfile.write(folder / f"recordings/{number}.wav", samples, RATE)
        rows.append(f"{number}.wav,class{label}")
    (folder / "tags.csv").write_text("\n".join(rows))


def main() -> None:
    """Print, as CSV, the seconds and peak memory of the features and of one fold's training."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--model", nargs="+", default=["mil", "pretrained"])
    parser.add_argument("--hours", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--seconds", type=int, nargs="+", default=[5, 1800])
    options = parser.parse_args()
    print("model,hours,file_seconds,features_s,features_mb,train_s,train_mb")
    for hours in options.hours:
        for seconds in options.seconds:
            count = max(4, hours * 3600 // seconds)  # four folds need four files
            write_corpus(
                folder := options.scratch / "corpus", count, length := hours * 3600 // count
            )
            for model in options.model:
                entry = {"source": "recordings", "tags": "tags.csv"}
                (folder / "my.yaml").write_text(
                    json.dumps({"corpus": "c", "corpora": {"c": entry}, "study": model})
                )
                weaksound(
                    folder,
                    "run",
                    f"results/{model}/tagging/{model}/fold0/model.h5",
                    "-q",
                    "all",
                    "-c1",
                    "--configfile",
                    "my.yaml",
                )
                costs = []
                for rule in ("recording_features", "train"):
                    files = folder.glob(f"results/{model}/benchmarks/{rule}/**/*.tsv")
                    jobs = pd.concat(pd.read_csv(file, sep="\t") for file in files)
                    costs += [jobs["s"].sum(), jobs["max_rss"].max()]
                print(model, hours, length, *(f"{cost:.0f}" for cost in costs), sep=",", flush=True)
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
