"""Joining verdicts to the corpus's recordings that they are about."""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pandas as pd

from weaksound.audio.containers import true_length
from weaksound.audio.discover import find_audio
from weaksound.core.errors import InputError, some_of
from weaksound.corpus.listing import Listing
from weaksound.labels.answers import Answers, latest, spelt_as
from weaksound.labels.facts import Fact
from weaksound.labels.label import Label, id_of
from weaksound.labels.matching import FileFinder

logger = logging.getLogger(__name__)


def with_verdicts(
    listing: Listing, root: Path, audio: pd.DataFrame, answers: Answers, *, skip: bool
) -> Listing:
    """Return the listing with those answers that join its tags. `audio` is its index."""
    labels = bound_to_corpus(answers.with_the_tags, answers.in_source, root, audio, skip=skip)
    answers.ledger.note_answers(labels)
    paths_of, about, lost = defaultdict(list), defaultdict(list), []
    for path, digest in audio[["path", "digest"]].to_numpy():
        paths_of[id_of(digest)].append(path)
    for label in latest(spelt_as(labels, listing.classes)):
        if paths := paths_of[label.recording]:
            about[label.file if label.file in paths else paths[0]].append(label)
        else:
            lost.append(f"{label.line}: {label.file}")
    if lost:
        logger.warning(
            "Not using %d verdicts, since their audio has left the corpus, changed its channel "
            "or been replaced:%s",
            len(lost),
            some_of(lost, 10),
        )
    entries = [replace(file, labels=(*file.labels, *about[file.path])) for file in listing.entries]
    return replace(listing, entries=entries)


def bound_to_corpus(
    answers: list[Label], paths: dict[str, str], root: Path, audio: pd.DataFrame, *, skip: bool
) -> list[Label]:
    """Return the answers with ids. Those that lack one get that of the file which they name.

    `paths` has the names that were looked up already. One that names no file below `root` is a
    fault, unless it may be skipped.
    """
    unbound = [label for label in answers if not label.recording]
    if not unbound:
        return answers
    digests = dict(audio[["path", "digest"]].to_numpy())
    finder = FileFinder(find_audio(root.expanduser()), root.expanduser())
    rows = [Fact(label.line, (paths.get(label.file, label.file),)) for label in unbound]
    ids, faults, unused = {}, list[str](), list[str]()
    for row, found in zip(rows, finder.find_all(rows), strict=True):
        if len(found) != 1:
            is_skipped = skip and not found
            (unused if is_skipped else faults).append(finder.fault(row, found))
        elif found[0] in digests and _plays_off_time(root.expanduser() / found[0]):
            unused.append(
                f"{row.source}: {found[0]} is triggered or slowed, and an earlier release had its "
                "times wrong; if this row's time is true, give it the recording_id "
                f"{id_of(digests[found[0]])}"
            )
        elif found[0] in digests:
            ids[row.source] = id_of(digests[found[0]])
        else:
            unused.append(
                f"{row.source}: the corpus leaves out {found[0]}; to learn from such files, "
                "also name their folder as archive"
            )
    if faults:
        raise InputError(f"Correct or remove these verdicts.{some_of(faults)}")
    if unused:
        logger.warning("Not using %d verdicts:%s", len(unused), some_of(unused, 10))
    bound = (label._replace(recording=ids.get(label.line, label.recording)) for label in answers)
    return [label for label in bound if label.recording]


def _plays_off_time(file: Path) -> bool:
    return bool((length := true_length(file)) and not length.stored_clock.is_true)
