"""Draw what search.py printed, a panel per file. A file's name is its panel's title.

python benchmarks/search_plot.py search.png "Field sets.csv" "NIPS4Bplus.csv"
"""

import sys
from pathlib import Path

import pandas as pd

from weaksound.figures.style import TEXT_WIDTH, new_figure, save

TITLES = {"page": "The page's questions", "random": "Random moments"}


def main() -> None:
    """Plot the median clip mAP against the number of answers, over the range of the runs."""
    picture, *tables = map(Path, sys.argv[1:])
    figure = new_figure(TEXT_WIDTH, 2.6, "From one exemplar a class, with simulated answers")
    row = figure.subplots(1, len(tables), squeeze=False)[0]
    for axes, path in zip(row, tables, strict=True):
        table = pd.read_csv(path)
        for questions, title in TITLES.items():
            runs = table[table["questions"] == questions].groupby("answers_per_class")["clip_map"]
            axes.plot(runs.median(), "o-", label=title)
            axes.fill_between(runs.min().index, runs.min(), runs.max(), alpha=0.2, linewidth=0)
        axes.set(title=path.stem, xlabel="Answers for each class", xticks=runs.min().index)
    row[0].set_ylabel("Clip mAP on new recordings")
    legend = row[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=2, frameon=False)
    save(figure, picture)


if __name__ == "__main__":
    main()
