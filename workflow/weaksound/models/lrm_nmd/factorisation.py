"""Multiplicative updates for non-negative matrix deconvolution with weak labels.

The cost is Eq. 3 of Meire et al.: ``KL(Y‖Ψ) + λ‖X‖₁ + η KL(y‖ψ)``, where ψ is the labelling matrix
times each atom's summed activation. That matrix starts as an identity, with zeros for the
background's atom. A multiplicative update cannot move a zero, so only its diagonal is kept.
An unlabelled clip has no label term, and the rest of its cost is multiplied by its pack's weight.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from weaksound.core.clips import Array, Clips
from weaksound.models.lrm_nmd.convolution import ALIGNMENT, Blocks
from weaksound.models.lrm_nmd.packs import ROUND_OFF, TINY, Pack, pack_clips

_FURTHEST = 4
"""Momentum repeats at most this factor of a change, so that a value near zero cannot leap."""


class Factorisation:
    """A dictionary of (bands, atoms, shifts), whose atoms keep the L2 norm `norm`."""

    def __init__(
        self, atoms: Tensor, *, norm: float, sparsity: float, label_weight: float = 0
    ) -> None:
        self._norm, self._sparsity, self._label_weight = norm, sparsity, label_weight
        self._blocks = Blocks(atoms.shape[2])
        self._set_atoms(atoms)
        self._earlier_atoms = self.atoms
        self.labelling = atoms.new_ones(atoms.shape[1], 1)
        """The diagonal of the labelling matrix, as a column. Rows past the classes' are unused."""

    def iterate(self, packs: list[Pack], momentum: float = 0) -> None:
        """Update all activations, then the atoms and the labelling matrix.

        Both numerators use one ratio ``R = Y / Ψ``, as one E-step of EM serves both M-steps. The
        atoms' denominator uses the new activations.

        With `momentum`, the activations and atoms first repeat that share of their last change.
        """
        _, count, shifts = self.atoms.shape
        earlier_atoms, self._earlier_atoms = self._earlier_atoms, self.atoms
        if momentum:
            self._set_atoms(_carried_on(self.atoms, earlier_atoms.clone(), momentum))
        cross = torch.zeros_like(self._spectra)
        total = self.atoms.new_zeros(count, 1, dtype=torch.float64)
        cut_off = self.atoms.new_zeros(count, shifts, dtype=torch.float64)
        for pack in packs:
            earlier, pack.earlier = pack.earlier, pack.activations
            if momentum and earlier is not None:
                pack.activations = _carried_on(pack.activations, earlier, momentum)
                pack.add_up()
            activations = self._blocks.signal_spectra(pack.activations)
            ratio = self._ratio(pack, activations)
            in_tail = self._update_activations(pack, ratio)
            cross.baddbmm_(ratio, activations.conj_physical_().mT, alpha=pack.weight)
            total += pack.weight * pack.totals.sum(dim=1, keepdim=True)
            cut_off[:, 1:] += pack.weight * in_tail.sum(dim=1)
        # Shift t of an atom is used by the activations that have room for more than t frames.
        push = (total - cut_off.cumsum(dim=1)).float()
        used = push > ROUND_OFF * total
        pull, push = self._blocks.to_atoms(cross).clamp_min(0) * used, push * used

        # The gradient through the normalisation (Le Roux, Weninger and Hershey, 2015).
        unit = self.atoms / self._norm
        numerator = pull + unit * (push * unit).sum(dim=(0, 2), keepdim=True)
        denominator = push + unit * (pull * unit).sum(dim=(0, 2), keepdim=True)
        self._set_atoms(unit * (numerator + TINY) / (denominator + TINY))
        if labelled := [pack for pack in packs if len(pack.labels)]:
            self._update_labelling(labelled)

    def _update_labelling(self, packs: list[Pack]) -> None:
        """Set it to its best value: each class's tags, over its atom's activation."""
        tags = torch.stack([pack.labels.sum(dim=1, keepdim=True) for pack in packs]).sum(dim=0)
        total = torch.zeros_like(self.labelling, dtype=torch.float64)
        for pack in packs:
            total += pack.totals.sum(dim=1, keepdim=True)
        self.labelling[: len(tags)] = tags / total[: len(tags)].clamp_min(TINY)

    def _update_activations(self, pack: Pack, ratio: Tensor) -> Tensor:
        """Update a pack's activations, and return those of its `tail`."""
        count, classes = len(pack.activations), len(pack.labels)
        pull = self._blocks.match_atoms(self._adjoint, ratio).clamp_min(ROUND_OFF).view(count, -1)
        push = self._mass + (self._sparsity + TINY)
        if classes:
            wanted = self._label_weight * pack.labels / pack.totals[:classes].clamp_min(TINY)
            by_span = pull[:classes].view(classes, -1, ALIGNMENT)
            by_span += wanted.gather(1, pack.members.expand(classes, -1))[:, :, None]
            push[:classes] += self._label_weight * self.labelling[:classes]
        # The denominator is the same for all frames but those where the atom is cut off.
        tail = pack.tail.flatten().expand(count, -1)
        updated = pull.mul_(pack.activations)
        in_tail = updated.gather(1, tail).view(count, *pack.tail.shape) / push[:, None, 1:-1]
        pack.activations = updated.mul_(1 / push[:, -1:]).scatter_(1, tail, in_tail.flatten(1))
        pack.add_up()
        return in_tail

    def infer(self, clips: Clips, gain: Array, iterations: int) -> Iterator[Array]:
        """Yield each clip's (time, atoms) activations under the frozen atoms."""
        for pack in pack_clips(clips, gain, self.atoms):
            for _ in range(iterations):
                ratio = self._ratio(pack, self._blocks.signal_spectra(pack.activations))
                self._update_activations(pack, ratio)
            activations = pack.activations.T.cpu().numpy()
            yield from (activations[span] for span in pack.spans)

    def cost(self, packs: list[Pack]) -> float:
        """Return the cost, summed over all clips."""
        total = 0.0
        for pack in packs:
            estimate = self._estimate(pack, self._blocks.signal_spectra(pack.activations))
            labels = (self.labelling * pack.totals)[: len(pack.labels)]
            of_pack = (
                _divergence(pack.spectrogram, estimate.nan_to_num_(posinf=0))
                + self._sparsity * pack.totals.sum()
                + self._label_weight * _divergence(pack.labels, labels)
            )
            total += pack.weight * of_pack.item()
        return total

    def _set_atoms(self, atoms: Tensor) -> None:
        atoms = atoms.contiguous()  # the layout decides the order of sums, and so the last bits
        self.atoms = atoms * (self._norm / atoms.square().sum(dim=(0, 2), keepdim=True).sqrt())
        self._spectra = self._blocks.atom_spectra(self.atoms)
        self._adjoint = self._spectra.mT.contiguous().conj_physical()
        # Column r: the sum of an atom's first r frames.
        self._mass = torch.nn.functional.pad(self.atoms.sum(dim=0).cumsum(dim=1), (1, 0))

    def _estimate(self, pack: Pack, activations: Tensor) -> Tensor:
        estimate = self._blocks.reconstruct(self._spectra, activations)
        return torch.maximum(estimate, pack.floor, out=estimate)

    def _ratio(self, pack: Pack, activations: Tensor) -> Tensor:
        """Return the spectra of ``R = Y / Ψ``."""
        estimate = self._estimate(pack, activations)
        return self._blocks.spectra(torch.div(pack.spectrogram, estimate, out=estimate))


def _carried_on(latest: Tensor, earlier: Tensor, momentum: float) -> Tensor:
    """Return ``latest × (latest / earlier) ** momentum``, in the memory of `earlier`."""
    change = torch.div(latest, earlier.add_(TINY), out=earlier).clamp_(1 / _FURTHEST, _FURTHEST)
    return change.log_().mul_(momentum).exp_().mul_(latest)


def _divergence(target: Tensor, estimate: Tensor) -> Tensor:
    """Return the generalised Kullback–Leibler divergence."""
    logs = (target / estimate.clamp_min(TINY)).clamp_min_(TINY).log_()
    return (target * logs - target + estimate).sum()
