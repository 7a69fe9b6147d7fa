"""Training and inference for the linear model; docs/models.md explains the design."""

import logging
import tempfile
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from weaksound.clips import Array, Clips
from weaksound.core.scores import Scores
from weaksound.models.base import Curve, Labelled, OnePassFrameModel, TrainingData
from weaksound.models.linear import prototypes, timing
from weaksound.models.linear.calibration import Calibration, calibrate
from weaksound.models.linear.projection import Projection, squared_lengths
from weaksound.models.linear.regression import Regression, pool
from weaksound.models.linear.settings import LinearSettings
from weaksound.models.linear.spool import Block, Spool
from weaksound.models.linear.stretches import Evidence, Stretch, cut, moments_by_clip

logger = logging.getLogger(__name__)

_STRETCH_SECONDS, _NEARBY_SECONDS = 7.7, 1.6
_PARTS, _FOLDS = 12, 4
"""The recordings are dealt into parts, and the parts into folds. Exemplars make one more part."""
_RIVALRIES = np.array([0, 0.25, 0.5, 1])
"""What a class loses for each logit by which another leads it. The tags choose among these."""
_RIVALRY_PRIOR = 8
"""In nats. A few dozen tags hardly tell, and sounds that are sparse seldom overlap."""
_ROWS_AT_ONCE = 2048
_RULED_OUT = 30
"""In logits: what is silent, or was not heard by a listener."""


