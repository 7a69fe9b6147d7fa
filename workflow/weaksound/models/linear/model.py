"""Training and inference for the linear model; docs/models.md explains the design."""

import logging
import tempfile
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from weaksound.clips import Array, Clips, Rows
from weaksound.core.pieces import in_pieces
from weaksound.core.scores import Scores
from weaksound.models.base import Curve, Labelled, ProjectingModel, TrainingData
from weaksound.models.linear import prototypes, timing, tuning
from weaksound.models.linear.calibration import Calibration, calibrate
from weaksound.models.linear.instances import (
    Evidence,
    Instance,
    cut,
    exemplar_instance,
    timed_labels_by_clip,
)
from weaksound.models.linear.parts import EXEMPLARS_PART, deal
from weaksound.models.linear.projection import Projection, squared_lengths
from weaksound.models.linear.regression import Regression, pool
from weaksound.models.linear.settings import LinearSettings
from weaksound.models.linear.spool import Block, Spool
from weaksound.models.linear.tuning import FOLDS, PARTS

logger = logging.getLogger(__name__)

_ROWS_AT_ONCE = 2048
_RULED_OUT = 30
"""In logits: what is silent, or was not heard by a listener."""


class LinearMil(ProjectingModel[LinearSettings]):
    """Cross-validates inside its training set, and so is calibrated with no further fit."""

    calibrated = True

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Locate the classes, regress on that in each fold, and calibrate the mean of the folds."""
        rng, sets = np.random.default_rng(seed), [data.train, *[data.validation] * data.refit]
        instance_rows = max(1, round(tuning.INSTANCE_SECONDS / data.hop_seconds))
        projection = data.projection or Projection.fit(
            [own.clips for own in sets], self.settings.dimensions, rng
        )
        nearby = prototypes.odd_rows(tuning.NEARBY_SECONDS, data.hop_seconds)
        # The stored model keeps both lengths in rows. "span" is that of an instance.
        self.weights = projection._asdict() | {
            "span": np.array(instance_rows),
            "nearby": np.array(nearby),
        }
        clips: list[int] = []
        with tempfile.TemporaryFile() as file:
            spool = Spool(file, self._cuts(data, sets, deal(sets, rng), clips))
            evidence = Evidence.of(spool.instances, complete=data.single_label)
            targets = prototypes.locate(spool, evidence, PARTS + 1, data.hop_seconds)
            logger.info("located the classes in %d instances", len(targets))
            weights, held_out, curve = self._regress(spool, evidence, targets)

        self.weights |= {"weights": weights[:-1], "bias": weights[-1]}
        logits = self._calibrate(held_out, evidence)[evidence.tiles]
        firsts = np.flatnonzero(np.diff(clips, prepend=-1))
        self.held_out = timing.chances(np.maximum.reduceat(logits, firsts))
        return curve

    @property
    def projection(self) -> Projection:
        """What turns its features into vectors."""
        return Projection(*(self.weights[name] for name in Projection._fields))

    def score(self, clips: Clips) -> Scores:
        """Return the chance that each class is heard, tagged or not: per step, and at best."""
        scored = [self.score_vectors(self._project(clip)) for clip in clips]
        return Scores(
            np.concatenate([own.presence for own in scored]),
            np.concatenate([own.shares for own in scored]),
            Clips.of(own.steps[0] for own in scored if own.steps is not None),
        )

    def score_vectors(self, vectors: Rows) -> Scores:
        """Return the scores of one clip, reading only a piece of its vectors at a time."""
        instance_rows, nearby = int(self.weights["span"]), int(self.weights["nearby"])
        blocks = (
            vectors[row : row + _ROWS_AT_ONCE] for row in range(0, len(vectors), _ROWS_AT_ONCE)
        )
        # A step depends on one instance around it, and on filters that reach `nearby` rows each.
        pieces = in_pieces(
            self._logits, blocks, size=_ROWS_AT_ONCE, reach=instance_rows + 4 * nearby
        )
        steps = np.empty((len(vectors), len(self.weights["bias"])), np.float32)
        peaks, done = np.full((1, steps.shape[1]), -np.inf), 0
        for piece in pieces:
            peaks = np.maximum(peaks, piece[:, 0].max(axis=0))
            steps[done : done + len(piece)] = timing.chances(piece[:, 1])
            done += len(piece)
        return Scores(
            timing.chances(peaks), softmax(peaks, axis=1), Clips(steps, np.array([0, done]))
        )

    def _logits(self, vectors: Array) -> Array:
        """Return (rows, 2, classes) logits: as they are, and with one label for each sound."""
        calibration = Calibration(*(self.weights[name] for name in Calibration._fields))  # type: ignore[arg-type]
        instance_rows, nearby = int(self.weights["span"]), int(self.weights["nearby"])
        vectors = vectors.astype(np.float32, copy=False)
        scores = vectors @ self.weights["weights"] + self.weights["bias"]
        scores -= self.weights["rivalry"] * timing.lead_of_rivals(scores, _rival_rows(nearby))
        logits = calibration.logits(timing.step_scores(scores, instance_rows, nearby))
        logits[~vectors.any(axis=1)] -= _RULED_OUT
        return np.stack([logits, timing.without_echoes(logits, nearby)], axis=1)

    def _project(self, clip: Array) -> Array:
        starts = range(0, len(clip), _ROWS_AT_ONCE)
        return np.concatenate([self.projection(clip[row : row + _ROWS_AT_ONCE]) for row in starts])

    def _cuts(
        self, data: TrainingData, sets: Sequence[Labelled], parts: Array, clips: list[int]
    ) -> Iterator[tuple[int, Instance, Array]]:
        """Yield each instance with its part and its vectors, and list the tiles' `clips`."""
        instance_rows, number = int(self.weights["span"]), 0
        for own in sets:
            timed_labels = timed_labels_by_clip(own)
            for row, (clip, tags) in enumerate(zip(own.clips, own.labels, strict=True)):
                vectors = self._project(clip)
                for instance in cut(len(clip), tags, timed_labels.get(row, ()), instance_rows):
                    clips += [number] * instance.is_tile
                    yield parts[number], instance, vectors[instance.start : instance.end]
                number += 1
        if data.exemplars is None or data.single_label:  # then they are among the clips
            return
        for label, vectors in enumerate(map(self._project, data.exemplars)):
            instance = exemplar_instance(
                squared_lengths(vectors), label, data.classes, instance_rows
            )
            yield EXEMPLARS_PART, instance, vectors[instance.start : instance.end]

    def _regress(
        self, spool: Spool, evidence: Evidence, targets: Array
    ) -> tuple[Array, Array, Curve]:
        """Return the folds' mean weights, held-out scores at each rivalry, and a curve."""
        regression = Regression(spool, evidence, targets)
        held_out, fits, curve = np.zeros((len(tuning.RIVALRIES), *targets.shape)), [], []
        for fold in range(FOLDS):
            unseen = range(fold, PARTS, FOLDS)
            weights, losses = regression.fit(
                [part for part in range(PARTS + 1) if part not in unseen],
                penalty=self.settings.penalty,
                iterations=self.settings.iterations,
            )
            for block in spool.blocks(unseen):
                scores = block.times(weights[:-1]) + weights[-1]
                lead = timing.lead_of_rivals(scores, _rival_rows(int(self.weights["nearby"])))
                for own, rivalry in zip(held_out, tuning.RIVALRIES, strict=True):
                    own[block.numbers] = _pooled(block, scores - rivalry * lead, regression)
            fits.append(weights)
            logger.info("fitted fold %d of %d", fold + 1, FOLDS)
            curve = [
                {"step": step * len(targets), "train_loss": loss / targets.size}
                for step, loss in enumerate(losses, 1)
            ]
        return np.mean(fits, axis=0), held_out, curve

    def _calibrate(self, held_out: Array, evidence: Evidence) -> Array:
        """Keep the rivalry that fits best and its calibration, and return the held-out logits."""
        fits = [calibrate(scores, evidence) for scores in held_out]
        best = int(np.argmin([fit.loss for fit in fits] - tuning.RIVALRY_PRIOR * tuning.RIVALRIES))
        logger.info("a class that is present is tagged with the chance %.2f", fits[best].tag_chance)
        kept = fits[best]._asdict() | {"rivalry": tuning.RIVALRIES[best]}
        self.weights |= {name: np.asarray(value) for name, value in kept.items()}
        return fits[best].logits(held_out[best])


def _pooled(block: Block, scores: Array, regression: Regression) -> Array:
    """Pool the rows that no listener has ruled out."""
    least = scores.min(axis=1)
    block.veto(scores, _RULED_OUT)
    return np.asarray(np.maximum(pool(scores, regression.counts[block.numbers])[0], least))


def _rival_rows(nearby: int) -> int:
    """Return the width within which two sounds of `nearby` rows overlap."""
    return 2 * nearby - 1
