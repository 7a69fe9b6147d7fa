"""A dictionary learned without labels, mean activations, and a logistic regression."""

import warnings
from abc import abstractmethod
from typing import TypeVar

import numpy as np
from sklearn.decomposition import NMF, MiniBatchDictionaryLearning
from sklearn.exceptions import ConvergenceWarning

from weaksound.core.clips import Array, Clips
from weaksound.models.base import Curve, Model, TrainingData
from weaksound.models.nmf.codes import encode, project
from weaksound.models.nmf.spec import DictionarySettings, NmfSettings, TnmfSettings
from weaksound.models.shared.data_matrix import compress, sample_rows
from weaksound.models.shared.linear import Logistic, choose_c

_DictionarySettingsT = TypeVar("_DictionarySettingsT", bound=DictionarySettings)
_MAX_SLICES = 10_000


def learn_dictionary(slices: Array, *, atoms: int, l1: float, seed: int) -> Array:
    """Return (bins, atoms) unit columns: plain NMF if `l1` is 0, else sparse NMF."""
    rng = np.random.default_rng(seed)
    slices = sample_rows(slices, _MAX_SLICES, rng).astype(np.float64)
    if l1:
        learner = MiniBatchDictionaryLearning(
            atoms,
            alpha=l1,
            dict_init=project(slices[rng.integers(len(slices), size=atoms)].T).T,
            fit_algorithm="cd",
            positive_code=True,
            positive_dict=True,
            max_iter=2,
            transform_max_iter=100,
            random_state=seed,
        )
    else:
        learner = NMF(atoms, init="random", solver="mu", max_iter=200, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return project(learner.fit(slices).components_.T).astype(np.float32)


class DictionaryModel(Model[_DictionarySettingsT]):
    """Describes a clip by its mean activations, and classifies that."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Learn the dictionary, choose the regularisation on validation clips, and fit."""
        last = data.for_last_fit()
        self.weights["dictionary"] = self._learn(compress(last.clips), seed)
        features = self._describe(last.clips)
        train = features[: len(data.train.labels)], data.train.labels
        validation = self._describe(data.validation.clips), data.validation.labels
        c = choose_c(self.settings.c, train, validation, single_label=data.single_label)
        classifier = Logistic.fit(features, last.labels, c=c, single_label=data.single_label)
        self.weights |= classifier.to_weights() | {"c": np.array(c)}
        return [{"step": 0, "train_loss": classifier.loss(features, last.labels)}]

    def tag(self, clips: Clips) -> Array:
        """Return the regression's probabilities."""
        return Logistic.from_weights(self.weights).predict(self._describe(clips))

    @abstractmethod
    def _learn(self, slices: Clips, seed: int) -> Array:
        """Return the dictionary."""

    @abstractmethod
    def _describe(self, clips: Clips) -> Array:
        """Return (clips, atoms) mean activations."""


def mean_codes(slices: Clips, dictionary: Array, settings: NmfSettings | TnmfSettings) -> Array:
    """Return each clip's mean code, as (clips, atoms)."""
    codes = encode(slices.frames, dictionary, l1=settings.l1, l2=settings.l2)
    return Clips(codes, slices.offsets).means()


class Nmf(DictionaryModel[NmfSettings]):
    """Plain or sparse NMF."""

    def _learn(self, slices: Clips, seed: int) -> Array:
        settings = self.settings
        return learn_dictionary(slices.frames, atoms=settings.atoms, l1=settings.l1, seed=seed)

    def _describe(self, clips: Clips) -> Array:
        return mean_codes(compress(clips), self.weights["dictionary"], self.settings)
