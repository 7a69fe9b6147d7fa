"""Sorting a listener's answers by who learns from them: the fit to the labels, or the search."""

from pathlib import Path, PureWindowsPath

from weaksound.core.errors import InputError, some_of
from weaksound.corpus.discover import find_audio
from weaksound.corpus.placing import NOWHERE, Folder, Place, archive_names, places_of
from weaksound.corpus.tables.facts import Fact
from weaksound.jobs.job import digest_of
from weaksound.jobs.search.answers import Answer
from weaksound.study import labels
from weaksound.study.archive import archive_root, archive_shards
from weaksound.study.settings import Study, once_per_study
from weaksound.study.sources import is_folder


@once_per_study
def sorted_verdicts(study: Study) -> list[Answer]:
    """Return the verdicts in the file's order."""
    rows, tagged = labels.answers(study, "verdicts").rows, labels.tagged_classes(study)
    places = _places(study, rows) if study.entry.archive and rows else [NOWHERE] * len(rows)
    listing = labels.corpus_listing(study) if study.entry.archive else None
    listed = {entry.path for entry in listing.entries} if listing else set()
    has_labels = not study.entry.archive or labels.learns_from_labels(study)
    answers = []
    for row, (in_source, in_archive) in zip(rows, places, strict=True):
        is_in_corpus = has_labels and (in_source in listed or in_archive is None)
        is_of_tagged_class = row.verdicts[0].label.casefold() in tagged
        answers.append(Answer(row, in_archive, joins_labels=is_in_corpus and is_of_tagged_class))
    if not has_labels and study.entry.bad_files != "skip":
        _refuse_strays(study, [own.row for own in answers if own.in_archive is None])
    return answers


def audit_answers(study: Study) -> list[Answer]:
    """Return the audit's answers in the file's order."""
    rows = labels.answers(study, "audit").rows
    pairs = list(zip(rows, _places(study, rows), strict=True))
    if study.entry.bad_files != "skip":
        _refuse_strays(study, [row for row, place in pairs if place.in_archive is None])
    return [Answer(row, place.in_archive, joins_labels=False) for row, place in pairs]


def digest_answers(answers: list[Answer]) -> str:
    """Return a digest of what some answers say, whatever their order and their lines."""

    def moment(answer: Answer) -> tuple[str, str, float]:
        """Return what two answers on one moment share, however they spell its file and class."""
        bare_name = PureWindowsPath(answer.row.names[0]).name.partition(".")[0]
        return bare_name.casefold(), answer.verdict.label.casefold(), answer.verdict.seconds

    # Of two answers on one moment the later counts, so those must keep their order.
    return digest_of([(own.row.names[0], own.verdict) for own in sorted(answers, key=moment)])


def page_names(study: Study) -> dict[str, str]:
    """Return the names that pages give the archive's files, where those are not their paths."""
    return archive_names(*_folders(study)) if study.entry.archive else {}


@once_per_study
def labelled_in_archive(study: Study) -> list[str]:
    """Return the archive's files that the corpus has labels for."""
    if not study.entry.archive or not (listing := labels.corpus_listing(study)):
        return []
    archive, source = _folders(study)
    paths = (archive.path_of(source.file(entry.path)) for entry in listing.entries)
    return [path for path in paths if path]


def _places(study: Study, rows: list[Fact]) -> list[Place]:
    return places_of(rows, *_folders(study))


@once_per_study
def _folders(study: Study) -> tuple[Folder, Folder]:
    """Return the archive and the source. The files of a packed source are known by its tags."""
    paths = [path for files in archive_shards(study).values() for path in files]
    root = Path(study.entry.source or ".").expanduser()
    named = [row.names[0] for row in labels.tag_rows(study)]
    source = Folder(root, find_audio(root) if is_folder(study) else list(dict.fromkeys(named)))
    return Folder(Path(archive_root(study)), paths), source


def _refuse_strays(study: Study, rows: list[Fact]) -> None:
    if faults := [
        f"{row.source}: '{row.names[0]}' is not in {archive_root(study)}" for row in rows
    ]:
        raise InputError(
            f"Correct or remove these rows, or set corpora.{study.corpus}.bad_files: skip."
            f"{some_of(faults)}"
        )
