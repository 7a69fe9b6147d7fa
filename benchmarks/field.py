"""What the benchmarks on field recordings share: running the commands, and reading the truth."""

import resource
import subprocess
import sys
from pathlib import Path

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


def overlapping(events: pd.DataFrame, others: pd.DataFrame, *keys: str) -> float:
    """Return the share of `events` that overlap one of `others` with the same `keys`."""
    pairs = events.reset_index().merge(others, on=list(keys), suffixes=("", "_other"))
    hits = pairs.query("onset < offset_other and onset_other < offset")
    return float(hits["index"].nunique() / max(len(events), 1))
