"""The questions that a search has for the review page."""

from pathlib import Path

import pandas as pd

from weaksound.detector.search.lesson import Taught
from weaksound.listening.hit_order import in_turn
from weaksound.listening.hits import Hit, Hits
from weaksound.listening.questions import PLACE, Questions

_REASONS = {True: "The search found this moment.", False: "Nobody has tagged this recording."}
_SEARCHED_SHARE = 2
"""A searched class has nothing but answers to learn from, so it gets more of the page."""


def search_questions(
    found: Hits, taught: list[Taught], classes: list[str], names: dict[str, str], count: int
) -> list[Questions]:
    """Return those on the searched classes, and then those on the classes of the labels."""
    examples, parts = examples_of(taught), []
    hits = pd.DataFrame(found.hits, columns=list(Hit._fields)).rename(columns={"label": "class"})
    hits["path"] = [names.get(path, path) for path in hits["path"]]
    for is_searched, reason in _REASONS.items():
        part = hits[hits["is_searched"] == is_searched]
        # Copies of a file count as one recording.
        labels, ids = (pd.factorize(part[name], sort=True)[0] for name in ("class", "recording"))
        worth, seconds = part["worth"].to_numpy(), part["seconds"].to_numpy()
        queue = part.iloc[in_turn(worth, labels, ids, seconds, found.vectors[part.index], count)]
        queue = queue.assign(audio=list(map(Path, queue["file"])), reason=reason)
        queue = queue[[*PLACE, "class", "seconds", "score", "reason"]]
        parts.append(Questions(queue, examples, classes, _SEARCHED_SHARE if is_searched else 1))
    return parts


def examples_of(taught: list[Taught]) -> pd.DataFrame:
    """Return each class's first exemplar or yes."""
    sounds = reversed(taught)
    first = {sound.label.name: sound for sound in sounds if sound.label.present and sound.file}
    rows = []
    for name, sound in first.items():
        label, facts, _ = sound
        path = facts.path
        if label.origin == "exemplar":
            path = f"{Path(path).parent.name}/{Path(path).name}"
        seconds = round(min((label.onset + label.offset) / 2, facts.seconds), 2)
        rows.append((path, sound.audio, facts.seconds, facts.id, name, seconds, True))
    return pd.DataFrame(rows, columns=[*PLACE, "class", "seconds", "confirmed"])
