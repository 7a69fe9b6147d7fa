"""The CNN's accuracy on validation recordings, against the segments that it has seen.

python benchmarks/cnn_schedule.py results/dcase2016 --n-lbl 1 --set batch_size=8
"""

import argparse
import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from corpus_study import accuracy, load_cell
from weaksound.models.cnn import model as cnn
from weaksound.models.settings import CnnSettings
from weaksound.models.torch_support import export_network
from weaksound.models.training import keep_freed_memory


class _Rounded(torch.autograd.Function):
    """Round to bfloat16 on the way forward, and round the gradient on the way back."""

    @staticmethod
    def forward(ctx: object, values: Tensor) -> Tensor:
        return values.bfloat16().float()

    @staticmethod
    def backward(ctx: object, *gradients: Tensor) -> Tensor:
        return gradients[0].bfloat16().float()


def _emulated_bfloat16(network: nn.Module, batch: Tensor) -> Tensor:
    """Round what autocast rounds, and compute in float32, for a CPU that lacks bfloat16."""
    weights = {
        name: _Rounded.apply(weight) if weight.ndim > 1 else weight
        for name, weight in network.named_parameters()
    }
    hooks = [
        layer.register_forward_hook(lambda _layer, _inputs, output: _Rounded.apply(output))
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d | nn.BatchNorm2d | nn.Linear)
    ]
    logits: Tensor = torch.func.functional_call(network, weights, _Rounded.apply(batch))
    for hook in hooks:
        hook.remove()
    return logits


def main() -> None:
    """Print a CSV row at every validation."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    for name, default in (("fold", 0), ("n-ovl", 0), ("n-lbl", 5), ("n-tr", 2000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--set", nargs="*", default=[], metavar="KEY=VALUE", help="CNN settings")
    parser.add_argument("--emulate-bfloat16", action="store_true")
    options = vars(parser.parse_args())
    overrides: dict[str, Any] = dict(pair.split("=") for pair in options.pop("set"))
    if options.pop("emulate_bfloat16"):
        vars(cnn)["fast_forward"] = _emulated_bfloat16

    keep_freed_memory()
    data, isolated = load_cell(**options)
    model = cnn.Cnn(settings := CnnSettings(**overrides))
    trainer, start = cnn.Trainer(model, data.train, seed=0), time.perf_counter()
    print("segments,seconds,validation_loss,accuracy")
    for goal in range(settings.validate_every, settings.max_segments + 1, settings.validate_every):
        trainer.train_until(goal)
        model.weights |= export_network(trainer.network)
        loss = trainer.validate(data.validation.head(settings.validation_segments))
        score = accuracy(model.classify(isolated.clips), isolated)
        print(f"{goal},{time.perf_counter() - start:.0f},{loss:.4f},{score}", flush=True)


if __name__ == "__main__":
    main()
