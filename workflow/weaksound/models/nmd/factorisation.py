"""Multiplicative updates for non-negative matrix deconvolution with weak labels.

The cost is Eq. 3 of Meire et al.: ``KL(Y‖Ψ) + λ‖X‖₁ + η KL(y‖ψ)``. The first atoms belong to the
classes, one each; the labelling matrix is therefore fixed and never written out.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from weaksound.clips import Array, Clips
from weaksound.models.nmd.convolution import Blocks

# About as many frames as keep one pack's working set in the cache.
_PACK_FRAMES = {"cpu": 5000, "cuda": 500_000}
# FFT round-off is about this share of the largest value, and can be negative in silence.
_ROUND_OFF = 1e-6
_TINY = 1e-20


@dataclass
class Pack:
    """Consecutive clips laid end to end, with gaps so that no atom reaches the next clip."""

    spectrogram: Tensor
    """(bands, frames), zero in the gaps."""
    activations: Tensor
    """(atoms, frames), zero in the gaps."""
    members: Tensor
    """(frames,): which of the pack's clips each frame, or the gap after it, belongs to."""
    room: Tensor
    """(frames,): how many of an atom's frames fit before the clip ends; zero in the gaps."""
    labels: Tensor
    """(classes, clips). With no classes there is no label term."""
    floor: Tensor
    """(frames,): the least that the reconstruction counts as."""

    def totals(self) -> Tensor:
        """Return each clip's summed activations, as (atoms, clips)."""
        totals = self.activations.new_zeros(len(self.activations), self.labels.shape[1])
        return totals.scatter_add_(1, self.members.expand_as(self.activations), self.activations)


