"""An audit's figures: at the survey's thresholds, and at those that reach a precision."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from weaksound.core.decoder import Decoder
from weaksound.core.errors import some_of
from weaksound.core.logs import NOTE
from weaksound.core.tables import write_table
from weaksound.labels.answers import Answers
from weaksound.labels.label import Label
from weaksound.listening.audit.estimates import Estimate
from weaksound.listening.audit.evidence import Evidence
from weaksound.listening.audit.needs import needs_of_figures, needs_of_threshold
from weaksound.listening.audit.sample import SCORE_BINS, Sample
from weaksound.models.stored import read_decoder
from weaksound.store.folder import StoredFolder
from weaksound.survey.placing import placed

logger = logging.getLogger(__name__)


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
    as_surveyed, at_precision = audit_tables(sample, labels, decoder, precision)
    write_table(table, as_surveyed)
    write_table(thresholds, at_precision)
    for note in answers.notes:
        logger.warning("%s", note)
    _account_for(labels, strays, decoder.classes, used=int(as_surveyed["answers"].sum()))


def audit_tables(
    sample: Sample, answers: list[Label], decoder: Decoder, precision: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each class's figures at the survey's threshold, and at one with the `precision`."""
    moments, as_surveyed, at_precision = sample.answered(answers, decoder.classes), [], []
    for column, (name, threshold) in enumerate(
        zip(decoder.classes, decoder.thresholds, strict=True)
    ):
        of_class = moments[moments["column"] == column]
        evidence = Evidence(
            of_class["stratum"].to_numpy(),
            of_class["score"].to_numpy(),
            of_class["answer"].to_numpy(),
            sample.sizes[column],
            sample.event_scores[column],
        )
        figures = evidence.estimate()
        as_surveyed.append((name, threshold, *figures, needs_of_figures(evidence, figures)))
        lowest, figures = evidence.at_precision(precision)
        if lowest is None:
            at_precision.append((name, np.nan, *figures, needs_of_threshold(evidence, precision)))
        else:
            needs = needs_of_figures(evidence, figures, lowest)
            at_precision.append((name, max(threshold, lowest / SCORE_BINS), *figures, needs))
    return _table_of(as_surveyed), _table_of(at_precision)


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


def _table_of(rows: Sequence[tuple[Any, ...]]) -> pd.DataFrame:
    """Round to four decimals, so that no interval gets narrower."""
    figures = pd.DataFrame(rows, columns=["class", "threshold", *Estimate._fields, "needs"])
    lows = np.floor(figures.filter(like="_low") * 1e4) / 1e4
    highs = np.ceil(figures.filter(like="_high") * 1e4) / 1e4
    return figures.assign(**lows, **highs).round(4)
