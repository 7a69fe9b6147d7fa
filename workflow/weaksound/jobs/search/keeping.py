"""The final model of a study whose search has nothing to add."""

import logging
import shutil
from pathlib import Path

from weaksound.core.storage import atomic
from weaksound.jobs.search.known import write_known
from weaksound.models.stored import read_decoder

logger = logging.getLogger(__name__)


def keep(
    labelled: Path, unlearned: list[str], *, notes: list[str], model: Path, known: Path
) -> None:
    """Copy the fit to the labels, and name those of the `unlearned` classes that it lacks."""
    for note in notes:
        logger.warning("%s", note)
    classes = {name.casefold() for name in read_decoder(labelled).classes}
    if names := [name for name in unlearned if name.casefold() not in classes]:
        logger.warning(
            "%s gives no scores or events of %s. Only pretrained and mil learn a class from "
            "exemplars or verdicts, and with an archive only the one that surveys it",
            model.stem,
            ", ".join(names),
        )
    with atomic(model) as partial:
        shutil.copyfile(labelled, partial)
    write_known(known, [])
