"""Finding the sound that each answer is about: in its lesson, in the archive or in the corpus."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable

from weaksound.core.errors import InputError, some_of
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.reviewing import bound_to_corpus
from weaksound.detector.search.lesson import Lesson, Lessons
from weaksound.labels.answers import Answers
from weaksound.labels.label import Label
from weaksound.store.folder import StoredFolder
from weaksound.store.reader import AudioReader
from weaksound.store.recording import OpenRecording

logger = logging.getLogger(__name__)


def with_ids(
    labels: list[Label],
    answers: Answers,
    archive: StoredFolder | None,
    corpus: Corpus | None,
    *,
    skip: bool,
) -> list[Label]:
    """Return some of the `answers`, each with the id of its recording, and remember those ids."""
    unbound = [label for label in labels if not label.recording]
    named = archive.find(unbound, answers.in_archive) if archive else {}
    unreadable = {label for label in unbound if label.file in answers.in_archive}
    unreadable -= {label for label, recording in named.items() if not recording.fault}
    if files := sorted({label.file for label in unreadable}):
        logger.warning("Not using the verdicts on these unreadable files:%s", some_of(files, 10))
    labels = [
        label._replace(recording=named[label].id) if label in named else label
        for label in labels
        if label not in unreadable
    ]
    if corpus:
        labels = bound_to_corpus(
            labels, answers.in_source, corpus.root, corpus.recordings, skip=skip
        )
    elif strays := [f"{label.line}: {label.file}" for label in labels if not label.recording]:
        logger.warning(
            "Not using %d answers, whose files are not in the archive:%s",
            len(strays),
            some_of(strays, 10),
        )
    labels = [label for label in labels if label.recording]
    answers.ledger.note_answers(labels)
    return labels


def in_corpus(labels: list[Label], recordings: Iterable[OpenRecording]) -> dict[Label, Lesson]:
    """Return the lessons of those answers that are about some of a corpus's recordings."""
    about = defaultdict(list)
    for label in labels:
        about[label.recording].append(label)
    return {
        label: Lesson.of(label, recording)
        for recording in recordings
        for label in about.pop(recording.facts.id, ())
    }


def in_archive(
    labels: list[Label],
    paths: dict[str, str],
    archive: StoredFolder,
    lessons: Lessons,
    reader: Callable[[], AudioReader],
) -> dict[Label, Lesson]:
    """Return the lessons of answers about the archive, and keep those that are new.

    `paths` says where their names lead. A kept lesson needs no archive at all, unless the vectors
    have changed; and then its own audio serves, if its recording is gone.
    """
    found = {label: lesson for label in labels if (lesson := lessons.read(label))}
    # One that was kept while its drive was away has no audio yet.
    lacking = [
        label
        for label in labels
        if label not in found or (not found[label].taught.file and label.file in paths)
    ]
    about = defaultdict(list)
    for label, facts in archive.find(lacking, paths).items():
        about[facts.path, facts.key].append(label)
    for recording in archive.recordings({path for path, _ in about}):
        for label in about[recording.facts.path, recording.facts.key] if recording.rows else ():
            found[label] = lessons.write(label, Lesson.of(label, recording))
    for label in lacking:
        if label not in found and lessons.has_audio(label):
            found[label] = lessons.write(label, lessons.from_kept_audio(label, reader()))
    return found


def account_for(lost: list[Label], *, skip: bool) -> None:
    """Refuse to make a model that has lost some answers, unless they may be skipped."""
    lines = [f"{label.line}: {label.file}" for label in lost]
    if lost and not skip:
        raise InputError(
            f"The audio of {len(lost)} verdicts is gone, and this study has not kept it. Bring it "
            "back, or copy the folder answers/ from the study that has learned from it. To train "
            f"without them, remove these rows.{some_of(lines)}"
        )
    if lost:
        logger.warning(
            "Not using %d verdicts, whose audio is gone:%s", len(lost), some_of(lines, 10)
        )
