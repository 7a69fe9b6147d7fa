"""The four queues of questions, and what a page says of each."""

from typing import Literal, NamedTuple

from weaksound.labels.label import VERDICT_SECONDS
from weaksound.survey.candidates import SAME_SOUND_SECONDS
from weaksound.tagging.suspects import APART_SECONDS


class Queue(NamedTuple):
    """Its answers go to `table`, and settle its questions within `apart_seconds` of them."""

    title: str
    why: str
    why_empty: str
    table: Literal["verdicts", "audit"]
    apart_seconds: float


QUEUES = {
    "search": Queue(
        "Search",
        "Each answer teaches the model what a class sounds like in audio that nobody has heard.",
        "Every moment that the model could ask about has an answer.",
        "verdicts",
        SAME_SOUND_SECONDS,
    ),
    "suspects": Queue(
        "Suspects",
        "Here the model doubts your tags. Each answer adds a label, and the model trains again.",
        "No suspect is left. Only a model that gives times, such as mil or pretrained, has any.",
        "verdicts",
        APART_SECONDS,
    ),
    "presence": Queue(
        "Presence",
        "These answers settle on which days a class was at a site. A yes is asked about again.",
        "Every site-day is confirmed, or has nothing likely left to listen to.",
        "verdicts",
        0,
    ),
    "audit": Queue(
        "Audit",
        "These random moments measure the model, and never train it. Answer them in order.",
        "Every moment that the audit can draw has an answer.",
        "audit",
        VERDICT_SECONDS,
    ),
}
