"""How a survey scales: its disk, memory and time, on one core and on two, and after a kill.

    python benchmarks/survey.py scratch/ --hours 100 --parts store cores kill search

The audio is noise at 8 kHz with chirps of three classes, in files of a minute, no two alike. It
takes 58 MB an hour, and is deleted at the end.
"""

import argparse
import filecmp
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import chirp

RATE, FILE_SECONDS, SITES = 8000, 60, 10
PITCHES = {"low": 400, "middle": 900, "high": 2000}
TABLES = ["detections.csv", "files.csv", "survey.csv"]
PARTS = ["store", "cores", "kill", "search"]
WEAKSOUND = [
    sys.executable,
    "-c",
    "import sys; from weaksound.cli.main import main; sys.exit(main())",
]
FIRST_MODEL, RETRAINED_MODEL = "../results/c/final/mil.h5", "../results/c/final/retrained.h5"


class Cost(NamedTuple):
    """Of a command and all that it starts. The memory is that of the largest process."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def write_recording(path: Path, seconds: int, seed: int) -> str:
    """Write noise with a chirp of one class, or of none, and return that class."""
    rng, label = np.random.default_rng(seed), [*PITCHES, ""][seed % 4]
    samples = 0.01 * rng.standard_normal(seconds * RATE, np.float32)
    if label:
        times, start = np.arange(RATE // 2) / RATE, rng.integers(len(samples) - RATE)
        sound = 0.05 * chirp(times, PITCHES[label], 0.5, 1.3 * PITCHES[label])
        samples[start : start + len(sound)] += sound
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)
    return label


def archive_names(count: int) -> Iterator[str]:
    """Name files as recorders do that wake every ten minutes."""
    for number in range(count):
        start = datetime(2024, 5, 1) + timedelta(minutes=10 * (number // SITES))
        yield f"{number % SITES:03}/{start:%Y%m%d_%H%M%S}.WAV"


def start(folder: Path, *arguments: str) -> subprocess.Popen[bytes]:
    """Start weaksound in a working directory of its own."""
    folder.mkdir(exist_ok=True)
    with (folder / "output.txt").open("w") as output:
        return subprocess.Popen(
            [*WEAKSOUND, *arguments], cwd=folder, stdout=output, stderr=output, process_group=0
        )


def run(folder: Path, *arguments: str) -> Cost:
    """Run weaksound to its end."""
    began = time.perf_counter()
    _, status, usage = os.wait4(start(folder, *arguments).pid, 0)
    if status:
        sys.exit(f"It failed; see {folder / 'output.txt'}")
    seconds = time.perf_counter() - began
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def survey(model: str = FIRST_MODEL, cores: int = 2) -> list[str]:
    """Return the arguments that survey the archive."""
    return ["survey", model, "../season", "--cores", str(cores)]


def prepare(scratch: Path, hours: int) -> None:
    """Write the archive, and train two models on the axes of one study."""
    for seed, name in enumerate(archive_names(hours * 3600 // FILE_SECONDS), 1000):
        write_recording(scratch / "season" / name, FILE_SECONDS, seed)
    tags = [f"{n}.wav,{write_recording(scratch / f'tagged/{n}.wav', 10, n)}" for n in range(80)]
    (scratch / "tags.csv").write_text("\n".join(["filename,tags", *tags]))
    settings = {
        "corpus": "c",
        "corpora": {"c": {"source": "tagged", "tags": "tags.csv", "archive": "season"}},
        "variants": {"retrained": {"model": "mil", "penalty": 0.01}},
        "folds": 2,
    }
    (scratch / "my.yaml").write_text(json.dumps(settings))
    models = [model.removeprefix("../") for model in (FIRST_MODEL, RETRAINED_MODEL)]
    run(scratch, "run", *models, "--cores", "2", "--configfile", "my.yaml")


def report(name: str, value: object) -> None:
    """Print one line of results."""
    if isinstance(value, Cost):
        value = f"{value.seconds:.1f} s, {value.cpu_seconds:.1f} CPU-s, {value.megabytes:.0f} MB"
    print(f"{name}: {value}", flush=True)


def shards_in(folder: Path) -> list[Path]:
    """Return the files of vectors that are whole."""
    return list(folder.glob("results/*/archive/features/[0-9]*.h5"))


def files_computed(folder: Path, since: float) -> int:
    """Return how many files the shards' jobs have computed since some time, by their logs."""
    logs = folder.glob("results/*/logs/archive_features/*.log")
    text = "".join(log.read_text() for log in logs if log.stat().st_mtime > since)
    return sum(map(int, re.findall(r"computed (\d+) of", text)))


