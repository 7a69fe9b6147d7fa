"""LRM-NMD: one convolutive atom per class, started from an exemplar, plus one for background."""

import logging

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d

from weaksound.clips import Array, Clips
from weaksound.models.base import Curve, FrameModel, TrainingData, shares
from weaksound.models.nmd.factorisation import Factorisation
from weaksound.models.nmd.packs import pack_clips
from weaksound.models.scaling import band_means
from weaksound.models.settings import LrmNmdSettings
from weaksound.models.torch_support import require_device, without_denormals

logger = logging.getLogger(__name__)

# A multiplicative update cannot move a zero, so atoms start a little above it.
_ATOM_FLOOR = 0.01
_COST_EVERY = 5
_PIECE_FRAMES = 10_000


def loudest_window(clip: Array, frames: int) -> Array:
    """Return the `frames` consecutive frames with the most energy, padded with silence."""
    clip = np.pad(clip, ((0, max(0, frames - len(clip))), (0, 0)))
    energy = np.square(clip, dtype=np.float64).sum(axis=1)
    start = int(np.convolve(energy, np.ones(frames), "valid").argmax())
    return clip[start : start + frames]


class LrmNmd(FrameModel[LrmNmdSettings]):
    """Classifies by the pooled activations of the class atoms."""

    @without_denormals()
    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Start from the exemplars, and run the multiplicative updates."""
        assert data.exemplars is not None, "the registry says that this model needs exemplars"
        settings, train = self.settings, data.for_last_fit()
        gain = 1 / band_means(train.clips)
        event_norm = np.mean([np.linalg.norm(clip * gain) for clip in data.exemplars])
        gain = (gain * (settings.scale / event_norm)).astype(np.float32)

        windows = [loudest_window(clip * gain, settings.atom_frames) for clip in data.exemplars]
        atoms = [window / window.mean() + _ATOM_FLOOR for window in windows]
        atoms.append(np.random.default_rng(seed).uniform(0.5, 1.5, atoms[0].shape))
        factorisation = self._factorisation(np.stack(atoms).transpose(2, 0, 1))

        curve: Curve = []
        packs = list(pack_clips(train.clips, gain, factorisation.atoms, train.labels))
        for step in range(settings.iterations + 1):
            if step:
                factorisation.iterate(packs)
            if step % _COST_EVERY == 0 or step == settings.iterations:
                cost = factorisation.cost(packs) / len(train.clips)
                curve.append({"step": step, "train_loss": cost})
                logger.info("iteration %d of %d: cost %.4f", step, settings.iterations, cost)
        self.weights = {"gain": gain, "atoms": factorisation.atoms.cpu().numpy()}
        return curve

    def tag(self, clips: Clips) -> Array:
        """Return ``ψ / (1 + ψ)`` for the label estimate ψ of the paper's Eq. 2."""
        totals = self._totals(clips)
        return np.asarray(totals / (1 + totals))

    def classify(self, clips: Clips) -> Array:
        """Return each class's share of the pooled activations."""
        return shares(self._totals(clips))

    def score_frames(self, clip: Array) -> Array:
        """Score each frame as `tag` would, from the activations of the atoms that cover it."""
        (activations,) = self._activations(Clips.of([clip]))
        span = self.settings.atom_frames
        means = uniform_filter1d(activations, span, 0, mode="constant", origin=(span - 1) // 2)
        totals = np.maximum(span * means, 0)
        return np.asarray(totals / (1 + totals))

    def _totals(self, clips: Clips) -> Array:
        return np.stack([part.sum(axis=0, dtype=np.float64) for part in self._activations(clips)])

    @without_denormals()
    def _activations(self, clips: Clips) -> list[Array]:
        factorisation = self._factorisation(self.weights["atoms"])
        gain, iterations = self.weights["gain"], self.settings.inference_iterations
        if clips.lengths.max() <= _PIECE_FRAMES:
            return [part[:, :-1] for part in factorisation.infer(clips, gain, iterations)]

        # Activations depend little on what lies a few atoms away, so long clips go in pieces.
        margin, results = 5 * self.settings.atom_frames, []
        for clip in clips:
            pieces = []
            for start in range(0, len(clip), _PIECE_FRAMES):
                lead = min(start, margin)
                piece = Clips.of([clip[start - lead : start + _PIECE_FRAMES + margin]])
                (part,) = factorisation.infer(piece, gain, iterations)
                pieces.append(part[lead : lead + _PIECE_FRAMES, :-1])
            results.append(np.concatenate(pieces))
        return results

    def _factorisation(self, atoms: Array) -> Factorisation:
        return Factorisation(
            torch.tensor(atoms, dtype=torch.float32, device=require_device(self.device)),
            norm=self.settings.scale,
            sparsity=self.settings.sparsity,
            label_weight=self.settings.label_weight,
        )
