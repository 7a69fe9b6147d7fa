"""Timed labels and verdicts as every model can learn from them: by rows, or as more clips."""

import math

import numpy as np
import pandas as pd

from weaksound.core.clips import Array, Clips
from weaksound.labels.label import VERDICT_SECONDS
from weaksound.models.base import Labelled, TimedLabel

_MARGIN_SECONDS, _LEAST_SECONDS, _MOST_GAP_SECONDS = 0.05, 0.3, 10


def timed_labels_of(
    known: pd.DataFrame, lengths: Array, hop_seconds: float
) -> tuple[TimedLabel, ...]:
    """Return the `known` annotations in rows of features."""
    clips, spans = known["clip"].to_numpy(), _spans(known) / hop_seconds
    # The rows whose middle it covers, or else the one that its own middle lies in.
    starts = (
        np.minimum(spans[:, 0].round(), spans.mean(axis=1)).astype(int).clip(0, lengths[clips] - 1)
    )
    ends = spans[:, 1].round().astype(int).clip(starts + 1, lengths[clips])
    fields = clips, known["label"], starts, ends, known["present"], known["reviewed"]
    return tuple(map(TimedLabel._make, zip(*(field.tolist() for field in fields), strict=True)))


def excerpts_of(known: pd.DataFrame, whole: Labelled, hop_seconds: float) -> Labelled | None:
    """Return clips cut at the times in the `known` annotations."""
    excerpts, classes = [], np.arange(whole.labels.shape[1])
    for clip, of_clip in known.groupby("clip"):
        labels = (of_clip[["label"]].to_numpy() == classes) & of_clip[["present"]].to_numpy()
        timed = labels[~of_clip["reviewed"]].any(axis=0)
        # Verdicts alone say nothing of the rest of a recording.
        is_exhaustive = timed.any() and not (whole.labels[clip] & ~timed).any()
        frames, spans = whole.clips[clip], _spans(of_clip)
        excerpts.append(cut_excerpts(frames, spans, labels, hop_seconds, gaps=is_exhaustive))
    return Labelled.join(*excerpts) if excerpts else None


def _spans(known: pd.DataFrame) -> Array:
    """Return each row's onset and offset. A verdict without edges gets a margin around its time."""
    lacks_edges = known["reviewed"] & (known["onset"] == known["offset"])
    margins = lacks_edges.to_numpy()[:, None] * [-VERDICT_SECONDS, VERDICT_SECONDS]
    return np.asarray(known[["onset", "offset"]].to_numpy() + margins, float)


def cut_excerpts(
    clip: Array, spans: Array, labels: Array, hop_seconds: float, *, gaps: bool
) -> Labelled:
    """Return a clip of each of the (events, 2) `spans`, and perhaps of the `gaps`.

    An excerpt has the (events, classes) `labels` of the events that it overlaps. A gap has none.
    """
    pad = np.maximum(_MARGIN_SECONDS, (_LEAST_SECONDS - np.ptp(spans, axis=1)) / 2)
    starts = ((spans[:, 0] - pad) / hop_seconds).astype(int).clip(0, len(clip) - 1)
    ends = np.ceil((spans[:, 1] + pad) / hop_seconds).astype(int).clip(starts + 1, len(clip))
    cuts = sorted(set(zip(starts, ends, strict=True)))
    tags = [
        labels[(spans[:, 0] < end * hop_seconds) & (spans[:, 1] >= start * hop_seconds)].any(axis=0)
        for start, end in cuts
    ]
    clips = [clip[start:end] for start, end in cuts]

    if gaps:
        covered = np.zeros(len(clip), bool)
        for start, end in cuts:
            covered[start:end] = True
        for start, end in np.flatnonzero(np.diff(~covered, prepend=0, append=0)).reshape(-1, 2):
            if (seconds := (end - start) * hop_seconds) >= _LEAST_SECONDS:
                count = min(math.ceil(seconds / _MOST_GAP_SECONDS), end - start)
                clips += np.array_split(clip[start:end], count)
    tags += [np.zeros_like(labels[0])] * (len(clips) - len(tags))
    return Labelled(Clips.of(clips), np.stack(tags))
