"""Training and inference for the paper's CNN."""

import logging
import math

import numpy as np
import torch
from scipy.special import expit, softmax
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from weaksound.clips import Array, Clips
from weaksound.errors import InputError
from weaksound.models.base import Curve, Labelled, Model, TrainingData
from weaksound.models.cnn.batches import cut_batches, endless_batches, pad_with_noise
from weaksound.models.cnn.bilinear import TILE
from weaksound.models.cnn.fast import fast_forward
from weaksound.models.cnn.network import REACH, PaperNetwork
from weaksound.models.scaling import band_means, band_moments
from weaksound.models.settings import CnnSettings
from weaksound.models.torch_support import (
    export_network,
    import_network,
    in_pieces,
    require_device,
)

logger = logging.getLogger(__name__)


class Cnn(Model[CnnSettings]):
    """Binary cross-entropy on the weak labels, with early stopping on the validation loss."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Train until the validation loss stops falling, and keep the best weights."""
        settings, trainer = self.settings, Trainer(self, data.train, seed)
        validation = data.validation.sample(settings.validation_segments)
        curve: Curve = []
        best_loss, best_seen = math.inf, 0
        while trainer.seen < min(settings.max_segments, best_seen + settings.patience):
            goal = min((len(curve) + 1) * settings.validate_every, settings.max_segments)
            train_loss, loss = trainer.train_until(goal), trainer.validate(validation)
            curve.append({"step": trainer.seen, "train_loss": train_loss, "validation_loss": loss})
            logger.info("%d segments: loss %.4f, validation %.4f", trainer.seen, train_loss, loss)
            if not math.isfinite(loss):
                raise InputError("cnn: training diverged; lower cnn.learning_rate")
            if loss < best_loss:
                best_loss, best_seen = loss, trainer.seen
                self.weights |= export_network(trainer.network)
        if data.refit:
            logger.info("training again, with the validation clips, for %d segments", best_seen)
            trainer = Trainer(self, data.for_last_fit(), seed)
            trainer.train_until(best_seen)
            self.weights |= export_network(trainer.network)
        return curve

    def tag(self, clips: Clips) -> Array:
        """Return the sigmoid outputs."""
        return np.asarray(expit(self._logits(clips)))

    def classify(self, clips: Clips) -> Array:
        """Return the softmax that the paper uses at inference."""
        return np.asarray(softmax(self._logits(clips), axis=1))

    def calibrate(self, clips: Clips) -> None:
        """Take the statistics that `standardise` needs from the training clips."""
        self.weights["band_mean"] = band_means(clips)
        self.weights["mean"], self.weights["deviation"] = band_moments(clips, self._compress)

    def standardise(self, clip: Array) -> Array:
        """Return the network's input: log magnitudes, standardised per band."""
        return np.asarray((self._compress(clip) - self.weights["mean"]) / self.weights["deviation"])

    def _compress(self, clip: Array) -> Array:
        return np.asarray(np.log(clip / self.weights["band_mean"] + self.settings.log_floor))

    @torch.no_grad()
    def _logits(self, clips: Clips) -> Array:
        """Score each clip alone and unpadded, so that no clip affects another."""
        device = require_device(self.device)
        network = PaperNetwork(len(self.weights["network.head.2.bias"]))
        import_network(network, self.weights)
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        pooled = []
        for clip in clips:
            frames = torch.from_numpy(self.standardise(clip)).to(device)
            rows = in_pieces(lambda piece: network.embed(piece[None])[0], frames, reach=REACH)
            pooled.append(rows.mean(dim=0))
        return np.asarray(network.head(torch.stack(pooled)).double().cpu())


class Trainer:
    """A network, its optimiser and its supply of batches."""

    def __init__(self, model: Cnn, train: Labelled, seed: int) -> None:
        torch.manual_seed(seed)
        model.calibrate(train.clips)
        self._model, self._settings, self._train = model, model.settings, train
        self._device = require_device(model.device)
        self._rng = np.random.default_rng(seed)

        self.seen = 0
        self.network = PaperNetwork(train.labels.shape[1])
        # Starting at the tags' frequencies saves the steps that learning them would take.
        frequency = (train.labels.sum(axis=0) + 1) / (len(train.labels) + 2)
        self.network.get_parameter("head.2.bias").data.copy_(torch.tensor(frequency).logit())
        self.network.to(self._device)
        self._optimiser = torch.optim.Adam(
            self.network.parameters(), self._settings.learning_rate, fused=True
        )
        lengths, by_length = train.clips.lengths, self._settings.padding == "batch"
        self._shortest_batch = 1 if by_length else int(lengths.max())
        self._batches = endless_batches(
            lengths, self._settings.batch_size, self._rng, by_length=by_length
        )

    def train_until(self, goal: int) -> float:
        """Make at least one update, and go on until `goal` clips are seen. Return the mean loss."""
        self.network.train()
        losses: list[Tensor] = []
        while not losses or self.seen < goal:
            rows = next(self._batches)
            loss = self._loss(self._train, rows, self._rng)
            self._optimiser.zero_grad()
            torch.autograd.backward(loss)
            self._optimiser.step()
            self.seen += len(rows)
            losses.append(loss.detach())
        return torch.stack(losses).mean().item()

    @torch.no_grad()
    def validate(self, validation: Labelled) -> float:
        """Return the mean loss on `validation`, with the same padding noise at every call."""
        self.network.eval()
        lengths, rng = validation.clips.lengths, np.random.default_rng(0)
        batches = cut_batches(np.argsort(lengths, kind="stable"), lengths, 4)
        total = sum(len(rows) * self._loss(validation, rows, rng).item() for rows in batches)
        return total / len(lengths)

    def _loss(self, source: Labelled, rows: Array, rng: np.random.Generator) -> Tensor:
        clips = [self._model.standardise(source.clips[row]) for row in rows]
        length = -(-max(self._shortest_batch, *map(len, clips)) // TILE) * TILE
        batch = torch.from_numpy(pad_with_noise(clips, length, rng)).to(self._device)
        halved = self._settings.precision == "bfloat16"
        if self._device.type == "cpu" and not halved:
            logits = fast_forward(self.network, batch)
        else:
            with torch.autocast(self._device.type, torch.bfloat16, enabled=halved):
                logits = self.network(batch)
        targets = torch.tensor(source.labels[rows], dtype=torch.float32, device=self._device)
        return binary_cross_entropy_with_logits(logits.float(), targets)
