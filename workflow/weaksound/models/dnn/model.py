"""A small multilayer perceptron on the data matrix that the NMF models use."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from weaksound.core.clips import Array, Clips
from weaksound.models.base import Curve, Model, TrainingData
from weaksound.models.dnn.spec import DnnSettings
from weaksound.models.shared.data_matrix import compress
from weaksound.models.shared.linear import probabilities

_MAX_SLICES = 100_000


class Dnn(Model[DnnSettings]):
    """Every slice inherits its clip's tags; a clip's logits are the mean of its slices'."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Train for a fixed number of epochs."""
        train, settings = data.for_last_fit(), self.settings
        rows = np.random.default_rng(seed).permutation(len(train.clips.frames))[:_MAX_SLICES]
        slices = compress(train.clips).frames[rows]
        labels = np.repeat(train.labels, train.clips.lengths, axis=0)[rows]
        scaler = StandardScaler().fit(slices)
        network = MLPClassifier(
            settings.hidden,
            alpha=settings.weight_decay,
            max_iter=settings.epochs,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # An indicator matrix gives one logistic output per class, in every kind of study.
            network.fit(scaler.transform(slices), labels if data.classes > 1 else labels[:, 0])
        self.weights = {"mean": scaler.mean_, "deviation": scaler.scale_}
        self.weights["single_label"] = np.array(data.single_label)
        for layer, (slopes, bias) in enumerate(
            zip(network.coefs_, network.intercepts_, strict=True)
        ):
            self.weights |= {f"slopes{layer}": slopes, f"intercepts{layer}": bias}
        return [{"step": i, "train_loss": loss} for i, loss in enumerate(network.loss_curve_, 1)]

    def tag(self, clips: Clips) -> Array:
        """Return probabilities from the mean logits."""
        logits = np.stack([self._logits(clip).mean(axis=0) for clip in compress(clips)])
        return probabilities(logits, single_label=bool(self.weights["single_label"]))

    def _logits(self, slices: Array) -> Array:
        values = (slices - self.weights["mean"]) / self.weights["deviation"]
        for layer in range(len(self.settings.hidden) + 1):
            values = np.maximum(values, 0) if layer else values
            values = values @ self.weights[f"slopes{layer}"] + self.weights[f"intercepts{layer}"]
        return np.asarray(values)
