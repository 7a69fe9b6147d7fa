"""LRM-NMD: one convolutive atom per class, started from an exemplar, plus one for background."""

import logging

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d

from weaksound.core.clips import Array, Clips
from weaksound.core.pieces import in_pieces
from weaksound.core.scores import Scores, shares
from weaksound.models.base import Curve, OnePassFrameModel, TrainingData
from weaksound.models.lrm_nmd.factorisation import Factorisation
from weaksound.models.lrm_nmd.packs import Pack, pack_clips
from weaksound.models.lrm_nmd.spec import LrmNmdSettings
from weaksound.models.shared.scaling import band_means
from weaksound.models.torch_support import require_device, without_denormals

logger = logging.getLogger(__name__)

# A multiplicative update cannot move a zero, so atoms start a little above it.
_ATOM_FLOOR = 0.01
_CHECK_EVERY = 5
_MOMENTUM, _PLAIN_ITERATIONS = 0.8, 3
"""30 iterations then reach the cost of 100 plain ones. The first changes are too wild to repeat."""
_PIECE_FRAMES = 10_000


def loudest_window(clip: Array, frames: int) -> Array:
    """Return the `frames` consecutive frames with the most energy, padded with silence."""
    clip = np.pad(clip, ((0, max(0, frames - len(clip))), (0, 0)))
    energy = np.square(clip, dtype=np.float64).sum(axis=1)
    start = int(np.convolve(energy, np.ones(frames), "valid").argmax())
    return clip[start : start + frames]


class LrmNmd(OnePassFrameModel[LrmNmdSettings]):
    """Classifies by the pooled activations of the class atoms."""

    @without_denormals()
    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Start from the exemplars, and run the multiplicative updates until the cost is flat."""
        assert data.exemplars is not None, "the registry says that this model needs exemplars"
        settings, train = self.settings, data.for_last_fit()
        gain = 1 / band_means(train.clips)
        event_norm = np.mean([np.linalg.norm(clip * gain) for clip in data.exemplars])
        gain = (gain * (settings.scale / event_norm)).astype(np.float32)

        windows = [loudest_window(clip * gain, settings.atom_frames) for clip in data.exemplars]
        atoms = [window / window.mean() + _ATOM_FLOOR for window in windows]
        atoms.append(np.random.default_rng(seed).uniform(0.5, 1.5, atoms[0].shape))
        factorisation = self._factorisation(np.stack(atoms).transpose(2, 0, 1))

        packs = list(pack_clips(train.clips, gain, factorisation.atoms, train.labels))
        if data.unlabelled and settings.unlabelled_weight:
            # At full weight they outvote the labels, and the atoms drift from their classes.
            weight = min(1, settings.unlabelled_weight * len(train.clips) / len(data.unlabelled))
            packs += pack_clips(data.unlabelled, gain, factorisation.atoms, weight=weight)
        clips = sum(pack.weight * len(pack.spans) for pack in packs)
        curve, converged = self._minimise(factorisation, packs, clips)
        self.weights = {
            "gain": gain,
            "atoms": factorisation.atoms.cpu().numpy(),
            "labelling": factorisation.labelling[: data.classes, 0].cpu().numpy(),
            "converged": np.array(converged),
        }
        return curve

    def _minimise(
        self, factorisation: Factorisation, packs: list[Pack], clips: float
    ) -> tuple[Curve, bool]:
        """Return the cost per clip at each check, and whether it levelled off before the cap."""
        cap, costs, curve = self.settings.iterations, [np.inf], []
        for step in range(cap + 1):
            if step:
                factorisation.iterate(packs, _MOMENTUM if step > _PLAIN_ITERATIONS else 0)
            is_check = step % _CHECK_EVERY == 0
            if is_check or step == cap:
                costs.append(factorisation.cost(packs) / clips)
                curve.append({"step": step, "train_loss": costs[-1]})
                logger.info("iteration %d: cost %.4f", step, costs[-1])
            if is_check and abs(costs[-2] - costs[-1]) < self.settings.tolerance * costs[-1]:
                return curve, True
        return curve, False

    def score(self, clips: Clips) -> Scores:
        """Return ``x / (1 + x)`` and each class's share of x, its atom's summed activation."""
        activations = self._activations(clips)
        totals = np.stack([part.sum(axis=0, dtype=np.float64) for part in activations])
        steps = Clips.of(map(self._frame_scores, activations))
        return Scores(totals / (1 + totals), shares(totals), steps)

    def activations(self, clip: Array) -> Array:
        """Return (time, classes): how strongly each class's atom starts at each row of `clip`."""
        return self._activations(Clips.of([clip]))[0]

    def _frame_scores(self, activations: Array) -> Array:
        """Score each frame as a clip is scored, from the activations of the atoms that cover it."""
        span = self.settings.atom_frames
        means = uniform_filter1d(activations, span, 0, mode="constant", origin=(span - 1) // 2)
        totals = np.maximum(span * means, 0)
        return np.asarray(totals / (1 + totals))

    @without_denormals()
    def _activations(self, clips: Clips) -> list[Array]:
        factorisation = self._factorisation(self.weights["atoms"])
        gain, iterations = self.weights["gain"], self.settings.inference_iterations

        def infer(some: Clips) -> list[Array]:
            return [part[:, :-1] for part in factorisation.infer(some, gain, iterations)]

        def in_parts(clip: Array) -> Array:
            # Activations depend little on what lies a few atoms away.
            pieces = in_pieces(
                lambda piece: infer(Clips.of([piece]))[0],
                [clip],
                size=_PIECE_FRAMES,
                reach=5 * self.settings.atom_frames,
            )
            return np.concatenate(list(pieces))

        return infer(clips) if clips.lengths.max() <= _PIECE_FRAMES else list(map(in_parts, clips))

    def _factorisation(self, atoms: Array) -> Factorisation:
        return Factorisation(
            torch.tensor(atoms, dtype=torch.float32, device=require_device(self.device)),
            norm=self.settings.scale,
            sparsity=self.settings.sparsity,
            label_weight=self.settings.label_weight,
        )
