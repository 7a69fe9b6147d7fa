"""An audit's figures: at the survey's thresholds, and at those that reach a precision."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.core.errors import some_of
from weaksound.core.logs import NOTE
from weaksound.core.tables import write_table
from weaksound.labels.answers import Answers
from weaksound.labels.label import Label
from weaksound.listening.audit.estimates import Estimate, Stratum, estimate
from weaksound.listening.audit.moments import DETECTED
from weaksound.listening.audit.sample import SCORE_BINS, Sample, bin_of
from weaksound.models.stored import read_decoder
from weaksound.store.folder import StoredFolder
from weaksound.survey.placing import placed

logger = logging.getLogger(__name__)

_LEAST_ANSWERS = 5
"""Fewer would reach any precision by luck."""


def tabulate(
    model: str | Path,
    samples: list[Path],
    decoding: dict[str, Any],
    precision: float,
    *,
    archive: StoredFolder,
    answers: Answers,
    table: Path,
    thresholds: Path,
) -> None:
    """Write a row for each class into both tables."""
    decoder = read_decoder(Path(model)).overridden(**decoding)
    sample = Sample.load(samples, len(decoder.classes))
    labels, strays = placed(answers, archive)
    moments, as_surveyed, at_precision = sample.answered(labels, decoder.classes), [], []
    for column, (name, threshold) in enumerate(
        zip(decoder.classes, decoder.thresholds, strict=True)
    ):
        of_class = _OfClass(
            moments[moments["column"] == column], sample.sizes[column], sample.event_scores[column]
        )
        as_surveyed.append((name, threshold, *of_class.estimate(0)))
        if (lowest := of_class.lowest_bin_with(precision)) is None:
            at_precision.append((name, *[np.nan] * len(Estimate._fields), as_surveyed[-1][-1]))
        else:
            at_precision.append(
                (name, max(threshold, lowest / SCORE_BINS), *of_class.estimate(lowest))
            )
    for path, rows in ((table, as_surveyed), (thresholds, at_precision)):
        figures = pd.DataFrame(rows, columns=["class", "threshold", *Estimate._fields])
        write_table(path, _rounded_outwards(figures))
    for note in answers.notes:
        logger.warning("%s", note)
    _account_for(labels, strays, decoder.classes, used=sum(row[-1] for row in as_surveyed))


def _account_for(answers: list[Label], strays: list[Label], classes: list[str], used: int) -> None:
    """Say why some answers are not among the `used`."""
    if not answers and not strays:
        logger.warning("The audit has no answers yet; give them on reports/audit.html")
    if strays:
        logger.warning(
            "Not using %d answers, whose recordings are not in the archive:%s",
            len(strays),
            some_of([f"{label.line}: {label.file}" for label in strays], 10),
        )
    known = {name.casefold() for name in classes}
    if unknown := [label for label in answers if label.name.casefold() not in known]:
        logger.warning(
            "Not using %d answers, whose classes the model lacks:%s",
            len(unknown),
            some_of([f"{label.line}: '{label.name}'" for label in unknown], 10),
        )
    usable = len(answers) - len(unknown)
    if used < usable:
        logger.log(
            NOTE,
            "%d of the audit's %d answers count. The others are not in this model's random sample; "
            "reports/audit.html asks what is missing",
            used,
            usable,
        )


class _OfClass:
    """One class's sample, for any threshold at or above the survey's."""

    def __init__(self, moments: pd.DataFrame, sizes: Array, event_scores: Array) -> None:
        strata, answers = moments["stratum"].to_numpy(), moments["answer"].to_numpy()
        self._answers, self._event_scores = answers[strata == DETECTED], event_scores
        self._bins = bin_of(moments["score"].to_numpy()[strata == DETECTED])
        self._others = [
            Stratum.of(size, answers[strata == stratum])
            for stratum, size in enumerate(sizes.tolist())
            if stratum != DETECTED
        ]

    def estimate(self, lowest_bin: int) -> Estimate:
        """Those of a random sample that reach a score are a random sample of all that do."""
        size = int(self._event_scores[:lowest_bin].sum())
        dropped = Stratum.of(size, self._answers[self._bins < lowest_bin])
        return estimate(self._kept(lowest_bin), [dropped, *self._others])

    def lowest_bin_with(self, precision: float) -> int | None:
        for lowest in [0, *np.unique(self._bins[self._answers == 1]).tolist()]:
            kept = self._kept(lowest)
            has_enough = kept.answers >= min(_LEAST_ANSWERS, max(kept.size, 1))
            if has_enough and kept.yes >= precision * kept.answers:
                return lowest
        return None

    def _kept(self, lowest_bin: int) -> Stratum:
        size = int(self._event_scores[lowest_bin:].sum())
        return Stratum.of(size, self._answers[self._bins >= lowest_bin])


def _rounded_outwards(figures: pd.DataFrame) -> pd.DataFrame:
    """Round to four decimals, so that no interval gets narrower."""
    lows = np.floor(figures.filter(like="_low") * 1e4) / 1e4
    highs = np.ceil(figures.filter(like="_high") * 1e4) / 1e4
    return figures.assign(**lows, **highs).round(4)
