"""Statistics of the training features, gathered without a copy of them."""

from collections.abc import Callable

import numpy as np

from weaksound.core.clips import Array, Clips

_EMPTY_BAND = 1e-4


def band_means(clips: Clips) -> Array:
    """Return each band's mean, floored so that an empty band's round-off is not magnified."""
    means = clips.frames.mean(axis=0, dtype=np.float64)
    return np.asarray(np.maximum(means, max(_EMPTY_BAND * means.max(), 1e-30)), dtype=np.float32)


def band_statistics(clips: Clips, transform: Callable[[Array], Array]) -> tuple[Array, Array]:
    """Return the mean and standard deviation per band of ``transform(clip)`` over all clips."""
    sums = np.zeros((2, clips.bands))
    for clip in clips:
        values = transform(clip).astype(np.float64)
        sums += values.sum(axis=0), np.square(values).sum(axis=0)
    mean, mean_square = sums / len(clips.frames)
    deviation = np.sqrt(np.maximum(mean_square - mean**2, 0))
    floor = max(0.1 * deviation.max(), 1e-6)
    return mean.astype(np.float32), np.maximum(deviation, floor).astype(np.float32)
