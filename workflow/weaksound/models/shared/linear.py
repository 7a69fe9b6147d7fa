"""Logistic regression on clip features: multinomial, or one output per class for tags."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from weaksound.core.clips import Array


def probabilities(logits: Array, *, single_label: bool) -> Array:
    """Return the softmax over classes, or each class's sigmoid."""
    return np.asarray(softmax(logits, axis=1) if single_label else expit(logits))


@dataclass(frozen=True)
class Logistic:
    """``logits = features @ slopes + intercepts``, with the features' scaling folded in."""

    slopes: Array
    intercepts: Array
    single_label: bool

    @classmethod
    def fit(cls, features: Array, labels: Array, *, c: float, single_label: bool) -> "Logistic":
        """Fit on standardised features, with scikit-learn's inverse regularisation `c`."""
        scaler = StandardScaler().fit(features.astype(np.float64))
        scaled = scaler.transform(features.astype(np.float64))
        slopes = np.zeros((features.shape[1], labels.shape[1]))
        tagged = labels.sum(axis=0)
        intercepts = np.log((tagged + 0.5) / (len(labels) - tagged + 0.5))
        regression = LogisticRegression(C=c, max_iter=300)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            if single_label and labels.shape[1] > 2:
                regression.fit(scaled, labels.argmax(axis=1))
                slopes, intercepts = regression.coef_.T, regression.intercept_
            else:
                # A class that is never or always tagged keeps its constant.
                for column in np.flatnonzero((tagged > 0) & (tagged < len(labels))):
                    regression.fit(scaled, labels[:, column])
                    slopes[:, column] = regression.coef_[0]
                    intercepts[column] = regression.intercept_[0]
                if single_label:  # two classes: the softmax takes the logits' difference
                    slopes, intercepts = slopes / 2, intercepts / 2
        slopes = slopes / scaler.scale_[:, None]
        return cls(slopes, intercepts - scaler.mean_ @ slopes, single_label)

    @classmethod
    def from_weights(cls, weights: dict[str, Array]) -> "Logistic":
        """Undo `to_weights`."""
        return cls(weights["slopes"], weights["intercepts"], bool(weights["single_label"]))

    def to_weights(self) -> dict[str, Array]:
        """Return the state as named arrays."""
        return {name: np.asarray(value) for name, value in vars(self).items()}

    def predict(self, features: Array) -> Array:
        """Return (clips, classes) probabilities."""
        logits = features @ self.slopes + self.intercepts
        return probabilities(logits, single_label=self.single_label)

    def loss(self, features: Array, labels: Array) -> float:
        """Return the cross-entropy, summed over classes and averaged over clips."""
        logits = features @ self.slopes + self.intercepts
        if self.single_label:
            return float(-log_softmax(logits, axis=1)[labels].sum() / len(labels))
        return float(-log_expit(np.where(labels, logits, -logits)).sum() / len(labels))

    def feature_gradient(self, features: Array, labels: Array) -> Array:
        """Return the gradient of `loss` with respect to `features`."""
        return np.asarray((self.predict(features) - labels) @ self.slopes.T / len(labels))


def choose_c(
    candidates: Sequence[float],
    train: tuple[Array, Array],
    validation: tuple[Array, Array],
    *,
    single_label: bool,
) -> float:
    """Return the candidate with the least loss on `validation`; both are (features, labels)."""
    return min(
        candidates,
        key=lambda c: Logistic.fit(*train, c=c, single_label=single_label).loss(*validation),
    )
