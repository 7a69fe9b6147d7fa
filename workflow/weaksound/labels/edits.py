"""Changes to a table of answers, as a page sends or saves them."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

from weaksound.labels.cells import is_nothing
from weaksound.labels.label import FOREVER, Label
from weaksound.labels.sheet import UNREADABLE, tidy

_Seconds = Annotated[float, Field(ge=0, lt=FOREVER)]
_Text = Annotated[str, Field(max_length=4096)]


class AnswerRow(BaseModel):
    """One row, under its columns' names."""

    model_config = ConfigDict(frozen=True, populate_by_name=True, serialize_by_alias=True)

    filename: _Text
    label: _Text = Field(alias="class")
    seconds: _Seconds
    present: bool | None
    """None only in an edit's `before`, where it fits either answer."""
    onset: _Seconds | None = None
    offset: _Seconds | None = None
    recording_id: _Text = ""
    listener: _Text = ""
    answered: _Text = ""

    @field_validator("filename", "label", "recording_id", "listener", "answered")
    @classmethod
    def _as_it_is_read(cls, text: str) -> str:
        if "\0" in text or UNREADABLE.fullmatch(text := tidy(text)):
            raise ValueError(f"a table cannot hold {text[:40]!r}")
        return text

    @field_validator("listener")
    @classmethod
    def _is_a_name(cls, text: str) -> str:
        return "" if is_nothing(text) else text

    @classmethod
    def of(cls, answer: Label) -> Self:
        """Return the row that an answer was read from."""
        edges = {"onset": answer.onset, "offset": answer.offset} if answer.has_edges else {}
        return cls.model_construct(
            None,
            filename=answer.file,
            label=answer.name,
            seconds=answer.moment,
            present=answer.present,
            recording_id=answer.recording,
            listener=answer.listener,
            answered=answer.answered,
            **edges,
        )

    @property
    def hearing(self) -> tuple[str, str, float, str, str]:
        """What tells it from every other row, whatever it says."""
        return self.filename, self.label.casefold(), self.seconds, self.listener, self.answered

    def says_as(self, other: "AnswerRow") -> bool:
        """Whether `other` gives the same answer."""
        mine, theirs = ((row.present, row.onset, row.offset) for row in (self, other))
        return self.present is None or mine == theirs


class Edit(BaseModel):
    """An answer that is given, changed or taken back."""

    id: _Text = ""
    before: AnswerRow | None = None
    after: AnswerRow | None = None

    @field_validator("after")
    @classmethod
    def _is_decided(cls, row: AnswerRow | None) -> AnswerRow | None:
        if row and row.present is None:
            raise ValueError("an answer is yes or no")
        return row
