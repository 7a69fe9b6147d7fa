"""Reading the stored vectors of the exemplars, and naming those that cannot serve."""

import logging

from weaksound.core.errors import InputError, some_of
from weaksound.detector.search.audio import Recording, stored_recordings
from weaksound.detector.search.files import Exemplars
from weaksound.store.shard import open_shard
from weaksound.store.vectors import files_of

logger = logging.getLogger(__name__)

_LEAST_SECONDS = 1
"""A sound is described by how it differs from its background, and a shorter clip has little."""


def read_exemplars(
    exemplars: Exemplars, classes: list[str], least_rate: float, *, skip: bool
) -> dict[str, list[Recording]]:
    """Return those of each of some classes, with their vectors in memory.

    An unreadable or silent one is a fault, unless it may be skipped.
    """
    spelt = {name.casefold(): name for name in classes}
    class_of = {path: spelt.get(name.casefold()) for path, name in exemplars.classes.items()}
    with open_shard(exemplars.receipt.with_suffix(".h5")) as shard:
        files = [own for own in files_of(shard) if class_of[own.path]]
    faults = [f"{own.path}: {own.fault}" for own in files if own.fault]
    found: dict[str, list[Recording]] = {name: [] for name in classes}
    for own in stored_recordings("", [exemplars.receipt]):
        if not (name := class_of[own.path]):
            continue
        if (vectors := own.read(slice(None))).any():
            found[name].append(own._replace(vectors=vectors))
        else:
            faults.append(f"{own.file}: silent")
    if faults and not skip:
        fix = "Replace them, or set the corpus's bad_files: skip"
        raise InputError(f"These exemplars cannot be used. {fix}.{some_of(faults)}")
    if faults:
        logger.warning("Leaving out these exemplars:%s", some_of(faults, 10))
    _warn_of_poor([own for name in classes for own in found[name]], least_rate)
    return found


def _warn_of_poor(exemplars: list[Recording], least_rate: float) -> None:
    dull = [own.file for own in exemplars if own.sample_rate < least_rate]
    tight = [own.file for own in exemplars if own.seconds < _LEAST_SECONDS]
    for cause, files in (
        ("have a lower sample rate than the searched audio", dull),
        ("are too short to show the background around their sound", tight),
    ):
        if files:
            logger.warning(
                "These exemplars %s, so the first questions may be poor:%s",
                cause,
                some_of(files, 10),
            )
