"""The three products of convolutive NMF, by overlap-save FFT.

Signals are (rows, frames) and atoms are (bands, atoms, shifts). A signal's length is a whole
number of `Blocks.hop`, and it ends in at least ``shifts - 1`` frames of zeros.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad


class Blocks:
    """Cuts signals into overlapping blocks and multiplies their spectra.

    Spectra are (frequencies, rows, blocks), so that each frequency is one matrix product.
    """

    def __init__(self, shifts: int) -> None:
        self.shifts = shifts
        self.size = max(64, 1 << (5 * shifts).bit_length())
        self.hop = self.size - shifts + 1

    def atom_spectra(self, atoms: Tensor) -> Tensor:
        """Return (frequencies, bands, atoms)."""
        return self._transform(pad(atoms, (0, self.size - self.shifts)))

    def with_past(self, signal: Tensor) -> Tensor:
        """Return the spectra of blocks that start ``shifts - 1`` frames early."""
        return self._transform(pad(signal, (self.shifts - 1, 0)).unfold(1, self.size, self.hop))

    def reconstruct(self, atom_spectra: Tensor, activations: Tensor) -> Tensor:
        """Return ``Σₜ Aₜ X→ₜ`` as (bands, blocks, hop), from activations cut by `with_past`."""
        return self._invert(atom_spectra @ activations)[..., self.shifts - 1 :]

    def alone(self, blocks: Tensor) -> Tensor:
        """Return the spectra of (bands, blocks, hop), with zeros where `with_past` has the past."""
        return self._transform(pad(blocks, (self.shifts - 1, 0)))

    def match_atoms(self, atom_spectra: Tensor, ratio: Tensor) -> Tensor:
        """Return ``Σₜ Aₜᵀ R←ₜ`` as (atoms, frames), from a ratio cut by `alone`."""
        blocks = self._invert(atom_spectra.mH @ ratio)
        past = self.shifts - 1
        result = blocks[..., past:].clone(memory_format=torch.contiguous_format)
        result[:, :-1, self.hop - past :] += blocks[:, 1:, :past]
        return result.flatten(1)

    def cross_spectra(self, ratio: Tensor, activations: Tensor) -> Tensor:
        """Return the spectra of ``R (X→ₜ)ᵀ``. They add up over signals; see `to_atoms`."""
        return ratio @ activations.mH

    def to_atoms(self, cross_spectra: Tensor) -> Tensor:
        """Return (bands, atoms, shifts) from summed `cross_spectra`."""
        return self._invert(cross_spectra)[..., : self.shifts]

    def _transform(self, blocks: Tensor) -> Tensor:
        spectra: Tensor = torch.fft.rfft(blocks)
        return spectra.flatten(0, 1).T.contiguous().unflatten(1, blocks.shape[:2])

    def _invert(self, spectra: Tensor) -> Tensor:
        blocks: Tensor = torch.fft.irfft(spectra.flatten(1).T.contiguous(), self.size)
        return blocks.unflatten(0, spectra.shape[1:])
