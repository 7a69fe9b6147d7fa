"""Which events each segment holds, over which background, and which keep their label."""

from weaksound.study import budget
from weaksound.study.job import Job
from weaksound.study.settings import Study, once_per_study
from weaksound.study.sources import audio_below
from weaksound.study.step import step
from weaksound.study.steps.corpus import corpus_files, split_file


@step(
    {"audio": "backgrounds.csv"},
    mem_mb=4000,
    minutes=240,
    work=budget.indexing_work,  # the noise is taken to last as long as the corpus
    threads=8,
    retries=False,
    applies=lambda study: study.segments.background,
)
def index_backgrounds(study: Study) -> Job:
    """Check the noise."""
    assert study.segments.background is not None
    return Job(
        "weaksound.corpus.indexing:index_backgrounds",
        {"root": study.segments.background.source},
        sources=background_audio(study),
        limits={"recording_minutes": study.limits.recording_minutes},
    )


@step({"draws": "draws/fold{fold}.h5"}, mem_mb=1000, minutes=5)
def draw(study: Study, fold: int) -> Job:
    """Draw a fold's segments."""
    arguments = {
        "corpus": corpus_files(study),
        "split": split_file(study, fold),
        "backgrounds": index_backgrounds.file(study) if study.segments.background else None,
        "settings": study.segments,
        "fold": fold,
        "parts": study.parts,
        "seed": study.seed,
    }
    limits = {"mixture_hours": study.limits.mixture_hours}
    return Job("weaksound.paper.mixing.drawing:draw", arguments, limits=limits)


@step({"path": "labels/fold{fold}/lbl{n_lbl}.h5"}, mem_mb=1000, minutes=2)
def label(study: Study, fold: int, n_lbl: int) -> Job:
    """Withhold labels, down to one count, and make some of the rest wrong."""
    arguments = {
        "draws": draw.file(study, fold),
        "omission": study.labels.omission,
        "wrong": study.labels.wrong,
        "n_lbl": n_lbl,
        "fold": fold,
        "seed": study.seed,
    }
    return Job("weaksound.paper.mixing.labels:write_labels", arguments)


@once_per_study
def background_audio(study: Study) -> list[str]:
    """Return the recordings of noise, if the segments get any."""
    background = study.segments.background
    return audio_below("segments.background.source", background.source) if background else []
