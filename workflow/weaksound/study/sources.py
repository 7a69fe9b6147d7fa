"""Where the active corpus lies, and which of the user's files a study reads."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from weaksound.audio.discover import find_audio
from weaksound.core.errors import InputError
from weaksound.corpus.files import CorpusFiles
from weaksound.study.settings import Study


def is_folder(study: Study) -> bool:
    """Whether the recordings are read in place."""
    entry = study.entry
    return (
        bool(entry.source) and not entry.is_remote and Path(str(entry.source)).expanduser().is_dir()
    )


def data_folder(study: Study) -> Path:
    """Return where the corpus is unpacked. Each source has its own, so studies cannot collide."""
    origin = str(study.entry.source or study.entry.synthetic_takes)
    return Path("data", f"{study.corpus}-{hashlib.sha256(origin.encode()).hexdigest()[:8]}")


@contextmanager
def users_file(key: str, value: str, *, folder: bool | None = None) -> Iterator[Path]:
    """Yield the path that the setting `key` names, and blame that setting if it cannot be read."""
    path = Path(value).expanduser()
    try:
        path.stat()
        if folder is not None and path.is_dir() != folder:
            raise InputError(f"{key}: {path} should {'not ' * path.is_dir()}be a folder")
        yield path
    except OSError as error:
        where = Path(error.filename).absolute()
        raise InputError(f"{key}: cannot read {where} ({error.strerror}); correct it") from None


def audio_below(key: str, value: str) -> list[str]:
    """Return the recordings in the folder that the setting `key` names."""
    with users_file(key, value, folder=True) as folder:
        return [str(folder / name) for name in find_audio(folder)]


def table_paths(study: Study) -> list[Path]:
    """Return the corpus's tables of tags and of timed labels, once they are seen to exist."""
    key, paths = f"corpora.{study.corpus}", []
    if study.entry.tags:
        with users_file(f"{key}.tags", study.entry.tags, folder=False) as path:
            paths.append(path)
    if study.entry.annotations:
        with users_file(f"{key}.annotations", study.entry.annotations) as path:
            paths += sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
    return paths


def files_named_in(values: Iterable[object]) -> list[str]:
    """Return the files that some settings name, such as a plug-in's weights."""
    paths = [os.path.expanduser(value) for value in values if isinstance(value, str)]
    return [path for path in paths if os.path.isfile(path)]


def check_ownership(study: Study) -> None:
    """Refuse to overwrite a study that was made from another corpus."""
    description = CorpusFiles.below(study.folder).description
    if description.exists():
        owner = json.loads(description.read_text(encoding="utf-8"))["name"]
        if owner != study.corpus:
            raise InputError(
                f"study: {description.parent} holds results on the corpus {owner}, not "
                f"{study.corpus}; set another study name"
            )
