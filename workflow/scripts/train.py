"""Train one model on weakly labelled segments."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.features.reading import by_kind
from weaksound.features.training_data import from_segments
from weaksound.pipeline.jobs import logged
from weaksound.pipeline.train_job import save_run, train_run
from weaksound.seeds import derive_seed
from weaksound.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    wildcards, split = snakemake.wildcards, read_table(Path(snakemake.input.split))
    recordings, labels = by_kind(snakemake.input.recordings), Path(snakemake.input.labels)
    data = {
        kind: from_segments(path, labels, recordings[kind], split, n_tr=int(wildcards.n_tr))
        for kind, path in by_kind(snakemake.input.segments).items()
    }
    cell = wildcards.fold, wildcards.n_ovl, wildcards.n_lbl, wildcards.n_tr
    model, curve = train_run(
        wildcards.model,
        snakemake.params.settings,
        data,
        recordings=recordings,
        members=snakemake.input.members,
        seed=derive_seed(snakemake.params.seed, "train", *cell),
        device=snakemake.params.device,
    )
    save_run(model, curve, Path(snakemake.output.model), Path(snakemake.output.curve))
