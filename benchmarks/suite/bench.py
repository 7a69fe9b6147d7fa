"""What every row of the suite is given."""

from typing import NamedTuple, TypeAlias

from suite.kept import Kept
from suite.recordings import Trial
from suite.subject import Subject

Figures: TypeAlias = dict[str, float]


class Bench(NamedTuple):
    """One version of the library, on the data of one trial."""

    subject: Subject
    kept: Kept
    trial: Trial
    timing: bool
    """Whether events get their exact times, which takes most of a run."""
