"""Score one trained model on its fold's test recordings, and on test mixtures if given."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from weaksound.corpus.catalogue import Corpus
from weaksound.evaluation.scoring import classify_test_recordings, score_test_mixtures
from weaksound.features.reading import by_kind
from weaksound.models.stored import StoredModel
from weaksound.pipeline.jobs import logged
from weaksound.storage import write_text
from weaksound.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    model = StoredModel.load(Path(snakemake.input.model))
    predictions = classify_test_recordings(
        model,
        Corpus.load(Path(snakemake.input.recordings), Path(snakemake.input.corpus)),
        by_kind(snakemake.input.features),
        read_table(Path(snakemake.input.split)),
    )
    axes = [axis for axis in ("fold", "n_tr", "n_lbl", "n_ovl") if snakemake.wildcards.get(axis)]
    run = {"model": model.name} | {axis: int(snakemake.wildcards[axis]) for axis in axes}
    correct = predictions["label"] == predictions["predicted"]
    scores = {"accuracy": 100 * int(correct.sum()) / len(correct)}
    if segments := snakemake.input.get("segments"):
        scores["mixture_map"] = score_test_mixtures(model, by_kind(segments))
    if model.converged is not None:
        scores["converged"] = model.converged
    write_table(Path(snakemake.output.predictions), predictions.assign(**run))
    write_text(Path(snakemake.output.scores), json.dumps(run | scores, indent=2))
