"""From a source to checked tables of recordings, and their splits."""

from pathlib import Path
from typing import Any

from weaksound.core.contents import digest_of, stamp_of
from weaksound.core.errors import InputError
from weaksound.corpus.files import CorpusFiles
from weaksound.study import budget
from weaksound.study.job import Job
from weaksound.study.labels import (
    corpus_audio,
    labelled_entry,
    learns_from_labels,
    tag_rows,
    tagged_classes,
)
from weaksound.study.settings import Study
from weaksound.study.sources import data_folder, is_folder, table_paths, users_file
from weaksound.study.step import step
from weaksound.study.verdicts import digest_answers, sorted_verdicts

_UNPACKED = {"audio": "audio/", "receipt": "receipt.json"}
_ABOVE_ANY_RATE = 1e9


@step(
    _UNPACKED,
    folder=data_folder,
    work=budget.synthesis_work,
    applies=lambda study: study.entry.synthetic_takes,
)
def synthesise(study: Study) -> Job:
    """Generate the built-in corpus."""
    return Job("weaksound.corpus.synthesise:synthesise", {"takes": study.entry.synthetic_takes})


def _is_packed(study: Study) -> bool:
    return not study.entry.synthetic_takes and not is_folder(study)


# It stays on the login node, since compute nodes often have no network.
@step(_UNPACKED, folder=data_folder, retries=False, applies=_is_packed)
def download(study: Study) -> Job:
    """Fetch and unpack a zip or tar file."""
    entry, sources = study.entry, []
    if not entry.is_remote:
        with users_file(f"corpora.{study.corpus}.source", str(entry.source)) as path:
            sources = [str(path)]
    return Job(
        "weaksound.corpus.download:download",
        {"source": entry.source, "checksum": entry.checksum},
        sources=sources,
        limits={"unpacked_gb": study.limits.unpacked_gb},
        options={"name": study.corpus, "homepage": entry.homepage},
        # Snakemake deletes outputs first, and the address may no longer answer.
        trusts_outputs=entry.is_remote,
    )


@step(
    {"audio": "audio.csv", "marks": CorpusFiles.MARKS},
    mem_mb=4000,
    minutes=240,
    work=budget.indexing_work,
    threads=8,
    retries=False,
)
def index(study: Study) -> Job:
    """Check the audio. Of a table of tags, only the names of its files matter here."""
    stamps, watched = _stamps(table_paths(study)), {}
    if not is_folder(study):  # its files cannot be listed before they are unpacked
        watched["files"] = digest_of(sorted({row.names for row in tag_rows(study)}))
    if labelled_entry(study).exemplars:
        watched["classes"] = digest_of(sorted(tagged_classes(study)))
    return Job(
        "weaksound.corpus.indexing:index",
        _listing(study),
        sources=corpus_audio(study),
        watched=watched,
        stamps=stamps,
        limits={
            "recording_minutes": study.limits.recording_minutes,
            "needed_rate": _needed_rate(study),
        },
    )


@step(CorpusFiles.NAMES, retries=False)
def annotate(study: Study) -> Job:
    """Join the labels. A table counts by what it says, not by its bytes or its order."""
    verdicts = [Path(study.entry.verdicts).expanduser()] if study.entry.verdicts else []
    stamps = _stamps(table_paths(study) + verdicts)
    facts = sorted(row._replace(source="") for row in tag_rows(study))
    answers = sorted_verdicts(study)
    receipt = None if is_folder(study) else download.files(study)["receipt"]
    return Job(
        "weaksound.corpus.indexing:annotate",
        _listing(study) | {"audio": index.file(study), "receipt": receipt},
        watched={
            "tags": digest_of(facts),
            "verdicts": digest_answers(answers.with_the_tags, answers.ledger),
        },
        options={"verdicts": answers, "archive": study.entry.archive},
        stamps=stamps,
    )


@step({"table": "splits/{split}.csv"}, retries=False)
def split(study: Study, split: str) -> Job:
    """Assign the sets of ``fold<n>`` or of ``final``."""
    fold = None if split == "final" else int(split.removeprefix("fold"))
    return Job(
        "weaksound.corpus.splitting:split",
        {"corpus": corpus_files(study), "fold": fold, "parts": study.parts, "seed": study.seed},
    )


def audio_root(study: Study) -> str | Path:
    """Return the recordings' folder: as text if it is the user's, as a path if a job makes it."""
    return str(study.entry.source) if is_folder(study) else download.file(study)


def corpus_files(study: Study) -> CorpusFiles:
    """Return the files of the annotated corpus."""
    return CorpusFiles.below(study.folder)


def split_file(study: Study, fold: int | None) -> Path:
    """Return the table of a fold's sets, or of the final model's."""
    return split.file(study, "final" if fold is None else f"fold{fold}")


def _listing(study: Study) -> dict[str, Any]:
    """Return the arguments that list the corpus, without the settings that do not bear on it."""
    if not learns_from_labels(study):
        raise InputError(
            f"corpora.{study.corpus}: has no labels that a model could be measured against; ask "
            "for reports/review.html to search, or reports/audit.html to measure"
        )
    unread = dict.fromkeys(("title", "homepage", "folds", "checksum", "timezone", "archive"))
    entry = labelled_entry(study).model_copy(
        update=unread | {"pattern": study.entry.source_pattern, "clocks": {}}
    )
    return {"name": study.corpus, "entry": entry, "root": audio_root(study)}


def _needed_rate(study: Study) -> float:
    """Return the sample rate that fills the widest band which one of the models may listen to."""
    kinds = {k for name in study.models for k in study.feature_kinds(name, whole_recordings=True)}
    needed = []
    for spec in map(study.feature_spec, kinds):
        # A plug-in's encoder states no band.
        fmax = spec.get("fmax", study.feature_spec("modulation")["fmax"])
        if fmax is None:
            needed.append(spec["sample_rate"] or _ABOVE_ANY_RATE)
        elif not spec["sample_rate"]:  # with one, the user has asked to resample regardless
            needed.append(2 * fmax)
    return max(needed, default=0.0)


def _stamps(paths: list[Path]) -> dict[str, str]:
    return {str(path): stamp_of(path) for path in paths}
