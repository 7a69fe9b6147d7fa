"""A listener's answer, as planning hands it to a job."""

import logging
from typing import NamedTuple

from weaksound.core.errors import some_of
from weaksound.labels.facts import Fact, Verdict

logger = logging.getLogger(__name__)


class Answer(NamedTuple):
    """One row of the verdicts or of the audit."""

    row: Fact
    in_archive: str | None
    """The path of its file below the archive, if it lies there."""
    joins_labels: bool
    """Whether it is on a tagged class in the corpus, so that the folds learn from it too."""

    @property
    def verdict(self) -> Verdict:
        """What the row says."""
        return self.row.verdicts[0]


def warn_of_strays(answers: list[Answer]) -> None:
    """Name the answers whose files are not in the archive, where there is no other place."""
    if strays := [f"{own.row.source}: {own.row.names[0]}" for own in answers if not own.in_archive]:
        logger.warning(
            "Not using %d answers, whose files are not in the archive:%s",
            len(strays),
            some_of(strays, 10),
        )
