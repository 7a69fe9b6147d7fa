"""Unsupervised NMF with atoms that span several slices."""

import numpy as np
import torch

from weaksound.core.clips import Array, Clips
from weaksound.models.lrm_nmd.factorisation import Factorisation
from weaksound.models.lrm_nmd.packs import pack_clips
from weaksound.models.nmf.spec import CnmfSettings
from weaksound.models.nmf.unsupervised import DictionaryModel
from weaksound.models.shared.data_matrix import compress
from weaksound.models.torch_support import require_device, without_denormals

_NO_GAIN = np.ones(1, np.float32)


class Cnmf(DictionaryModel[CnmfSettings]):
    """LRM-NMD's updates without the label term."""

    @without_denormals()
    def _learn(self, slices: Clips, seed: int) -> Array:
        settings, rng = self.settings, np.random.default_rng(seed)
        starts = rng.integers(len(slices.frames), size=settings.atoms)
        rows = (starts[:, None] + np.arange(settings.atom_slices)) % len(slices.frames)
        patches = slices.frames[rows].transpose(2, 0, 1)
        factorisation = self._factorisation(patches + rng.uniform(0.01, 0.1, patches.shape))
        packs = list(pack_clips(slices, _NO_GAIN, factorisation.atoms))
        for _ in range(settings.iterations):
            factorisation.iterate(packs)
        return factorisation.atoms.cpu().numpy()

    @without_denormals()
    def _describe(self, clips: Clips) -> Array:
        factorisation = self._factorisation(self.weights["dictionary"])
        parts = factorisation.infer(compress(clips), _NO_GAIN, self.settings.iterations)
        return np.stack([part.mean(axis=0) for part in parts])

    def _factorisation(self, atoms: Array) -> Factorisation:
        on_device = torch.tensor(atoms, dtype=torch.float32, device=require_device(self.device))
        return Factorisation(on_device, norm=1, sparsity=self.settings.sparsity)
