"""What each part of `mil` is worth: accuracy on validation recordings, over four folds.

python benchmarks/mil_ablation.py results/dcase2016 --n-tr 50 --n-lbl 1 --n-ovl 100
"""

import argparse
from pathlib import Path

import numpy as np

from corpus_study import accuracy, load_cell
from weaksound.core.short_lived import keep_freed_memory
from weaksound.models.mil.spec import MilSettings
from weaksound.models.mil_network.model import MilNetwork

VARIANTS = {
    "defaults": MilSettings(),
    "no loss on steps": MilSettings(step_loss=0),
    "no augmentation": MilSettings(augmentation=0),
    "no exemplars": MilSettings(exemplar_worth=0),
}


def main() -> None:
    """Print a CSV row per variant."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    for name in ("--n-tr", "--n-lbl", "--n-ovl"):
        parser.add_argument(name, type=int, required=True)
    keep_freed_memory()
    cells = [load_cell(**vars(parser.parse_args()), fold=fold) for fold in range(4)]
    print("variant,accuracy,std")
    for name, settings in VARIANTS.items():
        scores = []
        for fold, (data, isolated) in enumerate(cells):
            (model := MilNetwork(settings)).fit(data, seed=fold)
            scores.append(accuracy(model.classify(isolated.clips), isolated))
        print(f"{name},{np.mean(scores):.1f},{np.std(scores, ddof=1):.1f}", flush=True)


if __name__ == "__main__":
    main()
