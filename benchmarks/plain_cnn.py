"""The paper's CNN as one would write it in plain torch, and a race against it."""

import time

import numpy as np
import torch

from corpus_study import accuracy
from weaksound.models.base import Labelled
from weaksound.models.cnn.batches import endless_batches
from weaksound.models.cnn.inputs import Inputs
from weaksound.models.cnn.model import Cnn
from weaksound.models.cnn.network import PaperNetwork
from weaksound.models.cnn.schedule import cap
from weaksound.models.cnn.spec import CnnSettings
from weaksound.models.torch_support import export_network

TARGET = 60
_CHECK_EVERY = 200


class PlainTrainer:
    """Glorot weights, Adam, no averaging, and every segment padded to the longest of all.

    It gets our log input, so the race does not count what that gains. The paper gives no batch
    size. This takes ours, which learns more per segment than a larger one.
    With `by_length` it also takes our batches of similar length, and so does our work.
    """

    def __init__(self, train: Labelled, inputs: Inputs, *, by_length: bool):
        torch.manual_seed(0)
        settings, self._rng = CnnSettings(), np.random.default_rng(0)
        self._train, self._inputs, self.seen = train, inputs, 0
        self._shortest = 1 if by_length else int(train.clips.lengths.max())
        self._batches = endless_batches(
            train.clips.lengths, settings.batch_size, self._rng, by_length=by_length
        )
        self.network = PaperNetwork(train.labels.shape[1])
        self._optimiser = torch.optim.Adam(self.network.parameters(), settings.learning_rate)

    def train_until(self, goal: int) -> None:
        """Go on until `goal` segments are seen."""
        while self.seen < goal:
            rows = next(self._batches)
            clips = [self._train.clips[row] for row in rows]
            batch = self._inputs.padded(clips, max(self._shortest, *map(len, clips)), self._rng)
            logits = self.network(torch.from_numpy(batch))
            tags = logits.new_tensor(self._train.labels[rows])
            self._optimiser.zero_grad()
            torch.autograd.backward(torch.binary_cross_entropy_with_logits(logits, tags).mean())
            self._optimiser.step()
            self.seen += len(rows)


def seconds_to_accuracy(train: Labelled, isolated: Labelled, *, ours: bool) -> float:
    """Return the CPU time of training until `isolated` is classified `TARGET` percent right."""
    model, start = Cnn(CnnSettings()), time.process_time()
    if ours:
        trainer = model.start(train, seed=0)
        network, train_until = trainer.kept, trainer.train_until
    else:
        model.weights |= Inputs.statistics(model.settings, train.clips)
        plain = PlainTrainer(train, Inputs(model.settings, model.weights), by_length=False)
        network, train_until = plain.network, plain.train_until  # type: ignore[assignment]
    for goal in range(_CHECK_EVERY, cap(CnnSettings(), len(train.labels)), _CHECK_EVERY):
        train_until(goal)
        paused = time.process_time()
        model.weights |= export_network(network)
        score = accuracy(model.classify(isolated.clips), isolated)
        print(
            f"{'ours' if ours else 'plain'}: {score}% at {goal} segments, {paused - start:.0f} s",
            flush=True,
        )
        if score >= TARGET:
            return paused - start
        start += time.process_time() - paused
    return float("inf")
