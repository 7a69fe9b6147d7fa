"""The three products of convolutive NMF, by overlap-save FFT.

Signals are (rows, frames) and atoms are (bands, atoms, shifts). A signal's length is a whole
number of `Blocks.hop`. A block is one hop, led by enough of the past for an atom to reach into it.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

ALIGNMENT = 8
"""Hops are a multiple of this many frames."""


class Blocks:
    """Cuts signals into blocks and multiplies their spectra.

    Spectra are (frequencies, rows, blocks), so that each frequency is one matrix product.
    """

    def __init__(self, shifts: int) -> None:
        self.shifts = shifts
        self.size = max(64, 1 << (5 * shifts).bit_length())
        self.hop = (self.size - shifts + 1) // ALIGNMENT * ALIGNMENT
        self.lead = self.size - self.hop

    def without_past(self, signal: Tensor, fill: float = 0) -> Tensor:
        """Return (rows, blocks, size), with `fill` in each block's lead."""
        return pad(signal.reshape(len(signal), -1, self.hop), (self.lead, 0), value=fill)

    def signal_spectra(self, signal: Tensor) -> Tensor:
        """Return the spectra of a signal's blocks, each with its past."""
        return self.spectra(pad(signal, (self.lead, 0)).unfold(1, self.size, self.hop))

    def atom_spectra(self, atoms: Tensor) -> Tensor:
        """Return (frequencies, bands, atoms), scaled so that the inverse FFT need not be."""
        return self.spectra(pad(atoms / self.size, (0, self.size - self.shifts)))

    def spectra(self, blocks: Tensor) -> Tensor:
        """Transform (rows, blocks, size)."""
        spectra: Tensor = torch.fft.rfft(blocks)
        return spectra.permute(2, 0, 1).contiguous()

    def reconstruct(self, atoms: Tensor, activations: Tensor) -> Tensor:
        """Return ``Σₜ Aₜ X→ₜ`` as (bands, blocks, size). The leads hold no meaning."""
        return self._invert(atoms @ activations)

    def match_atoms(self, adjoint_atoms: Tensor, ratio: Tensor) -> Tensor:
        """Return ``Σₜ Aₜᵀ R←ₜ`` as (atoms, blocks, hop), for a ratio with zeros in its leads."""
        blocks = self._invert(adjoint_atoms @ ratio)
        blocks[:, :-1, self.hop :] += blocks[:, 1:, : self.lead]
        return blocks[..., self.lead :]

    def to_atoms(self, cross_spectra: Tensor) -> Tensor:
        """Return ``R (X→ₜ)ᵀ`` as (bands, atoms, shifts), from ``ratio @ activations.mH``."""
        return self._invert(cross_spectra)[..., : self.shifts] / self.size

    def _invert(self, spectra: Tensor) -> Tensor:
        by_block = spectra.permute(1, 2, 0).contiguous()
        blocks: Tensor = torch.fft.irfft(by_block, self.size, norm="forward")
        return blocks
