"""What the benchmarks on field recordings share: running the commands, and reading the truth."""

import json
import resource
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

NEAR_SECONDS = 0.5


def weaksound(folder: Path, *arguments: str) -> tuple[str, float]:
    """Run the command in `folder`, and return what it printed and its CPU-seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [str(Path(sys.executable).with_name("weaksound")), *arguments]
    printed = subprocess.check_output(command, cwd=folder, text=True)
    return printed, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def read_events(path: Path) -> pd.DataFrame:
    """Return a DCASE table's events."""
    return pd.read_csv(path, sep="\t").dropna()


def events_near(
    truth: pd.DataFrame, name: str, label: str, at: float, within: float = NEAR_SECONDS
) -> pd.Index:
    """Return the events of one class, in one file, that are near a moment."""
    own = truth[(truth["filename"] == name) & (truth["event_label"] == label)]
    return own.index[(own["onset"] - within <= at) & (at <= own["offset"] + within)]


def present(truth: pd.DataFrame, names: list[str], classes: list[str]) -> np.ndarray:
    """Return (files, classes) labels."""
    counts = pd.crosstab(truth["filename"], truth["event_label"])
    return np.asarray(counts.reindex(index=names, columns=classes, fill_value=0) > 0)


def summarise(runs: Iterable[dict[str, Any]]) -> None:
    """Print each run as JSON when it arrives. Then give each model's figures over the seeds."""
    rows = []
    for run in runs:
        print(json.dumps(run), flush=True)
        rows.append(run)
    for model, own in pd.DataFrame(rows).drop(columns="seed").groupby("model", sort=False):
        table = own.drop(columns="model").astype(float).agg(["median", "mean", "min", "max"])
        print(f"{model}, {len(own)} seeds", table.T.round(3).to_string(), sep="\n")
