"""What a final model learns beyond its labels: from exemplars, and verdicts on unheard audio."""

import heapq
from functools import partial
from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.detector.search.files import CorpusAudio, Exemplars, SearchFiles, Untrained
from weaksound.store.folder import StoredFolder
from weaksound.store.receipt import has_nothing_to_retry
from weaksound.store.tree import WHOLE, key_of
from weaksound.study import labels
from weaksound.study.archive import archive_shards, batches, digest_stamps
from weaksound.study.job import Job
from weaksound.study.plan import RunKey
from weaksound.study.searching import asking_model, can_search, has_more_than_labels, shown_classes
from weaksound.study.settings import Study
from weaksound.study.step import step
from weaksound.study.steps.archive import axes_files, stored_archive, version_of_vectors
from weaksound.study.steps.corpus import corpus_files
from weaksound.study.steps.features import recording_files
from weaksound.study.steps.runs import model_code, model_file
from weaksound.study.verdicts import (
    digest_answers,
    labelled_in_archive,
    sorted_verdicts,
)

_FILES_FOR_BACKGROUND = 500


@step(
    # A shard's file is named by its number, and these are all in one.
    {"receipt": "search/{model}/exemplars/1.json"},
    mem_mb=2000,
    minutes=60,
    uses_gpu=lambda study, key: _device(study, key) == "cuda",
)
def exemplar_features(study: Study, key: RunKey) -> Job:
    """Store the vectors of the exemplars."""
    axes, files = axes_files(study, key.model), list(shown_classes(study))
    receipt = exemplar_features.file(study, key)
    return Job(
        "weaksound.store.vectors:exemplar_features",
        {
            "files": files,
            "axes": [axes] if axes else [],
            "model": None if axes else model_file(study, key),
            "version": _version(study, key),
        },
        sources=files,
        options={"device": _device(study, key)},
        kept=[receipt.with_suffix(".h5")],
        still_holds=partial(has_nothing_to_retry, receipt),
    )


@step(
    {"model": "final/{model}.h5", "taught": "search/{model}/taught.json"},
    mem_mb=3000,
    minutes=30,
    applies=lambda study: study.entry.searches,  # otherwise `train_final` writes the final models
)
def learn(study: Study, key: RunKey) -> Job:
    """Make a final model of the fit to the labels, if there are any, and of the search."""
    has_labels, answers = labels.learns_from_labels(study), sorted_verdicts(study)
    if not has_labels and not answers.labels and not shown_classes(study):
        raise InputError(
            f"corpora.{study.corpus}: has only an archive, and so nothing to learn from; give it "
            "exemplars or a source, or name a stored model as survey.model"
        )
    if not has_labels and not can_search(study, key.model):
        raise InputError(
            f"models: {key.model} cannot learn from exemplars and verdicts alone; put pretrained "
            "or mil first, and name no other as survey.model"
        )
    if not can_search(study, key.model) or not has_more_than_labels(study):
        judged = {label.name for label in answers.for_the_search}
        arguments = {
            "labelled": model_file(study, key),
            "shown": sorted(set(shown_classes(study).values())),
            "judged": sorted(judged),
        }
        return Job(
            "weaksound.detector.search.keeping:keep", arguments, options={"notes": answers.notes}
        )

    shards = archive_shards(study) if study.entry.archive else {}
    stamps = {path: stamp for files in shards.values() for path, stamp in files.items()}
    # Files are sampled by their names, so that a new one seldom changes the model.
    sampled = heapq.nsmallest(_FILES_FOR_BACKGROUND, stamps, key=key_of)
    read = sorted({*sampled, *answers.in_archive.values()})
    archive = stored_archive(study) if shards else None
    shown = shown_classes(study)
    return Job(
        "weaksound.detector.search.learning:search",
        {
            "base": model_file(study, key) if has_labels else _untrained(study, key),
            "corpus": corpus_audio(study, key) if has_labels else None,
            "exemplars": Exemplars(shown, exemplar_features.file(study, key)) if shown else None,
            "wanted": study.entry.classes,
            "skip": study.entry.bad_files == "skip",
            "version": _version(study, key),
        },
        code=model_code(study, key),
        watched={
            "verdicts": digest_answers(answers.labels, answers.ledger),
            "joining": len(answers.joining),
            "files": digest_stamps({path: stamps[path] for path in read}),
        },
        options={
            "archive": archive,
            "sampled": sampled,
            "answers": answers,
            "lessons": study.folder / "answers/lessons",
        },
        after=archive.receipts if archive else [],
    )


@step({"hits": "search/hits/{batch}.npz"}, mem_mb=2000, minutes=60)
def find_hits(study: Study, batch: int) -> Job:
    """Find what to ask about in a batch of the archive's shards, or else in the corpus."""
    key = RunKey(asking_model(study) or study.surveying)
    audio: CorpusAudio | StoredFolder
    if study.entry.archive:
        audio = stored_archive(study, batches(study).get(batch, []))
    else:
        audio = corpus_audio(study, key)
    labelled = labelled_in_archive(study)
    return Job(
        "weaksound.listening.hits:find_hits",
        learn.files(study, key)
        | {"audio": audio, "questions": study.review.questions, "any_rate": study.survey.any_rate},
        code=model_code(study, key),
        watched={"labelled": digest_stamps(labelled)},
        options={"labelled": labelled},
    )


def final_model(study: Study, name: str) -> Path:
    """Return the model that users keep."""
    key = RunKey(name)
    return learn.file(study, key) if study.entry.searches else model_file(study, key)


def search_files(study: Study) -> SearchFiles | None:
    """Return what the review page needs of the search, if it has anything to ask."""
    name = asking_model(study)
    if not name or not (study.entry.archive or has_more_than_labels(study)):
        return None
    numbers = list(batches(study)) if study.entry.archive else [WHOLE]
    hits = [find_hits.file(study, batch) for batch in numbers]
    return SearchFiles(**learn.files(study, RunKey(name)), hits=hits)


def _kind(study: Study, key: RunKey) -> str:
    (kind,) = study.feature_kinds(key.model, whole_recordings=True)
    return kind


def _version(study: Study, key: RunKey) -> str:
    return version_of_vectors([study.kind_of(_kind(study, key)).code])


def _device(study: Study, key: RunKey) -> str:
    return study.device_of(study.kind_of(_kind(study, key)))


def corpus_audio(study: Study, key: RunKey) -> CorpusAudio:
    """Return the corpus, with the features that a model reads."""
    return CorpusAudio(corpus_files(study), recording_files(study, key)[_kind(study, key)])


def _untrained(study: Study, key: RunKey) -> Untrained:
    axes, settings = axes_files(study, key.model), study.settings_of(key.model)
    assert axes is not None
    registered = study.registered(key.model)
    return Untrained(
        key.model, registered, settings.model_dump(mode="json"), _kind(study, key), axes
    )
