"""From a folder to checked tables: of its audio, and of what is known about it."""

import json
import logging
from dataclasses import replace
from pathlib import Path

import pandas as pd

from weaksound.audio.discover import find_audio
from weaksound.core.errors import InputError
from weaksound.core.leeway import Leeway
from weaksound.core.logs import NOTE, silenced
from weaksound.core.marks import save_marks
from weaksound.core.tables import read_table, write_table
from weaksound.corpus import index as indexing
from weaksound.corpus import listing
from weaksound.corpus.files import CorpusFiles
from weaksound.corpus.rare_classes import without_rare_classes
from weaksound.corpus.reviewing import with_verdicts
from weaksound.corpus.settings import CorpusSettings
from weaksound.labels.answers import Answers

logger = logging.getLogger(__name__)


def index(
    name: str,
    entry: CorpusSettings,
    root: str | Path,
    *,
    audio: Path,
    marks: Path,
    recording_minutes: float,
    needed_rate: float = 0,
    threads: int = 1,
) -> Leeway:
    """Decode and describe each recording that the corpus uses."""
    with silenced():  # `annotate` says what it passes over
        files = indexing.listed_files(listing.list_corpus(Path(root), name, entry))
    found = indexing.index_audio(
        Path(root),
        files,
        max_minutes=recording_minutes,
        skip=entry.bad_files == "skip",
        skip_key=f"corpora.{name}.bad_files",
        similar=entry.copies == "similar",
        needed_rate=needed_rate,
        threads=threads,
    )
    write_table(audio, found.audio)
    save_marks(marks, list(found.audio["digest"]), found.marks)
    return {"recording_minutes": found.minutes, "needed_rate": found.needed_rates}


def index_backgrounds(
    root: str, *, audio: Path, recording_minutes: float, threads: int = 1
) -> Leeway:
    """Decode and describe the noise that goes under the segments."""
    if not (names := find_audio(Path(root).expanduser())):
        raise InputError(f"segments.background.source: no audio file in {root}; correct it")
    files = pd.DataFrame({"path": names, "exemplar": False})
    found = indexing.index_audio(Path(root), files, max_minutes=recording_minutes, threads=threads)
    write_table(audio, found.audio)
    return {"recording_minutes": found.minutes}


def annotate(
    name: str,
    entry: CorpusSettings,
    root: str | Path,
    audio: Path,
    receipt: Path | None,
    *,
    verdicts: Answers,
    archive: str | None,
    **files: Path,
) -> None:
    """Join the indexed recordings with their labels, groups and folds, and write `CorpusFiles`."""
    # The archive only decides whether files without labels are worth a warning.
    listed = listing.list_corpus(Path(root), name, entry.model_copy(update={"archive": archive}))
    indexed = read_table(audio)
    listed = with_verdicts(listed, Path(root), indexed, verdicts, skip=entry.bad_files == "skip")
    corpus = indexing.annotate(name, Path(root), listed, indexed)
    corpus = replace(without_rare_classes(corpus), only_timed=corpus.tagged and not entry.tags)
    if receipt:
        corpus = replace(corpus, archive_sha256=json.loads(receipt.read_bytes())["sha256"])
    corpus.save(CorpusFiles(**files))
    counts = corpus.label_matrix()[~corpus.recordings["exemplar"]].sum(axis=0)
    found = ", ".join(f"{c} ({n})" for c, n in zip(corpus.classes, counts, strict=True))
    logger.log(NOTE, "%d recordings, with the classes %s", len(corpus.recordings), found)
