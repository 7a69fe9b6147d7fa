"""The model that a search adds its classes to, where there are no labels."""

import numpy as np

from weaksound.audio.low_rates import PASSBAND
from weaksound.core.decoder import Decoder
from weaksound.detector.search.files import Untrained
from weaksound.detector.timing.fitting import timer_without_classes
from weaksound.models.stored import Member, StoredModel


def without_classes(untrained: Untrained) -> StoredModel:
    """Return a model that has only its features and its axes."""
    source, kind = untrained.axes.load(), untrained.kind
    assert source.projection is not None
    member = Member.untrained(
        untrained.registered, untrained.settings, kind=kind, whole_recordings=True
    )
    member.model.weights = source.projection._asdict()
    lowest_rate = untrained.axes.lowest_rate()
    rate = source.spec["sample_rate"]
    fmax = source.spec.get("fmax", PASSBAND * min(rate, lowest_rate))
    return StoredModel(
        untrained.name,
        {untrained.name: member},
        {kind: source.spec},
        single_label=False,
        decoder=Decoder.of([], np.zeros(0)),
        lowest_rate=lowest_rate,
        encoders={kind: source.weights} if source.weights else {},
        fingerprints={kind: source.fingerprint},
        timing=timer_without_classes(rate, fmax).arrays(),
    )
