"""Where the active corpus lies, and whether the user's files have changed."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.corpus.discover import fingerprint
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


def audio_root(study: Study) -> str | Path:
    """Return the recordings' folder: as text if it is the user's, as a path if a job makes it."""
    return str(study.entry.source) if is_folder(study) else data_folder(study) / "audio"


@contextmanager
def users_file(key: str, value: str, *, folder: bool | None = None) -> Iterator[Path]:
    """Yield the path that the setting `key` names, and blame that setting if it cannot be read."""
    path = Path(value).expanduser()
    try:
        if folder is not None and path.exists() and path.is_dir() != folder:
            raise InputError(f"{key}: {path} should {'not ' * path.is_dir()}be a folder")
        yield path
    except OSError as error:
        where = Path(error.filename).absolute()
        raise InputError(f"{key}: cannot read {where} ({error.strerror}); correct it") from None


def audio_state(key: str, value: str | None, *, folder: bool | None = None) -> str | None:
    """Return a digest that changes when the archive, or a recording in the folder, does."""
    if value is None:
        return None
    with users_file(key, value, folder=folder) as path:
        return fingerprint(path)


def folder_state(folder: Path) -> dict[str, str]:
    """Return what changes when a file directly in `folder` does."""
    return {path.name: fingerprint(path) for path in sorted(folder.iterdir()) if path.is_file()}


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
