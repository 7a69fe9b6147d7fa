"""What planning knows of a corpus's labels, and which of its exemplars and verdicts go with them.

The others are for the search, so that they redo no feature, no fold and no fit to the labels.
"""

from pathlib import Path
from typing import Any, Literal

from weaksound.core.errors import InputError
from weaksound.core.logs import silenced
from weaksound.corpus.labelled import read_facts
from weaksound.corpus.listing import Listing, classes_in_paths, list_corpus
from weaksound.corpus.settings import CorpusSettings
from weaksound.labels.exemplars import find_exemplars
from weaksound.labels.facts import Fact
from weaksound.labels.label import Label, timed
from weaksound.labels.verdicts import read_verdicts
from weaksound.study.settings import Study, once_per_study
from weaksound.study.sources import is_folder, table_paths, users_file


@once_per_study
def tag_rows(study: Study) -> list[Fact]:
    """Return the rows of the corpus's tags and timed labels."""
    key = f"corpora.{study.corpus}"
    table_paths(study)
    with users_file(key, "."):
        return read_facts(study.entry, key).rows


@once_per_study
def tagged_classes(study: Study) -> set[str]:
    """Return the classes that those rows name, in lower case."""
    rows = tag_rows(study)
    names = {tag for row in rows for tag in row.tags}
    names |= {label.name for row in rows for label in timed(row.labels)}
    return {name.casefold() for name in names}


def answers(study: Study, setting: Literal["verdicts", "audit"]) -> tuple[list[Label], list[str]]:
    """Return the decided rows of the corpus's ``verdicts`` or its ``audit``, and any notes."""
    return _verdict_rows(study) if setting == "verdicts" else _audit_rows(study)


@once_per_study
def _verdict_rows(study: Study) -> tuple[list[Label], list[str]]:
    return _read_answers(study, "verdicts")


@once_per_study
def _audit_rows(study: Study) -> tuple[list[Label], list[str]]:
    return _read_answers(study, "audit")


def _read_answers(study: Study, setting: str) -> tuple[list[Label], list[str]]:
    if not (value := getattr(study.entry, setting)):
        return [], []
    with users_file(f"corpora.{study.corpus}.{setting}", value, folder=False) as path:
        return read_verdicts(path)


@once_per_study
def exemplar_classes(study: Study) -> dict[str, str]:
    """Return the class of each exemplar, by its path below their folder."""
    key, archive = f"corpora.{study.corpus}.exemplars", study.entry.archive
    if not study.entry.exemplars:
        return {}
    with users_file(key, study.entry.exemplars, folder=True) as path:
        if archive and Path(archive).expanduser().resolve().is_relative_to(path.resolve()):
            raise InputError(f"{key}: {path} holds the archive; give them a folder of their own")
        return find_exemplars(path)


@once_per_study
def labelled_entry(study: Study) -> CorpusSettings:
    """Return the corpus's entry, less all that only the search and the audit read."""
    entry = study.entry
    changes: dict[str, Any] = {"verdicts": None, "audit": None}
    named = {name.casefold() for name in exemplar_classes(study).values()}
    if named.isdisjoint(tagged_classes(study)):
        changes["exemplars"] = None
    if entry.classes and (labelled := _labelled_classes(study)):
        named |= {label.name.casefold() for label in answers(study, "verdicts")[0]}
        searched = named - labelled
        changes["classes"] = [name for name in entry.classes if name.casefold() not in searched]
    return entry.model_copy(update=changes)


def _labelled_classes(study: Study) -> set[str]:
    """Return those of the tags, or of a folder's paths, in lower case."""
    entry = study.entry
    if entry.is_tagged or not (entry.searches and entry.has_corpus and is_folder(study)):
        return tagged_classes(study)
    with users_file(f"corpora.{study.corpus}.source", str(entry.source)) as root:
        return {name.casefold() for name in classes_in_paths(root, study.corpus, entry)}


@once_per_study
def corpus_listing(study: Study) -> Listing | None:
    """Return the corpus's files and their labels, if they lie in a folder of the user's."""
    if not study.entry.has_corpus or not is_folder(study):
        return None
    entry = labelled_entry(study)
    # The job `annotate` says what the listing passes over.
    with users_file(f"corpora.{study.corpus}.source", str(entry.source)) as root, silenced():
        return list_corpus(root, study.corpus, entry)


def learns_from_labels(study: Study) -> bool:
    """Whether the study has labels to fit and to measure a model with. Otherwise it searches."""
    listing = corpus_listing(study)
    return study.entry.has_corpus and not (listing and listing.has_only_positives)


@once_per_study
def corpus_audio(study: Study) -> list[str]:
    """Return the user's own recordings that the corpus uses. Others beside them do not matter."""
    if listing := corpus_listing(study):
        root = Path(str(study.entry.source))
        files = [Path(file.path) if file.exemplar else root / file.path for file in listing.entries]
    else:
        tagged = tagged_classes(study)
        paths = [
            path for path, name in exemplar_classes(study).items() if name.casefold() in tagged
        ]
        files = [Path(str(study.entry.exemplars), path) for path in paths]
    return [str(file.expanduser()) for file in files]
