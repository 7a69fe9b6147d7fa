"""The detector as a model of the registry. docs/models.md explains the design."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import softmax

from weaksound.core.clips import Array, Clips, LazyClips, Rows
from weaksound.core.pieces import in_pieces
from weaksound.core.scores import Scores
from weaksound.detector.heads import Heads
from weaksound.detector.linear.learning import learn
from weaksound.features.projection import Projection
from weaksound.models.base import Curve, Labelled, ProjectingModel, TrainingData
from weaksound.models.detector_settings import LinearSettings
from weaksound.released import linear_logits

_ROWS_AT_ONCE = 2048


class Detector(ProjectingModel[LinearSettings]):
    """A projection, and heads on its vectors. It cross-validates itself, and so is calibrated."""

    calibrated = True

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Find axes, unless they are given, and learn the heads on them."""
        rng, sets = np.random.default_rng(seed), [data.train, *[data.validation] * data.refit]
        projection = data.projection or Projection.fit(
            [each.clips for each in sets], self.settings.dimensions, rng
        )
        exemplars = {}
        if data.exemplars is not None and not data.single_label:  # else they are among the clips
            exemplars = {
                label: _project(projection, clip)
                for label, clip in enumerate(data.exemplars)
                if len(clip)
            }
        heads, self.held_out, curve = learn(
            [_as_vectors(each, projection) for each in sets],
            exemplars,
            data.unheard,
            self.settings,
            hop_seconds=data.hop_seconds,
            complete=data.single_label,
            may_last=data.whole_recordings,
            rng=rng,
        )
        self.weights = projection._asdict() | heads.arrays()
        return curve

    @property
    def projection(self) -> Projection:
        """What turns its features into vectors."""
        return Projection(*(self.weights[name] for name in Projection._fields))

    @property
    def heads(self) -> Heads:
        """What turns its vectors into chances."""
        return Heads.stored(self.weights)

    def score(self, clips: Clips) -> Scores:
        """Return the chance that each class is heard, tagged or not: per step, and at best."""
        scored = [self.score_vectors(_project(self.projection, clip)) for clip in clips]
        return Scores(
            np.concatenate([each.presence for each in scored]),
            np.concatenate([each.shares for each in scored]),
            Clips.of(each.steps[0] for each in scored if each.steps is not None),
        )

    def score_vectors(self, vectors: Rows) -> Scores:
        """Return the scores of one clip, reading only a piece of its vectors at a time."""
        return score_with(self.heads, vectors)


class ReleasedDetector(Detector):
    """One of model version 3 or earlier, which has no `heads`. It scores, and learns no more."""

    def score_vectors(self, vectors: Rows) -> Scores:
        """Return the scores that its release gave."""
        steps = partial(linear_logits.steps, self.weights)
        return _scores(steps, linear_logits.reach(self.weights), vectors)


def score_with(heads: Heads, vectors: Rows) -> Scores:
    """Return the scores that some heads give one clip."""

    def steps(piece: Array) -> Array:
        presence, events, alone = heads.logits(piece)
        return np.stack([heads.chances(presence), heads.chances(events), alone], axis=1)

    return _scores(steps, heads.reach, vectors)


def _scores(steps_of: Callable[[Array], Array], reach: int, vectors: Rows) -> Scores:
    """`steps_of` gives (rows, 3, classes): chances of presence and events, and shares' logits."""
    blocks = (vectors[row : row + _ROWS_AT_ONCE] for row in range(0, len(vectors), _ROWS_AT_ONCE))
    peaks, steps = [], []
    for piece in in_pieces(steps_of, blocks, size=_ROWS_AT_ONCE, reach=reach):
        peaks.append(piece.max(axis=0))
        steps.append(piece[:, 1].astype(np.float32))
    presence, _, alone = np.max(peaks, axis=0).astype(float)[:, None]
    return Scores(
        presence, softmax(alone, axis=1), Clips(np.concatenate(steps), np.array([0, len(vectors)]))
    )


def _as_vectors(labelled: Labelled, projection: Projection) -> Labelled:
    features = labelled.clips
    vectors = LazyClips(lambda clip: _project(projection, features[clip]), features.lengths)
    return replace(labelled, clips=vectors)


def _project(projection: Projection, clip: Array) -> Array:
    starts = range(0, len(clip), _ROWS_AT_ONCE)
    return np.concatenate([projection(clip[row : row + _ROWS_AT_ONCE]) for row in starts])
