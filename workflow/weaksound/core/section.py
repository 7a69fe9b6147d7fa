"""What every block of settings has in common."""

import difflib
from collections.abc import Iterable
from typing import Annotated, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
)

# Names become folder names and wildcards.
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
Name = Annotated[str, StringConstraints(pattern=f"^{NAME_PATTERN}$", max_length=100)]
Text = Annotated[str, Field(min_length=1)]
Percent = Annotated[int, Field(ge=0, le=100)]

_T = TypeVar("_T")
Listed = Annotated[
    list[_T],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(lambda values: list(dict.fromkeys(values))),
]
"""One value stands for a list of one, and a repeated value counts once."""
Several = Annotated[Listed[_T], Field(min_length=1)]


class Section(BaseModel):
    """An immutable block of settings that refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _is_not_boolean(cls, value: object, info: ValidationInfo) -> object:
        """Unless the setting is a switch, YAML's yes or off must not pass for 1 or 0."""
        kind = cls.model_fields[str(info.field_name)].annotation
        items = value if isinstance(value, list) else [value]
        if bool not in (kind, *get_args(kind)) and any(isinstance(item, bool) for item in items):
            raise ValueError("should be a number or a name, not yes or no; put a name in quotes")
        return value


def suggest(word: str, known: Iterable[str]) -> str:
    """Return the fix for a name that is not among `known`."""
    known = list(known)
    close = difflib.get_close_matches(word.strip().lower(), known, n=1)
    return f"did you mean '{close[0]}'?" if close else f"use one of {', '.join(known)}"