def pack_clips(
    clips: Clips, gain: Array, atoms: Tensor, labels: Array | None = None
) -> Iterator[Pack]:
    """Scale the bands by `gain`, and start every activation at the same share of the data."""
    _, count, shifts = atoms.shape
    hop, device = Blocks(shifts).hop, atoms.device
    labels = np.zeros((len(clips), 0)) if labels is None else labels
    spans = clips.lengths + shifts - 1
    pack_of = (np.cumsum(spans) - spans) // _PACK_FRAMES[device.type]
    for rows in np.split(np.arange(len(clips)), np.flatnonzero(np.diff(pack_of)) + 1):
        length = -(-spans[rows].sum() // hop) * hop
        spectrogram = np.zeros((clips.bands, length), np.float32)
        members, room = np.zeros((2, length), np.int64)
        level, floor = np.full((2, length), _TINY, np.float32)
        start = 0
        for member, row in enumerate(rows):
            clip = clips[row] * gain
            inside = slice(start, start + len(clip))
            spectrogram[:, inside] = clip.T
            members[inside], level[inside] = member, clip.sum() / len(clip)
            room[inside] = np.minimum(np.arange(len(clip), 0, -1), shifts)
            floor[inside] += _ROUND_OFF * clip.max()
            start += spans[row]
        first = torch.tensor(level * (room > 0), device=device) / atoms.sum()
        yield Pack(
            torch.tensor(spectrogram, device=device),
            first.repeat(count, 1),
            torch.tensor(members, device=device),
            torch.tensor(room, device=device),
            torch.tensor(labels[rows].T, dtype=torch.float32, device=device),
            torch.tensor(floor, device=device),
        )


class Factorisation:
    """A dictionary of (bands, atoms, shifts), whose atoms keep the L2 norm `norm`."""

    def __init__(
        self, atoms: Tensor, *, norm: float, sparsity: float, label_weight: float = 0
    ) -> None:
        self._norm, self._sparsity, self._label_weight = norm, sparsity, label_weight
        self._blocks = Blocks(atoms.shape[2])
        self._set_atoms(atoms)

    def iterate(self, packs: list[Pack]) -> None:
        """Update all activations, then the atoms."""
        _, count, shifts = self.atoms.shape
        cross = torch.zeros_like(self._spectra)
        by_room = self.atoms.new_zeros(count, shifts + 1, dtype=torch.float64)
        for pack in packs:
            self.update_activations(pack)
            activations = self._blocks.with_past(pack.activations)
            cross += self._blocks.cross_spectra(self._ratio(pack, activations), activations)
            by_room += self.atoms.new_zeros(by_room.shape).scatter_add_(
                1, pack.room.expand_as(pack.activations), pack.activations
            )
        pull = self._blocks.to_atoms(cross).clamp_min(0)
        # Shift t of an atom is used by the activations that have room for more than t frames.
        push = by_room.flip(1).cumsum(1).flip(1)[:, 1:].float().expand_as(pull)

        # The gradient through the normalisation (Le Roux, Weninger and Hershey, 2015).
        unit = self.atoms / self._norm
        numerator = pull + unit * (push * unit).sum(dim=(0, 2), keepdim=True)
        denominator = push + unit * (pull * unit).sum(dim=(0, 2), keepdim=True)
        self._set_atoms(unit * (numerator + _TINY) / (denominator + _TINY))

    def update_activations(self, pack: Pack) -> None:
        """Update one pack's activations in place, with the atoms fixed."""
        ratio = self._ratio(pack, self._blocks.with_past(pack.activations))
        pull = self._blocks.match_atoms(self._spectra, ratio).clamp_min_(_ROUND_OFF)
        push = self._mass + self._sparsity
        if classes := len(pack.labels):
            wanted = self._label_weight * pack.labels / pack.totals()[:classes].clamp_min(_TINY)
            pull[:classes] += wanted.gather(1, pack.members.expand(classes, -1))
            push[:classes] += self._label_weight
        push = push.clamp_min_(_TINY).gather(1, pack.room.expand_as(pull))
        pack.activations.mul_(pull.div_(push))

    def infer(self, clips: Clips, gain: Array, iterations: int) -> Iterator[Array]:
        """Yield each clip's (time, atoms) activations under the frozen atoms."""
        lengths = iter(clips.lengths)
        for pack in pack_clips(clips, gain, self.atoms):
            for _ in range(iterations):
                self.update_activations(pack)
            activations = pack.activations.T[pack.room > 0].cpu()
            sizes = [int(next(lengths)) for _ in range(pack.labels.shape[1])]
            yield from (part.numpy() for part in activations.split_with_sizes(sizes))

    def cost(self, packs: list[Pack]) -> float:
        """Return the cost, summed over all clips."""
        total = 0.0
        for pack in packs:
            estimate = self._estimate(pack, self._blocks.with_past(pack.activations))
            totals = pack.totals()
            total += (
                _divergence(pack.spectrogram, estimate.flatten(1)).sum(dim=0)[pack.room > 0].sum()
                + self._sparsity * totals.sum()
                + self._label_weight * _divergence(pack.labels, totals[: len(pack.labels)]).sum()
            ).item()
        return total

    def _set_atoms(self, atoms: Tensor) -> None:
        self.atoms = atoms * (self._norm / atoms.square().sum(dim=(0, 2), keepdim=True).sqrt())
        self._spectra = self._blocks.atom_spectra(self.atoms)
        # Column r: the sum of an atom's first r frames.
        self._mass = torch.nn.functional.pad(self.atoms.sum(dim=0).cumsum(dim=1), (1, 0))

    def _estimate(self, pack: Pack, activations: Tensor) -> Tensor:
        estimate = self._blocks.reconstruct(self._spectra, activations)
        return torch.maximum(estimate, pack.floor.view(-1, self._blocks.hop))

    def _ratio(self, pack: Pack, activations: Tensor) -> Tensor:
        estimate = self._estimate(pack, activations)
        return self._blocks.alone(pack.spectrogram.view_as(estimate) / estimate)


def _divergence(target: Tensor, estimate: Tensor) -> Tensor:
    """Return the generalised Kullback–Leibler divergence, element by element."""
    return target * (target / estimate.clamp_min(_TINY)).clamp_min(_TINY).log() - target + estimate