class LinearMil(OnePassFrameModel[LinearSettings]):
    """Cross-validates inside its training set, and so is calibrated with no further fit."""

    calibrated = True

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Locate the classes, regress on that in each fold, and calibrate the mean of the folds."""
        rng, sets = np.random.default_rng(seed), [data.train, *[data.validation] * data.refit]
        span = max(1, round(_STRETCH_SECONDS / data.hop_seconds))
        projection = Projection.fit([own.clips for own in sets], self.settings.dimensions, rng)
        nearby = prototypes.odd_rows(_NEARBY_SECONDS, data.hop_seconds)
        self.weights = projection._asdict() | {"span": np.array(span), "nearby": np.array(nearby)}
        clips: list[int] = []
        with tempfile.TemporaryFile() as file:
            spool = Spool(file, self._cuts(data, sets, _deal(sets, rng), clips))
            evidence = Evidence.of(spool.stretches, complete=data.single_label)
            targets = prototypes.locate(spool, evidence, _PARTS + 1, data.hop_seconds)
            logger.info("located the classes in %d stretches", len(targets))
            weights, held_out, curve = self._regress(spool, evidence, targets)

        calibrations = [calibrate(scores, evidence) for scores in held_out]
        chosen = int(np.argmin([own.loss for own in calibrations] - _RIVALRY_PRIOR * _RIVALRIES))
        calibration, held_out = calibrations[chosen], held_out[chosen]
        logger.info(
            "a class that is present is tagged with the chance %.2f", calibration.tag_chance
        )
        self.weights |= {
            "weights": weights[:-1],
            "bias": weights[-1],
            "rivalry": _RIVALRIES[chosen],
        }
        self.weights |= {name: np.asarray(value) for name, value in calibration._asdict().items()}
        firsts = np.flatnonzero(np.diff(clips, prepend=-1))
        best = np.maximum.reduceat(held_out[evidence.tiles], firsts)
        self.held_out = timing.chances(calibration.logits(best))
        return curve

    def score(self, clips: Clips) -> Scores:
        """Return the chance that each class is heard, tagged or not: per step, and at best."""
        calibration = Calibration(*(self.weights[name] for name in Calibration._fields))  # type: ignore[arg-type]
        span, nearby = int(self.weights["span"]), int(self.weights["nearby"])
        peaks, steps = [], []
        for clip in clips:
            vectors = self._project(clip)
            ruled_out = _RULED_OUT * ~vectors.any(axis=1, keepdims=True)
            scores = vectors @ self.weights["weights"] + self.weights["bias"]
            scores -= self.weights["rivalry"] * timing.lead_of_rivals(scores, _rival_rows(nearby))
            logits = calibration.logits(timing.step_scores(scores, span, nearby))
            logits -= ruled_out
            peaks.append(logits.max(axis=0))
            steps.append(timing.chances(timing.without_echoes(logits, nearby)))
        return Scores(timing.chances(np.stack(peaks)), softmax(peaks, axis=1), Clips.of(steps))

    def _project(self, clip: Array) -> Array:
        projection = Projection(*(self.weights[name] for name in Projection._fields))
        starts = range(0, len(clip), _ROWS_AT_ONCE)
        return np.concatenate([projection(clip[row : row + _ROWS_AT_ONCE]) for row in starts])

    def _cuts(
        self, data: TrainingData, sets: Sequence[Labelled], parts: Array, clips: list[int]
    ) -> Iterator[tuple[int, Stretch, Array]]:
        """Yield each stretch with its part and its vectors, and list the tiles' `clips`."""
        span, number = int(self.weights["span"]), 0
        for own in sets:
            moments = moments_by_clip(own)
            for row, (clip, tags) in enumerate(zip(own.clips, own.labels, strict=True)):
                vectors = self._project(clip)
                for stretch in cut(len(clip), tags, moments.get(row, ()), span):
                    clips += [number] * (not stretch.is_moment)
                    yield parts[number], stretch, vectors[stretch.start : stretch.end]
                number += 1
        if data.exemplars is None or data.single_label:  # then they are among the clips
            return
        for known, clip in zip(
            2 * np.eye(data.classes, dtype=np.int8) - 1, data.exemplars, strict=True
        ):
            vectors = self._project(clip)
            start = max(
                0, min(int(squared_lengths(vectors).argmax()) - span // 2, len(clip) - span)
            )
            end = min(start + span, len(clip))
            yield _PARTS, Stretch(start, end, known, is_moment=True), vectors[start:end]

    def _regress(
        self, spool: Spool, evidence: Evidence, targets: Array
    ) -> tuple[Array, Array, Curve]:
        """Return the folds' mean weights, held-out scores at each rivalry, and a curve."""
        regression = Regression(spool, evidence, targets)
        held_out, fits, curve = np.zeros((len(_RIVALRIES), *targets.shape)), [], []
        for fold in range(_FOLDS):
            unseen = range(fold, _PARTS, _FOLDS)
            weights, losses = regression.fit(
                [part for part in range(_PARTS + 1) if part not in unseen],
                penalty=self.settings.penalty,
                iterations=self.settings.iterations,
            )
            for block in spool.blocks(unseen):
                scores = block.times(weights[:-1]) + weights[-1]
                lead = timing.lead_of_rivals(scores, _rival_rows(int(self.weights["nearby"])))
                for own, rivalry in zip(held_out, _RIVALRIES, strict=True):
                    own[block.numbers] = _pooled(block, scores - rivalry * lead, regression)
            fits.append(weights)
            logger.info("fitted fold %d of %d", fold + 1, _FOLDS)
            curve = [
                {"step": step * len(targets), "train_loss": loss / targets.size}
                for step, loss in enumerate(losses, 1)
            ]
        return np.mean(fits, axis=0), held_out, curve


def _pooled(block: Block, scores: Array, regression: Regression) -> Array:
    """Pool the rows that no listener has ruled out."""
    least = scores.min(axis=1)
    block.veto(scores, _RULED_OUT)
    return np.asarray(np.maximum(pool(scores, regression.counts[block.numbers])[0], least))


def _rival_rows(nearby: int) -> int:
    return 2 * nearby - 1


def _deal(sets: Sequence[Labelled], rng: np.random.Generator) -> Array:
    """Return each clip's part. A group stays in one fold, if there are enough groups."""
    labels = np.concatenate([own.labels for own in sets])
    units = np.arange(len(labels))
    if all(own.groups is not None for own in sets):
        groups = np.unique(np.concatenate([own.groups for own in sets]), return_inverse=True)[1]
        units = groups if groups.max() + 1 >= _FOLDS else units
    counts = np.zeros((units.max() + 1, labels.shape[1]))
    np.add.at(counts, units, labels)
    # By rarest class, so that dealing in turn spreads each class over the parts.
    rarest = np.where(counts > 0, labels.sum(axis=0), np.inf).argmin(axis=1) + counts.any(axis=1)
    order = np.lexsort((rng.random(len(counts)), rarest))
    return np.asarray(np.argsort(order)[units] % _PARTS)
