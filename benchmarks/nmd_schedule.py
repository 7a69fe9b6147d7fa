"""Does LRM-NMD stop late enough? Train each fold to convergence, and for twice as long.

    python benchmarks/nmd_schedule.py results/dcase2016 --n-lbl 5 --n-ovl 0

Accuracies are on the isolated validation recordings.
"""

import argparse
import time
from pathlib import Path

import pandas as pd

from corpus_study import accuracy, load_cell
from weaksound.core.short_lived import keep_freed_memory
from weaksound.models.lrm_nmd.model import LrmNmd
from weaksound.models.lrm_nmd.spec import LrmNmdSettings


def main() -> None:
    """Print a row per fold, and their mean."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    for name, default in (("folds", 4), ("n-ovl", 0), ("n-lbl", 5), ("n-tr", 500)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options, rows = vars(parser.parse_args()), []
    keep_freed_memory()
    for fold in range(options.pop("folds")):
        data, isolated = load_cell(fold=fold, **options)
        model, start = LrmNmd(LrmNmdSettings()), time.process_time()
        iterations = int(model.fit(data, seed=fold)[-1]["step"])
        seconds = time.process_time() - start
        longer = LrmNmd(LrmNmdSettings(iterations=2 * iterations, tolerance=0))
        longer.fit(data, seed=fold)
        rows.append(
            {
                "iterations": iterations,
                "cpu_seconds": seconds,
                "at_the_stop": accuracy(model.classify(isolated.clips), isolated),
                "at_twice_that": accuracy(longer.classify(isolated.clips), isolated),
            }
        )
    table = pd.DataFrame(rows)
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string())


if __name__ == "__main__":
    main()
