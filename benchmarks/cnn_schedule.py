"""Does the CNN's schedule stop late enough? Train on to twice as long, and print every check.

    python benchmarks/cnn_schedule.py results/dcase2016 --n-lbl 1 --set batch_size=8

`accuracy` is on the isolated validation recordings. `kept` is that of the weights that a run
ending there would keep, and `stopped` says whether the schedule has ended it by then.
"""

import argparse
import math
import time
from pathlib import Path
from typing import Any

import torch

from corpus_study import accuracy, load_cell
from weaksound.core.seeds import derive_seed
from weaksound.core.short_lived import keep_freed_memory
from weaksound.models.cnn.model import Cnn
from weaksound.models.cnn.schedule import Schedule
from weaksound.models.cnn.spec import CnnSettings
from weaksound.models.torch_support import export_network, without_denormals


@without_denormals()
def main() -> None:
    """Print a CSV row at every validation."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    for name, default in (("fold", 0), ("n-ovl", 50), ("n-lbl", 1), ("n-tr", 10_000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--set", nargs="*", default=[], metavar="KEY=VALUE", help="CNN settings")
    options = vars(parser.parse_args())
    overrides: dict[str, Any] = dict(pair.split("=") for pair in options.pop("set"))

    keep_freed_memory()
    data, isolated = load_cell(**options)
    model = Cnn(CnnSettings(**overrides, max_segments=10**9))
    seed = derive_seed(0, "train", *(options[key] for key in ("fold", "n_ovl", "n_lbl", "n_tr")))
    trainer, schedule = model.start(data.train, seed), Schedule(model.settings, options["n_tr"])
    start, stop, best, kept = time.process_time(), math.inf, 0.0, 0.0
    print("segments,seconds,validation_loss,validation_auc,accuracy,kept,stopped")
    while trainer.seen < 2 * stop:
        row = model.advance(trainer, schedule, data.validation)
        model.weights |= export_network(trainer.kept)
        with torch.random.fork_rng():  # so that the run stays the pipeline's own
            score = accuracy(model.classify(isolated.clips), isolated)
        if row["validation_auc"] >= best:
            best, kept = row["validation_auc"], score
        if schedule.finished:
            stop = min(stop, trainer.seen)
        print(
            f"{trainer.seen},{time.process_time() - start:.0f},{row['validation_loss']:.4f},"
            f"{row['validation_auc']:.4f},{score},{kept},{trainer.seen >= stop}",
            flush=True,
        )


if __name__ == "__main__":
    main()
