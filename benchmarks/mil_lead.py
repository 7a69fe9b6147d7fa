"""`mil` against the best baseline of each cell, from a study's finished runs, as Markdown.

    python benchmarks/mil_lead.py results/dcase2016

The best is picked on the test recordings, which favours it. Beside `mil` at 2,000 segments stands
the CNN of Figure 2, which has 10,000.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np

from weaksound.core.clips import Array
from weaksound.evaluation.bootstrap import interval, resample_cells
from weaksound.evaluation.results import read_decisions

BASELINES, OURS = ("exemplar", "lrm_nmd", "cnn"), ("mil_no_exemplars", "mil")
CELLS = list(product((50, 2000), (5, 1), (0, 100)))


def _shown(samples: Array, sign: str = "") -> str:
    value, low, high = interval("value", samples).values()
    return f"{value:{sign}.1f} [{low:z.0f}, {high:z.0f}]".replace("-", "−")


def main() -> None:
    """Print a row per cell, and the mean lead."""
    runs, tables = Path(sys.argv[1], "runs"), []
    for model, (n_tr, n_lbl, n_ovl) in product(BASELINES + OURS, CELLS):
        size = 10_000 if (model, n_tr) == ("cnn", 2000) else n_tr
        tables += sorted(runs.glob(f"{model}/fold*/ovl{n_ovl}/lbl{n_lbl}/tr{size}/predictions.csv"))
    summaries = [table.with_name("scores.json") for table in tables]
    predictions = read_decisions(tables, summaries).replace({"n_tr": {10_000: 2000}})
    cells, samples = resample_cells(predictions, np.random.default_rng(0))
    assert cells["recordings"].nunique() == 1, "some models have run on fewer folds"
    column = {tuple(cell[:4]): own for cell, own in zip(cells.to_numpy(), samples.T, strict=True)}
    leads = []
    for cell in CELLS:
        best = max((column[model, *cell] for model in BASELINES), key=lambda own: own[0])
        leads.append(column["mil", *cell] - best)
        values = [f"{column[model, *cell][0]:.1f}" for model in BASELINES + OURS]
        print("|", " | ".join([*(f"{n:,}" for n in cell), *values, _shown(leads[-1], "+")]), "|")
    print("Mean lead:", _shown(np.mean(leads, axis=0)))


if __name__ == "__main__":
    main()
