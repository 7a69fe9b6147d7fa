"""Whisper's first layers, on clips shorter than the 30 s that transformers insists on."""

import math
import re
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from weaksound.core.devices import has_bfloat16
from weaksound.features.embedding.spec import ALLOWS_BFLOAT16, JOINED_FRAMES
from weaksound.features.mel.extractor import mel_filters
from weaksound.features.precision import uses_bfloat16

_FRAME, _HOP = 400, 160
_HAS_AVX512 = (
    torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
)
_IN_LARGE_PRODUCTS = re.compile(r"conv\d|_proj|fc\d")
_OF_LINEAR_LAYERS = re.compile(r"(_proj|fc\d)\.weight")


class Whisper:
    """Maps (clips, samples) to (clips, frames, width).

    If `config` allows it, the large products are in bfloat16 where that is the study's precision.
    The spectrum, the normalisations and the sums through the layers stay in float32.
    """

    def __init__(
        self, config: dict[str, Any], front: dict[str, Any], weights: dict[str, Tensor]
    ) -> None:
        self._heads = config["encoder_attention_heads"]
        self._layers, rate = config["encoder_layers"], front["sampling_rate"]
        self._joined = config.get(JOINED_FRAMES, 1)
        device = weights["conv1.weight"].device
        is_halved = config.get(ALLOWS_BFLOAT16, False) and uses_bfloat16(
            is_native=has_bfloat16(device)
        )
        self._dtype = torch.bfloat16 if is_halved else torch.float32
        self._weights = {
            name: values.to(self._dtype) if _IN_LARGE_PRODUCTS.search(name) else values
            for name, values in weights.items()
        }
        for name in ("conv1.weight", "conv2.weight"):
            kernels = self._weights[name][:, :, None]
            self._weights[name] = kernels.contiguous(memory_format=torch.channels_last)
        if device.type == "cpu" and not (is_halved or _HAS_AVX512):
            for name in filter(_OF_LINEAR_LAYERS.search, weights):
                # The same values, by columns: MKL then multiplies a fifth faster.
                self._weights[name] = weights[name].T.contiguous().T
        filters, _ = mel_filters(config["num_mel_bins"], 0, rate / 2, _FRAME, rate)
        self._filters = torch.from_numpy(filters.T.copy()).to(device)
        self._window = torch.hann_window(_FRAME, device=device)

    def __call__(self, clips: Tensor) -> Tensor:
        """Return the last kept layer's output, or with no layers that of the convolutions."""
        hidden = self._log_mel(clips).to(self._dtype)
        hidden = self._convolved("conv2", self._convolved("conv1", hidden, 1), 2).float()
        if self._layers:  # positions serve only attention, and would set like sounds apart
            hidden += self._weights["embed_positions.weight"][: hidden.shape[1]]
        for layer in range(self._layers):
            hidden += self._attended(hidden, f"layers.{layer}.")
            joined = hidden.unflatten(1, (-1, self._joined))  # a view
            joined += self._fed_forward(joined.mean(dim=2), f"layers.{layer}.")[:, :, None]
        return hidden

    def _log_mel(self, clips: Tensor) -> Tensor:
        """Return (clips, frames, bands) levels, scaled as Whisper learned them."""
        spectra = torch.stft(clips, _FRAME, _HOP, window=self._window, return_complex=True)
        spectra = spectra.mT[:, :-1]  # as they lie in memory
        powers = spectra.real.square().addcmul_(spectra.imag, spectra.imag)
        levels = (powers @ self._filters).clamp_(min=1e-10).log10_()
        return (torch.maximum(levels, levels.amax(dim=(1, 2), keepdim=True) - 8) + 4) / 4

    def _convolved(self, name: str, hidden: Tensor, stride: int) -> Tensor:
        """Convolve (clips, frames, channels) as an image of one line, which needs no copy."""
        image = hidden[:, None].permute(0, 3, 1, 2)
        image = functional.conv2d(image, *self._of(name), (1, stride), padding=(0, 1))
        return _gelu(image.permute(0, 2, 3, 1)[:, 0])

    def _attended(self, hidden: Tensor, prefix: str) -> Tensor:
        inputs = self._normed(prefix + "self_attn_layer_norm", hidden)
        queries, keys, values = (
            _linear(inputs, *self._of(f"{prefix}self_attn.{name}_proj"))
            .unflatten(2, (self._heads, -1))
            .transpose(1, 2)
            for name in "qkv"
        )
        if _HAS_AVX512:  # where torch's attention can be slower on so few frames
            queries /= math.sqrt(queries.shape[-1])
            attended = (queries @ keys.mT).softmax(dim=-1) @ values
        else:
            attended = functional.scaled_dot_product_attention(queries, keys, values)
        joined = attended.transpose(1, 2).flatten(2)
        return _linear(joined, *self._of(prefix + "self_attn.out_proj"))

    def _fed_forward(self, hidden: Tensor, prefix: str) -> Tensor:
        inputs = self._normed(prefix + "final_layer_norm", hidden)
        widened = _gelu(_linear(inputs, *self._of(prefix + "fc1")))
        return _linear(widened, *self._of(prefix + "fc2"))

    def _normed(self, name: str, hidden: Tensor) -> Tensor:
        return functional.layer_norm(hidden, hidden.shape[-1:], *self._of(name)).to(self._dtype)

    def _of(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")


def weight_names(layers: int) -> set[str]:
    """Return the names of the weights that `Whisper` reads."""
    in_a_layer = ["self_attn_layer_norm", "final_layer_norm", "fc1", "fc2"]
    in_a_layer += [f"self_attn.{name}_proj" for name in ("q", "k", "v", "out")]
    parts = ["conv1", "conv2"]
    parts += [f"layers.{layer}.{part}" for layer in range(layers) for part in in_a_layer]
    weights = {f"{part}.weight" for part in (*parts, "embed_positions")}
    biases = {f"{part}.bias" for part in parts if not part.endswith("k_proj")}
    return weights | biases


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Take oneDNN's float32 product where there is AVX-512: torch's usual one leaves AMD's idle."""
    if inputs.is_cpu and inputs.dtype == torch.float32 and _HAS_AVX512:
        return functional.linear(inputs.to_mkldnn(), weight, bias).to_dense()
    return functional.linear(inputs, weight, bias)


def _gelu(values: Tensor) -> Tensor:
    """Work in place, which spares the widest array a copy."""
    result: Tensor = torch.ops.aten.gelu_(values)
    return result
