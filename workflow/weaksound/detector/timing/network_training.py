"""Training the timing network on random crops of passages with timed labels."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.detector.timing.network import TimingNetwork, inputs_of
from weaksound.detector.timing.passages import BANDS, Passage
from weaksound.models.torch_support import without_denormals

logger = logging.getLogger(__name__)

_CROPS, _CROP_FRAMES = 8, 256
_EPOCHS, _UPDATES_PER_EVENT, _LEAST_UPDATES = 20, 1, 100
"""It stops at either of the first two. With more updates, it would learn a few events by heart."""
_LEARNING_RATE, _WEIGHT_DECAY, _WARM_UP = 0.004, 0.05, 0.1
_ONSET_WEIGHT = 3
"""Few frames are near an onset, so they weigh more."""
_ONSET_FRAMES = 1.7
"""The standard deviation of the bell that marks an onset."""
_SHIFT_BANDS, _COLOUR, _CONTRAST = 1, 0.15, 0.2
"""Standard deviations of a crop's changes: in pitch, in levels, and in how far sounds stand out."""
_MOST_HIDDEN_BANDS = 12
"""Some neighbouring bands of each crop are blanked, so that no class leans on a few."""
_RIPPLES = np.cos(np.pi * np.arange(6)[:, None] * (np.arange(BANDS) + 0.5) / BANDS)


@without_denormals()
def train_network(
    passages: Sequence[tuple[Passage, Candidates]], classes: int, most_updates: int, seed: int
) -> TimingNetwork:
    """Learn from passages, each with all the true events of its recording."""
    torch.manual_seed(seed)
    crops, network = _Crops(passages, classes, np.random.default_rng(seed)), TimingNetwork(classes)
    epoch = crops.frames / (_CROPS * _CROP_FRAMES)
    events = sum(passage.count_in_core(truth.onsets) for passage, truth in passages)
    wanted = min(_EPOCHS * epoch, _UPDATES_PER_EVENT * events)
    updates = int(np.clip(wanted, _LEAST_UPDATES, most_updates))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, updates, pct_start=_WARM_UP, cycle_momentum=False
    )
    weights = torch.tensor([[1.0], [_ONSET_WEIGHT]])
    for update in range(1, updates + 1):
        inputs, targets = map(torch.from_numpy, crops.draw())
        loss = binary_cross_entropy_with_logits(network(inputs), targets, weights)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
        if update % 100 == 0:
            logger.info("timing network, update %d of %d: loss %.4f", update, updates, loss.item())
    return network.eval()


def targets_of(times: Array, truth: Candidates, classes: int, hop: float) -> Array:
    """Return (frames, 2, classes): whether each class sounds, and how near it is to an onset."""
    targets = np.zeros((len(times), 2, classes), np.float32)
    nearby = truth.take((truth.offsets > times[0]) & (truth.onsets < times[-1] + hop))
    for onset, offset, column, _ in zip(*nearby, strict=True):
        targets[(times >= onset) & (times < max(offset, onset + hop)), 0, column] = 1
        bell = np.exp(-0.5 * ((times - onset) / (_ONSET_FRAMES * hop)) ** 2)
        targets[:, 1, column] = np.maximum(targets[:, 1, column], bell)
    return targets


class _Crops:
    """The passages' cores end to end, and an endless supply of altered crops of them."""

    def __init__(
        self, passages: Sequence[tuple[Passage, Candidates]], classes: int, rng: np.random.Generator
    ) -> None:
        self._rng = rng
        self._inputs = np.concatenate(
            [inputs_of(passage)[passage.core].astype(np.float16) for passage, _ in passages]
        )
        self._targets = np.concatenate(
            [
                targets_of(passage.times[passage.core], truth, classes, passage.hop).astype("f2")
                for passage, truth in passages
            ]
        )
        self.frames = len(self._inputs)
        sounding = map(np.flatnonzero, self._targets[:, 0].T)
        self._frames_by_class = [frames for frames in sounding if len(frames)] or [np.zeros(1, int)]

    def draw(self) -> tuple[Array, Array]:
        """Return inputs and targets. Half of the crops hold a class that is drawn evenly."""
        rng = self._rng
        middles = rng.integers(self.frames, size=_CROPS)
        for crop in range(_CROPS // 2):
            middles[crop] = rng.choice(
                self._frames_by_class[rng.integers(len(self._frames_by_class))]
            )
        starts = middles - (rng.uniform(0.1, 0.9, _CROPS) * _CROP_FRAMES).astype(int)
        frames = (starts[:, None] + np.arange(_CROP_FRAMES)) % self.frames

        bands = np.arange(BANDS)
        sources = (bands + _SHIFT_BANDS * rng.normal(size=(_CROPS, 1, 1))).clip(0, BANDS - 1)
        shifts = np.maximum(0, 1 - np.abs(bands[:, None] - sources)).astype(np.float32)
        inputs = self._inputs[frames].astype(np.float32)
        inputs = (inputs.reshape(_CROPS, -1, BANDS) @ shifts).reshape(inputs.shape)
        # Only the second view: a microphone's colour cancels against the background.
        inputs[:, :, 1] += _COLOUR * rng.normal(size=(_CROPS, 1, len(_RIPPLES))) @ _RIPPLES
        inputs[:, :, 0] *= np.exp(_CONTRAST * rng.normal(size=(_CROPS, 1, 1)))
        for crop, lowest in zip(inputs, rng.integers(BANDS, size=_CROPS), strict=True):
            crop[..., lowest : lowest + rng.integers(_MOST_HIDDEN_BANDS + 1)] = 0
        return inputs, self._targets[frames].astype(np.float32)
