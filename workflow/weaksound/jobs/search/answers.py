"""A listener's answer, as planning hands it to a job."""

from typing import NamedTuple

from weaksound.corpus.tables.facts import Fact, Verdict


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
