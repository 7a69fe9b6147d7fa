"""A hidden Markov model per class, over frames of MFCCs and their slopes (Eronen et al., 2003)."""

import numpy as np
from hmmlearn.hmm import GaussianHMM
from scipy.special import softmax

from weaksound.core.clips import Array, Clips
from weaksound.models.base import Curve, Model, TrainingData
from weaksound.models.mfcc_hmm.spec import MfccHmmSettings
from weaksound.models.shared.cepstra import loud_frames
from weaksound.models.shared.mixture import Mixture

_FRAMES_PER_CLASS = 10_000
_ARRAYS = ("starts", "transitions", "means", "variances")


class MfccHmm(Model[MfccHmmSettings]):
    """Any state may follow any other, and emits a diagonal Gaussian. Quiet frames are left out."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Fit each class's model to the clips that have its tag, starting from a mixture."""
        train, rng, chains = data.for_last_fit(), np.random.default_rng(seed), []
        for members in train.labels.T:
            sequences: list[Array] = []
            for row in rng.permutation(np.flatnonzero(members if members.any() else ~members)):
                if sum(map(len, sequences)) < _FRAMES_PER_CLASS:
                    sequences.append(self._frames(train.clips[row])[:_FRAMES_PER_CLASS])
            chains.append(self._fit_chain(sequences, seed))
        self.weights = dict(zip(_ARRAYS, map(np.stack, zip(*chains, strict=True)), strict=True))
        return []

    def tag(self, clips: Clips) -> Array:
        """Return the softmax of each class's log-likelihood per frame."""
        chains = [
            _chain(*arrays)
            for arrays in zip(*(self.weights[name] for name in _ARRAYS), strict=True)
        ]
        scores = [
            [chain.score(frames) / len(frames) for chain in chains]
            for frames in map(self._frames, clips)
        ]
        return np.asarray(softmax(scores, axis=1))

    def _fit_chain(self, sequences: list[Array], seed: int) -> tuple[Array, ...]:
        frames, states = np.concatenate(sequences), self.settings.states
        # A class may have fewer frames than states.
        enough = np.resize(frames, (max(len(frames), states + 1), frames.shape[1]))
        start = Mixture.fit(enough, states, seed, iterations=10)
        chain = _chain(
            start.priors, np.tile(start.priors, (states, 1)), start.means, start.variances
        )
        # One imagined visit of each kind keeps a state that no frame reaches as it was.
        chain.set_params(startprob_prior=2, transmat_prior=1 + 1 / states)
        chain.set_params(means_prior=start.means, means_weight=1)
        chain.set_params(covars_prior=start.variances, covars_weight=2)
        # One step a call: the priors may lower the likelihood a little, which hmmlearn warns of.
        for _ in range(self.settings.iterations):
            chain.fit(frames, list(map(len, sequences)))
        return chain.startprob_, chain.transmat_, chain.means_, chain.covars_.diagonal(0, 1, 2)

    def _frames(self, clip: Array) -> Array:
        return loud_frames(clip, self.settings.coefficients)


def _chain(*arrays: Array) -> GaussianHMM:
    chain = GaussianHMM(len(arrays[0]), "diag", n_iter=1, init_params="")
    chain.startprob_, chain.transmat_, chain.means_, chain.covars_ = arrays
    return chain
