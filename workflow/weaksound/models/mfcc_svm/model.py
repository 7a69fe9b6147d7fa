"""Statistics of MFCCs, classified by one RBF support vector machine per class."""

from itertools import product

import numpy as np
from sklearn.metrics import label_ranking_average_precision_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from weaksound.core.clips import Array, Clips
from weaksound.models.base import Curve, Model, TrainingData
from weaksound.models.mfcc_svm.spec import MfccSvmSettings
from weaksound.models.shared.cepstra import cepstra, deltas, loudness
from weaksound.models.shared.linear import probabilities

# Margins of ±1 become odds of about 20 to 1, so that scores can be fused with probabilities.
_MARGIN_TO_LOGIT = 3


def describe(clip: Array, coefficients: int) -> Array:
    """Return loudness-weighted means and spreads of the MFCCs, and of their slopes."""
    values, weights = cepstra(clip, coefficients), loudness(clip)
    mean = weights @ values
    moving = [values - mean, deltas(values, 1), deltas(values, 4)]
    spreads = [np.log(weights @ np.square(part) + 1e-3) for part in moving]
    level, attack = values[:, 0], moving[1][:, 0]
    envelope = [np.percentile(part, (5, 25, 50, 75, 95)) for part in (level, attack)]
    return np.concatenate([mean, *spreads, *envelope])


class MfccSvm(Model[MfccSvmSettings]):
    """The kernel's width and the penalty are chosen on the validation clips."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Choose, then fit; nothing here is random."""
        last = data.for_last_fit()
        features, validation = self._describe(last.clips), self._describe(data.validation.clips)
        train = features[: len(data.train.labels)]

        def merit(candidate: tuple[float, float]) -> float:
            self._fit(train, data.train.labels, *candidate)
            margins = self._margins(validation)
            if data.classes == 1:
                return float(np.mean((margins > 0) == data.validation.labels))
            return float(label_ranking_average_precision_score(data.validation.labels, margins))

        chosen = max(product(self.settings.c, self.settings.gamma), key=merit)
        self._fit(features, last.labels, *chosen)
        self.weights["single_label"] = np.array(data.single_label)
        return []

    def tag(self, clips: Clips) -> Array:
        """Return the margins, squashed."""
        logits = _MARGIN_TO_LOGIT * self._margins(self._describe(clips))
        return probabilities(logits, single_label=bool(self.weights["single_label"]))

    def _describe(self, clips: Clips) -> Array:
        return np.stack([describe(clip, self.settings.coefficients) for clip in clips])

    def _fit(self, features: Array, labels: Array, c: float, gamma: float) -> None:
        scaler = StandardScaler().fit(features)
        vectors, gamma = scaler.transform(features), gamma / features.shape[1]
        duals, intercepts = np.zeros(labels.shape), np.where(labels.all(axis=0), 1.0, -1.0)
        for column in np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0)):
            machine = SVC(C=c, gamma=gamma).fit(vectors, labels[:, column])
            duals[machine.support_, column] = machine.dual_coef_[0]
            intercepts[column] = machine.intercept_[0]
        self.weights = {
            "mean": scaler.mean_,
            "deviation": scaler.scale_,
            "vectors": vectors,
            "duals": duals,
            "intercepts": intercepts,
            "c": np.array(c),
            "gamma": np.array(gamma),
        }

    def _margins(self, features: Array) -> Array:
        weights = self.weights
        scaled = (features - weights["mean"]) / weights["deviation"]
        kernel = rbf_kernel(scaled, weights["vectors"], gamma=float(weights["gamma"]))
        return np.asarray(kernel @ weights["duals"] + weights["intercepts"])
