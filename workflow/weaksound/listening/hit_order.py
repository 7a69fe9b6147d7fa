"""Which of a search's hits to ask about, and in what order."""

import numpy as np

from weaksound.core.clips import Array
from weaksound.survey.candidates import SAME_SOUND_SECONDS

YESES_BEFORE_DOUBT = 8
_DOUBT_LOGIT = 1.5
"""Once a class has that many yeses, a hit above this logit would teach it little."""
_SURE_LOSS = 0.5
"""Such a hit loses this much worth for each further logit."""
_LIKENESS_LOSS = 1
"""In logits: what a hit loses for each earlier question of its class that sounds just like it."""


def worth_of(logits: Array, yeses: Array) -> Array:
    """Return the worth of (steps, classes) hits: at first the likeliest, and then the doubtful."""
    beyond = (logits - _DOUBT_LOGIT).clip(0) * (yeses >= YESES_BEFORE_DOUBT)
    return np.asarray(logits - (1 + _SURE_LOSS) * beyond)


def in_turn(
    worth: Array, labels: Array, recordings: Array, seconds: Array, vectors: Array, count: int
) -> list[int]:
    """Return the numbers of up to `count` hits. The classes take turns."""
    worth, order = worth.astype(float), list[int]()
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    while members and len(order) < count:
        for hits in members:
            best = int(hits[worth[hits].argmax()])
            order.append(best)
            vector = vectors[best].astype(np.float32)
            likeness = vectors[hits] @ vector / (vector @ vector + 1e-9)
            worth[hits] -= _LIKENESS_LOSS * likeness.clip(0)
            is_near = abs(seconds[hits] - seconds[best]) < SAME_SOUND_SECONDS
            worth[hits[is_near & (recordings[hits] == recordings[best])]] = -np.inf
        members = [hits for hits in members if np.isfinite(worth[hits]).any()]
    return order[:count]
