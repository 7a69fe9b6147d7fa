"""Running a trained model over its test sets, once. All that follows reads the stored scores."""

import json
from pathlib import Path

from weaksound.core.scores import fuse, read_scores, write_scores
from weaksound.core.storage import write_text
from weaksound.core.tables import write_table
from weaksound.evaluation.runs import class_table, summarise, tag_table
from weaksound.features.reading import read_grid
from weaksound.jobs.run import Run
from weaksound.models.stored import StoredModel, read_weights


def score(
    run: Run, model: Path, members: list[Path], *, scores: Path, summary: Path, table: Path
) -> None:
    """Store the scores, and sum them up. A fusion combines the stored scores of its `members`."""
    corpus, tests = run.task.corpus, run.task.test_sets()
    if members:
        found = {name: fuse([read_scores(path, name)[0] for path in members]) for name in tests}
    else:
        stored = StoredModel.load(model)
        grids = {kind: read_grid(path) for kind, path in run.task.features.items()}
        found = {name: stored.score(test.clips, grids) for name, test in tests.items()}
    labels = {name: test.labels for name, test in tests.items()}
    write_scores(scores, corpus.classes, found, labels)

    place = {"model": run.name} | run.axes
    recordings = corpus.recordings.iloc[run.task.rows("test")].reset_index(drop=True)
    tabulate = tag_table if corpus.tagged else class_table
    clips = tabulate(recordings, corpus.classes, found["recordings"], labels["recordings"])
    write_table(table, clips.assign(**place))

    fields = place | summarise(found, labels, tagged=corpus.tagged)
    if flags := read_weights(model, "converged"):
        fields["converged"] = all(flags.values())
    write_text(summary, json.dumps(fields, indent=2))
