"""The kinds of feature, and the plain settings that rebuild each one's extractor."""

import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from weaksound.audio.low_rates import PASSBAND, lowest_rate
from weaksound.audio.waveforms import resampled
from weaksound.core.clips import Array

if TYPE_CHECKING:
    import pandas as pd

from weaksound.core.errors import InputError, some_of
from weaksound.core.pieces import copies
from weaksound.core.registry import resolve
from weaksound.features.encoder import Encoder, FramedEncoder
from weaksound.features.extractor import Extractor
from weaksound.features.registry import KINDS
from weaksound.features.weights import digest_weights

logger = logging.getLogger(__name__)


def resolve_sample_rate(spec: dict[str, Any], recordings: "pd.DataFrame") -> dict[str, Any]:
    """Return `spec` with a sample rate: the one it asks for, or the corpus's commonest.

    An `fmax` of None becomes the highest frequency that the `lowest_rate` holds.
    """
    rates, key = recordings["sample_rate"], KINDS[spec["kind"]].section or spec["kind"]
    rate = spec["sample_rate"] or int(rates.mode().max())
    # Empty upper bands would tell a model which recorder a clip came from.
    if (fmax := spec.get("fmax", 0)) is None:
        if (lowest := min(rate, lowest_rate(recordings))) < rate:
            logger.warning(
                "Nothing above %g Hz is used, since these recordings have nothing there:%s",
                lowest / 2,
                some_of(list(recordings["path"][rates == lowest]), 10),
            )
        return spec | {"sample_rate": rate, "fmax": PASSBAND * lowest}
    # With a sample rate of their own, the user has asked to resample regardless.
    nyquist = float(spec["sample_rate"] or rates.min()) / 2
    if fmax > nyquist:
        key = "features" if "fmax" in KINDS[spec["kind"]].shares else key
        low = recordings["path"][rates.clip(upper=rate) / 2 < fmax]
        raise InputError(
            f"{key}.fmax: {fmax:g} Hz is above the Nyquist frequency of {len(low)} "
            f"recordings, such as {low.iloc[0]}; set {key}: {{fmax: {nyquist:g}}} or less"
        )
    return spec | {"sample_rate": rate}


def make_extractor(
    spec: dict[str, Any], weights: dict[str, Array] | None = None, device: str = "cpu"
) -> Extractor:
    """Build the extractor for ``{"kind": …, "sample_rate": …, <that kind's settings>}``."""
    kind, options = KINDS[spec["kind"]], {key: spec[key] for key in spec if key != "kind"}
    if kind.fetch:
        options["weights"] = weights
    if kind.cuda:
        options["device"] = device
    code = resolve(kind.code)
    if isinstance(code, type) and issubclass(code, Encoder):
        del options["sample_rate"]  # an encoder has its own
        extractor: Extractor = FramedEncoder(code(**options), spec["sample_rate"])
    else:
        extractor = code(**options)
    if weights:
        extractor.fingerprint = digest_weights(weights)
    return extractor


def stream_all(
    extractors: dict[str, Extractor], blocks: Iterable[Array], sample_rate: int
) -> Iterator[tuple[str, Array]]:
    """Yield pieces of each extractor's rows with its name, from one pass over a recording."""
    readers = copies(blocks, len(extractors))
    streams = {
        kind: extractor.stream(resampled(reader, sample_rate, extractor.sample_rate))
        for (kind, extractor), reader in zip(extractors.items(), readers, strict=True)
    }
    heard = dict.fromkeys(extractors, 0.0)
    while streams:
        # The one that is furthest behind goes on, so that few blocks have to be kept.
        kind = min(streams, key=heard.__getitem__)
        if (piece := next(streams[kind], None)) is None:
            del streams[kind]
        else:
            yield kind, np.asarray(piece, np.float32)
            heard[kind] += len(piece) * extractors[kind].hop / extractors[kind].sample_rate
