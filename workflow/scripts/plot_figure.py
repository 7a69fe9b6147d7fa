"""Draw Figure 1 or 2; on NAR, with the paper's values."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from weaksound.evaluation.published import beside_paper, published
from weaksound.figures.accuracy import plot_accuracy
from weaksound.figures.style import save
from weaksound.pipeline.jobs import logged
from weaksound.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    number = int(snakemake.wildcards.figure.removeprefix("figure"))
    scores, paper = read_table(Path(snakemake.input.scores)), None
    if path := snakemake.output.get("paper"):
        paper = published(number)
        write_table(Path(path), beside_paper(scores, paper))
        if number == 1:  # the paper's Figure 1 has no overlap
            paper = paper[paper["n_ovl"].isin(scores["n_ovl"])]
    reference = [json.loads(Path(path).read_bytes()) for path in snakemake.input.reference]
    figure = plot_accuracy(
        scores,
        "n_tr" if number == 1 else "n_ovl",
        corpus=snakemake.params.title,
        reference=pd.DataFrame(reference) if reference else None,
        paper=paper,
    )
    save(figure, snakemake.output.pdf, snakemake.output.png)
