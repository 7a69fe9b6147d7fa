"""Running a trained model over its test sets, once. All that follows reads the stored scores."""

import json
from pathlib import Path

from weaksound.core.candidates import Candidates
from weaksound.core.scores import Scores, fuse, read_scores, write_scores
from weaksound.core.storage import write_text
from weaksound.core.tables import write_table
from weaksound.corpus.catalogue import locate
from weaksound.detector.timing.steps import Steps
from weaksound.models.stored import StoredModel, read_weights
from weaksound.runs.run import Run
from weaksound.runs.summary import class_table, summarise, tag_table
from weaksound.runs.tasks.mixtures import Mixtures
from weaksound.runs.tasks.recordings import Recordings
from weaksound.runs.timed_measures import timed_measures
from weaksound.store.features_file import read_grid


def score(
    run: Run, model: Path, members: list[Path], *, scores: Path, summary: Path, table: Path
) -> None:
    """Store the scores, and sum them up. A fusion combines the stored scores of its `members`."""
    corpus, tests = run.task.corpus, run.task.test_sets()
    stored, recordings = StoredModel.load(model), run.task.recordings(run.task.rows("test"))
    if members:
        found = {name: fuse([read_scores(path, name)[0] for path in members]) for name in tests}
    else:
        grids = {kind: read_grid(path) for kind, path in run.task.features.items()}
        found = {name: stored.score(test.clips, grids) for name, test in tests.items()}
    labels = {name: test.labels for name, test in tests.items()}
    has_events = corpus.tagged and found["recordings"].steps is not None
    sounds = _sounds(run.task, stored, found["recordings"]) if has_events else {}
    write_scores(scores, corpus.classes, found, labels, sounds)

    place = {"model": run.name} | run.axes
    tabulate = tag_table if corpus.tagged else class_table
    clips = tabulate(recordings, corpus.classes, found["recordings"], labels["recordings"])
    if corpus.tagged and not run.task.holds_out_time:
        clips = clips.drop(columns=["start", "end"])
    write_table(table, clips.assign(**place))

    fields = place | summarise(found, labels, tagged=corpus.tagged)
    if flags := read_weights(model, "converged"):
        fields["converged"] = all(flags.values())
    if isinstance(run.task, Mixtures) and found["mixtures"].steps is not None:
        layouts = next(iter(run.task.segments.values()))  # every kind of feature has the same
        fields |= timed_measures(layouts, found["mixtures"], stored.decoder)
    write_text(summary, json.dumps(fields, indent=2))


def _sounds(task: Recordings, model: StoredModel, scores: Scores) -> dict[str, list[Candidates]]:
    """Return each test clip's events; and, where the true ones are known, its faint candidates."""
    from weaksound.detector.scorer import Scorer  # late: no run on mixtures needs it

    rows, scorer, decoder = task.rows("test"), Scorer(model), model.decoder
    recordings, events, candidates = task.recordings(rows), [], []
    paths, truths = locate(task.corpus.root, recordings), task.true_events(rows)
    for clip, (start, end) in enumerate(recordings[["start", "end"]].to_numpy()):
        steps = Steps.of(scores, clip, start, end)
        if truths[clip] is None:
            usual, faint = scorer.candidates(paths[clip], steps, decoder), None
        else:
            usual, faint = scorer.with_faint(paths[clip], steps, decoder)
        events.append(decoder.chosen(usual))
        candidates.append(faint or Candidates.of([]))
    return {"events": events} | ({"candidates": candidates} if model.timing else {})
