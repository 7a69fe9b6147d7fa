"""A sweep's jobs and reports, without Snakemake."""

from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.text import Text

from helpers import QUICK, build, jobs_of, settings_with, tone, write_audio, write_events
from weaksound.core.errors import InputError
from weaksound.paper import sweep_figure
from weaksound.study.steps import reports

REPORTS = Path("results/mine/reports")


@pytest.fixture
def events(here):
    write_events(here / "events", dict.fromkeys("abc", 8))
    return QUICK | {
        "corpus": "mine",
        "corpora": {"mine": {"source": "events"}},
        "folds": 1,
        "models": ["lrm_nmd", "exemplar"],
        "segments": {"events": 3, "train": 12, "validation": 6, "test": 4},
        "comparison": {"n_ovl": 0, "n_lbl": 1, "n_tr": 12},
    }


@pytest.fixture
def drawn(monkeypatch):
    """The texts of the sweep's figure."""
    texts, save = [], sweep_figure.save

    def noting(figure, *paths):
        save(figure, *paths)
        texts.extend(text.get_text() for text in figure.findobj(Text))

    monkeypatch.setattr(sweep_figure, "save", noting)
    return texts


def added_jobs(overlay, sweep):
    """Count the jobs that a sweep needs beyond those of the comparison, but for its table."""
    study = settings_with(overlay | {"sweep": sweep})
    shared = {job.products[0] for job in jobs_of(study, "reports/comparison.csv")}
    jobs = jobs_of(study, "reports/sweep.csv")[:-1]
    return Counter(job.rule for job in jobs if job.products[0] not in shared)


RUNS = {"train": 2, "score": 2}


@pytest.mark.parametrize(
    ("sweep", "added"),
    [
        ({"lrm_nmd.sparsity": [5, "5.0", 1]}, {"train": 1, "score": 1}),
        ({"labels": {"omission": ["random", "quietest"]}}, RUNS | {"label": 1}),
        ({"segments.events": [3, 2]}, RUNS | {"draw": 1, "label": 1, "segment_features": 1}),
        (
            {"features.bands": [40, 30]},
            RUNS | {"recording_features": 1, "join_recordings": 1, "segment_features": 1},
        ),
        (
            {"labels.omission": ["random", "quietest"], "lrm_nmd.sparsity": [5, 1]},
            {"label": 1, "train": 4, "score": 4},
        ),
        (
            {"comparison.n_tr, labels.omission": [[12, "random"], [6, "quietest"]]},
            RUNS | {"label": 1},
        ),
    ],
)
def test_a_sweep_adds_only_the_jobs_that_its_settings_change(events, sweep, added):
    assert added_jobs(events, sweep) == added


def test_a_sweep_may_add_a_block_that_the_study_lacks(events, here):
    write_audio(here / "noise/rain.wav", tone(300))
    added = added_jobs(events, {"segments.background": ["null", {"source": "noise"}]})
    assert added == RUNS | {"index_backgrounds": 1, "draw": 1, "label": 1, "segment_features": 1}


