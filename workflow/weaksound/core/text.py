"""The text of a file that a user saved."""

import io
from pathlib import Path

from weaksound.core.errors import InputError


def read_text(path: Path) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, and end every line with a line feed."""
    from bs4 import UnicodeDammit  # late, since every job imports this module

    # A byte order mark decides, and else the first of these that fits. Nothing is guessed.
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path}: it is not text; save it as UTF-8, or a table as .xlsx")
    return io.StringIO(text, newline=None).read()
