"""Training and inference for `mil_network`; docs/models.md explains the design."""

import logging
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d
from torch import Tensor

from weaksound.core.clips import Array, Clips
from weaksound.core.pieces import in_pieces
from weaksound.core.scores import Scores, shares
from weaksound.models.base import Curve, Labelled, OnePassFrameModel, TrainingData
from weaksound.models.mil.spec import NetworkSettings
from weaksound.models.mil_network.batches import Batch, Batches
from weaksound.models.mil_network.guessing import guess_tags
from weaksound.models.mil_network.inputs import GAP, audibility, compress, level
from weaksound.models.mil_network.loss import TagModel, pool
from weaksound.models.mil_network.network import REACH, STRIDE, FrameNetwork
from weaksound.models.shared.scaling import band_means
from weaksound.models.torch_support import (
    export_network,
    import_network,
    require_device,
    without_denormals,
)

logger = logging.getLogger(__name__)

_WEIGHT_DECAY, _TAG_MODEL_RATE, _WARM_UP = 0.05, 0.01, 0.15
_CLIP_LOSS_WEIGHT = 3
_LEAST_EPOCHS, _LEAST_STEPS = 2, 200
_ROUND_STEPS, _ROUND_RATE = 0.17, 0.75
"""A round on guessed tags has these shares of the settings' steps and learning rate."""
_GUESSED_CHANCE = 0.82
"""Where ρ starts in such a round: most of what is present has been guessed."""
_CURVE_POINTS = 20
_PIECE_FRAMES = 2048
# Presence is pooled over windows of this many steps, so that an hour of quiet cannot dilute it.
_PRESENCE_STEPS = 251


