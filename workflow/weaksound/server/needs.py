"""The pipeline's files that the learner reads, and the model that it makes of them."""

from pathlib import Path

from weaksound.detector.search.files import CorpusAudio
from weaksound.detector.search.learning import Learned, learned
from weaksound.models.stored import StoredModel
from weaksound.store.folder import StoredFolder
from weaksound.study import labels
from weaksound.study.archive import batches, surveyor
from weaksound.study.job import Job, paths_in
from weaksound.study.plan import RunKey
from weaksound.study.searching import asking_model, shown_classes
from weaksound.study.settings import Study
from weaksound.study.steps.archive import manifest, stored_archive
from weaksound.study.steps.pages import draw_audit, suspect_files
from weaksound.study.steps.search import corpus_audio, learn
from weaksound.study.verdicts import sorted_verdicts


def archive_files(study: Study) -> list[Path]:
    """Return the archive's manifest and the receipts of its vectors, which no answer changes."""
    return [manifest.file(study), *stored_archive(study).receipts] if study.entry.archive else []


def trained_files(study: Study) -> list[Path]:
    """Return what the suspects come from, and what the final model is made of."""
    job = _learning_job(study)
    return list(dict.fromkeys([*paths_in(suspect_files(study)), *(job.inputs if job else ())]))


def audit_samples(study: Study) -> list[Path]:
    """Return those of the whole archive."""
    return [draw_audit.file(study, batch) for batch in batches(study)]


def scanned_audio(study: Study) -> CorpusAudio | StoredFolder:
    """Return the archive, or else the corpus."""
    if study.entry.archive:
        return stored_archive(study)
    return corpus_audio(study, RunKey(str(asking_model(study))))


def model_inputs(study: Study) -> object:
    """Return what stays the same for as long as answers give no other model."""
    job = _learning_job(study)
    return job and job.signature


def final_model(study: Study) -> Learned | None:
    """Return the model that the pipeline would make now, if there is one that gives times."""
    if _is_stored(study):
        return Learned(StoredModel.load(Path(surveyor(study).name)), [], [])
    if (job := _learning_job(study)) is None:
        return None
    if "labelled" in job.arguments:  # the search has nothing to add
        return Learned(StoredModel.load(job.arguments["labelled"]), [], [])
    return learned(**job.arguments, **job.options, with_timing=False)


def _is_stored(study: Study) -> bool:
    return bool(study.entry.archive and surveyor(study).stored_rows)


def _learning_job(study: Study) -> Job | None:
    name = study.surveying if study.entry.archive else asking_model(study)
    has_lessons = sorted_verdicts(study).labels or shown_classes(study)
    if _is_stored(study) or not name or not (labels.learns_from_labels(study) or has_lessons):
        return None
    return learn(study, RunKey(name))
