"""What a trained detector is: two linear heads on the vectors, and the rules that read them.

With x_t the vector of step t, and for each class:

    event_t    = mean of (w·x + b) over the class's width around t
    ranked_t   = slope · soft maximum over an instance around t of (s − rivalry · lead) + offset
    presence_t = ranked_t, kept from event_t − below_events to event_t + above_events

where s = v·x + c, and lead is how far the best class's s is ahead nearby. Only brief classes that
were learned from labels have a ranking; the others' presence is their events. A chance is the
class's ceiling times σ(logit).
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import expit

from weaksound.core.clips import Array
from weaksound.detector import tuning


class Rules(NamedTuple):
    """Every constant that scoring reads. A model stores them, so tuning changes no user's model."""

    instance_rows: int
    brief_rows: int
    rival_rows: int
    softness: float
    rivalry: float
    below_events: float
    above_events: float
    silent_logit: float = -30
    surest_logit: float = 15
    """Logits level off here, so that float32 still ranks their chances."""

    @classmethod
    def at(cls, hop_seconds: float) -> "Rules":
        """Return today's, for rows that are so far apart."""
        return cls(
            instance_rows=max(1, round(tuning.INSTANCE_SECONDS / hop_seconds)),
            brief_rows=odd_rows(tuning.BRIEF_SECONDS, hop_seconds),
            rival_rows=odd_rows(tuning.RIVAL_SECONDS, hop_seconds),
            softness=tuning.SOFTNESS,
            rivalry=tuning.RIVALRY,
            below_events=tuning.BELOW_EVENTS,
            above_events=tuning.ABOVE_EVENTS,
        )

    def rivalled(self, scores: Array) -> Array:
        """Lower (rows, classes) scores by a share of the lead that the best class has nearby."""
        peaks = maximum_filter1d(scores, self.rival_rows, axis=0, mode="nearest")
        return np.asarray(scores - self.rivalry * (peaks.max(axis=1, keepdims=True) - peaks))

    def pooled(self, scores: Array) -> Array:
        """Return the soft maximum over the instance around each row, within the recording."""
        width = min(self.instance_rows, len(scores))
        powers = np.exp(np.clip(scores.astype(np.float64) / self.softness, -300, 300))
        pooled = self.softness * np.log(sliding_window_view(powers, width, axis=0).mean(axis=2))
        return np.asarray(pooled[(np.arange(len(scores)) - width // 2).clip(0, len(pooled) - 1)])

    def chances(self, logits: Array) -> Array:
        """Return probabilities, none of which rounds to 1."""
        levelled = self.surest_logit * np.tanh(logits / self.surest_logit)
        return np.asarray(expit(np.where(logits > 0, levelled, logits)))


class When(NamedTuple):
    """The head that says at which steps each class sounds. Its last axes are the classes."""

    weights: Array
    """(dimensions + 1, classes), the biases last."""
    widths: Array
    """The rows that its logits are averaged over: few, or many for a class that lasts."""
    ceilings: Array
    """The highest chance that anything has measured."""

    def logits(self, vectors: Array) -> Array:
        """Return (rows, classes)."""
        logits = apply(self.weights, vectors)
        for width in np.unique(self.widths):
            columns = self.widths == width
            logits[:, columns] = uniform_filter1d(logits[:, columns], width, axis=0)
        return logits


class Whether(NamedTuple):
    """The head that ranks recordings for the first classes: those that were learned from labels."""

    weights: Array
    slopes: Array
    offsets: Array

    def logits(self, vectors: Array, rules: Rules) -> Array:
        """Return (rows, classes)."""
        pooled = rules.pooled(rules.rivalled(apply(self.weights, vectors)))
        return np.asarray(self.slopes * pooled + self.offsets)


class Logits(NamedTuple):
    """Three kinds of (rows, classes) logits."""

    presence: Array
    """Their peak says whether a class is in the recording."""
    events: Array
    alone: Array
    """Their peaks say which class it is, if the recording holds just one."""


@dataclass(frozen=True)
class Heads:
    """All that turns vectors into chances."""

    rules: Rules
    when: When
    whether: Whether
    correction: Array
    """What answers on unheard audio add to the logits of the classes of `whether`, as weights."""

    @classmethod
    def without_classes(cls, dimensions: int, hop_seconds: float) -> "Heads":
        """Return what a search adds its classes to, where there are no labels."""
        weights, none = np.zeros((dimensions + 1, 0), np.float32), np.zeros(0)
        when = When(weights, none.astype(int), none)
        return cls(Rules.at(hop_seconds), when, Whether(weights, none, none), weights)

    @property
    def tagged_classes(self) -> int:
        """How many classes were learned from labels. The searched ones follow them."""
        return len(self.whether.slopes)

    @property
    def is_lasting(self) -> Array:
        """Which classes last, as rain does."""
        return np.asarray(self.when.widths > self.rules.brief_rows)

    @property
    def reach(self) -> int:
        """The rows, to either side, that a step depends on."""
        return int(self.rules.instance_rows + self.rules.rival_rows + self.when.widths.max())

    def with_class(self, weights: Array, ceiling: float) -> "Heads":
        """Return them with a further class, which changes the scores of no other."""
        when = When(
            np.column_stack([self.when.weights, weights]).astype(np.float32),
            np.append(self.when.widths, self.rules.brief_rows),
            np.append(self.when.ceilings, ceiling),
        )
        return replace(self, when=when)

    def logits(self, vectors: Array) -> Logits:
        """Score a recording, or a piece of one."""
        rules, vectors = self.rules, vectors.astype(np.float32, copy=False)
        is_silent = ~vectors.any(axis=1, keepdims=True)
        events = self.when.logits(vectors)
        presence, alone = events.copy(), events.copy()
        if tagged := self.tagged_classes:
            brief = np.flatnonzero(~self.is_lasting[:tagged])
            alone[:, :tagged] = self.whether.logits(vectors, rules)
            bounds = events[:, brief] - rules.below_events, events[:, brief] + rules.above_events
            presence[:, brief] = alone[:, brief].clip(*bounds)
            correction = uniform_filter1d(apply(self.correction, vectors), rules.brief_rows, axis=0)
            for logits in (presence, events, alone):
                logits[:, :tagged] += correction
        return Logits(*np.where(is_silent, rules.silent_logit, [presence, events, alone]))

    def chances(self, logits: Array) -> Array:
        """Return those of (…, classes) logits."""
        return np.asarray(self.when.ceilings * self.rules.chances(logits))

    def arrays(self) -> dict[str, Array]:
        """Return what a model file stores."""
        parts = {
            "rules": self.rules._asdict(),
            "when": self.when._asdict(),
            "whether": self.whether._asdict(),
        }
        return {"correction": self.correction} | {
            f"{name}.{field}": np.asarray(value)
            for name, part in parts.items()
            for field, value in part.items()
        }

    @classmethod
    def stored(cls, arrays: dict[str, Array]) -> "Heads":
        """Undo `arrays`."""
        return cls(
            Rules(*(arrays[f"rules.{field}"].item() for field in Rules._fields)),
            When(*(arrays[f"when.{field}"] for field in When._fields)),
            Whether(*(arrays[f"whether.{field}"] for field in Whether._fields)),
            arrays["correction"],
        )


def apply(weights: Array, vectors: Array) -> Array:
    """Return (…, classes) scores, given (dimensions + 1, classes) weights with the biases last."""
    return np.asarray(vectors @ weights[:-1] + weights[-1])


def odd_rows(seconds: float, hop_seconds: float) -> int:
    """Return the odd number of rows that is nearest to a duration."""
    return int(seconds / hop_seconds / 2) * 2 + 1
