"""The kinds of feature, and the plain settings that rebuild each one's extractor."""

import pkgutil
from typing import Any

import pandas as pd

from weaksound.errors import InputError
from weaksound.features.extractor import Extractor
from weaksound.settings.signal import EXTRACTORS


def resolve_sample_rate(spec: dict[str, Any], recordings: pd.DataFrame) -> dict[str, Any]:
    """Return `spec` with a sample rate: the one it asks for, or the corpus's commonest."""
    if spec["sample_rate"] is not None:
        return spec
    rates = recordings["sample_rate"]
    # Empty upper bands would tell a model which recorder a clip came from.
    if spec["fmax"] > (nyquist := rates.min() / 2):
        low = recordings["path"][rates / 2 < spec["fmax"]]
        raise InputError(
            f"features.fmax: {spec['fmax']:g} Hz is above the Nyquist frequency of {len(low)} "
            f"recordings, such as {low.iloc[0]}; set features: {{fmax: {nyquist:g}}} or less"
        )
    return spec | {"sample_rate": int(rates.mode().max())}


def make_extractor(spec: dict[str, Any]) -> Extractor:
    """Build the extractor for ``{"kind": …, "sample_rate": …, <that kind's settings>}``."""
    options = {key: value for key, value in spec.items() if key != "kind"}
    extractor: Extractor = pkgutil.resolve_name(EXTRACTORS[spec["kind"]])(**options)
    return extractor
