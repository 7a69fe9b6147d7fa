"""A table of a listener's answers, as planning hands it to a job."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from weaksound.core.errors import some_of
from weaksound.labels.hearings import hearing_of, judged_sounds
from weaksound.labels.label import VERDICT_SECONDS, Label
from weaksound.labels.ledger import Ledger

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answers:
    """The verdicts, or the audit's answers."""

    labels: list[Label]
    """In the table's order, each with its recording's id if that is known."""
    ledger: Ledger
    notes: list[str] = field(default_factory=list)
    """What the reader passed over."""
    in_archive: dict[str, str] = field(default_factory=dict)
    """For each name that the table has, the path below the archive that it means today."""
    in_source: dict[str, str] = field(default_factory=dict)
    """The same below the source, for files that are in the archive too."""
    joining: frozenset[str] = frozenset()
    """The lines that are on a tagged class in the corpus, so that the folds learn from them."""

    @property
    def with_the_tags(self) -> list[Label]:
        """Those that the fit to the corpus's labels learns from."""
        return [label for label in self.labels if label.line in self.joining]

    @property
    def for_the_search(self) -> list[Label]:
        """The others."""
        return [label for label in self.labels if label.line not in self.joining]


def spelt_as(answers: Iterable[Label], classes: list[str]) -> list[Label]:
    """Return the answers on some classes, spelt as those are, and name the others."""
    spelt = {name.casefold(): name for name in classes}
    kept, unused = [], []
    for label in answers:
        if name := spelt.get(label.name.casefold()):
            kept.append(label._replace(name=name))
        else:
            unused.append(f"{label.line}: '{label.name}' is none of the classes")
    if unused:
        logger.warning("Not using %d verdicts:%s", len(unused), some_of(unused, 10))
    return kept


def latest(answers: list[Label]) -> list[Label]:
    """Return the verdict on each recording, class and moment, and name rows that conflict."""
    verdicts = [sound.verdict for sound in judged_sounds(answers)]
    if conflicts := [*_corrections(answers), *_neighbours(verdicts)]:
        logger.warning("These verdicts conflict; correct one of each:%s", some_of(conflicts, 10))
    return verdicts


def _corrections(answers: list[Label]) -> Iterator[str]:
    earlier: dict[object, Label] = {}
    for answer in answers:
        first = earlier.get(hearing_of(answer), answer)
        if first.present != answer.present:
            yield f"{_both(first, answer)} at {first.moment:g} s; the later row counts"
        earlier[hearing_of(answer)] = answer


def _neighbours(verdicts: list[Label]) -> Iterator[str]:
    for first, second in pairwise(verdicts):
        is_alike = (first.recording, first.name) == (second.recording, second.name)
        is_near = second.onset - first.offset < VERDICT_SECONDS
        if is_alike and is_near and first.present != second.present:
            yield f"{_both(first, second)} at {first.moment:g} and {second.moment:g} s; both count"


def _both(first: Label, second: Label) -> str:
    return f"{first.line} and {second.line} disagree on '{first.name}'"
