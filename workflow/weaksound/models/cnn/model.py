"""Training and inference for the paper's CNN."""

import logging

import numpy as np
import torch
from scipy.special import expit, softmax
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from weaksound.core.clips import Array, Clips
from weaksound.core.errors import InputError
from weaksound.core.pieces import in_pieces
from weaksound.core.scores import Scores
from weaksound.models.base import Curve, Labelled, OnePassModel, TrainingData
from weaksound.models.cnn.inputs import Inputs
from weaksound.models.cnn.losses import lq_loss, masked_loss
from weaksound.models.cnn.network import REACH, PaperNetwork
from weaksound.models.cnn.schedule import Schedule
from weaksound.models.cnn.spec import CnnSettings
from weaksound.models.cnn.trainer import Trainer
from weaksound.models.shared.ranking import mean_auc
from weaksound.models.torch_support import (
    export_network,
    import_network,
    require_device,
    without_denormals,
)

logger = logging.getLogger(__name__)

_PIECE_FRAMES = 2048


class Cnn(OnePassModel[CnnSettings]):
    """Lowers its `loss` on the labelled clips, until the validation tags are ranked no better."""

    def loss(self, logits: Tensor, tags: Tensor) -> Tensor:
        """Return the loss of (clips, classes) logits and 0/1 tags: a number, or some to average."""
        if self.settings.loss == "masked":
            return masked_loss(logits, tags, self.settings.masked_share)
        if self.settings.loss == "lq":
            return lq_loss(logits, tags, self.settings.q)
        return binary_cross_entropy_with_logits(logits, tags)

    @without_denormals()
    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Train to convergence, and keep the weights of the best check."""
        trainer = self.start(data.train, seed)
        schedule = Schedule(self.settings, len(data.train.labels))
        curve: Curve = []
        best, best_seen = 0.0, 0
        while not schedule.finished:
            curve.append(row := self.advance(trainer, schedule, data.validation))
            if row["validation_auc"] >= best:
                best, best_seen = row["validation_auc"], trainer.seen
                self.weights |= export_network(trainer.kept)
        self.weights["converged"] = np.array(schedule.converged)
        if data.refit:
            logger.info("training again, with the validation clips, for %d segments", best_seen)
            trainer = self.start(data.for_last_fit(), seed)
            trainer.train_until(best_seen)
            self.weights |= export_network(trainer.kept)
        return curve

    def start(self, train: Labelled, seed: int) -> Trainer:
        """Return a trainer of fresh weights."""
        self.weights |= Inputs.statistics(self.settings, train.clips)
        inputs, device = Inputs(self.settings, self.weights), require_device(self.device)
        return Trainer(self.settings, train, inputs, loss=self.loss, seed=seed, device=device)

    def advance(
        self, trainer: Trainer, schedule: Schedule, validation: Labelled
    ) -> dict[str, float]:
        """Train up to the schedule's next check, and return that row of the curve."""
        train_loss = trainer.train_until(schedule.next_check())
        sample = validation.sample(self.settings.validation_segments)
        logits = trainer.logits(sample.clips)
        if not np.isfinite(logits).all():
            raise InputError("cnn: training diverged; lower cnn.learning_rate")
        auc = mean_auc(sample.labels, logits)
        schedule.record(trainer.seen, auc)
        logger.info(
            "%d segments: loss %.4f, validation AUC %.4f; %s",
            *(trainer.seen, train_loss, auc, schedule.outlook()),
        )
        return {
            "step": trainer.seen,
            "train_loss": train_loss,
            "validation_loss": np.mean(np.logaddexp(0, logits) - sample.labels * logits),
            "validation_auc": auc,
        }

    def score(self, clips: Clips) -> Scores:
        """Return the sigmoid outputs, and the softmax that the paper uses at inference."""
        logits = self._logits(clips)
        return Scores(expit(logits), softmax(logits, axis=1))

    @torch.no_grad()
    def _logits(self, clips: Clips) -> Array:
        """Score each clip alone and unpadded, so that no clip affects another."""
        device = require_device(self.device)
        network = PaperNetwork(len(self.weights["network.head.2.bias"]))
        import_network(network, self.weights)
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

        def embed(frames: Array) -> Array:
            return np.asarray(network.embed(torch.from_numpy(frames).to(device)[None])[0].cpu())

        inputs, pooled = Inputs(self.settings, self.weights), []
        for clip in clips:
            pieces = in_pieces(embed, [inputs(clip)], size=_PIECE_FRAMES, reach=REACH)
            pooled.append(sum(rows.sum(axis=0, dtype=np.float64) for rows in pieces) / len(clip))
        means = torch.tensor(np.array(pooled), dtype=torch.float32, device=device)
        return np.asarray(network.head(means).double().cpu())
