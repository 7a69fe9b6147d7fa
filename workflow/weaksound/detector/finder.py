"""From a model's steps to events, through its timing if it has one."""

from pathlib import Path

import numpy as np

from weaksound.core.candidates import Candidates
from weaksound.core.decoder import Decoder
from weaksound.detector.timing.steps import Steps
from weaksound.detector.timing.timer import Timer
from weaksound.models.stored import StoredModel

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

    def with_faint(
        self, path: Path, steps: Steps, decoder: Decoder
    ) -> tuple[Candidates, Candidates | None]:
        """Return the `candidates`, and the faint ones too. Without timing there are only steps."""
        if self._timer is None:
            return self.candidates(path, steps, decoder), None
        thresholds = np.stack([decoder.thresholds, np.minimum(decoder.thresholds, _FAINTEST)])
        usual, faint = self._timer.candidates_at_each(path, steps, thresholds)
        return usual, faint
