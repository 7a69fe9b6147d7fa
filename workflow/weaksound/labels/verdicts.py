"""Reading a listener's verdicts, as they are written or as a person edits them."""

from pathlib import Path

from weaksound.core.errors import InputError
from weaksound.labels.cells import (
    THOUSANDS,
    is_nothing,
    is_unsure,
    mark_of,
    seconds_of,
    time_of,
)
from weaksound.labels.label import VERDICT_SECONDS, Label
from weaksound.labels.layouts import NAMES
from weaksound.labels.sheet import Sheet, key_of, keys_of, read_sheet

_COLUMNS = {
    "filename": keys_of(NAMES["file"]),
    "class": ("class", "label", "tag", "species"),
    "seconds": ("seconds", "time", "times"),
    "present": ("present", "verdict"),
}
_EDGES = ("onset", "offset")
ABOUT_COLUMNS = ("recording_id", "listener", "answered")


def read_verdicts(path: Path) -> tuple[list[Label], list[str]]:
    """Return the answers in the file's order, and notes on what was passed over."""
    if not path.stat().st_size:
        return [], []
    sheet = read_sheet(path, header_merit)
    columns = find_columns(sheet)
    sheet.refuse_unreadable(columns.values())
    has_commas = any("," in cell for cell in sheet.column(columns["seconds"]))
    about = [sheet.find(name) for name in ABOUT_COLUMNS]
    answers, undecided, odd_edges = [], [], []
    for line, cells in sheet.rows:
        name, label, time, answer = (cells[columns[column]] for column in _COLUMNS)
        source = f"{path}, line {line}"
        if _is_undecided(answer):
            undecided.append(line)
            continue
        if (present := mark_of(answer)) is None:
            raise InputError(f"{source}: '{answer}' is neither yes nor no; correct it")
        if has_commas and THOUSANDS.fullmatch(time):
            raise InputError(
                f"{source}: '{time}' may have a thousands mark; drop it, or give two decimals"
            )
        seconds = seconds_of(time, source)
        onset, offset = (cells[columns[edge]] if edge in columns else "" for edge in _EDGES)
        edges = _edges_around(seconds, onset, offset) if present else None
        if present and not edges and not (is_nothing(onset) and is_nothing(offset)):
            odd_edges.append(line)
        recording, listener, answered = (
            "" if index is None or is_nothing(cells[index]) else cells[index] for index in about
        )
        said = Label(label, *(edges or (seconds, seconds)), present, "answer", seconds, name)
        answers.append(
            said._replace(
                recording=recording.lower(), line=source, listener=listener, answered=answered
            )
        )
    if undecided:
        sheet.notes.append(
            f"{len(undecided)} rows say neither yes nor no, such as line {undecided[0]}"
        )
    if odd_edges:
        sheet.notes.append(
            f"not using the onset and offset of {len(odd_edges)} rows, such as line "
            f"{odd_edges[0]}; give both, in seconds, around the row's time"
        )
    return answers, [f"{path}: {note}" for note in sheet.notes]


def find_columns(sheet: Sheet) -> dict[str, int]:
    """Return the place of each needed column, and of the edges if the table has them."""
    found = {name: sheet.find(*names) for name, names in _COLUMNS.items()}
    if missing := [name for name, index in found.items() if index is None]:
        raise InputError(
            f"{sheet.path}: no column {' or '.join(missing)}; start with '{','.join(_COLUMNS)}'"
        )
    found |= {edge: sheet.find(edge) for edge in _EDGES}
    return {name: index for name, index in found.items() if index is not None}


def _is_undecided(answer: str) -> bool:
    return is_nothing(answer) or is_unsure(answer)


def _edges_around(seconds: float, onset: str, offset: str) -> tuple[float, float] | None:
    """Return two cells as times, if they bound an event that reaches the judged moment."""
    start, end = time_of(onset), time_of(offset)
    if start is None or end is None or end <= start:
        return None
    is_near = start - VERDICT_SECONDS <= seconds <= end + VERDICT_SECONDS
    return (start, end) if is_near else None


def header_merit(cells: list[str]) -> int:
    """Return how much a row looks like the header."""
    keys = set(map(key_of, cells))
    return sum(bool(keys & set(names)) for names in _COLUMNS.values())
