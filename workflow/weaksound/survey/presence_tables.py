"""The tables of presence: the records, the hearings behind them, and the open questions."""

from collections.abc import Iterator
from pathlib import Path

from weaksound.core.decoder import Decoder
from weaksound.core.tables import table_writer
from weaksound.survey.activity import Activity
from weaksound.survey.candidates import SiteDay
from weaksound.survey.presence import Presence

_COLUMNS = ("class", "site", "day", "recorded_seconds", "detections", "status")
_EVIDENCE_COLUMNS = (
    *("class", "site", "day", "path", "seconds", "outcome"),
    *("present", "listener", "answered", "table"),
)


def write_presence(path: Path, presence: Presence, activity: Activity, decoder: Decoder) -> None:
    """Write a row for each class, site and recorded day."""
    recorded, events = activity.recorded_by_day(), activity.events_by_day()
    with table_writer(path, _COLUMNS) as write:
        for label in decoder.classes:
            none = "" if label in decoder.unproven_classes else 0
            days = [(SiteDay(label, *place), seconds) for place, seconds in recorded.items()]
            write(
                (*day, round(seconds, 3), events.get(day, none), presence.status(day))
                for day, seconds in days
                if seconds or day in events
            )


def write_evidence(path: Path, presence: Presence) -> None:
    """Write a row for each hearing of every sound that has had a yes."""
    with table_writer(path, _EVIDENCE_COLUMNS) as write:
        write(_hearings(presence))


def _hearings(presence: Presence) -> Iterator[tuple[object, ...]]:
    for day, file, sound in presence.evidence():
        if not sound.noes:
            outcome = "yes"
        elif not sound.lead:
            outcome = "disputed"
        else:
            outcome = "disputed, then yes" if sound.lead > 0 else "disputed, then no"
        place = *day, file.path, sound.hearings[0].moment, outcome
        for hearing in sound.hearings:
            table = "audit" if hearing.origin == "audit" else "verdicts"
            said = "yes" if hearing.present else "no"
            yield *place, said, hearing.listener, hearing.answered, table
