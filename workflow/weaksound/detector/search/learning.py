"""Making a final model: the fit to the labels, and what exemplars and other verdicts add to it."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from weaksound.audio.chosen_channel import chosen_channel
from weaksound.audio.marking import marks_of, marks_of_file
from weaksound.core.errors import InputError
from weaksound.core.logs import NOTE
from weaksound.core.marks import Marks
from weaksound.corpus.catalogue import Corpus
from weaksound.detector.heads import Heads
from weaksound.detector.model import Detector
from weaksound.detector.scorer import Scorer
from weaksound.detector.search import answered
from weaksound.detector.search.base import without_classes
from weaksound.detector.search.classes import new_classes
from weaksound.detector.search.exemplars import read_exemplars
from weaksound.detector.search.extending import Extended, extended
from weaksound.detector.search.files import CorpusAudio, Exemplars, Untrained
from weaksound.detector.search.gathering import Gathered
from weaksound.detector.search.lesson import Lesson, Lessons, Taught, write_taught
from weaksound.detector.timing.timer import Timer
from weaksound.labels.answers import Answers, latest, spelt_as
from weaksound.labels.label import Label
from weaksound.models.stored import StoredModel
from weaksound.store.corpus_vectors import corpus_recordings
from weaksound.store.folder import StoredFolder
from weaksound.store.recording import OpenRecording

logger = logging.getLogger(__name__)


class Learned(NamedTuple):
    """A final model, but for what tells its training audio."""

    model: StoredModel
    taught: list[Taught]
    unmarked: list[Taught]
    """Those whose recordings the fit to the labels has not marked."""


def search(*, model: Path, taught: Path, **arguments: Any) -> None:
    """Write what `learned` gives."""
    stored, sounds, unmarked = learned(**arguments)
    digests = (sound.recording.digest or sound.recording.bytes_digest for sound in sounds)
    files = {sound.file: sound for sound in unmarked if sound.file}
    replace(
        stored,
        digests=list(dict.fromkeys([*stored.digests, *digests])),
        marks=[*stored.marks, *map(_marks_of, files.values())],
    ).save(model)
    write_taught(taught, sounds)


def learned(
    base: Path | Untrained,
    corpus: CorpusAudio | None,
    exemplars: Exemplars | None,
    wanted: list[str] | None,
    skip: bool,
    *,
    archive: StoredFolder | None,
    sampled: list[str],
    answers: Answers,
    lessons: Path,
    version: str,
    with_timing: bool = True,
) -> Learned:
    """Add the new classes to `base`, and correct its own by the `answers` that it has not learned.

    The background comes from the `sampled` files of the `archive`, or else from the `corpus`.
    What the answers on the archive are about is kept in `lessons`, with vectors of this `version`.
    The timing changes no score, so whoever only asks questions can do without it.
    """
    for note in answers.notes:
        logger.warning("%s", note)
    answers = archive.on_true_clock(answers) if archive else answers
    stored = StoredModel.load(base) if isinstance(base, Path) else without_classes(base)
    labelled = {name.casefold() for name in stored.classes}
    labels = [
        label
        for label in answers.labels
        if not (label.line in answers.joining and label.name.casefold() in labelled)
    ]
    shown = exemplars.classes.values() if exemplars else ()
    added = new_classes(stored.classes, shown, labels, answers.joining, wanted)
    if not (classes := [*stored.classes, *added]):
        raise InputError("There is no class to search for; give an exemplar, or a verdict of yes")
    if absent := {name.casefold() for name in wanted or ()} - {name.casefold() for name in classes}:
        logger.warning("These classes have nothing to learn from: %s", ", ".join(sorted(absent)))

    scorer, loaded = Scorer(stored), Corpus.load(corpus.files) if corpus else None
    (source,) = scorer.sources.values()
    of_corpus = (
        list(corpus_recordings(loaded, corpus.features, source)) if corpus and loaded else []
    )
    labels = latest(
        answered.with_ids(spelt_as(labels, classes), answers, archive, loaded, skip=skip)
    )
    elsewhere = [label for label in labels if label.file not in answers.in_archive]
    from_corpus, from_archive = answered.in_corpus(elsewhere, of_corpus), dict[Label, Lesson]()
    if archive:
        rest = [label for label in labels if label not in from_corpus]
        channel = chosen_channel()
        kept = Lessons(lessons, f"{source.key}-{version}" + f"-{channel}" * bool(channel))
        from_archive = answered.in_archive(
            rest, answers.in_archive, archive, kept, lambda: scorer.reader
        )
    found = from_corpus | from_archive
    answered.account_for([label for label in labels if label not in found], skip=skip)

    if archive:
        usable = (
            r for r in archive.recordings(set(sampled)) if r.rows and r.facts.state == "present"
        )
        in_order = sorted(from_archive.values(), key=lambda lesson: _place(archive, lesson))
        gathered = Gathered([*in_order, *from_corpus.values()], usable, len(sampled))
    else:
        assert loaded is not None
        gathered = Gathered(list(from_corpus.values()), of_corpus, len(loaded.recordings))
    clips = read_exemplars(exemplars, added, scorer.least_rate, skip=skip) if exemplars else {}
    if not with_timing:
        stored = replace(stored, timing={})
    stored, sounds = _taught(stored, added, clips, gathered)
    sounds += [lesson.taught for name in classes for lesson in gathered.lessons[name]]
    if added:
        logger.log(NOTE, "Searching for %s", ", ".join(_tally(name, gathered) for name in added))
    marked = {lesson.taught for lesson in from_corpus.values()}
    return Learned(stored, sounds, [sound for sound in sounds if sound not in marked])


def _taught(
    model: StoredModel,
    added: list[str],
    exemplars: dict[str, list[OpenRecording]],
    gathered: Gathered,
) -> tuple[StoredModel, list[Taught]]:
    """Return the model with what the search adds, and where its exemplars' sounds were found."""
    if not added and not any(gathered.lessons.values()):
        return model, []
    (detector,) = (member.model for member in model.members.values())
    assert isinstance(detector, Detector)
    if model.classes:
        heads = detector.heads
    else:
        background = gathered.background()
        heads = Heads.without_classes(background.vectors.shape[1], background.hop_seconds)
    before = Extended(
        heads, model.decoder, Timer.stored(model.timing) if model.timing else None, []
    )
    heads, decoder, timer, shown = extended(before, added, exemplars, gathered)
    detector.weights |= heads.arrays()
    single_label = model.single_label and not added
    return replace(
        model,
        single_label=single_label,
        decoder=decoder,
        held_out=None,
        timing=timer.arrays() if timer else {},
    ), shown


def _place(archive: StoredFolder, lesson: Lesson) -> tuple[int, str, float]:
    """Order lessons as the store does its recordings, whatever the order of the table."""
    label, recording, _ = lesson.taught
    return archive.shard_of(recording.path), recording.path, label.moment


def _marks_of(sound: Taught) -> Marks:
    audio = sound.audio
    return (
        marks_of_file(audio)
        if isinstance(audio, Path)
        else marks_of(audio.blocks(), audio.sample_rate)
    )


def _tally(name: str, gathered: Gathered) -> str:
    answers = [lesson.taught.label.present for lesson in gathered.lessons[name]]
    return f"{name} ({answers.count(True)} yes of {len(answers)})"
