"""What out-of-fold scores say about the tags: which are missing, and where to listen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from weaksound.core.clips import Array
from weaksound.core.grid import Grid

MAX_SUSPECTS = 10_000
APART_SECONDS = 1.5
"""Moments that are closer than this count as one."""
_SAME_SOUND_SECONDS = 3
_PEAKS_PER_PAIR = 3


def best_moments(
    steps: Array,
    grid: Grid,
    seconds: float,
    classes: Sequence[str],
    verdicts: pd.DataFrame,
) -> pd.DataFrame:
    """Return each class's best few peaks in one recording: class, seconds, score and rank.

    No peak lies at a moment that one of `verdicts` is about.
    """
    times = np.minimum(grid.centres(np.arange(len(steps))), seconds)
    reach = max(1, round(_SAME_SOUND_SECONDS / grid.step))
    left = np.where(steps == maximum_filter1d(steps, 2 * reach + 1, axis=0), steps, -1)
    judged = zip(verdicts["class"], verdicts["onset"], verdicts["offset"], strict=True)
    for label, onset, offset in judged:
        is_near = (onset - times < _SAME_SOUND_SECONDS) & (times - offset < _SAME_SOUND_SECONDS)
        left[is_near, list(classes).index(label)] = -1
    by_rank, columns = [], np.arange(len(classes))
    for rank in range(_PEAKS_PER_PAIR):
        best = left.argmax(axis=0)
        by_rank.append((columns, times[best], left[best, columns], np.full(len(best), rank)))
        left[abs(times[:, None] - times[best]) < _SAME_SOUND_SECONDS] = -1
    column, at, score, ranks = map(np.concatenate, zip(*by_rank, strict=True))
    kept = score >= 0
    return pd.DataFrame(
        {
            "class": np.array(classes, object)[column[kept]],
            "seconds": at[kept].round(2),
            "score": score[kept].astype(float),
            "rank": ranks[kept],
        }
    )


def suspects(held_out: pd.DataFrame, verdicts: pd.DataFrame, instead: pd.DataFrame) -> pd.DataFrame:
    """Return the untagged pairs that one model scores highest, best first.

    A pair that a listener has confirmed is left out. One that was denied has its best other
    moment, which `instead` gives.
    """
    keys = ["path", "class"]
    by_pair = held_out[~held_out["tagged"]].groupby(keys, sort=False)
    pairs = by_pair.agg(score=("score", "mean"), seconds=("seconds", "first"))
    confirmed = verdicts.groupby(keys)["present"].any()
    others = instead[instead["rank"] == 0].set_index(keys)[["score", "seconds"]]
    others = others[
        others.index.isin(pairs.index) & others.index.isin(confirmed.index[~confirmed.astype(bool)])
    ]
    kept = pairs[~pairs.index.isin(confirmed.index)]
    ranked = pd.concat([kept, others] if len(others) else [kept]).sort_values(
        "score", ascending=False, kind="stable"
    )
    return ranked.head(MAX_SUSPECTS).reset_index().assign(model=held_out["model"].iloc[0])
