"""The kinds of feature, and the plain settings that rebuild each one's extractor."""

from collections.abc import Iterable
from itertools import tee
from typing import TYPE_CHECKING, Any

import numpy as np

from weaksound.clips import Array
from weaksound.corpus.audio import resampled

if TYPE_CHECKING:
    import pandas as pd

from weaksound.core.errors import InputError
from weaksound.core.registry import resolve
from weaksound.features.extractor import Extractor
from weaksound.features.registry import KINDS


def resolve_sample_rate(spec: dict[str, Any], recordings: "pd.DataFrame") -> dict[str, Any]:
    """Return `spec` with a sample rate: the one it asks for, or the corpus's commonest."""
    if spec["sample_rate"] is not None:
        return spec
    rates = recordings["sample_rate"]
    # Empty upper bands would tell a model which recorder a clip came from.
    if spec.get("fmax", 0) > (nyquist := rates.min() / 2):
        low = recordings["path"][rates / 2 < spec["fmax"]]
        raise InputError(
            f"features.fmax: {spec['fmax']:g} Hz is above the Nyquist frequency of {len(low)} "
            f"recordings, such as {low.iloc[0]}; set features: {{fmax: {nyquist:g}}} or less"
        )
    return spec | {"sample_rate": int(rates.mode().max())}


def make_extractor(spec: dict[str, Any]) -> Extractor:
    """Build the extractor for ``{"kind": …, "sample_rate": …, <that kind's settings>}``."""
    options = {key: value for key, value in spec.items() if key != "kind"}
    extractor: Extractor = resolve(KINDS[spec["kind"]].code)(**options)
    return extractor


def extract_all(
    extractors: dict[str, Extractor], blocks: Iterable[Array], sample_rate: int
) -> dict[str, Array]:
    """Return every kind of feature, from one pass over a recording's `blocks`."""
    rows: dict[str, list[Array]] = {kind: [] for kind in extractors}
    streams = {
        kind: own.stream(resampled(copy, sample_rate, own.sample_rate))
        for (kind, own), copy in zip(extractors.items(), _copies(blocks, len(rows)), strict=True)
    }
    heard = dict.fromkeys(extractors, 0.0)
    while streams:
        # The one that is furthest behind goes on, so that few blocks have to be kept.
        kind = min(streams, key=heard.__getitem__)
        if (piece := next(streams[kind], None)) is None:
            del streams[kind]
        else:
            rows[kind].append(piece)
            heard[kind] += len(piece) * extractors[kind].hop / extractors[kind].sample_rate
    return {kind: np.concatenate(pieces, dtype=np.float32) for kind, pieces in rows.items()}


def _copies(blocks: Iterable[Array], count: int) -> list[Iterable[Array]]:
    # tee holds some fifty blocks even when its readers keep pace.
    return [blocks] if count == 1 else list(tee(blocks, count))
