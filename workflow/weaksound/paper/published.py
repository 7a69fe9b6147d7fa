"""The accuracies that Meire et al. (2019) state for NAR, and ours beside them."""

from pathlib import Path

import pandas as pd

_CELL = ["model", "n_tr", "n_lbl", "n_ovl"]


def published(figure: int) -> pd.DataFrame:
    """Return the values that the paper's text gives for one of its figures."""
    table = pd.read_csv(Path(__file__).with_name("published.csv"))
    return table[table["figure"] == figure].drop(columns="figure")


def beside_paper(scores: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """Return each published value with our mean and deviation, empty for a cell we did not run."""
    ours = scores.groupby(_CELL)["accuracy"].agg(accuracy="mean", std="std").round(1).reset_index()
    theirs = paper.rename(columns={"accuracy": "paper_accuracy", "std": "paper_std"})
    table = theirs.merge(ours, on=_CELL, how="left")
    return table[[*_CELL, "accuracy", "std", "paper_accuracy", "paper_std", "note"]]
