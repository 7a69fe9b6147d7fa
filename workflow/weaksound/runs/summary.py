"""What one run's stored scores come to: a table of its test recordings, and a summary."""

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.core.scores import Scores
from weaksound.evaluation.metrics import mean_average_precision


def class_table(
    recordings: pd.DataFrame, classes: list[str], scores: Scores, labels: Array
) -> pd.DataFrame:
    """Return a row per recording: its class, the predicted one, and ``score:<class>``."""
    decisions = pd.DataFrame(
        {
            "path": recordings["path"],
            "group": units_of(recordings),
            "label": np.array(classes)[labels.argmax(axis=1)],
            "predicted": np.array(classes)[scores.shares.argmax(axis=1)],
        }
    )
    return decisions.join(pd.DataFrame(scores.shares, columns=[f"score:{c}" for c in classes]))


def tag_table(
    recordings: pd.DataFrame, classes: list[str], scores: Scores, labels: Array
) -> pd.DataFrame:
    """Return a row per clip and class: whether it is tagged, its score, and when."""
    grid = scores.row_grid
    firsts = recordings["start"].map(grid.row_at).to_numpy()[:, None] * grid.step
    seconds = np.minimum(firsts + scores.peak_seconds(), recordings[["end"]].to_numpy())
    return pd.DataFrame(
        {
            "path": recordings["path"].to_numpy().repeat(len(classes)),
            "class": np.tile(classes, len(recordings)),
            "tagged": labels.ravel(),
            "score": scores.presence.ravel().astype(float),
            "seconds": seconds.ravel().round(2),
            "start": recordings["start"].to_numpy().repeat(len(classes)),
            "end": recordings["end"].to_numpy().repeat(len(classes)),
        }
    )


def summarise(
    scores: dict[str, Scores], labels: dict[str, Array], *, tagged: bool
) -> dict[str, float | None]:
    """Return the headline measure of each test set."""
    scored, truth = scores["recordings"], labels["recordings"]
    summary: dict[str, float | None] = {}
    if tagged:
        summary["clip_map"] = (
            mean_average_precision(truth, scored.presence) if truth.any() else None
        )
    else:
        correct = scored.shares.argmax(axis=1) == truth.argmax(axis=1)
        summary["accuracy"] = 100 * int(correct.sum()) / len(correct)
    if "mixtures" in scores:
        presence = scores["mixtures"].presence
        summary["mixture_map"] = mean_average_precision(labels["mixtures"], presence)
    return summary


def units_of(recordings: pd.DataFrame) -> pd.Series:
    """Return what is resampled as one: a group, or else a recording with its copies."""
    first_digest = recordings["digest"].groupby(recordings["original"]).transform("first")
    return recordings["group"].where(recordings["group"] != "", first_digest)
