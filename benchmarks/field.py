"""What the benchmarks on field recordings share: running the commands, and reading the truth."""

import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd


def weaksound(folder: Path, *arguments: str) -> tuple[str, float]:
    """Run the command in `folder`, and return what it printed and its CPU-seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [str(Path(sys.executable).with_name("weaksound")), *arguments]
    printed = subprocess.check_output(command, cwd=folder, text=True)
    return printed, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def read_events(path: Path) -> pd.DataFrame:
    """Return a DCASE table's events."""
    return pd.read_csv(path, sep="\t").dropna()


def present(truth: pd.DataFrame, names: list[str], classes: list[str]) -> np.ndarray:
    """Return (files, classes) labels."""
    counts = pd.crosstab(truth["filename"], truth["event_label"])
    return np.asarray(counts.reindex(index=names, columns=classes, fill_value=0) > 0)
