"""The estimate of what a study costs, and the lines that give it."""

import logging
import re

import pytest

from helpers import settings_with, tone, write_audio
from weaksound.study import budget
from weaksound.study.corpus_size import CorpusSize, size_of
from weaksound.study.plan import RunKey
from weaksound.study.progress import Progress

TRAIN = ("train", (("task", "runs"), ("model", "cnn"), ("place", "fold0/ovl0/lbl5/tr10000")))
TABLE = ("aggregate", (("table", "figure2"),))
MINE = {"corpus": "mine", "corpora": {"mine": {"source": "events"}}}


def following(overlay, jobs):
    """Return a function that passes on one of Snakemake's events, and returns the new lines."""
    lines = []
    progress = Progress(settings_with(overlay), lambda: jobs, lines.append)

    def send(event):
        lines.clear()
        progress.handle(logging.makeLogRecord({"event": event}))
        return list(lines)

    return send


def test_progress_counts_work_and_not_jobs(here):
    second = ("train", (*TRAIN[1][:2], ("place", "fold1/ovl0/lbl5/tr10000")))
    jobs = [TRAIN, second, TABLE]
    send = following({"corpus": "synthetic"}, jobs)
    (cost,) = send("run_info")
    assert re.fullmatch(r"These jobs need about [\d.]+ core-hours .* and [\d.]+ MB of disk\.", cost)
    jobs.remove(TABLE)
    assert send("progress") == []
    jobs.remove(TRAIN)
    assert send("progress")[0].startswith("About 50% of the work is done")
    jobs.clear()
    assert send("run_info") == [cost]  # as at the end of a dry run


def test_an_assumed_corpus_is_said_to_be_so_and_corrected_by_the_index(here):
    send = following({}, [TRAIN, TABLE])
    assert "not here yet" in send("run_info")[0]
    (here / "results/nar").mkdir(parents=True)
    (here / "results/nar/audio.csv").write_text("path,seconds\na.wav,4\nb.wav,6\n")
    (line,) = send("progress")
    assert re.fullmatch(r"These jobs need about 1\.\d core-hours on a CPU, and .* of disk\.", line)


def test_a_folder_is_measured_by_its_headers_before_it_is_indexed(here):
    for name, seconds in (("a/1", 0.2), ("b/1", 0.6)):
        write_audio(here / f"events/{name}.wav", tone(500, seconds))
    (here / "events/b/broken.wav").write_text("no sound")
    assert size_of(settings_with(MINE)) == (3, pytest.approx(0.4), False)


def test_heavy_jobs_of_unknown_cost_are_named_and_give_no_share(here):
    (here / "season").mkdir()
    entry = {"synthetic": {"archive": "season"}}
    jobs = [TABLE, ("archive_features", (("branch", "1"),))]
    send = following({"corpus": "synthetic", "corpora": entry}, jobs)
    assert "not counting 1 whose cost" in send("run_info")[0]
    jobs.remove(TABLE)
    assert send("progress") == []


def test_a_snakemake_that_does_not_list_its_jobs_costs_one_line_and_no_run(here):
    send = following({}, None)
    assert "cannot be estimated" in send("run_info")[0]
    assert send("run_info") == send("progress") == []


@pytest.mark.parametrize(
    ("key", "measured_seconds"),
    [(RunKey("lrm_nmd", 0, 0, 5, 200), 3.8), (RunKey("cnn", 0, 100, 5, 400), 13)],
)
def test_the_demos_runs_are_estimated_within_a_factor_of_two(key, measured_seconds):
    study = settings_with({"cnn": {"max_segments": 1500}})
    seconds = budget.training_work(study, CorpusSize(400, 0.45), key).seconds
    assert 0.5 < seconds / measured_seconds < 2
