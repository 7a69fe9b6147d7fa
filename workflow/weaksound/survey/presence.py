"""On which days a listener has confirmed a class at a site, and what to ask about next."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from weaksound.labels.hearings import Judged
from weaksound.labels.label import Label
from weaksound.survey.candidates import (
    BOX_SECONDS,
    MOST_TRIES,
    SAME_SOUND_SECONDS,
    Candidate,
    Candidates,
    Placed,
    SiteDay,
)

CONFIRMED, UNCHECKED, NOT_FOUND = "confirmed", "unchecked", "not_found"
ANSWERS_BETWEEN = 4
"""Between two hearings of a sound, so that the second is no mere repeat."""
_LEAD_OF_A_DAY, _LEAD_OF_A_SOUND = 2, 3
"""Either confirms. If one answer in ten is a slip, chance gives the first on one empty day in 81,
however long the day is searched; and the second on one wrong sound in 800."""
_MOST_HEARINGS = 7


class Question(NamedTuple):
    """A moment that would help to settle a site-day."""

    day: SiteDay
    file: Placed
    seconds: float
    score: float | None
    """None for a sound that is asked about again."""


class Presence:
    """The candidates of a survey, in the light of the `judged` sounds of each recording's id."""

    def __init__(self, candidates: Candidates, judged: dict[str, list[Judged]]) -> None:
        self._candidates, self._judged = candidates, judged
        self._of_day: dict[SiteDay, list[tuple[Placed, Judged]]] = defaultdict(list)
        here = {file.recording for file in candidates.files.values()}
        missing = (file for file in candidates.missing if file.recording not in here)
        counted = set()
        for file in chain(candidates.files.values(), missing):
            for sound in judged.get(file.recording, ()):
                day = candidates.day_of(file, sound.verdict.name, sound.verdict.moment)
                # Two files may have the same samples, and one yes is still one.
                if (key := (day, sound.hearings[0])) not in counted:
                    counted.add(key)
                    self._of_day[day].append((file, sound))

    def status(self, day: SiteDay) -> str:
        """Return `NOT_FOUND` only if nothing is left to listen to, and no yes stands."""
        if self._is_confirmed(day):
            return CONFIRMED
        has_a_yes = any(sound.verdict.present for _, sound in self._of_day.get(day, ()))
        return UNCHECKED if has_a_yes or self._question(day) else NOT_FOUND

    def confirmed(self) -> list[SiteDay]:
        """Return the site-days that are."""
        return list(filter(self._is_confirmed, self._of_day))

    def evidence(self) -> Iterator[tuple[SiteDay, Placed, Judged]]:
        """Yield every sound that has had a yes."""
        for day in sorted(self._of_day):
            yield from ((day, file, sound) for file, sound in self._of_day[day] if sound.yeses)

    def questions(self, recent: Collection[Label]) -> list[Question]:
        """Return one for each open site-day: the likeliest first, and the classes in turn.

        A sound that one of the `recent` answers is about waits for some others.
        """
        days = sorted({*self._candidates.of_day, *self._of_day})
        asked = [self._question(day) for day in days if not self._is_confirmed(day)]
        just_heard = {
            (answer.recording, answer.name.casefold(), answer.moment) for answer in recent
        }
        of_class, waiting = defaultdict[str, list[Question]](list), list[Question]()
        for question in sorted(filter(None, asked), key=_unlikeliness):
            is_too_soon = question.score is None and any(
                (recording, name) == (question.file.recording, question.day.label.casefold())
                and abs(moment - question.seconds) < SAME_SOUND_SECONDS
                for recording, name, moment in just_heard
            )
            (waiting if is_too_soon else of_class[question.day.label]).append(question)
        in_turn = [question for question in chain(*zip_longest(*of_class.values())) if question]
        return [*in_turn[:ANSWERS_BETWEEN], *waiting, *in_turn[ANSWERS_BETWEEN:]]

    def _is_confirmed(self, day: SiteDay) -> bool:
        leads = [sound.lead for _, sound in self._of_day.get(day, ())]
        return sum(leads) >= _LEAD_OF_A_DAY or max(leads, default=0) >= _LEAD_OF_A_SOUND

    def _question(self, day: SiteDay) -> Question | None:
        sounds = self._of_day.get(day, [])
        open_sounds = [
            (file, sound)
            for file, sound in sounds
            if sound.lead >= 0 and len(sound.hearings) < _MOST_HEARINGS
            if file.path in self._candidates.files
        ]
        if open_sounds:
            file, sound = max(open_sounds, key=lambda pair: pair[1].lead)
            return Question(day, file, sound.next_moment, None)
        # An audit's moments are random ones, and no try at the day's best.
        tries = sum(sound.verdict.origin != "audit" for _, sound in sounds)
        # However many others have been denied, the best moment of all must be heard.
        count = MOST_TRIES if tries < MOST_TRIES else 1
        for candidate in heapq.nlargest(count, self._candidates.of_day.get(day, ())):
            file = self._candidates.files[candidate.path]
            if not self._is_answered(file, day.label, candidate):
                return Question(day, file, candidate.seconds, candidate.score)
        return None

    def _is_answered(self, file: Placed, label: str, candidate: Candidate) -> bool:
        verdicts = (sound.verdict for sound in self._judged.get(file.recording, ()))
        return any(
            verdict.name == label
            and round(abs(verdict.moment - candidate.seconds), 2) < BOX_SECONDS
            for verdict in verdicts
        )


def _unlikeliness(question: Question) -> float:
    return -2 if question.score is None else -question.score
