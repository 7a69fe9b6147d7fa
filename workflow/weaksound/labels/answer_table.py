"""Writing answers into a user's table, which others may be writing too."""

import codecs
import os
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from weaksound.core.contents import stamp_of
from weaksound.core.errors import InputError
from weaksound.core.storage import atomic
from weaksound.core.tables import excel_mark
from weaksound.core.text import read_text
from weaksound.labels.answer_lines import AnswerLines
from weaksound.labels.edits import Edit
from weaksound.labels.label import Label
from weaksound.labels.verdicts import read_verdicts


class _SavedMeanwhileError(Exception):
    """Another program has written the file since it was read."""


class AnswerTable:
    """A table that several processes, and a person with an editor, may change at any time."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            raise InputError(f"{path}: answers cannot be added to a workbook; save it as CSV")
        self.path = path
        self._known: tuple[str, list[Label]] = "", []
        self._removed: dict[object, list[str]] = {}
        """The cells of the rows that it has removed, so that an undo brings back their notes."""

    def read(self) -> list[Label]:
        """Return its answers as they are now. It is the same list until the file changes."""
        if (stamp := stamp_of(self.path)) != self._known[0]:
            self._known = stamp, read_verdicts(self.path)[0] if stamp else []
        return self._known[1]

    def edit(self, edits: list[Edit], *, insist: bool = False) -> None:
        """Make all of the edits or none, and return once they are on the disk.

        One that has been made already changes nothing. One whose row has changed meanwhile is
        refused; or, to `insist`, that row stays and the new answer is added beside it.
        """
        file = Path(os.path.realpath(self.path))
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(file.with_name(f".{file.name}.lock")):
                while True:
                    with suppress(_SavedMeanwhileError):
                        return self._edit(file, edits, insist=insist)
        except PermissionError:
            cause = "it or its folder is read-only, so no answer can be saved"
            raise InputError(f"{self.path}: {cause}") from None

    def _edit(self, file: Path, edits: list[Edit], *, insist: bool) -> None:
        stamp = stamp_of(file)
        text = AnswerLines(file, self.read(), self._removed)
        for edit in edits:
            text.apply(edit, insist=insist)
        content = "\n".join(line for line in text.lines if line is not None) + "\n"
        with atomic(file) as partial:
            with partial.open("wb") as output:
                output.write(_encoded(content, file))
                output.flush()
                os.fsync(output.fileno())  # now, so that nothing slow follows the last look
            if stamp_of(file) != stamp:
                raise _SavedMeanwhileError
            if stamp:
                shutil.copymode(file, partial)


def _encoded(content: str, file: Path) -> bytes:
    """Keep the bytes of a table that is not in Unicode: they may be of any Windows code page."""
    saved = file.read_bytes() if file.exists() else b""
    is_utf8 = saved.decode(errors="ignore").encode() == saved
    if is_utf8 or saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return (excel_mark(content) + content).encode()
    with suppress(UnicodeEncodeError):
        if read_text(file).encode("cp1252").splitlines() == saved.splitlines():
            return content.encode("cp1252")
    raise InputError(f"{file}: an answer would garble its letters; save it as UTF-8")
