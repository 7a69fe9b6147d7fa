"""What several hearings of one sound add up to."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from weaksound.labels.label import Label

AGAIN_SECONDS = 0.01
"""A sound is asked about again this much later, so that a bare row shows a further hearing."""
_ONE_MOMENT_SECONDS = 0.095


class Judged(NamedTuple):
    """One class at one moment of a recording."""

    hearings: list[Label]
    """As they were given, or else in the table's order. Each is a separate act of listening."""

    @property
    def yeses(self) -> int:
        """How many say that it is there."""
        return sum(bool(hearing.present) for hearing in self.hearings)

    @property
    def noes(self) -> int:
        """How many deny it."""
        return len(self.hearings) - self.yeses

    @property
    def lead(self) -> int:
        """That of the yeses."""
        return self.yeses - self.noes

    @property
    def verdict(self) -> Label:
        """The hearing that stands for all: one of the majority, or of a tie the last."""
        present = self.lead > 0 if self.lead else self.hearings[-1].present
        agreeing = [hearing for hearing in self.hearings if hearing.present == present]
        with_edges = [hearing for hearing in agreeing if hearing.has_edges]
        return with_edges[-1] if with_edges else agreeing[0]

    @property
    def next_moment(self) -> float:
        """Where to ask about it again."""
        return round(max(hearing.moment for hearing in self.hearings) + AGAIN_SECONDS, 2)


def hearing_of(answer: Label) -> tuple[object, ...]:
    """Return what two rows share if one repeats or corrects the other."""
    sound = answer.recording, answer.name, answer.moment
    return *sound, answer.origin, answer.listener, answer.answered


def judged_sounds(answers: Iterable[Label]) -> list[Judged]:
    """Group answers that have ids, by recording, class and time. A hearing's last row counts."""
    last = {hearing_of(answer): (row, answer) for row, answer in enumerate(answers)}
    about = defaultdict(list)
    for row, answer in last.values():
        about[answer.recording, answer.name].append((answer.moment, row, answer))
    sounds: list[list[tuple[int, Label]]] = []
    for key in sorted(about):
        first = -float("inf")
        for moment, row, answer in sorted(about[key]):
            if moment - first > _ONE_MOMENT_SECONDS:
                first = moment
                sounds.append([])
            sounds[-1].append((row, answer))
    return [Judged(_as_given([answer for _, answer in sorted(rows)])) for rows in sounds]


def _as_given(hearings: list[Label]) -> list[Label]:
    """Colleagues' answers may have been added in any order."""
    if all(hearing.answered for hearing in hearings):
        return sorted(hearings, key=lambda hearing: hearing.answered)
    return hearings
