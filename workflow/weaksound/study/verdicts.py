"""Placing a listener's answers, and sorting them by who learns: the folds or the search."""

import os
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Literal

from weaksound.audio.discover import find_audio
from weaksound.core.contents import digest_of
from weaksound.core.errors import InputError, some_of
from weaksound.core.tables import read_table
from weaksound.labels.answers import Answers
from weaksound.labels.label import Label, id_of
from weaksound.labels.ledger import Ledger
from weaksound.labels.placing import (
    NOWHERE,
    Folder,
    Place,
    archive_names,
    paths_in_archive,
    places_of,
)
from weaksound.labels.sheet import tidy
from weaksound.store.shard import open_shard
from weaksound.study import labels
from weaksound.study.archive import archive_root, archive_shards, stored_shards
from weaksound.study.settings import Study, once_per_study
from weaksound.study.sources import is_folder


def ledger_of(study: Study, setting: Literal["verdicts", "audit"]) -> Ledger:
    """Return what remembers the recordings of one table's rows."""
    return Ledger(str(study.folder / "answers" / setting))


@once_per_study
def sorted_verdicts(study: Study) -> Answers:
    """Return the verdicts, with their places."""
    (rows, notes), ledger = labels.answers(study, "verdicts"), ledger_of(study, "verdicts")
    rows, tagged = ledger.bound(rows), labels.tagged_classes(study)
    on_tags = {row.line for row in rows if row.name.casefold() in tagged}
    if not study.entry.archive or not rows:
        return Answers(rows, ledger, notes, joining=frozenset(on_tags))
    place_of = dict(zip(rows, places_of(rows, *_folders(study)), strict=True))
    in_corpus = {row.line for row, place in place_of.items() if _is_in_corpus(study, row, place)}
    nowhere = {row.line for row, place in place_of.items() if place == NOWHERE} - in_corpus
    source = f" or {study.entry.source}" if labels.learns_from_labels(study) else ""
    in_both = {row.file: place for row, place in place_of.items() if place.in_archive}
    return Answers(
        _with_lost_files(study, rows, nowhere, archive_root(study) + source),
        ledger,
        notes,
        in_archive={name: str(place.in_archive) for name, place in in_both.items()},
        in_source={
            name: tidy(place.in_source) for name, place in in_both.items() if place.in_source
        },
        joining=frozenset(on_tags & in_corpus),
    )


@once_per_study
def audit_answers(study: Study) -> Answers:
    """Return the audit's answers, with their places."""
    (rows, notes), ledger = labels.answers(study, "audit"), ledger_of(study, "audit")
    rows = ledger.bound(rows)
    paths = zip(rows, paths_in_archive(rows, *_folders(study)), strict=True)
    in_archive = {row.file: path for row, path in paths if path}
    nowhere = {row.line for row in rows if row.file not in in_archive}
    return Answers(
        _with_lost_files(study, rows, nowhere, archive_root(study)), ledger, notes, in_archive
    )


def digest_answers(answers: list[Label], ledger: Ledger) -> str:
    """Return a digest of what some answers say, whatever their lines."""

    def subject(label: Label) -> tuple[str, str]:
        """Return what two answers on one sound share, however they spell its file and class."""
        bare_name = PureWindowsPath(label.file).name.partition(".")[0]
        return bare_name.casefold(), label.name.casefold()

    def said(label: Label) -> Label:
        """Leave out an id, unless it was edited: jobs learn the others, which changes nothing."""
        is_edited = known.get((label.file, label.moment), label.recording) != label.recording
        return label._replace(line="", recording=label.recording if is_edited else "")

    known = ledger.read()
    # Of two answers that disagree the later may count, so those must keep their order.
    return digest_of(list(map(said, sorted(answers, key=subject))))


def has_any_file(study: Study, names: list[str]) -> bool:
    """Whether some of these, as a page names them, are files of the archive or the source."""
    known = set(_source_folder(study).paths) if study.entry.source else set()
    if study.entry.archive:
        known |= {*_folders(study)[0].paths, *page_names(study).values()}
    return not set(map(tidy, known)).isdisjoint(names)


def page_names(study: Study) -> dict[str, str]:
    """Return the names that pages give the archive's files, where those are not their paths."""
    return archive_names(*_folders(study)) if study.entry.archive else {}


@once_per_study
def labelled_in_archive(study: Study) -> list[str]:
    """Return the archive's files that the corpus has labels for."""
    if not study.entry.archive or not (listing := labels.corpus_listing(study)):
        return []
    source, archive = (
        os.path.join(os.path.realpath(os.path.expanduser(str(root))), "")
        for root in (study.entry.source, study.entry.archive)
    )
    files = (source + entry.path for entry in listing.entries)
    return [file.removeprefix(archive) for file in files if file.startswith(archive)]


def _is_in_corpus(study: Study, row: Label, place: Place) -> bool:
    """Whether a verdict's file is for the corpus's jobs to find."""
    if not labels.learns_from_labels(study):
        return False
    if place.in_archive:
        return place.in_source in _listed(study)
    if place.in_source:
        return True
    if row.recording and _indexed(study):  # its file may have been renamed
        return row.recording in _indexed(study)
    # The files of a packed source cannot be listed yet, so a job looks for the row there.
    return not labels.corpus_listing(study)


@once_per_study
def _listed(study: Study) -> set[str]:
    listing = labels.corpus_listing(study)
    return {entry.path for entry in listing.entries} if listing else set()


@once_per_study
def _indexed(study: Study) -> set[str]:
    """Return the ids of the corpus's recordings, as the last run found them."""
    index = study.folder / "audio.csv"
    return set(map(id_of, read_table(index)["digest"])) if index.exists() else set()


@once_per_study
def _folders(study: Study) -> tuple[Folder, Folder]:
    """Return the archive and the source."""
    paths = [path for files in archive_shards(study).values() for path in files]
    return Folder(Path(archive_root(study)), paths), _source_folder(study)


def _source_folder(study: Study) -> Folder:
    """Return it. The files of a packed one are known by its tags."""
    root = Path(study.entry.source or ".").expanduser()
    named = [row.names[0] for row in labels.tag_rows(study)]
    return Folder(root, find_audio(root) if is_folder(study) else list(dict.fromkeys(named)))


def _with_lost_files(
    study: Study, rows: list[Label], nowhere: set[str], folders: str
) -> list[Label]:
    """Give the rows whose names lead `nowhere` the ids that the store remembers for those names.

    Any that is left without one is a fault, unless the user lets the jobs pass over it.
    """
    if not (lost := {row.file for row in rows if row.line in nowhere and not row.recording}):
        return rows
    ids: dict[str, str] = {}
    for file in stored_shards(study):
        with suppress(InputError, OSError, KeyError), open_shard(file) as shard:
            for facts in shard.recordings:
                names = lost & {tidy(facts.path), tidy(facts.first_path)}
                known_by = facts.bytes_id if facts.old_clock else facts.id
                ids |= dict.fromkeys(names, known_by) if not facts.fault else {}
    rows = [row._replace(recording=row.recording or ids.get(row.file, "")) for row in rows]
    strays = [row for row in rows if row.line in nowhere and not row.recording]
    if strays and study.entry.bad_files != "skip":
        faults = [f"{row.line}: '{row.file}' is not in {folders}" for row in strays]
        raise InputError(
            "This study has never met these rows' files. Bring the files back for one run, or "
            f"correct or remove the rows.{some_of(faults)}"
        )
    return rows
