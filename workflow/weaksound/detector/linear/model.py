"""Training and inference for the linear model; docs/models.md explains the design."""

import logging
import tempfile
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from weaksound.core.clips import Array, Clips, Rows
from weaksound.core.pieces import in_pieces
from weaksound.core.scores import Scores
from weaksound.detector.linear import outline, prototypes, tuning
from weaksound.detector.linear.calibration import calibrate
from weaksound.detector.linear.instances import (
    Evidence,
    Instance,
    cut,
    exemplar_instance,
    timed_labels_by_clip,
)
from weaksound.detector.linear.locating import locate
from weaksound.detector.linear.parts import EXEMPLARS_PART, deal
from weaksound.detector.linear.refinement import refine
from weaksound.detector.linear.regression import Regression, pool
from weaksound.detector.linear.spool import Block, Spool
from weaksound.detector.linear.spooled_clips import Clip, SpooledClips
from weaksound.detector.linear.step_logits import RULED_OUT, StepLogits, step_logits
from weaksound.detector.linear.tuning import FOLDS, PARTS
from weaksound.detector.search.scoring import all_logits, class_count, full_reach
from weaksound.features.projection import Projection, squared_lengths
from weaksound.models.base import Curve, Labelled, ProjectingModel, TrainingData
from weaksound.models.detector_settings import LinearSettings

logger = logging.getLogger(__name__)

_ROWS_AT_ONCE = 2048
_AVERAGED = ("weights", "bias", "row_weights", "lasting_weights")
"""The model is the mean of its folds in these weights. They share the others."""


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
            # A row that is longer than a sound may be the only one that hears it.
            "blurred": np.array(int(data.hop_seconds < tuning.NEARBY_SECONDS)),
        }
        clips: list[Clip] = []
        with tempfile.TemporaryFile() as file:
            spool = Spool(file, self._cuts(data, sets, deal(sets, rng), clips))
            evidence = Evidence.of(spool.instances, complete=data.single_label)
            targets = locate(
                spool, evidence, data.hop_seconds, rng if data.whole_recordings else None
            )
            logger.info("located the classes in %d instances", len(targets))
            fits, held_out, curve = self._regress(spool, evidence, targets)
            self._calibrate(held_out, evidence)

            folds = [self.weights | {"weights": fit[:-1], "bias": fit[-1]} for fit in fits]
            spooled = SpooledClips(spool, evidence, clips)
            if data.whole_recordings:
                refine(spooled, folds, data.hop_seconds, rng)
            self.held_out = [
                outline.chances(step_logits(folds[clip.fold], vectors).events).astype(np.float32)
                for clip, vectors in spooled
            ]
        self.weights = folds[0] | {
            name: np.mean([own[name] for own in folds], axis=0)
            for name in _AVERAGED
            if name in folds[0]
        }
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
        blocks = (
            vectors[row : row + _ROWS_AT_ONCE] for row in range(0, len(vectors), _ROWS_AT_ONCE)
        )
        pieces = in_pieces(
            lambda piece: np.stack(all_logits(self.weights, piece), axis=1),
            blocks,
            size=_ROWS_AT_ONCE,
            reach=full_reach(self.weights),
        )
        steps = np.empty((len(vectors), class_count(self.weights)), np.float32)
        present, alone = np.full((2, 1, steps.shape[1]), -np.inf)
        done = 0
        for piece in pieces:
            logits = StepLogits(*piece.transpose(1, 0, 2))
            present = np.maximum(present, logits.present.max(axis=0))
            alone = np.maximum(alone, logits.alone.max(axis=0))
            steps[done : done + len(piece)] = outline.chances(logits.events)
            done += len(piece)
        return Scores(
            outline.chances(present), softmax(alone, axis=1), Clips(steps, np.array([0, done]))
        )

    def _project(self, clip: Array) -> Array:
        starts = range(0, len(clip), _ROWS_AT_ONCE)
        return np.concatenate([self.projection(clip[row : row + _ROWS_AT_ONCE]) for row in starts])

    def _cuts(
        self, data: TrainingData, sets: Sequence[Labelled], parts: Array, clips: list[Clip]
    ) -> Iterator[tuple[int, Instance, Array]]:
        """Yield each instance with its part and its vectors, and list the `clips`."""
        instance_rows, first = int(self.weights["span"]), 0
        for own in sets:
            by_clip = timed_labels_by_clip(own)
            for row, (features, tags) in enumerate(zip(own.clips, own.labels, strict=True)):
                vectors, timed_labels = self._project(features), by_clip.get(row, [])
                instances = list(cut(len(vectors), tags, timed_labels, instance_rows))
                part, tiles = parts[len(clips)], sum(each.is_tile for each in instances)
                clips.append(Clip(part % FOLDS, tags, timed_labels, range(first, first + tiles)))
                first += len(instances)
                yield from ((part, each, vectors[each.start : each.end]) for each in instances)
        if data.exemplars is None or data.single_label:  # then they are among the clips
            return
        for label in np.flatnonzero(data.exemplars.lengths).tolist():
            vectors = self._project(data.exemplars[label])
            instance = exemplar_instance(
                squared_lengths(vectors), label, data.classes, instance_rows
            )
            yield EXEMPLARS_PART, instance, vectors[instance.start : instance.end]

    def _regress(
        self, spool: Spool, evidence: Evidence, targets: Array
    ) -> tuple[list[Array], Array, Curve]:
        """Return each fold's weights, held-out scores at each rivalry, and a curve."""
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
                lead = outline.lead_of_rivals(
                    scores, outline.rival_rows(int(self.weights["nearby"]))
                )
                for own, rivalry in zip(held_out, tuning.RIVALRIES, strict=True):
                    own[block.numbers] = _pooled(block, scores - rivalry * lead, regression)
            fits.append(weights)
            logger.info("fitted fold %d of %d", fold + 1, FOLDS)
            curve = [
                {"step": step * len(targets), "train_loss": loss / targets.size}
                for step, loss in enumerate(losses, 1)
            ]
        return fits, held_out, curve

    def _calibrate(self, held_out: Array, evidence: Evidence) -> None:
        """Keep the rivalry that fits best, and its calibration."""
        fits = [calibrate(scores, evidence) for scores in held_out]
        best = int(np.argmin([fit.loss for fit in fits] - tuning.RIVALRY_PRIOR * tuning.RIVALRIES))
        logger.info("a class that is present is tagged with the chance %.2f", fits[best].tag_chance)
        kept = fits[best]._asdict() | {"rivalry": tuning.RIVALRIES[best]}
        self.weights |= {name: np.asarray(value) for name, value in kept.items()}


def _pooled(block: Block, scores: Array, regression: Regression) -> Array:
    """Pool the rows that no listener has ruled out."""
    least = scores.min(axis=1)
    block.veto(scores, RULED_OUT)
    return np.asarray(np.maximum(pool(scores, regression.counts[block.numbers])[0], least))
