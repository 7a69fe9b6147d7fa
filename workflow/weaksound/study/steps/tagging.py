"""The reports of a tagged corpus."""

from pathlib import Path

from weaksound.study import budget, plan
from weaksound.study.job import Job
from weaksound.study.plan import RunKey
from weaksound.study.settings import Study
from weaksound.study.step import step
from weaksound.study.steps.corpus import corpus_files
from weaksound.study.steps.features import recording_files
from weaksound.study.steps.naming import as_picture, as_table, predictions_of, titles_of
from weaksound.study.steps.runs import model_code, model_file
from weaksound.study.steps.search import final_model
from weaksound.tagging.fold_files import FoldFiles


@step({"table": "tagging/{model}/times.csv"}, mem_mb=3000, minutes=budget.training_minutes)
def point(study: Study, key: RunKey) -> Job:
    """Find the times of suspects, with a model's folds and its final fit."""
    folds = [*range(study.fold_count), None]
    arguments = {
        "corpus": corpus_files(study),
        "features": recording_files(study, key),
        "models": [model_file(study, key._replace(fold=fold)) for fold in folds],
    }
    return Job("weaksound.tagging.pointing:point", arguments, code=model_code(study, key))


@step(
    {
        "precision": as_table("tagging"),
        "summary": as_table("tagging_summary"),
        "suspects": "reports/suspects.csv",
    }
)
def aggregate_tagging(study: Study) -> Job:
    """Sum up the out-of-fold scores, and describe the final models."""
    arguments = {
        "corpus": corpus_files(study),
        "held_out": predictions_of(study, plan.fold_runs(study, "tagging", study.models)),
        "folds": fold_files(study),
        "finals": {model: model_file(study, RunKey(model)) for model in study.models},
        "times": {model: point.file(study, RunKey(model)) for model in study.models},
        "seed": study.seed,
    }
    # With an archive only the figure brings them along, so that a round of a search skips this.
    finals = [] if study.entry.archive else _final_models(study)
    return Job("weaksound.tagging.tables:tagging", arguments, along_with=finals)


@step({"picture": as_picture("tagging"), "events": "reports/tagging_events.png"})
def plot_tagging(study: Study) -> Job:
    """Draw the measures per class, and some of the events that were found."""
    arguments = {
        "precision": aggregate_tagging.files(study)["precision"][0],
        "summary": aggregate_tagging.files(study)["summary"][0],
        "corpus": corpus_files(study),
        "folds": fold_files(study),
        "title": study.title,
        "titles": titles_of(study, study.models),
    }
    return Job(
        "weaksound.tagging.figure:tagging_figure",
        arguments,
        along_with=_final_models(study),
    )


def _final_models(study: Study) -> list[Path]:
    return [final_model(study, model) for model in study.models]


def fold_files(study: Study) -> dict[str, list[FoldFiles]]:
    """Return the files of each model's first repeat."""
    return {
        model: [
            FoldFiles.below(RunKey(model, fold).folder(study)) for fold in range(study.fold_count)
        ]
        for model in study.models
    }
