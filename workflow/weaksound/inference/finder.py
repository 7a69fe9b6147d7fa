"""From a model's steps to events, through its timing if it has one."""

from pathlib import Path

import numpy as np

from weaksound.core.candidates import Candidates
from weaksound.core.decoder import Decoder
from weaksound.models.stored import StoredModel
from weaksound.timing.steps import Steps
from weaksound.timing.timer import Timer

_FAINTEST = 0.01
"""Measures over all thresholds look at the sounds that score this or more."""


class Finder:
    """Finds the sounds in a recording that a model has scored."""

    def __init__(self, model: StoredModel) -> None:
        self._timer = Timer.stored(model.timing) if model.timing else None

    def candidates(self, path: Path, steps: Steps, decoder: Decoder) -> Candidates:
        """Return what `decoder` chooses its events among."""
        if self._timer is None:
            return decoder.candidates_in(*steps)
        return self._timer.candidates(path, steps, decoder.thresholds)

    def at_any_threshold(self, path: Path, steps: Steps, decoder: Decoder) -> Candidates | None:
        """Return the faint candidates too. Without timing there are none, only the steps."""
        if self._timer is None:
            return None
        return self._timer.candidates(path, steps, np.minimum(decoder.thresholds, _FAINTEST))
