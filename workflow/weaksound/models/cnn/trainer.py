"""Updating the CNN's weights, and keeping their moving average."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from weaksound.core.clips import Array, Clips
from weaksound.core.pieces import round_up
from weaksound.models.base import Labelled
from weaksound.models.cnn.batches import cut_batches, endless_batches
from weaksound.models.cnn.bilinear import TILE
from weaksound.models.cnn.fast import fast_pool
from weaksound.models.cnn.graphs import Replayed
from weaksound.models.cnn.inputs import Inputs
from weaksound.models.cnn.network import PaperNetwork
from weaksound.models.cnn.spec import CnnSettings

_AVERAGED_SHARE = 1 / 8
"""The average remembers about this much of the run so far."""
_CENTRING_CLIPS = 64


class Trainer:
    """A `network`, its optimiser and its supply of batches.

    `kept` is the network that is validated and stored: the moving average of `network`, or under
    the paper's recipe a plain copy of it.
    """

    def __init__(
        self,
        settings: CnnSettings,
        train: Labelled,
        inputs: Inputs,
        *,
        loss: Callable[[Tensor, Tensor], Tensor],
        seed: int,
        device: torch.device,
    ) -> None:
        torch.manual_seed(seed)
        self._settings, self._train, self._inputs = settings, train, inputs
        self._loss = loss
        self._device, self._rng = device, np.random.default_rng(seed)
        self._is_ours, is_on_gpu = settings.recipe == "ours", device.type == "cuda"
        lengths, by_length = train.clips.lengths, self._is_ours and settings.padding == "batch"
        self._shortest_batch = 1 if by_length else int(lengths.max())
        self._batches = endless_batches(
            lengths, settings.batch_size, self._rng, by_length=by_length
        )

        self.seen = 0
        self.network = PaperNetwork(train.labels.shape[1]).to(device)
        if self._is_ours:
            frequency = (train.labels.sum(axis=0) + 1) / (len(train.labels) + 2)
            self.network.prepare(
                lambda: self._pool_all(self.network, train.sample(_CENTRING_CLIPS).clips),
                torch.tensor(frequency, device=device),
            )
        self.kept = copy.deepcopy(self.network).eval()
        self._states = [_floats_of(self.kept), _floats_of(self.network)]
        # A tensor that changes in place, since a replayed update returns nothing.
        self._summed_loss = torch.zeros((), device=device)
        self._optimiser = torch.optim.Adam(
            self.network.parameters(), settings.learning_rate, fused=True, capturable=is_on_gpu
        )
        self._step: Callable[[Tensor, Tensor], None] = (
            Replayed(self._update, device) if is_on_gpu else self._update
        )

    def train_until(self, goal: int) -> float:
        """Make at least one update, and go on until `goal` clips are seen. Return the mean loss."""
        self._summed_loss.zero_()
        updates = 0
        while not updates or self.seen < goal:
            rows = next(self._batches)
            tags = torch.from_numpy(self._train.labels[rows].astype(np.float32))
            self._step(self._batch(self._train.clips, rows, self._rng), tags)
            self.seen += len(rows)
            updates += 1
            weight = min(1, len(rows) / (_AVERAGED_SHARE * self.seen)) if self._is_ours else 1
            get_ema_multi_avg_fn(1 - weight)(*self._states, None)
        return float(self._summed_loss) / updates

    @torch.no_grad()
    def logits(self, clips: Clips) -> Array:
        """Return the outputs of `kept`, with the same padding noise at every call."""
        return np.asarray(self.kept.head(self._pool_all(self.kept, clips)).double().cpu())

    def _update(self, batch: Tensor, tags: Tensor) -> None:
        logits = self.network.head(self._pool(self.network, batch))
        loss = self._loss(logits, tags).mean()
        torch.autograd.backward(loss)
        self._optimiser.step()
        self._optimiser.zero_grad()
        self._summed_loss += loss.detach()

    def _pool_all(self, network: PaperNetwork, clips: Clips) -> Tensor:
        order, rng = np.argsort(clips.lengths, kind="stable"), np.random.default_rng(0)
        pooled = [
            self._pool(network, self._batch(clips, rows, rng).to(self._device, non_blocking=True))
            for rows in cut_batches(order, clips.lengths, 4)
        ]
        return torch.cat(pooled)[order.argsort()]

    def _batch(self, clips: Clips, rows: Array, rng: np.random.Generator) -> Tensor:
        chosen = [clips[row] for row in rows]
        length = round_up(max(self._shortest_batch, *map(len, chosen)), TILE)
        return torch.from_numpy(self._inputs.padded(chosen, length, rng))

    def _pool(self, network: PaperNetwork, batch: Tensor) -> Tensor:
        halved = self._settings.precision == "bfloat16"
        if self._device.type == "cpu" and not halved:
            return fast_pool(network, batch)
        with torch.autocast(self._device.type, torch.bfloat16, halved, cache_enabled=False):
            return network.embed(batch).float().mean(dim=1)


def _floats_of(network: PaperNetwork) -> list[Tensor]:
    """Return views of the weights and of the batch statistics."""
    return [value for value in network.state_dict().values() if value.is_floating_point()]
