"""Making a final model: the fit to the labels, and what exemplars and other verdicts add to it."""

import logging
from dataclasses import replace
from pathlib import Path

from weaksound.core.errors import InputError, some_of
from weaksound.core.logs import NOTE
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.reviewing import by_recording, rows_by_path
from weaksound.detector.scorer import Scorer
from weaksound.detector.search.audio import corpus_recordings, stored_recordings
from weaksound.detector.search.base import without_classes
from weaksound.detector.search.classes import new_classes
from weaksound.detector.search.exemplars import read_exemplars
from weaksound.detector.search.extending import extended
from weaksound.detector.search.files import CorpusAudio, Exemplars, Untrained
from weaksound.detector.search.gathering import Gathered
from weaksound.detector.search.known import write_known
from weaksound.labels.answers import Answer, warn_of_strays
from weaksound.models.stored import StoredModel
from weaksound.store.sources import sources_of

logger = logging.getLogger(__name__)


def search(
    base: Path | Untrained,
    corpus: CorpusAudio | None,
    exemplars: Exemplars | None,
    archive: str | None,
    wanted: list[str] | None,
    skip: bool,
    *,
    shards: list[Path],
    sampled: list[str],
    answers: list[Answer],
    notes: list[str],
    model: Path,
    known: Path,
) -> None:
    """Add the new classes to `base`, and correct its own by the `answers` that it has not learned.

    The background comes from the `sampled` files of the `archive`, or else from the `corpus`.
    """
    for note in notes:
        logger.warning("%s", note)
    stored = StoredModel.load(base) if isinstance(base, Path) else without_classes(base)
    labelled = {name.casefold() for name in stored.classes}
    answers = [
        own
        for own in answers
        if not (own.joins_labels and own.verdict.label.casefold() in labelled)
    ]
    added = new_classes(
        stored.classes, exemplars.classes.values() if exemplars else (), answers, wanted
    )
    classes = [*stored.classes, *added]
    if not classes:
        raise InputError("There is no class to search for; give an exemplar, or a verdict of yes")
    if absent := {name.casefold() for name in wanted or ()} - {name.casefold() for name in classes}:
        logger.warning("These classes have nothing to learn from: %s", ", ".join(sorted(absent)))

    loaded = Corpus.load(corpus.files) if corpus else None
    paths = list(loaded.recordings["path"]) if loaded else []
    gathered = Gathered(sampled if archive else paths)
    if archive:
        placed = [(own.in_archive, own.row) for own in answers if own.in_archive]
        verdicts = by_recording(placed, classes)
        usable = gathered.add(stored_recordings(archive, shards), verdicts, samples=True)
        if lost := sorted(verdicts.keys() - usable):
            logger.warning("Not using the verdicts on these unreadable files:%s", some_of(lost, 10))
    if corpus and loaded:
        rows = [own.row for own in answers if not own.in_archive]
        verdicts = by_recording(rows_by_path(rows, loaded.root, set(paths), skip=skip), classes)
        (source,) = sources_of(stored).values()
        assert source.projection is not None
        gathered.add(corpus_recordings(corpus, source.projection), verdicts, samples=not archive)
    else:
        warn_of_strays(answers)

    least_rate = Scorer(stored).least_rate
    loaded_exemplars = read_exemplars(exemplars, added, least_rate, skip=skip) if exemplars else {}
    stored, shown = extended(stored, added, loaded_exemplars, gathered)
    learned = [*shown, *(own.known for name in classes for own in gathered.judged[name])]
    digests = dict.fromkeys([*stored.digests, *(own.digest for own in learned)])
    replace(stored, digests=list(digests)).save(model)
    write_known(known, learned)
    if added:
        counts = {name: [own.known.present for own in gathered.judged[name]] for name in added}
        found = ", ".join(f"{name} ({sum(own)} yes of {len(own)})" for name, own in counts.items())
        logger.log(NOTE, "Searching for %s", found)
