"""An encoder's embeddings, beside the modulation features, which hear above its 8 kHz too."""

from collections.abc import Iterable, Iterator

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.grid import Grid
from weaksound.core.pieces import copies, in_pieces, side_by_side
from weaksound.features.embedding.pooled import PooledFrames
from weaksound.features.encoder import FramedEncoder
from weaksound.features.extractor import Extractor
from weaksound.features.modulation.extractor import Modulation, with_neighbouring_steps

_PIECE_ROWS = 64


class Embedding(Extractor):
    """The means of the modulation channels and of the encoder's, and then the maxima of both."""

    units = Modulation.units

    def __init__(
        self,
        *,
        sample_rate: int,
        fmax: float,
        weights: dict[str, Array],
        device: str,
        zeros_are_background: bool = False,
        **_fetched_with: object,
    ) -> None:
        self._modulation = Modulation(
            sample_rate=sample_rate, fmax=fmax, zeros_are_background=zeros_are_background
        )
        self.sample_rate, self.hop = sample_rate, self._modulation.hop
        self.reach = self._modulation.reach
        self.encoder = PooledFrames(weights, device)
        # Which rows are silent is for the modulation features to say: they also know dither.
        self._framed = FramedEncoder(self.encoder, sample_rate, hop=self.hop, embeds_silence=True)
        self.frequencies = np.append(self._modulation.frequencies, self._framed.frequencies)

    @property
    def grid(self) -> Grid:
        """When each row lies."""
        return self._modulation.grid

    def __call__(self, waveform: Array) -> Array:
        """Return a row for each step that has begun."""
        return np.concatenate(list(self.stream([waveform])))

    def stream(self, blocks: Iterable[Array]) -> Iterator[Array]:
        """Yield the rows of both, from one pass over the audio."""
        for_modulation, for_encoder = copies(blocks, 2)
        embeddings = in_pieces(
            with_neighbouring_steps, self._framed.stream(for_encoder), size=_PIECE_ROWS, reach=1
        )
        modulations = self._modulation.stream(for_modulation)
        for modulation, embedding in side_by_side(modulations, embeddings):
            modulation_means, modulation_maxima = np.hsplit(modulation, 2)
            embedding_means, embedding_maxima = np.hsplit(embedding, 2)
            rows = np.hstack(
                [modulation_means, embedding_means, modulation_maxima, embedding_maxima]
            )
            rows[~modulation.any(axis=1)] = 0
            yield rows
