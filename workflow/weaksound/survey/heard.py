"""Letting what listeners have heard overrule what the model has found."""

import math
from collections import defaultdict
from collections.abc import Iterable

from weaksound.core.decoder import Detection, Event
from weaksound.labels.hearings import Judged, judged_sounds
from weaksound.labels.label import VERDICT_SECONDS, Label


def judged_by_recording(
    verdicts: list[Label], audit: list[Label], classes: list[str], ids: dict[str, str] | None = None
) -> dict[str, list[Judged]]:
    """Return the sounds that both tables have judged of some classes, by their recordings' ids.

    An answer on a copy counts for its original, whose id `ids` gives.
    """
    ids = ids or {}
    spelt = {name.casefold(): name for name in classes}
    answers = [*verdicts, *(answer._replace(origin="audit") for answer in audit)]
    known = [
        answer._replace(
            name=spelt[answer.name.casefold()],
            recording=ids.get(answer.recording, answer.recording),
        )
        for answer in answers
        if answer.name.casefold() in spelt
    ]
    about = defaultdict(list)
    for sound in judged_sounds(known):
        about[sound.verdict.recording].append(sound)
    return dict(about)


def overruled(
    found: Iterable[Detection], verdicts: list[Label], seconds: float
) -> list[tuple[Detection, bool]]:
    """Return a recording's events by onset, each with whether somebody has heard it.

    An event goes if only noes touch it. A yes that touches none is an event with no score, and one
    with edges takes the place of those that lie within them.
    """
    events = dict.fromkeys(found, False)
    for verdict in (verdict for verdict in verdicts if verdict.present):
        box = _box(verdict, seconds)
        touched = [detection for detection in events if _overlap(detection.event, box)]
        if not touched or (verdict.has_edges and all(_lies_in(d.event, box) for d in touched)):
            scores = [detection.score for detection in touched if not math.isnan(detection.score)]
            for detection in touched:
                del events[detection]
            touched = [Detection(box, max(scores, default=math.nan))]
        events |= dict.fromkeys(touched, True)
    denied = [_box(verdict, seconds) for verdict in verdicts if not verdict.present]
    return sorted(
        (detection, is_heard)
        for detection, is_heard in events.items()
        if is_heard or not any(_overlap(detection.event, box) for box in denied)
    )


def _box(verdict: Label, seconds: float) -> Event:
    margin = 0 if verdict.has_edges else VERDICT_SECONDS
    return Event(
        max(verdict.onset - margin, 0), min(verdict.offset + margin, seconds), verdict.name
    )


def _overlap(event: Event, box: Event) -> bool:
    return event.label == box.label and event.onset <= box.offset and box.onset <= event.offset


def _lies_in(event: Event, box: Event) -> bool:
    return (
        box.onset - VERDICT_SECONDS <= event.onset and event.offset <= box.offset + VERDICT_SECONDS
    )
