"""Which compact rows a model reads: all that it needs to know of a recording.

For the linear model they are its projected vectors, and for any other model its features. They
depend on no label, so they can be stored, and scored again by a model that was trained anew.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from weaksound.core.clips import Array
from weaksound.features.projection import Projection
from weaksound.features.weights import digest_weights
from weaksound.models.base import ProjectingModel
from weaksound.models.stored import StoredModel
from weaksound.released.shards import as_it_was

VECTORS_VERSION = 2
"""Raise it when the same audio, settings and axes give other vectors: every archive is then
computed again. tests/unit/test_vector_values.py tells."""


@dataclass(frozen=True)
class RowSource:
    """How one set of compact rows is made from audio."""

    spec: dict[str, Any]
    """The settings of the features."""
    weights: dict[str, Array] = field(default_factory=dict)
    """Of the features' encoder, if they were fetched."""
    fingerprint: str = ""
    """The digest of the weights that the features are computed with, fetched or not."""
    projection: Projection | None = None

    @cached_property
    def features_key(self) -> str:
        """A digest of all that the features depend on, but for the version of their code."""
        return _digest(json.dumps(as_it_was(self.spec), sort_keys=True), self.fingerprint)

    @cached_property
    def key(self) -> str:
        """A digest of all that the rows depend on: the features, their weights and the axes."""
        axes = digest_weights(self.projection._asdict()) if self.projection else ""
        return _digest(self.features_key, axes)


def sources_of(model: StoredModel) -> dict[str, RowSource]:
    """Return what each of the model's members reads."""
    return {
        name: RowSource(
            model.features[member.kind],
            model.encoders.get(member.kind, {}),
            model.fingerprints.get(member.kind, ""),
            member.model.projection if isinstance(member.model, ProjectingModel) else None,
        )
        for name, member in model.members.items()
    }


def by_key(sources: Iterable[RowSource]) -> dict[str, RowSource]:
    """Return the distinct sources, under the names that their rows are stored by."""
    return {source.key: source for source in sources}


def rows_digest(sources: Iterable[RowSource]) -> str:
    """Return a digest that two models share if they read the same compact rows."""
    return _digest(*sorted({source.key for source in sources}))


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
