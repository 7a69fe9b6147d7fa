"""Choosing, for each class, among ways of decoding that were tried on held-out passages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.core.decoder import Decoder
from weaksound.evaluation.matching import count_matches

_BORROWED_EVENTS = 80
"""Each class is judged as if it had this many more events, that fare as all classes' do."""
_SKILL_HITS, _SKILL_F1 = 3, 0.2


class Tally(NamedTuple):
    """How one way of decoding did, by class."""

    hits: Array
    events: Array
    """The true and the found together."""

    @classmethod
    def of(
        cls, truth: Candidates, candidates: Candidates, decoder: Decoder, collar: float
    ) -> "Tally":
        """Decode the candidates, and count."""
        found, classes = decoder.chosen(candidates), len(decoder.classes)
        hits = [
            count_matches(truth.spans_of(column), found.spans_of(column), collar)
            for column in range(classes)
        ]
        events = np.bincount(np.append(truth.columns, found.columns), minlength=classes)
        return cls(np.array(hits), events)

    @property
    def shows_skill(self) -> Array:
        """Whether a class has more hits than luck would give."""
        return np.asarray((self.hits >= _SKILL_HITS) & (2 * self.hits >= _SKILL_F1 * self.events))


def best_trials(tallies: Sequence[Tally]) -> Array:
    """Return the number of each class's best trial, by event F1.

    A class with few held-out events follows the others, since its own F1 is mostly luck.
    """
    hits, events = (np.array(values) for values in zip(*tallies, strict=True))
    overall = 2 * hits.sum(axis=1, keepdims=True) / events.sum(axis=1, keepdims=True).clip(1)
    merits = (2 * hits + _BORROWED_EVENTS * overall) / (events + _BORROWED_EVENTS)
    return np.asarray(merits.argmax(axis=0))
