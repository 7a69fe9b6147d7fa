"""Draw what verdict_gain.py printed, a panel per file. A file's name is its panel's title.

python benchmarks/verdict_plot.py verdicts.png "Seed 0.csv" "NIPS4Bplus.csv"
"""

import sys
from pathlib import Path

import pandas as pd

from weaksound.figures.style import TEXT_WIDTH, new_figure, save

TITLES = {"page": "The page's questions", "random": "Random moments"}


def main() -> None:
    """Plot the gain in clip mAP against the number of verdicts."""
    picture, *tables = map(Path, sys.argv[1:])
    figure = new_figure(TEXT_WIDTH, 2.6, "Simulated verdicts, with half of the tags withheld")
    row = figure.subplots(1, len(tables), sharey=True, squeeze=False)[0]
    for axes, path in zip(row, tables, strict=True):
        table = pd.read_csv(path)
        start = table["clip_map"][0]
        for moments, title in TITLES.items():
            own = table[table["moments"].isin(["none", moments])]
            axes.plot(own["verdicts"], own["clip_map"] - start, "o-", label=title)
        axes.set(title=f"{path.stem}\nfrom {start:.2f}", xlabel="Verdicts")
    row[0].set_ylabel("Gain in clip mAP")
    figure.legend(
        *row[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    save(figure, picture)


if __name__ == "__main__":
    main()
