"""The few recordings whose sample rate is far below that of the rest.

A band that all of them hold would deafen the model. In a wider one their empty part would give
their recorder away, and a sound that it cannot hold would count as absent. So they are left out.
"""

from typing import TYPE_CHECKING

import numpy as np

from weaksound.core.clips import Array

if TYPE_CHECKING:
    import pandas as pd

PASSBAND = 0.45
"""Of the sample rate. Recorders and resamplers roll off above it, each in its own way."""
_FEW = 0.05
"""A share of the files, and also of their length."""
_FAR_BELOW = 0.8
"""Of the others' rate. 44.1 kHz among 48 kHz costs too little of the band to lose a file for."""


def are_few_and_low(audio: "pd.DataFrame") -> Array:
    """Return which rows of `audio` (sample_rate, seconds) are such recordings."""
    by_rate = audio.groupby("sample_rate")["seconds"].agg(["size", "sum"])
    are_many = (by_rate.cumsum() > _FEW * by_rate.sum()).any(axis=1)
    return np.asarray(audio["sample_rate"] < _FAR_BELOW * are_many.idxmax())


def lowest_rate(recordings: "pd.DataFrame") -> int:
    """Return the rate that bounds a model's band: the lowest, apart from a few low exemplars.

    Those are never left out, since a class may have no other. Nothing is measured on them.
    """
    is_spared = recordings["exemplar"] & are_few_and_low(recordings)
    return int(recordings["sample_rate"][~is_spared].min())


def how_to_keep(rate: int) -> str:
    """Return the advice to one who would rather narrow the band than lose a recording."""
    band = f"{{fmax: {PASSBAND * rate:g}}}"
    return f"set modulation: {band} (or features: {band}, for the models that read that)"
