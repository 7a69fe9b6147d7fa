"""Updating the CNN's weights, and keeping their moving average."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from weaksound.clips import Array, Clips
from weaksound.core.pieces import round_up
from weaksound.models.base import Labelled
from weaksound.models.cnn.batches import cut_batches, endless_batches, pad_with_noise
from weaksound.models.cnn.bilinear import TILE
from weaksound.models.cnn.fast import fast_pool
from weaksound.models.cnn.network import PaperNetwork
from weaksound.models.cnn.spec import CnnSettings

_AVERAGED_SHARE = 1 / 8
"""The average remembers about this much of the run so far."""
_CENTRING_CLIPS = 64


class Trainer:
    """A network, its optimiser, its supply of batches, and the `average` that is kept."""

    def __init__(
        self,
        settings: CnnSettings,
        train: Labelled,
        standardise: Callable[[Array], Array],
        *,
        seed: int,
        device: torch.device,
    ) -> None:
        torch.manual_seed(seed)
        self._settings, self._train, self._standardise = settings, train, standardise
        self._device, self._rng = device, np.random.default_rng(seed)
        lengths, by_length = train.clips.lengths, settings.padding == "batch"
        self._shortest_batch = 1 if by_length else int(lengths.max())
        self._batches = endless_batches(
            lengths, settings.batch_size, self._rng, by_length=by_length
        )

        self.seen = 0
        self.network = PaperNetwork(train.labels.shape[1]).to(device)
        frequency = (train.labels.sum(axis=0) + 1) / (len(train.labels) + 2)
        self.network.prepare(
            lambda: self._pool_all(self.network, train.sample(_CENTRING_CLIPS).clips),
            torch.tensor(frequency, device=device),
        )
        self.average = copy.deepcopy(self.network).eval()
        self._states = [_floats_of(self.average), _floats_of(self.network)]
        self._optimiser = torch.optim.Adam(
            self.network.parameters(), settings.learning_rate, fused=True
        )

    def train_until(self, goal: int) -> float:
        """Make at least one update, and go on until `goal` clips are seen. Return the mean loss."""
        losses: list[Tensor] = []
        while not losses or self.seen < goal:
            rows = next(self._batches)
            logits = self.network.head(self._pool(self.network, self._train.clips, rows, self._rng))
            loss = binary_cross_entropy_with_logits(
                logits, logits.new_tensor(self._train.labels[rows])
            )
            self._optimiser.zero_grad()
            torch.autograd.backward(loss)
            self._optimiser.step()
            self.seen += len(rows)
            weight = min(1, len(rows) / (_AVERAGED_SHARE * self.seen))
            for average, latest in zip(*self._states, strict=True):
                average.lerp_(latest, weight)
            losses.append(loss.detach())
        return torch.stack(losses).mean().item()

    @torch.no_grad()
    def logits(self, clips: Clips) -> Array:
        """Return the averaged network's outputs, with the same padding noise at every call."""
        return np.asarray(self.average.head(self._pool_all(self.average, clips)).double().cpu())

    def _pool_all(self, network: PaperNetwork, clips: Clips) -> Tensor:
        order, rng = np.argsort(clips.lengths, kind="stable"), np.random.default_rng(0)
        batches = cut_batches(order, clips.lengths, 4)
        pooled = torch.cat([self._pool(network, clips, rows, rng) for rows in batches])
        return pooled[order.argsort()]

    def _pool(
        self, network: PaperNetwork, clips: Clips, rows: Array, rng: np.random.Generator
    ) -> Tensor:
        chosen = [self._standardise(clips[row]) for row in rows]
        length = round_up(max(self._shortest_batch, *map(len, chosen)), TILE)
        batch = torch.from_numpy(pad_with_noise(chosen, length, rng)).to(self._device)
        halved = self._settings.precision == "bfloat16"
        if self._device.type == "cpu" and not halved:
            return fast_pool(network, batch)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=halved):
            return network.embed(batch).float().mean(dim=1)


def _floats_of(network: PaperNetwork) -> list[Tensor]:
    """Return views of the weights and of the batch statistics."""
    return [value for value in network.state_dict().values() if value.is_floating_point()]
