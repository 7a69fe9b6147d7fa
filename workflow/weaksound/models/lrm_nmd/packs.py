"""Clips laid end to end in the form that the FFT updates work on."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from weaksound.core.clips import Array, Clips
from weaksound.core.pieces import round_up
from weaksound.models.lrm_nmd.convolution import ALIGNMENT, Blocks

# At the default atom length, 36 blocks: few enough for the cache, and no power of two, whose
# strides would collide in it. A longer clip gets a pack to itself.
_PACK_FRAMES = {"cpu": 7776, "cuda": 500_000}
# Products are fastest over a multiple of this many blocks.
_VECTOR = 4
ROUND_OFF = 1e-6
"""FFT round-off is about this share of the largest value, and can be negative in silence."""
TINY = 1e-20


@dataclass
class Pack:
    """Consecutive clips, with gaps so that no atom reaches from one into the next."""

    spectrogram: Tensor
    """(bands, blocks, size), zero in the gaps and in the blocks' leads."""
    floor: Tensor
    """(1, blocks, size): the least that the reconstruction counts as; infinite outside clips."""
    activations: Tensor
    """(atoms, frames), zero in the gaps."""
    labels: Tensor
    """(classes, clips). With no classes there is no label term."""
    spans: list[slice]
    """The frames of each clip."""
    members: Tensor
    """The clip that each `ALIGNMENT` frames belong to."""
    tail: Tensor
    """(clips, shifts − 1): column r is where an atom has room for only r + 1 frames.

    For a clip that is shorter than that, it is a frame of the gap.
    """
    weight: float = 1
    """What the cost of each of its clips is multiplied by."""
    totals: Tensor = field(init=False)
    """(atoms, clips): each clip's summed activations."""
    earlier: Tensor | None = None
    """The activations before the last iteration of training."""

    def __post_init__(self) -> None:
        self.add_up()

    def add_up(self) -> None:
        """Bring `totals` up to date with `activations`."""
        atoms = len(self.activations)
        sums = self.activations.view(atoms, -1, ALIGNMENT) @ self.activations.new_ones(ALIGNMENT)
        self.totals = sums.new_zeros(atoms, len(self.spans))
        self.totals.scatter_add_(1, self.members.expand_as(sums), sums)


def pack_clips(
    clips: Clips, gain: Array, atoms: Tensor, labels: Array | None = None, weight: float = 1
) -> Iterator[Pack]:
    """Scale the bands by `gain`, and start every activation at the same share of the data."""
    labels = np.zeros((len(clips), 0)) if labels is None else labels
    widths = np.array([round_up(n + atoms.shape[2] - 1, ALIGNMENT) for n in clips.lengths])
    ends, first = np.cumsum(widths), 0
    while first < len(clips):
        limit = ends[first] - widths[first] + _PACK_FRAMES[atoms.device.type]
        stop = max(first + 1, int(np.searchsorted(ends, limit, "right")))
        scaled = [clips[row] * gain for row in range(first, stop)]
        yield _pack(scaled, widths[first:stop], labels[first:stop], atoms, weight)
        first = stop


def _pack(clips: list[Array], widths: Array, labels: Array, atoms: Tensor, weight: float) -> Pack:
    bands, count, shifts = atoms.shape
    blocks = Blocks(shifts)
    length = round_up(widths.sum(), _VECTOR * blocks.hop)
    spectrogram, level = np.zeros((bands, length), np.float32), np.zeros(length, np.float32)
    floor = np.full((1, length), np.inf, np.float32)
    members = np.zeros(length, np.int64)
    starts = np.cumsum(widths) - widths
    spans = [slice(start, start + len(clip)) for start, clip in zip(starts, clips, strict=True)]
    for member, (span, clip) in enumerate(zip(spans, clips, strict=True)):
        spectrogram[:, span] = clip.T
        level[span], floor[0, span] = clip.sum() / len(clip), ROUND_OFF * clip.max() + TINY
        members[span] = member
    ends = np.array([[span.stop] for span in spans])
    tail = ends - np.arange(1, shifts)
    tail = np.where(tail < starts[:, None], ends, tail)

    def tensor(array: Array) -> Tensor:
        return torch.tensor(array, device=atoms.device)

    return Pack(
        blocks.without_past(tensor(spectrogram)),
        blocks.without_past(tensor(floor), fill=np.inf),
        (tensor(level) / atoms.sum()).repeat(count, 1),
        tensor(labels.T.astype(np.float32)),
        spans,
        tensor(members[::ALIGNMENT]),
        tensor(tail),
        weight,
    )
