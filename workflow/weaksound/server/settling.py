"""Measuring how much a class's finds still change as answers come in."""

from collections import Counter
from collections.abc import Mapping

_ANSWERS_A_ROUND = 10


class Settling:
    """Compares each class's finds with those of at least ten answers before."""

    def __init__(self) -> None:
        self._earlier: dict[str, tuple[int, set[tuple[str, int]]]] = {}
        self._changes: dict[str, tuple[int, float]] = {}

    def add(
        self, answers: Counter[str], finds: Mapping[str, set[tuple[str, int]]]
    ) -> dict[str, tuple[int, float]]:
        """Return for each class how many answers were compared, and the share that they changed."""
        for label, found in finds.items():
            count, before = self._earlier.setdefault(label, (answers[label], found))
            if answers[label] - count >= _ANSWERS_A_ROUND:
                share = len(found ^ before) / len(found | before)
                self._changes[label] = answers[label] - count, share
                self._earlier[label] = answers[label], found
        return dict(self._changes)
