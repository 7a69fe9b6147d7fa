"""What this server has written, so that it can tell when an older copy is saved over a table."""

from weaksound.labels.edits import AnswerRow, Edit


class Sitting:
    """The edits to one table. It is no copy of it: they are only offered again."""

    def __init__(self) -> None:
        self._touched: set[object] = set()
        self._in_place_of: dict[object, AnswerRow | None] = {}
        """What should stand for each row that was written, changed or removed, by its hearing."""

    def note(self, edit: Edit) -> None:
        """Take in one that has been made."""
        for hearing, row in self._in_place_of.items():
            if row and edit.before and row.hearing == edit.before.hearing:
                self._in_place_of[hearing] = edit.after
        for row in filter(None, (edit.before, edit.after)):
            self._touched.add(row.hearing)
            self._in_place_of[row.hearing] = edit.after

    def has_had(self, row: AnswerRow) -> bool:
        """Whether it has written or removed this row."""
        return row.hearing in self._touched

    def undone(self, rows: list[AnswerRow]) -> list[Edit]:
        """Return the edits that a table with these rows lacks."""
        present = {row.hearing: row for row in rows}
        edits = [
            Edit(before=present[hearing], after=now)
            for hearing, now in self._in_place_of.items()
            if hearing in present and not (now and now.hearing == hearing)
        ]
        # Another server may have changed an answer since, and an editor may rewrite any cell.
        later = [row for row in rows if row.hearing not in self._in_place_of]
        later += [edit.after for edit in edits if edit.after]
        places, stamps = {row.hearing[:-1] for row in later}, {row.answered for row in rows}
        return edits + [
            Edit(after=now)
            for hearing, now in self._in_place_of.items()
            if now and now.hearing == hearing and hearing not in present
            if now.hearing[:-1] not in places and now.answered not in stamps
        ]

    def let_go(self, edits: list[Edit]) -> None:
        """Stop offering some that are `undone`."""
        for row in (row for edit in edits for row in (edit.before, edit.after) if row):
            self._in_place_of.pop(row.hearing, None)
