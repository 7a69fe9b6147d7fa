"""Timed labels as more training clips, so that every model learns from them."""

import math

import numpy as np

from weaksound.clips import Array, Clips
from weaksound.models.base import Labelled

_MARGIN_SECONDS, _LEAST_SECONDS, _MOST_GAP_SECONDS = 0.05, 0.3, 10


def cut_excerpts(
    clip: Array, spans: Array, labels: Array, untimed: Array, hop_seconds: float
) -> Labelled:
    """Return a clip of each of the (events, 2) `spans`, and of the stretches between them.

    An excerpt has the (events, classes) `labels` of all the events that it overlaps. The stretches
    between have none, and are left out if the recording has `untimed` tags, which may lie there.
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

    if not untimed.any():
        covered = np.zeros(len(clip), bool)
        for start, end in cuts:
            covered[start:end] = True
        for start, end in np.flatnonzero(np.diff(~covered, prepend=0, append=0)).reshape(-1, 2):
            if (seconds := (end - start) * hop_seconds) >= _LEAST_SECONDS:
                parts = min(math.ceil(seconds / _MOST_GAP_SECONDS), end - start)
                clips += np.array_split(clip[start:end], parts)
    tags += [np.zeros_like(untimed)] * (len(clips) - len(tags))
    return Labelled(Clips.of(clips), np.stack(tags))
