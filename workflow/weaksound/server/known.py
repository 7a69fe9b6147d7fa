"""What the learner's process tells the server. Answers are only ever in the tables."""

from dataclasses import dataclass, field
from typing import NamedTuple

from weaksound.audio.decoded import StoredClock
from weaksound.audio.waveforms import Audio
from weaksound.listening.moments import Moment
from weaksound.survey.candidates import Candidates, Placed


class Request(NamedTuple):
    """The server asks the learner to catch up with the tables."""

    is_thorough: bool
    """Whether the listener has paused, so that a fit to the labels is worth doing again."""
    wants_audit: bool


@dataclass(frozen=True)
class Known:
    """The learner sends the fields that have changed."""

    status: str = "Starting"
    problem: str = ""
    rounds: int = 0
    """How many requests it has dealt with."""
    lessons: int = 0
    """How many answers the model behind the search's questions has read."""
    files: list[Placed] = field(default_factory=list)
    """Under the names that the tables give them."""
    tagged: frozenset[str] = frozenset()
    """The ids of those that the corpus has tags for."""
    audio: dict[str, Audio] = field(default_factory=dict)
    example_audio: dict[str, Audio] = field(default_factory=dict)
    """These two are all that may be served, by their recordings' ids."""
    former_ids: dict[str, str] = field(default_factory=dict)
    """Today's id for each earlier one."""
    original_ids: dict[str, str] = field(default_factory=dict)
    """As `Copies.ids`."""
    old_clocks: dict[str, StoredClock] = field(default_factory=dict)
    """By today's id, the clock of those answers that do not have that id."""
    asked: dict[tuple[str, float], str] = field(default_factory=dict)
    """What the ledgers say."""
    thresholds: dict[str, float] = field(default_factory=dict)
    """Of each class of the model."""
    doubtful: list[str] = field(default_factory=list)
    examples: list[Moment] = field(default_factory=list)
    search: list[Moment] | None = None
    suspects: list[Moment] | None = None
    audit: list[Moment] | None = None
    candidates: Candidates | None = None
    """These four are None until they have been made."""
    changes: dict[str, tuple[int, float]] = field(default_factory=dict)
    """For a class: some of its last answers, and the share of its finds that they have changed."""
