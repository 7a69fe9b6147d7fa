"""What the reports of a sweep are told about each of its runs."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SweptRun:
    """One run at one point. Points that do not differ for its model share the files."""

    values: dict[str, str | float]
    """Each swept setting, by its dotted name."""
    summary: Path
    predictions: Path
