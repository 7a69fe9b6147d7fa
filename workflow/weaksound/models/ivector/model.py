"""I-vectors of MFCCs and their slopes, scaled to one length, and a logistic regression."""

import numpy as np

from weaksound.core.clips import Array, Clips
from weaksound.models.base import Curve, Model, TrainingData
from weaksound.models.ivector.spec import IvectorSettings
from weaksound.models.ivector.variability import Statistics, fit_loadings, posteriors
from weaksound.models.shared.cepstra import loud_frames
from weaksound.models.shared.linear import Logistic, choose_c
from weaksound.models.shared.mixture import Mixture

_FRAMES_FOR_THE_MIXTURE = 10_000


class Ivector(Model[IvectorSettings]):
    """The mixture and the space of i-vectors are learned without labels, from the loud frames."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Fit both, and then the regression, whose penalty the validation clips choose."""
        settings, last, rng = self.settings, data.for_last_fit(), np.random.default_rng(seed)
        each = _FRAMES_FOR_THE_MIXTURE // len(last.clips) + 1
        sample = np.concatenate([rng.choice(self._frames(clip), each) for clip in last.clips])
        mixture = Mixture.fit(sample, settings.components, seed, iterations=20)
        statistics = Statistics.of(map(self._frames, last.clips), mixture)
        loadings = fit_loadings(statistics, settings.dimensions, settings.iterations, rng)
        centre = posteriors(statistics, loadings)[0].mean(axis=0)
        self.weights = mixture._asdict() | {"loadings": loadings, "centre": centre}

        train, validation = (
            (self._ivectors(part.clips), part.labels) for part in (data.train, data.validation)
        )
        c = choose_c(settings.c, train, validation, single_label=data.single_label)
        regression = Logistic.fit(
            self._ivectors(last.clips), last.labels, c=c, single_label=data.single_label
        )
        self.weights |= regression.to_weights()
        return []

    def tag(self, clips: Clips) -> Array:
        """Return the regression's probabilities."""
        return Logistic.from_weights(self.weights).predict(self._ivectors(clips))

    def _ivectors(self, clips: Clips) -> Array:
        mixture = Mixture(*(self.weights[name] for name in Mixture._fields))
        statistics = Statistics.of(map(self._frames, clips), mixture)
        vectors = posteriors(statistics, self.weights["loadings"])[0] - self.weights["centre"]
        return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12))

    def _frames(self, clip: Array) -> Array:
        return loud_frames(clip, self.settings.coefficients)
