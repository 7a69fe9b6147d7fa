"""Where the active corpus lies, and whether it has changed."""

import hashlib
import json
from pathlib import Path

from weaksound.corpus.discover import fingerprint
from weaksound.errors import InputError
from weaksound.settings.study import Study


def local_source(settings: Study) -> Path | None:
    """Return the source if it is a path, and None if it is downloaded or generated."""
    entry = settings.entry
    return None if entry.source is None or entry.is_remote else Path(entry.source).expanduser()


def is_folder(settings: Study) -> bool:
    """Whether the recordings are read in place."""
    source = local_source(settings)
    return source is not None and source.is_dir()


def data_folder(settings: Study) -> str:
    """Return where the corpus is unpacked. Each source has its own, so studies cannot collide."""
    origin = str(settings.entry.source or settings.entry.synthetic_takes)
    return f"data/{settings.corpus}-{hashlib.sha256(origin.encode()).hexdigest()[:8]}"


def local_state(settings: Study, *keys: str) -> dict[str, str]:
    """Return a fingerprint of each of the entry's `keys` that is a local file or folder."""
    state = {}
    for key in keys:
        value = getattr(settings.entry, key)
        if value is None or (key == "source" and settings.entry.is_remote):
            continue
        path, name = Path(value).expanduser(), f"corpora.{settings.corpus}.{key}"
        try:
            if key != "source" and path.exists() and path.is_dir() != (key == "exemplars"):
                raise InputError(f"{name}: {path} should {'not ' * path.is_dir()}be a folder")
            state[key] = fingerprint(path)
        except OSError as error:
            where = Path(error.filename).absolute()
            raise InputError(
                f"{name}: cannot read {where} ({error.strerror}); correct it"
            ) from None
    return state


def check_ownership(settings: Study, description: Path) -> None:
    """Refuse to overwrite a study that was made from another corpus."""
    if description.exists():
        owner = json.loads(description.read_text(encoding="utf-8"))["name"]
        if owner != settings.corpus:
            raise InputError(
                f"study: {description.parent} holds results on the corpus {owner}, not "
                f"{settings.corpus}; set another study name"
            )
