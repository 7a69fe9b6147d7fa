"""A plug-in: a kind of feature, and a PyTorch model that reads it. See docs/adding-a-model.md."""

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import PositiveInt
from torch import Tensor, nn

from weaksound import plugin
from weaksound.models.torch_support import export_network, import_network, require_device
from weaksound.plugin import Array, Clips, Curve, TrainingData


class ThirdOctaves(plugin.Extractor):
    """The level in each third of an octave, from 200 Hz up."""

    units = "log power"

    def __init__(self, sample_rate: int) -> None:
        self.sample_rate, self.hop = sample_rate, sample_rate // 50
        self.reach = 2 * self.hop
        edges = 200 * 2 ** np.arange(0, np.log2(sample_rate / 400), 1 / 3)
        self.frequencies = np.sqrt(edges[:-1] * edges[1:])
        self._first_bins = (edges * self.reach / sample_rate).astype(int)

    def __call__(self, waveform: Array) -> Array:
        """Return a row every 20 ms."""
        frames = sliding_window_view(np.pad(waveform, self.hop), self.reach)[:: self.hop]
        power = np.abs(np.fft.rfft(frames * np.hanning(self.reach))) ** 2
        return np.log(np.add.reduceat(power, self._first_bins, axis=1)[:, :-1] + 1e-6)


class TinyNetSettings(plugin.Section):
    """The ``tiny_net`` block of the configuration."""

    channels: PositiveInt = 32
    steps: PositiveInt = 300


class TinyNet(plugin.FrameModel[TinyNetSettings]):
    """Two convolutions score each frame, and a clip scores as its best frame does."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Fill `weights` with the input's statistics and the network."""
        torch.manual_seed(seed)
        train = data.for_last_fit()
        self.weights = {"mean": train.clips.frames.mean(axis=0), "std": train.clips.frames.std()}
        network = self._network(data.classes)
        optimiser, curve = torch.optim.Adam(network.parameters(), 0.01), []
        batches = np.random.default_rng(seed).integers(
            len(train.labels), size=(self.settings.steps, 8)
        )
        for step, rows in enumerate(batches):
            logits = torch.stack([self._logits(network, train.clips[i]).amax(dim=0) for i in rows])
            tags = logits.new_tensor(train.labels[rows])
            loss = nn.functional.binary_cross_entropy_with_logits(logits, tags)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            curve.append({"step": step, "train_loss": loss.item()})
        self.weights |= export_network(network)
        return curve

    def tag(self, clips: Clips) -> Array:
        """Return (clips, classes) scores."""
        return np.stack([self.score_frames(clip).max(axis=0) for clip in clips])

    @torch.no_grad()
    def score_frames(self, clip: Array) -> Array:
        """Return (time, classes) scores."""
        network = self._network(classes=len(self.weights["network.2.bias"]))
        import_network(network, self.weights)
        return self._logits(network, clip).sigmoid().cpu().numpy()

    def _network(self, classes: int) -> nn.Module:
        bands, channels = len(self.weights["mean"]), self.settings.channels
        return nn.Sequential(
            nn.Conv1d(bands, channels, 5, padding=2),
            nn.ReLU(),
            nn.Conv1d(channels, classes, 5, padding=2),
        ).to(require_device(self.device))

    def _logits(self, network: nn.Module, clip: Array) -> Tensor:
        scaled = (clip - self.weights["mean"]) / self.weights["std"]
        logits: Tensor = network(torch.tensor(scaled.T, device=self.device))
        return logits.T


plugin.register_features("third_octaves", plugin.FeatureKind(ThirdOctaves))
plugin.register_model(
    "tiny_net",
    plugin.Entry("Tiny net", TinyNet, TinyNetSettings, features="third_octaves", cuda=True),
)
