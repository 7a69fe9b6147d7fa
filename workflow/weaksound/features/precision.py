"""The one precision of a study's embeddings.

A CPU with bfloat16 is faster in it, but its scores differ by up to 0.04. So the first job that
embeds anything decides for the whole study, and jobs on other machines follow it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_FILE: ContextVar[Path | None] = ContextVar("precision", default=None)


@contextmanager
def precision_of(study_folder: Path) -> Iterator[None]:
    """Have the encoders that are built within the block use a study's precision."""
    token = _FILE.set(study_folder / "precision.txt")
    try:
        yield
    finally:
        _FILE.reset(token)


def uses_bfloat16(*, is_native: bool) -> bool:
    """Return whether to embed in bfloat16. Outside a study, each machine decides for itself."""
    if (file := _FILE.get()) is None:
        return is_native
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), file.open("x") as first:  # another job may be quicker
            first.write("bfloat16" if is_native else "float32")
    if not agreed_precision():  # that job is about to write it, or has died
        time.sleep(1)
    if not agreed_precision():
        file.write_text("float32")
    return agreed_precision() == "bfloat16"


def agreed_precision() -> str:
    """Return that of the running job's study; "" if nothing has needed one."""
    file = _FILE.get()
    return file.read_text().strip() if file and file.exists() else ""