def test_the_reports_of_a_sweep_hold_what_separate_studies_give(events, drawn):
    overlay = events | {"sweep": {"features.bands": [40, 30], "lrm_nmd.tolerance": [0.00001, 0.9]}}
    overlay["lrm_nmd"] = QUICK["lrm_nmd"] | {"iterations": 10}
    build(overlay, "reports/sweep.pdf")
    assert build(overlay, "reports/sweep.pdf") == []
    apart = overlay | {"study": "apart", "features": {"bands": 30}, "sweep": {}}
    apart["lrm_nmd"] = overlay["lrm_nmd"] | {"tolerance": 0.9}
    build(apart, "reports/comparison.csv")
    expected, table = (
        pd.read_csv(path)
        for path in ("results/apart/reports/comparison.csv", REPORTS / "sweep.csv")
    )
    assert list(table) == [*expected, "features.bands", "lrm_nmd.tolerance"]
    pd.testing.assert_frame_equal(table[-2:][list(expected)].reset_index(drop=True), expected)

    cells = pd.read_csv(REPORTS / "sweep_intervals.csv")
    assert list(cells["converged"][cells["model"] == "lrm_nmd"]) == [False, True] * 2
    accuracy = cells.set_index(["model", "features.bands", "lrm_nmd.tolerance"])["accuracy"]
    pairs = pd.read_csv(REPORTS / "sweep_differences.csv").dropna(subset="n_tr")
    assert len(pairs) == 4 + 4 + 4
    for pair in pairs.to_dict("records"):
        cell = pair["model"], pair["features.bands"], pair["lrm_nmd.tolerance"]
        other = (
            pair["baseline"],
            pair["baseline_features.bands"],
            pair["baseline_lrm_nmd.tolerance"],
        )
        assert sum(ours != theirs for ours, theirs in zip(cell, other, strict=True)) == 1
        assert pair["difference"] == pytest.approx(accuracy[cell] - accuracy[other], abs=0.02)
    assert "1e-05" in (REPORTS / "sweep.tex").read_text()
    assert {"features.bands", "lrm_nmd.tolerance 0.9", "Still improving at its cap"} <= set(drawn)
    assert "unlike the paper: 3 events a segment" in " ".join(drawn).replace("\n", " ")


def test_a_background_is_swept_and_its_name_stays_text(events, here, drawn):
    for number in range(3):
        write_audio(here / f"=$x_{{$/{number}.wav", tone(300 + 900 * number, 1, seed=number))
    overlay = events | {"models": ["exemplar"], "measure": "mixture_map"}
    overlay["sweep"] = {
        "segments.background.source": ["=$x_{$"],
        "segments.background.snr_db": [-5, [0, 20]],
    }
    assert build(overlay, "reports/sweep.pdf").count("draw") == 2
    table = pd.read_csv(REPORTS / "sweep.csv")
    assert list(table["segments.background.source"]) == ["'=$x_{$"] * 2
    assert list(table["segments.background.snr_db"]) == ["-5", "[0.0, 20.0]"]
    assert r"=\$x\_\{\$" in (REPORTS / "sweep.tex").read_text()
    assert {"=$x_{$", "Mean average precision"} <= set(drawn)


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"segments.event": [2]}, "segments.event: unknown key; did you mean 'events'"),
        ({"lrm_mnd.sparsity": [2]}, "lrm_mnd: unknown key; did you mean 'lrm_nmd'"),
        ({"segments.events": [2, 0]}, "segments.events: should be greater than .* not 0"),
        ({"segments.events": []}, "segments.events has no values"),
        ({"segments.events.x": [1]}, "segments.events: should be a valid integer"),
        ({"segments.background.snr_db": [0]}, "segments.background.source: is missing"),
        ({"folds": [1, 2]}, "folds cannot be swept"),
        ({"../x": [1]}, "'../x' is no setting's name"),
        ({"seed, cnn.patience": [[1, 2], 3]}, "should be a list of 2, not 3"),
        ({"cnn": [{}], "cnn.patience": [1]}, "cnn.patience is swept twice"),
        ({"seed": list(range(1001))}, "1001 combinations"),
        ({"segments.train": [5]}, "with segments.train 5: comparison.n_tr: 12 is above"),
        ({}, "no setting is swept"),
    ],
)
def test_a_bad_sweep_is_refused_in_one_line(events, sweep, message):
    with pytest.raises(InputError, match=f"^sweep: .*{message}[^\n]*$"):
        jobs_of(settings_with(events | {"sweep": sweep}), "reports/sweep.csv")


def test_a_figure_says_where_the_protocol_is_not_the_papers():
    def title(**overlay):
        return reports.plot_figure(settings_with(overlay), "figure2").arguments["corpus"]

    assert title() == "NAR"
    assert title(segments={"events": 8}, labels={"omission": "quietest"}) == (
        "NAR (unlike the paper: 8 events a segment, labels.omission quietest)"
    )
