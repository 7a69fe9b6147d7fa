"""Classes that last, such as rain or an engine.

The heads look for the few rows that stand out in a tagged recording, and would find
only the edges of such a sound. Here every row inherits its recording's tags. A class counts as
lasting if that tells most held-out rows apart, and the recordings about as well as the others do.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.heads import apply
from weaksound.detector.linear.regression import regress_on_rows
from weaksound.detector.linear.spooled_clips import SpooledClips
from weaksound.models.shared.ranking import areas_under_roc


class Lasting(NamedTuple):
    """Which classes last, and each fold's weights for all of them."""

    is_lasting: Array
    fits: list[Array]


def find_lasting(
    clips: SpooledClips, peaks: Array, smoothed_rows: int, hop_seconds: float
) -> Lasting | None:
    """Return None if no class lasts. `peaks` are the heads' held-out clip scores."""
    is_long = clips.lengths >= max(tuning.LASTING_SECONDS / hop_seconds, tuning.LASTING_LEAST_ROWS)
    long_tags = clips.tags[is_long].sum(axis=0)
    # Where most recordings of a class are short, a call fills them as rain would.
    may_last = (2 * long_tags > clips.tags.sum(axis=0)) & (long_tags >= tuning.FOLDS)
    if not may_last.any():
        return None
    stride = max(smoothed_rows // 3, clips.lengths.sum() // tuning.LASTING_ROWS, 1)
    vectors = [uniform_filter1d(rows, smoothed_rows, axis=0)[::stride].copy() for _, rows in clips]
    counts = [len(rows) for rows in vectors]
    rows, labels = np.concatenate(vectors), clips.tags.repeat(counts, axis=0)
    folds = np.repeat([clip.fold for clip in clips.clips], counts)

    _, held_out = _cross_validate(rows, labels, ~labels, folds)
    by_clip = np.split(held_out, np.cumsum(counts)[:-1])
    levels = np.stack([np.quantile(logits, 0.75, axis=0) for logits in by_clip])
    to_match = areas_under_roc(clips.tags, peaks) - tuning.LASTING_SLACK
    is_lasting = (
        may_last
        & (areas_under_roc(labels, held_out) > tuning.LASTING_AUC)
        & (areas_under_roc(clips.tags, levels) > to_match)
    )
    if not is_lasting.any():
        return None
    # The sound need not fill its recording. So a tagged one's rows count for it if they are nearer
    # to its best than to the usual row, and otherwise not at all.
    best = np.repeat([logits.max(axis=0) for logits in by_clip], counts, axis=0)
    is_heard = held_out > (best + np.median(held_out, axis=0)) / 2
    fits, _ = _cross_validate(rows, labels & is_heard, ~labels, folds)
    return Lasting(is_lasting, fits)


def _cross_validate(
    vectors: Array, present: Array, absent: Array, folds: Array
) -> tuple[list[Array], Array]:
    """Return each fold's weights and the held-out logits, with both answers weighing the same."""
    fits, held_out = [], np.zeros(present.shape, np.float32)
    for fold in range(tuning.FOLDS):
        positive, negative = (
            (marks / (2 * marks.sum(axis=0).clip(1))).astype(np.float32)
            for marks in (present[folds != fold], absent[folds != fold])
        )
        fits.append(
            regress_on_rows(vectors[folds != fold], positive, negative, tuning.LASTING_PENALTY)
        )
        held_out[folds == fold] = apply(fits[-1], vectors[folds == fold])
    return fits, held_out
