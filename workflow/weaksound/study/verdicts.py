"""Sorting a listener's answers by who learns from them: the fit to the labels, or the search."""

from pathlib import Path, PureWindowsPath

from weaksound.audio.discover import find_audio
from weaksound.core.contents import digest_of
from weaksound.core.errors import InputError, some_of
from weaksound.labels.answers import Answer
from weaksound.labels.facts import Fact
from weaksound.labels.placing import NOWHERE, Folder, archive_names, paths_in_archive, places_of
from weaksound.labels.sheet import tidy
from weaksound.study import labels
from weaksound.study.archive import archive_root, archive_shards
from weaksound.study.settings import Study, once_per_study
from weaksound.study.sources import is_folder


@once_per_study
def sorted_verdicts(study: Study) -> list[Answer]:
    """Return the verdicts in the file's order."""
    rows, tagged = labels.answers(study, "verdicts").rows, labels.tagged_classes(study)
    if not study.entry.archive or not rows:
        return [Answer(row, None, joins_labels=_class_of(row) in tagged) for row in rows]
    has_labels, listing = labels.learns_from_labels(study), labels.corpus_listing(study)
    listed = {entry.path for entry in listing.entries} if listing else set()
    answers, strays = [], []
    for row, place in zip(rows, places_of(rows, *_folders(study)), strict=True):
        # The files of a packed source cannot be listed yet, so a job looks for the row there.
        may_be_packed = place == NOWHERE and not listing
        is_in_source = has_labels and (place.in_source is not None or may_be_packed)
        if not is_in_source and not place.in_archive:
            strays.append(row)
        is_in_corpus = is_in_source and (place.in_source in listed or not place.in_archive)
        joins_labels = is_in_corpus and _class_of(row) in tagged
        if joins_labels and place.in_source and place.in_archive:
            # A page may have named it by its path in the archive, which the corpus does not know.
            answers.append(Answer(_renamed(row, place.in_source), place.in_archive, joins_labels))
        else:
            answers.append(Answer(row, place.in_archive, joins_labels))
    source = f" or {study.entry.source}" if has_labels else ""
    _refuse_strays(study, strays, archive_root(study) + source)
    return answers


@once_per_study
def audit_answers(study: Study) -> list[Answer]:
    """Return the audit's answers in the file's order."""
    rows = labels.answers(study, "audit").rows
    pairs = list(zip(rows, paths_in_archive(rows, *_folders(study)), strict=True))
    _refuse_strays(study, [row for row, path in pairs if not path], archive_root(study))
    return [Answer(row, path, joins_labels=False) for row, path in pairs]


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


def _class_of(row: Fact) -> str:
    return row.verdicts[0].label.casefold()


def _renamed(row: Fact, path: str) -> Fact:
    return row._replace(names=(tidy(path),))


@once_per_study
def _folders(study: Study) -> tuple[Folder, Folder]:
    """Return the archive and the source. The files of a packed source are known by its tags."""
    paths = [path for files in archive_shards(study).values() for path in files]
    root = Path(study.entry.source or ".").expanduser()
    named = [row.names[0] for row in labels.tag_rows(study)]
    source = Folder(root, find_audio(root) if is_folder(study) else list(dict.fromkeys(named)))
    return Folder(Path(archive_root(study)), paths), source


def _refuse_strays(study: Study, rows: list[Fact], folders: str) -> None:
    """Refuse rows whose files are gone, unless the user lets the jobs pass over them."""
    if rows and study.entry.bad_files != "skip":
        faults = [f"{row.source}: '{row.names[0]}' is not in {folders}" for row in rows]
        raise InputError(
            f"Correct or remove these rows, or set corpora.{study.corpus}.bad_files: skip."
            f"{some_of(faults)}"
        )
