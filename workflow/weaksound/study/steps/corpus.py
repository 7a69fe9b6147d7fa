"""From a source to checked tables of recordings, and their splits."""

from pathlib import Path, PureWindowsPath
from typing import Any

from weaksound.core.contents import stamp_of
from weaksound.core.errors import InputError
from weaksound.corpus.files import CorpusFiles
from weaksound.corpus.settings import CorpusSettings
from weaksound.corpus.tables.facts import Fact, Verdict
from weaksound.corpus.tables.labelled import read_facts
from weaksound.corpus.tables.verdicts import read_verdicts, read_whole_rows
from weaksound.jobs.job import Job, digest_of
from weaksound.study.settings import Study
from weaksound.study.sources import corpus_audio, data_folder, is_folder, table_paths, users_file
from weaksound.study.step import step

_UNPACKED = {"audio": "audio/", "receipt": "receipt.json"}


@step(_UNPACKED, folder=data_folder)
def synthesise(study: Study) -> Job:
    """Generate the built-in corpus."""
    return Job("weaksound.jobs.synthesise:synthesise", {"takes": study.entry.synthetic_takes})


@step(_UNPACKED, folder=data_folder)
def download(study: Study) -> Job:
    """Fetch and unpack a zip or tar file."""
    entry, sources = study.entry, []
    if not entry.is_remote:
        with users_file(f"corpora.{study.corpus}.source", str(entry.source)) as path:
            sources = [str(path)]
    return Job(
        "weaksound.jobs.download:download",
        {"source": entry.source, "checksum": entry.checksum},
        sources=sources,
        limits={"unpacked_gb": study.limits.unpacked_gb},
        options={"name": study.corpus, "homepage": entry.homepage},
        # Snakemake deletes outputs first, and the address may no longer answer.
        trusts_outputs=entry.is_remote,
    )


@step({"audio": "audio.csv"}, mem_mb=4000, minutes=240)
def index(study: Study) -> Job:
    """Check the audio. Of a table of tags, only the names of its files matter here."""
    stamps, watched = _stamps(table_paths(study)), {}
    if not is_folder(study):  # its files cannot be listed before they are unpacked
        watched["files"] = digest_of(sorted({row.names for row in _tag_rows(study)}))
    if study.entry.exemplars:
        watched["classes"] = digest_of(_classes_in(_tag_rows(study)))
    return Job(
        "weaksound.jobs.indexing:index",
        _listing(study, "verdicts", "archive"),
        sources=corpus_audio(study),
        watched=watched,
        stamps=stamps,
        limits={"recording_minutes": study.limits.recording_minutes},
    )


@step(CorpusFiles.NAMES)
def annotate(study: Study) -> Job:
    """Join the labels. A table counts by what it says, not by its bytes or its order."""
    verdicts = [Path(study.entry.verdicts).expanduser()] if study.entry.verdicts else []
    stamps = _stamps(table_paths(study) + verdicts)
    facts = sorted(row._replace(source="") for row in _tag_rows(study))
    # Of two verdicts on one moment the later counts, so those must keep their order.
    answers = sorted(verdict_rows(study), key=lambda row: _moment(*row))
    receipt = None if is_folder(study) else download.files(study)["receipt"]
    return Job(
        "weaksound.jobs.indexing:annotate",
        _listing(study) | {"audio": index.file(study), "receipt": receipt},
        watched={"tags": digest_of(facts), "verdicts": digest_of(answers)},
        stamps=stamps,
    )


@step({"table": "splits/{split}.csv"})
def split(study: Study, split: str) -> Job:
    """Assign the sets of ``fold<n>`` or of ``final``."""
    fold = None if split == "final" else int(split.removeprefix("fold"))
    return Job(
        "weaksound.jobs.splitting:split",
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


def verdict_rows(study: Study) -> list[tuple[str, Verdict]]:
    """Return each verdict, after its file's name as written."""
    if not study.entry.verdicts:
        return []
    with users_file(f"corpora.{study.corpus}.verdicts", study.entry.verdicts, folder=False) as path:
        return [(row.names[0], row.verdicts[0]) for row in read_verdicts(path).rows]


def verdict_table(study: Study) -> list[dict[str, Any]]:
    """Return all that the file of verdicts holds, with its notes and its undecided rows."""
    if not study.entry.verdicts:
        return []
    with users_file(f"corpora.{study.corpus}.verdicts", study.entry.verdicts, folder=False) as path:
        return read_whole_rows(path)


def _moment(file: str, verdict: Verdict) -> tuple[str, str, float]:
    """Return what two verdicts on one moment share, however they spell its file and class."""
    bare_name = PureWindowsPath(file).name.partition(".")[0]
    return bare_name.casefold(), verdict.label.casefold(), verdict.seconds


def _listing(study: Study, *also_unread: str) -> dict[str, Any]:
    """Return the arguments that list the corpus, without the settings that do not bear on it."""
    if not study.entry.has_corpus:
        raise InputError(
            f"corpora.{study.corpus}: has only an archive, and so nothing to learn from; give it "
            "a source, or name a stored model as survey.model"
        )
    unread = {"title", "homepage", "folds", "checksum", "timezone", *also_unread}
    settings = study.entry.model_dump(exclude=unread) | {"pattern": study.entry.source_pattern}
    entry = CorpusSettings.model_validate(settings)
    return {"name": study.corpus, "entry": entry, "root": audio_root(study)}


def _stamps(paths: list[Path]) -> dict[str, str]:
    return {str(path): stamp_of(path) for path in paths}


def _tag_rows(study: Study) -> list[Fact]:
    key = f"corpora.{study.corpus}"
    with users_file(key, "."):
        return read_facts(study.entry, key).rows


def _classes_in(rows: list[Fact]) -> list[str]:
    tags = {tag for row in rows for tag in row.tags}
    return sorted(tags | {span.label for row in rows for span in row.spans})
