"""Fitting any model of the registry."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from weaksound.core.clips import Clips
from weaksound.core.errors import InputError
from weaksound.core.section import Section
from weaksound.models.base import Curve, ProjectingModel, TrainingData
from weaksound.models.registry import MODELS
from weaksound.models.stored import Member

logger = logging.getLogger(__name__)


def fit_member(
    registered: str,
    settings: dict[str, Any],
    data: TrainingData,
    *,
    seed: int,
    device: str,
    kind: str | None = None,
) -> tuple[Member, Curve]:
    """Return a trained model, which has seen exemplars only if its entry asks for them."""
    member = Member.untrained(
        registered, settings, device, kind=kind, whole_recordings=data.whole_recordings
    )
    data = replace(data, exemplars=_usable_exemplars(registered, member, data.exemplars))
    _name_ignored_settings(registered, member.model.settings, data.whole_recordings)
    curve = member.model.fit(data, seed)
    if not all(np.isfinite(array).all() for array in member.model.weights.values()):
        raise InputError(f"{registered}: training diverged; go back towards its default settings")
    return member, curve


def _usable_exemplars(registered: str, member: Member, exemplars: Clips | None) -> Clips | None:
    """Most models take an exemplar of every class, or none at all."""
    need = MODELS[registered].exemplars
    if exemplars is None or need == "unused":
        return None
    if exemplars.lengths.all() or isinstance(member.model, ProjectingModel):
        return exemplars
    if need == "required":
        raise InputError(f"{registered} needs an exemplar of every tagged class; add the others")
    logger.warning("%s uses no exemplars, since only some of the classes have one", registered)
    return None


def _name_ignored_settings(registered: str, settings: Section, whole_recordings: bool) -> None:
    """Warn of what the user has changed from its default, and this task's model does not read."""
    form = MODELS[registered].form_for(settings, whole_recordings=whole_recordings)
    changed = settings.model_dump(include=set(form.ignores), exclude_defaults=True)
    if changed:
        task = "whole recordings" if whole_recordings else "mixtures"
        logger.warning(
            "%s: what trains on %s is %s, which ignores your %s; see docs/models.md",
            *(registered, task, form.name, ", ".join(changed)),
        )
