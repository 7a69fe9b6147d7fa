"""Noticing that a plug-in's kind of feature has been given new weights."""

import json
from pathlib import Path

from weaksound.core.storage import open_hdf5
from weaksound.features.registry import KINDS

known_fingerprints: dict[str, str] = {}
"""By the settings of the features. Loading weights can be slow, so a plan does it once."""


def has_todays_weights(features: Path) -> bool:
    """Whether a file's features were computed with the weights that their extractor reads now."""
    if not features.exists():
        return True
    with open_hdf5(features) as file:
        spec, fingerprint = file.attrs["features"], file.attrs.get("fingerprint", "")
    # Fetched weights are a file of the study, and so an input like any other.
    if not fingerprint or KINDS[json.loads(spec)["kind"]].fetch:
        return True
    if spec not in known_fingerprints:
        from weaksound.features.kinds import make_extractor  # late: few plans need it

        known_fingerprints[spec] = make_extractor(json.loads(spec)).fingerprint
    return bool(known_fingerprints[spec] == fingerprint)
