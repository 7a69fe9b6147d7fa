"""Reading the stored vectors of the exemplars, and naming those that cannot serve."""

import logging
from dataclasses import replace

import numpy as np

from weaksound.core.errors import InputError, some_of
from weaksound.detector.search.files import Exemplars
from weaksound.store.folder import StoredFolder
from weaksound.store.recording import OpenRecording, Recording

logger = logging.getLogger(__name__)

_LEAST_SECONDS = 1
"""A sound is described by how it differs from its background, and a shorter clip has little."""


def read_exemplars(
    exemplars: Exemplars, classes: list[str], least_rate: float, *, skip: bool
) -> dict[str, list[OpenRecording]]:
    """Return those of each of some classes, with their vectors in memory.

    An unreadable or silent one is a fault, unless it may be skipped.
    """
    spelt = {name.casefold(): name for name in classes}
    class_of = {path: spelt.get(name.casefold()) for path, name in exemplars.classes.items()}
    found: dict[str, list[OpenRecording]] = {name: [] for name in classes}
    faults = []
    for exemplar in StoredFolder("", [exemplars.receipt]).recordings():
        facts = exemplar.facts
        if not (name := class_of.get(facts.path)):
            continue
        if facts.fault or not exemplar.vectors[:].any():
            faults.append(f"{facts.path}: {facts.fault or 'silent'}")
            continue
        in_memory = {key: rows[:].astype(np.float32) for key, rows in exemplar.rows.items()}
        found[name].append(replace(exemplar, rows=in_memory))
    if faults and not skip:
        fix = "Replace them, or set the corpus's bad_files: skip"
        raise InputError(f"These exemplars cannot be used. {fix}.{some_of(faults)}")
    if faults:
        logger.warning("Leaving out these exemplars:%s", some_of(faults, 10))
    _warn_of_poor([exemplar.facts for name in classes for exemplar in found[name]], least_rate)
    return found


def _warn_of_poor(exemplars: list[Recording], least_rate: float) -> None:
    dull = [facts.path for facts in exemplars if facts.sample_rate < least_rate]
    tight = [facts.path for facts in exemplars if facts.seconds < _LEAST_SECONDS]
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
