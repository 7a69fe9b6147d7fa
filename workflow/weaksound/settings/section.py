"""What every block of settings has in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

# Names become folder names and wildcards.
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
Name = Annotated[str, StringConstraints(pattern=f"^{NAME_PATTERN}$", max_length=100)]
Percent = Annotated[int, Field(ge=0, le=100)]


class Section(BaseModel):
    """An immutable block of settings that refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _is_not_boolean(cls, value: object) -> object:
        """No setting is a switch, so YAML's yes or off must not pass for 1 or 0."""
        if any(isinstance(item, bool) for item in (value if isinstance(value, list) else [value])):
            raise ValueError("should be a number or a name, not yes or no; put a name in quotes")
        return value
