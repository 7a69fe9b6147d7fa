"""From mel magnitudes to the network's input, and the noise that pads it."""

from collections.abc import Sequence

import numpy as np

from weaksound.core.clips import Array, Clips
from weaksound.models.cnn.spec import CnnSettings
from weaksound.models.shared.scaling import band_means, band_statistics


class Inputs:
    """Ours are log magnitudes, standardised per band. The paper's are the magnitudes themselves."""

    def __init__(self, settings: CnnSettings, statistics: dict[str, Array]) -> None:
        self._settings = settings
        self._band_mean = statistics["band_mean"]
        self._mean, self._deviation = statistics["mean"], statistics["deviation"]
        self._centre, self._scale = self._mean, self._deviation
        if settings.recipe == "paper":
            # One factor for all bands, which the first batch normalisation cancels. It only
            # keeps the variance of quiet recordings above that layer's epsilon.
            self._centre, self._scale = np.zeros_like(self._mean), self._deviation.max()

    @staticmethod
    def statistics(settings: CnnSettings, clips: Clips) -> dict[str, Array]:
        """Return what must be known about the training clips, as arrays to store."""
        band_mean = band_means(clips)
        mean, deviation = band_statistics(clips, lambda clip: _compress(clip, band_mean, settings))
        return {"band_mean": band_mean, "mean": mean, "deviation": deviation}

    def __call__(self, clip: Array) -> Array:
        """Map one clip of (time, bands)."""
        compressed = _compress(clip, self._band_mean, self._settings)
        return np.asarray((compressed - self._centre) / self._scale)

    def padded(self, clips: Sequence[Array], length: int, rng: np.random.Generator) -> Array:
        """Return (clips, length, bands), filled up with noise of each band's mean and deviation."""
        batch = np.empty((len(clips), length, len(self._mean)), np.float32)
        for row, clip in zip(batch, clips, strict=True):
            row[: len(clip)] = self(clip)
            noise = rng.standard_normal(dtype=np.float32, out=row[len(clip) :])
            noise *= self._deviation / self._scale
            noise += (self._mean - self._centre) / self._scale
        return batch


def _compress(clip: Array, band_mean: Array, settings: CnnSettings) -> Array:
    if settings.recipe == "paper":
        return clip
    return np.asarray(np.log(clip / band_mean + settings.log_floor))
