"""The user's two tables of answers, as the server reads and changes them."""

import threading
from collections import defaultdict
from typing import NamedTuple

from weaksound.core.errors import InputError
from weaksound.detector.search.classes import are_alike
from weaksound.labels.answer_table import AnswerTable
from weaksound.labels.cells import is_nothing
from weaksound.labels.editor_times import moved
from weaksound.labels.edits import AnswerRow, Edit
from weaksound.labels.label import ROUNDING_SECONDS, Label
from weaksound.labels.sheet import tidy
from weaksound.server.known import Known
from weaksound.server.sitting import Sitting
from weaksound.survey.candidates import Placed


class Index:
    """Finds the recording that an answer is about."""

    def __init__(self, known: Known) -> None:
        self._known = known
        self.by_name = {tidy(file.path): file for file in known.files}
        self.by_id = {file.recording: file for file in reversed(known.files)}

    def fits(self, known: Known) -> bool:
        """Whether it still holds."""
        return known.files is self._known.files and known.asked is self._known.asked

    def file_of(self, answer: Label) -> Placed | None:
        """Return None if that recording is gone."""
        named = self.by_name.get(answer.file)
        stated = self._stated_id(answer)
        recording = self._known.former_ids.get(stated, stated) if stated else None
        is_named = named and recording in (None, named.recording)
        return named if is_named else self.by_id.get(recording or "")

    def on(self, file: Placed, answer: Label) -> Label:
        """Return an answer with today's id of its file, and on that file's true clock."""
        clock = self._known.old_clocks.get(file.recording)
        if clock and self._stated_id(answer) != file.recording:
            answer = moved(answer, clock)
        return answer._replace(recording=file.recording)

    def _stated_id(self, answer: Label) -> str | None:
        return answer.recording or self._known.asked.get((answer.file, answer.moment))


class Read(NamedTuple):
    """One table at one time."""

    rows: list[Label]
    """As the file has them."""
    placed: list[Label]
    """Those whose recordings are here, with today's ids."""
    about: dict[tuple[str, str], list[tuple[float, Label]]]
    """The rows with their true moments, by that id and their class in lower case."""

    def near(self, recording: str, label: str, seconds: float, reach: float) -> list[Label]:
        """Return the rows on a class that lie within `reach` of a moment."""
        rows = self.about.get((recording, label.casefold()), [])
        return [row for moment, row in rows if abs(moment - seconds) <= reach]


class Tables:
    """Every use looks at the files again, so that an edit by hand counts at once."""

    def __init__(self, verdicts: AnswerTable, audit: AnswerTable, takes_new_classes: bool) -> None:
        self.files, self._takes_new_classes = (
            {"verdicts": verdicts, "audit": audit},
            takes_new_classes,
        )
        self._lock, self._index = threading.RLock(), Index(Known())
        self._read: dict[str, Read] = {}
        self._sittings = {table: Sitting() for table in self.files}
        self._undone: dict[str, tuple[Read, list[Edit]]] = {}

    def index(self, known: Known) -> Index:
        """Return that of the recordings that are `known`."""
        with self._lock:
            if not self._index.fits(known):
                self._index, self._read = Index(known), {}
            return self._index

    def read(self, table: str, known: Known) -> Read:
        """Return a table as it is now."""
        with self._lock:
            index, rows = self.index(known), self.files[table].read()
            if table not in self._read or self._read[table].rows is not rows:
                placed, about = [], defaultdict(list)
                for row in rows:
                    if file := index.file_of(row):
                        placed.append(index.on(file, row))
                        about[file.recording, row.name.casefold()].append((placed[-1].moment, row))
                self._read[table] = Read(rows, placed, dict(about))
            return self._read[table]

    def classes(self, known: Known) -> list[str]:
        """Return those of the model, and those that it has yet to learn."""
        spelt = {name.casefold(): name for name in known.thresholds}
        for row in self.read("verdicts", known).placed if self._takes_new_classes else ():
            if row.present:
                spelt.setdefault(row.name.casefold(), row.name)
        return list(spelt.values())

    def edit(self, table: str, edits: list[Edit], known: Known) -> None:
        """Refuse an answer that would stop the pipeline, or else write them all down."""
        with self._lock:
            for edit in edits:
                # An undo may bring a row back, though its recording may be gone.
                if edit.after and not self._sittings[table].has_had(edit.after):
                    self._check(table, edit.after, known)
            self.files[table].edit(edits)
            for edit in edits:
                self._sittings[table].note(edit)

    def undone(self, table: str, known: Known) -> list[Edit]:
        """Return the edits of this sitting that a table has lost, as under an older save."""
        with self._lock:
            read = self.read(table, known)
            if table not in self._undone or self._undone[table][0] is not read:
                rows = list(map(AnswerRow.of, read.rows))
                self._undone[table] = read, self._sittings[table].undone(rows)
            return self._undone[table][1]

    def let_go(self, known: Known) -> None:
        """Forget those of both tables."""
        with self._lock:
            for table, sitting in self._sittings.items():
                sitting.let_go(self.undone(table, known))
            self._undone.clear()

    def _check(self, table: str, row: AnswerRow, known: Known) -> None:
        where = Label(
            row.label, 0, 0, moment=row.seconds, file=row.filename, recording=row.recording_id
        )
        file = self.index(known).file_of(where)
        if not file or row.seconds > file.seconds + ROUNDING_SECONDS:
            raise InputError(f"The study has no moment at {row.seconds:g} s of {row.filename}")
        classes = self.classes(known)
        if row.label.casefold() in map(str.casefold, classes):
            return
        if not (self._takes_new_classes and table == "verdicts" and row.present):
            raise InputError(f"'{row.label}' is none of the classes, and none can be added here")
        if is_nothing(row.label):
            raise InputError(f"A table would read '{row.label}' as no class; choose another name")
        if alike := [name for name in classes if are_alike(row.label, name)]:
            raise InputError(f"'{row.label}' is too like '{alike[0]}'; choose another name")
