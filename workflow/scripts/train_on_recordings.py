"""Train one model on whole recordings: for one fold, or on all of them."""

from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.features.reading import by_kind
from weaksound.features.training_data import from_recordings
from weaksound.models.thresholds import choose_thresholds
from weaksound.pipeline.jobs import logged
from weaksound.pipeline.train_job import save_run, train_run
from weaksound.seeds import derive_seed
from weaksound.tables import read_table, read_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    recordings, split = by_kind(snakemake.input.recordings), read_table(Path(snakemake.input.split))
    data = {
        kind: from_recordings(path, split, tagged=snakemake.params.tagged)
        for kind, path in recordings.items()
    }
    model, curve = train_run(
        snakemake.wildcards.model,
        snakemake.params.settings,
        data,
        recordings=recordings,
        members=snakemake.input.members,
        seed=derive_seed(snakemake.params.seed, "train", snakemake.wildcards.get("fold", "final")),
        device=snakemake.params.device,
    )
    if paths := snakemake.input.get("held_out"):
        held_out, shape = read_tables(map(Path, paths)), (-1, len(model.classes))
        scores, tags = (held_out[name].to_numpy().reshape(shape) for name in ("score", "tagged"))
        model.thresholds = choose_thresholds(scores, tags)
    save_run(model, curve, Path(snakemake.output.model), Path(snakemake.output.curve))
