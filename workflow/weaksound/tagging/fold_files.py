"""Where a fold of a tagged corpus leaves its results. Planning imports this, so it stays light."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class FoldFiles:
    """One fold of one model."""

    table: Path
    scores: Path
    model: Path

    @classmethod
    def below(cls, folder: Path) -> "FoldFiles":
        """Name them in the run's folder."""
        return cls(folder / "held_out.csv", folder / "scores.h5", folder / "model.h5")
