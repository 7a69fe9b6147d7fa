"""When the CNN is checked, and when it has converged. All counts are segments seen."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from weaksound.models.cnn.spec import CnnSettings

_LEAST_PATIENCE = {"ours": 1500, "paper": 4500}
"""Plain initial weights take about three times as long to start learning."""


def cap(settings: "CnnSettings", segments: int) -> int:
    """Return the most segments seen in training on a set of this size."""
    return settings.max_segments or 30_000 + 24 * segments


class Schedule:
    """Stops once the validation score has not risen for a share of the run so far."""

    def __init__(self, settings: "CnnSettings", segments: int) -> None:
        self._settings, self._segments = settings, segments
        self._cap, self._least_patience = cap(settings, segments), _LEAST_PATIENCE[settings.recipe]
        self._seen = self._last_gain = 0
        self._to_beat = -math.inf

    @property
    def patience(self) -> int:
        """An epoch, or half of the way so far: learning slows down as it goes on."""
        scaled = max(self._least_patience, self._segments, self._last_gain // 2)
        return self._settings.patience or scaled

    @property
    def converged(self) -> bool:
        """Whether the patience has run out."""
        return self._seen >= self._last_gain + self.patience

    @property
    def finished(self) -> bool:
        """Whether training ends here, converged or at its cap."""
        return self.converged or self._seen >= self._cap

    def next_check(self) -> int:
        """Return how many segments will have been seen at the next validation."""
        span = max(self._least_patience, self._segments // 2, self._last_gain // 2)
        step = self._settings.validate_every or math.ceil(min(span, self.patience) / 3)
        return min(self._seen + step, self._cap)

    def outlook(self) -> str:
        """Say how near training is to stopping."""
        if self.converged:
            return f"converged, with no gain since {self._last_gain}"
        if self.finished:
            return "stopped at the cap, before converging"
        stop = self._last_gain + self.patience
        if stop > self._cap:
            return f"stops in {self._cap - self._seen} more, at the cap"
        return (
            f"stops in about {stop - self._seen} more unless the AUC reaches {self._to_beat:.4f}, "
            f"and by {self._cap} at the latest"
        )

    def record(self, seen: int, score: float) -> None:
        """Take note of a validation."""
        self._seen = seen
        if score >= self._to_beat:
            self._last_gain, self._to_beat = seen, score + _least_gain(score)


def _least_gain(auc: float) -> float:
    """Return the rise that counts as progress.

    It is a share of the lead over chance, which missing tags shrink, or else of what is left.
    """
    return max(0.001, min(0.03 * (auc - 0.5), 0.15 * (1 - auc)))