class MilNetwork(OnePassFrameModel[NetworkSettings]):
    """A fixed schedule, with no early stopping: the validation clips decide nothing."""

    @without_denormals()
    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Train with AdamW under a one-cycle schedule, and then on any unlabelled clips."""
        settings, train, device = self.settings, data.for_last_fit(), require_device(self.device)
        torch.manual_seed(seed)
        band_mean = band_means(train.clips)
        batches = Batches(train, data.exemplars, band_mean, settings, complete=data.single_label)
        epoch = len(train.labels) / batches.size
        steps = min(settings.steps, max(round(settings.max_epochs * epoch), _LEAST_STEPS))
        steps = max(steps, round(_LEAST_EPOCHS * epoch), _CURVE_POINTS)

        network = FrameNetwork(train.clips.bands, data.classes, settings.channels).to(device)
        tag_model = TagModel(torch.tensor(train.labels)).to(device)
        rng, curve = np.random.default_rng(seed), Curve()
        self._train(network, tag_model, batches, steps, settings.learning_rate, rng, curve)
        chance = tag_model.chance(torch.tensor([data.single_label], device=device))[0]
        self.weights = export_network(network)
        self.weights |= {"band_mean": band_mean, "tag_chance": chance.detach().cpu().numpy()}
        if data.unlabelled:
            for _ in range(settings.guessing_rounds):
                self._learn_from_guesses(network, data, rng, curve)
        return curve

    def _learn_from_guesses(
        self, network: FrameNetwork, data: TrainingData, rng: np.random.Generator, curve: Curve
    ) -> None:
        """Tag the unlabelled clips as they are, and train on with them, augmented like the rest."""
        assert data.unlabelled is not None
        settings, train = self.settings, data.for_last_fit()
        guessed = guess_tags(self.tag(data.unlabelled), train.labels)
        logger.info("guessed %d tags for %d unlabelled clips", guessed.sum(), len(guessed))
        both = Labelled.join(train, Labelled(data.unlabelled, guessed))
        batches = Batches(both, data.exemplars, self.weights["band_mean"], settings, complete=False)
        epoch = len(both.labels) / batches.size
        steps = round(max(_ROUND_STEPS * settings.steps, epoch, _CURVE_POINTS))
        tag_model = TagModel(torch.tensor(both.labels), _GUESSED_CHANCE).to(self.device)
        rate = _ROUND_RATE * settings.learning_rate
        self._train(network, tag_model, batches, steps, rate, rng, curve)
        self.weights |= export_network(network)

    def _train(
        self,
        network: FrameNetwork,
        tag_model: TagModel,
        batches: Batches,
        steps: int,
        rate: float,
        rng: np.random.Generator,
        curve: Curve,
    ) -> None:
        """Make one cycle of updates, and extend the `curve`."""
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
        optimiser.add_param_group({"params": tag_model.parameters(), "weight_decay": 0})
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, [rate, _TAG_MODEL_RATE], steps, pct_start=_WARM_UP, cycle_momentum=False
        )
        supply, device = batches.draw(rng), require_device(self.device)
        seen = curve[-1]["step"] if curve else 0
        for updates in np.array_split(np.arange(1, steps + 1), _CURVE_POINTS):
            total = 0.0
            for batch in islice(supply, len(updates)):
                loss = self._loss(network, tag_model, batch, device)
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                optimiser.step()
                schedule.step()
                total += loss.item()
            seen += len(updates) * batches.size
            curve.append({"step": seen, "train_loss": total / len(updates)})
            logger.info("update %d of %d: loss %.4f", updates[-1], steps, total / len(updates))

    def score(self, clips: Clips) -> Scores:
        """Return the chance that each class is present, tagged or not, and heard in each step.

        A clip's one class is the geometric mean of both outputs' sums over audible steps.
        """
        presence, votes, steps = [], [], []
        for heard, dominant, audible in self._outputs(clips):
            # Only the loss on steps trains the second output.
            second = dominant if self.settings.step_loss else heard
            presence.append(_presence(heard))
            votes.append((audible @ heard) * (audible @ second))
            steps.append(heard.astype(np.float32))
        return Scores(np.stack(presence), shares(np.sqrt(votes)), Clips.of(steps), STRIDE)

    def _loss(
        self, network: FrameNetwork, tag_model: TagModel, batch: Batch, device: torch.device
    ) -> Tensor:
        arrays = compress(batch.frames), audibility(batch.frames), *batch[1:]
        frames, audible, members, tags, complete, weights = (
            torch.from_numpy(array).to(device) for array in arrays
        )
        heard, dominant = network(frames)
        of_clips = tag_model.clip_loss(pool(heard.sigmoid(), members), tags, complete)
        of_steps = tag_model.step_loss(dominant.softmax(dim=1), members, audible, tags, complete)
        return weights @ (_CLIP_LOSS_WEIGHT * of_clips + self.settings.step_loss * of_steps)

    def _outputs(self, clips: Clips) -> Iterator[tuple[Array, Array, Array]]:
        """Yield, per clip and step: what is heard, what dominates, and how audible the step is."""
        device, classes = require_device(self.device), len(self.weights["tag_chance"])
        network = FrameNetwork(clips.bands, classes, self.settings.channels)
        import_network(network, self.weights)
        network.to(device).requires_grad_(requires_grad=False)

        def apply(levelled: Array) -> Array:
            heard, dominant = network(torch.from_numpy(compress(levelled)).to(device))
            both = torch.cat([heard.sigmoid(), dominant[:, :classes].softmax(dim=1)], dim=1)
            return np.asarray(both.cpu(), np.float64)

        inside = slice(GAP // STRIDE, -GAP // STRIDE)
        for clip in clips:
            padding = (GAP, GAP + -len(clip) % STRIDE), (0, 0)
            levelled = np.pad(level(clip, self.weights["band_mean"]), padding)
            pieces = in_pieces(apply, [levelled], size=_PIECE_FRAMES, reach=REACH, stride=STRIDE)
            heard, dominant = np.split(np.concatenate(list(pieces))[inside], 2, axis=1)
            audible = audibility(levelled)[inside]
            # Nothing is heard in digital silence, whatever the network makes of it.
            yield heard * (audible[:, None] > 0), dominant, audible


def _presence(heard: Array) -> Array:
    """Return the most that Σp² / Σp reaches in any window of (steps, classes) probabilities."""
    squares, sums = (
        uniform_filter1d(values, _PRESENCE_STEPS, axis=0, mode="constant")
        for values in (heard**2, heard)
    )
    # Only windows that lie within the clip, or else the one that holds all of it.
    edge = min(_PRESENCE_STEPS, len(heard) - 1) // 2
    return np.asarray((squares / (sums + 1e-9))[edge : len(heard) - edge].max(axis=0).clip(0, 1))