def measure_kill(scratch: Path, whole: Path) -> None:
    """Kill a survey once half of its shards are done, finish it, and compare it with `whole`."""
    folder = scratch / "killed"
    process = start(folder, *survey())
    while len(shards_in(folder)) < len(shards_in(whole)) / 2 and process.poll() is None:
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    report("shards done at the kill", f"{len(shards_in(folder))} of {len(shards_in(whole))}")
    killed = time.time()
    run(folder, *survey(), "--unlock")
    report("the rest, after the kill", run(folder, *survey()))
    report("files computed after the kill", files_computed(folder, killed))
    same, *_ = filecmp.cmpfiles(folder / "reports", whole / "reports", TABLES, shallow=False)
    report("tables that are the same, byte for byte", f"{len(same)} of {len(TABLES)}")


def measure_store(scratch: Path, folder: Path, hours: int) -> None:
    """Measure what the finished survey in `folder` keeps, and what each later change costs."""
    kept = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    report("MB kept for an hour, with reports, logs and records", f"{kept / 1e6 / hours:.1f}")

    run(folder, "predict", FIRST_MODEL, "../season/000", "--format", "csv")
    predicted = pd.read_csv(folder / "output.txt", dtype=str)
    found = pd.read_csv(folder / "reports/detections.csv", dtype=str).query("site == '000'")
    columns = ["time", "onset", "offset", "class", "score"]
    is_same = np.array_equal(predicted[columns], found[columns])
    report(f"the {len(found)} events of one site are those of predict", is_same)

    report("nothing has changed", run(folder, *survey()))
    since = time.time()
    report("a retrained model", run(folder, *survey(RETRAINED_MODEL)))
    report("files computed for it", files_computed(folder, since))
    write_recording(scratch / "season/000/20240401_000000.WAV", FILE_SECONDS, 999)
    report("one more file", run(folder, *survey(RETRAINED_MODEL)))
    report("files computed for it", files_computed(folder, since))


def measure_search(scratch: Path) -> None:
    """Search the archive from one exemplar a class, for three rounds of 50 answers."""
    folder, rows = scratch / "searched", ["filename,class,seconds,present"]
    for seed, label in enumerate(PITCHES):
        write_recording(folder / f"exemplars/{label}.wav", 3, seed)
    entry = {"archive": "../season", "exemplars": "exemplars", "verdicts": "verdicts.csv"}
    settings = {"corpus": "c", "corpora": {"c": entry}, "models": "mil"}
    (folder / "my.yaml").write_text(json.dumps(settings))
    names = archive_names(len(list((scratch / "season").rglob("*.WAV"))))
    class_of = {name: [*PITCHES, ""][seed % 4] for seed, name in enumerate(names, 1000)}
    for title in ("the first page", "a round", "a round", "a round"):
        (folder / "verdicts.csv").write_text("\n".join(rows))
        report(title, run(folder, "run", "reports/review.html", "-c2", "--configfile", "my.yaml"))
        for path, label, at in pd.read_csv(folder / "reports/questions.csv").head(50).to_numpy():
            rows.append(f"{path},{label},{at},{class_of[path] == label}")


def main() -> None:
    """Print a line for each measure."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--hours", type=int, default=100)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    (scratch := options.scratch / "survey").mkdir(parents=True)
    prepare(scratch, options.hours)
    if "search" in options.parts:
        measure_search(scratch)
    if {"store", "cores", "kill"} & set(options.parts):
        two_cores = run(whole := scratch / "whole", *survey())
        report(f"{options.hours} hours in {len(shards_in(whole))} shards, two cores", two_cores)
        if "cores" in options.parts:
            report("one core", one_core := run(scratch / "one_core", *survey(cores=1)))
            report("two cores against one", f"{one_core.seconds / two_cores.seconds:.2f}")
        if "kill" in options.parts:
            measure_kill(scratch, whole)
        if "store" in options.parts:
            measure_store(scratch, whole, options.hours)
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
