"""Reading a listener's verdicts, as the review page saves them or as a person edits them."""

import re
from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.core.tables import restore_text
from weaksound.corpus.tables.cells import is_nothing, mark_of
from weaksound.corpus.tables.columns import FILE_NAMES
from weaksound.corpus.tables.facts import Fact, Facts, Verdict
from weaksound.corpus.tables.sheet import key_of, read_sheet
from weaksound.corpus.tables.timed import seconds_of

_COLUMNS = {
    "filename": FILE_NAMES,
    "class": ("class", "label", "tag", "species"),
    "seconds": ("seconds", "time", "times"),
    "present": ("present", "verdict"),
}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_UNDECIDED = ("skip", "skipped", "unsure")


def read_verdicts(path: Path) -> Facts:
    """Return a row per verdict, in the file's order. An empty file has none."""
    if not path.stat().st_size:
        return Facts()
    sheet = read_sheet(path, _merit)
    columns = {name: sheet.find(*names) for name, names in _COLUMNS.items()}
    if missing := [name for name, index in columns.items() if index is None]:
        raise InputError(
            f"{path}: no column {' or '.join(missing)}; start with '{','.join(_COLUMNS)}'"
        )
    has_commas = any("," in cell for cell in sheet.column(columns["seconds"] or 0))
    facts, undecided = Facts(), []
    for line, cells in sheet.rows:
        name, label, seconds, answer = (cells[i] for i in columns.values() if i is not None)
        source = f"{path}, line {line}"
        if is_nothing(answer) or answer.casefold() in _UNDECIDED:
            undecided.append(line)
        elif (present := mark_of(answer)) is None:
            raise InputError(f"{source}: '{answer}' is neither yes nor no; correct it")
        elif has_commas and _THOUSANDS.fullmatch(seconds):
            raise InputError(
                f"{source}: '{seconds}' may have a thousands mark; drop it, or give two decimals"
            )
        else:
            verdict = Verdict(restore_text(label), seconds_of(seconds, source), present)
            facts.rows.append(Fact(source, (restore_text(name),), verdicts=(verdict,)))
    if undecided:
        sheet.notes.append(
            f"{len(undecided)} rows say neither yes nor no, such as line {undecided[0]}"
        )
    facts.notes = [f"{path}: {note}" for note in sheet.notes]
    return facts


def _merit(cells: list[str]) -> int:
    keys = set(map(key_of, cells))
    return sum(bool(keys & set(names)) for names in _COLUMNS.values())
