"""From a source to checked tables of recordings, and their splits."""

from pathlib import Path
from typing import Any

from weaksound.corpus.files import CorpusFiles
from weaksound.corpus.settings import CorpusSettings
from weaksound.corpus.tables.facts import Fact
from weaksound.corpus.tables.labelled import read_facts
from weaksound.corpus.tables.verdicts import read_verdicts
from weaksound.jobs.job import Job, digest_of
from weaksound.study.digests import logic_digest
from weaksound.study.settings import Study
from weaksound.study.sources import audio_root, audio_state, data_folder, is_folder, users_file


def audio_file(study: Study) -> Path:
    """Return the table of the usable audio."""
    return study.folder / "audio.csv"


def split_file(study: Study, fold: int | None) -> Path:
    """Return the table of a fold's sets, or of the final model's."""
    return study.folder / "splits" / ("final.csv" if fold is None else f"fold{fold}.csv")


def synthesise(study: Study) -> Job:
    """Generate the built-in corpus."""
    function = "weaksound.jobs.synthesise:synthesise"
    takes = {"takes": study.entry.synthetic_takes}
    return Job(function, data_folder(study), takes, _unpacked(study), logic_digest(function))


def download(study: Study) -> Job:
    """Fetch and unpack an archive."""
    entry = study.entry
    return Job(
        "weaksound.jobs.download:download",
        data_folder(study),
        {"source": entry.source, "checksum": entry.checksum},
        _unpacked(study),
        watched={} if entry.is_remote else {"source": _state(study, "source")},
        limits={"unpacked_gb": study.limits.unpacked_gb},
        options={"name": study.corpus, "homepage": entry.homepage},
        # Snakemake deletes outputs first, and the address may no longer answer.
        trusts_outputs=entry.is_remote,
    )


def index(study: Study) -> Job:
    """Check the audio. Of a table of tags, only the names of its files matter here."""
    watched: dict[str, Any] = {"source": _state(study, "source") if is_folder(study) else None}
    if rows := _tag_rows(study):
        watched["files"] = digest_of(sorted({row.names for row in rows}))
    if study.entry.exemplars:
        watched["exemplars"] = _state(study, "exemplars", folder=True)
        watched["classes"] = digest_of(
            sorted({c for row in rows for c in (*row.tags, *(s.label for s in row.spans))})
        )
    return Job(
        "weaksound.jobs.indexing:index",
        study.folder,
        _listing(study, "verdicts"),
        {"audio": audio_file(study)},
        watched=watched,
        limits={"recording_minutes": study.limits.recording_minutes},
    )


def annotate(study: Study) -> Job:
    """Join the labels. A table counts by what it says, not by its bytes or its date."""
    facts = sorted(row._replace(source="") for row in _tag_rows(study))
    receipt = None if is_folder(study) else _unpacked(study)["receipt"]
    return Job(
        "weaksound.jobs.indexing:annotate",
        study.folder,
        _listing(study) | {"audio": audio_file(study), "receipt": receipt},
        {"files": CorpusFiles.below(study.folder)},
        watched={"tags": digest_of(facts), "verdicts": digest_of(verdict_rows(study))},
    )


def split(study: Study, split: str) -> Job:
    """Assign the sets of ``fold<n>`` or of ``final``."""
    function = "weaksound.jobs.splitting:split"
    fold = None if split == "final" else int(split.removeprefix("fold"))
    corpus = CorpusFiles.below(study.folder)
    return Job(
        function,
        study.folder,
        {"corpus": corpus, "fold": fold, "parts": study.parts, "seed": study.seed},
        {"table": split_file(study, fold)},
        logic_digest(function),
    )


def verdict_rows(study: Study) -> list[tuple[str, str, float, bool]]:
    """Return each verdict's file as written, its class, its time and its answer."""
    if not study.entry.verdicts:
        return []
    with users_file(f"corpora.{study.corpus}.verdicts", study.entry.verdicts, folder=False) as path:
        return [(row.names[0], *row.verdicts[0]) for row in read_verdicts(path).rows]


def _unpacked(study: Study) -> dict[str, Path]:
    return {"audio": data_folder(study) / "audio", "receipt": data_folder(study) / "receipt.json"}


def _listing(study: Study, *also_unread: str) -> dict[str, Any]:
    """Return the arguments that list the corpus, without the settings that do not bear on it."""
    unread = {"title", "homepage", "folds", "checksum", *also_unread}
    entry = CorpusSettings(**study.entry.model_dump(exclude=unread))
    return {"name": study.corpus, "entry": entry, "root": audio_root(study)}


def _state(study: Study, key: str, *, folder: bool | None = None) -> str | None:
    return audio_state(f"corpora.{study.corpus}.{key}", getattr(study.entry, key), folder=folder)


def _tag_rows(study: Study) -> list[Fact]:
    key, entry = f"corpora.{study.corpus}", study.entry
    for name, value, folder in (
        ("tags", entry.tags, False),
        ("annotations", entry.annotations, None),
    ):
        if value:
            with users_file(f"{key}.{name}", value, folder=folder) as path:
                path.stat()
    with users_file(key, "."):
        return read_facts(entry, key).rows
