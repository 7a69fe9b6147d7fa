"""The final model of a study whose search has nothing to add."""

import logging
import shutil
from pathlib import Path

from weaksound.core.storage import atomic
from weaksound.detector.search.lesson import write_taught
from weaksound.models.stored import read_decoder

logger = logging.getLogger(__name__)

_WHY = "Only pretrained and mil search, and with an archive only the one that surveys it"


def keep(
    labelled: Path,
    shown: list[str],
    judged: list[str],
    *,
    notes: list[str],
    model: Path,
    taught: Path,
) -> None:
    """Copy the fit to the labels, and say what it has not learned.

    Exemplars have `shown` some classes, and verdicts that join no labels have `judged` some.
    """
    for note in notes:
        logger.warning("%s", note)
    classes = {name.casefold() for name in read_decoder(labelled).classes}
    if names := sorted({name for name in (*shown, *judged) if name.casefold() not in classes}):
        logger.warning("%s gives no scores or events of %s. %s", model.stem, ", ".join(names), _WHY)
    if names := [name for name in judged if name.casefold() in classes]:
        logger.warning(
            "%s passes over the verdicts on %s in untagged files. %s",
            model.stem,
            ", ".join(names),
            _WHY,
        )
    with atomic(model) as partial:
        shutil.copyfile(labelled, partial)
    write_taught(taught, [])
