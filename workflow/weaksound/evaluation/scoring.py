"""Applying a trained model to a fold's test recordings and test mixtures."""

from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.clips import Array, Clips
from weaksound.corpus.catalogue import Corpus
from weaksound.evaluation.metrics import mean_average_precision
from weaksound.features.reading import read_recordings, read_segments
from weaksound.models.stored import StoredModel
from weaksound.storage import open_hdf5


def _test_clips(features: dict[str, Path], split: pd.DataFrame) -> tuple[Array, dict[str, Clips]]:
    rows = np.flatnonzero(split["set"] == "test")
    return rows, {kind: read_recordings(path, rows) for kind, path in features.items()}


def classify_test_recordings(
    model: StoredModel, corpus: Corpus, features: dict[str, Path], split: pd.DataFrame
) -> pd.DataFrame:
    """Return a row per test recording: its class, the predicted one, and ``score:<class>``."""
    rows, clips = _test_clips(features, split)
    scores, table = model.classify(clips), corpus.recordings.iloc[rows].reset_index(drop=True)
    decisions = pd.DataFrame(
        {
            "path": table["path"],
            "group": table["group"].where(table["group"] != "", table["digest"]),
            "label": table["label"],
            "predicted": np.array(model.classes)[scores.argmax(axis=1)],
        }
    )
    return decisions.join(pd.DataFrame(scores, columns=[f"score:{c}" for c in model.classes]))


def score_test_mixtures(model: StoredModel, segments: dict[str, Path]) -> float:
    """Return the mean average precision on the test segments, with all their labels."""
    with open_hdf5(next(iter(segments.values())), "segments") as file:
        event_classes = file["test/event_class"][:]
    truth = (event_classes[:, :, None] == np.arange(len(model.classes))).any(axis=1)
    scores = model.tag({kind: read_segments(path, "test") for kind, path in segments.items()})
    return mean_average_precision(truth, scores)


def tag_test_recordings(
    model: StoredModel, corpus: Corpus, features: dict[str, Path], split: pd.DataFrame
) -> pd.DataFrame:
    """Return a row per test recording and class: whether it is tagged, its score, and when."""
    rows, clips = _test_clips(features, split)
    scores = model.tag(clips)
    peaks = np.full(scores.shape, np.nan)
    if model.scores_frames:
        frames = np.stack([model.score_frames(clip).argmax(axis=0) for clip in clips["mel"]])
        with open_hdf5(features["mel"], "recordings") as file:
            peaks = frames * file.attrs["hop_seconds"]
    return pd.DataFrame(
        {
            "path": corpus.recordings["path"].to_numpy()[rows].repeat(len(model.classes)),
            "class": np.tile(model.classes, len(rows)),
            "tagged": corpus.label_matrix()[rows].ravel(),
            "score": scores.ravel().astype(float),
            "seconds": peaks.ravel().round(2),
        }
    )
