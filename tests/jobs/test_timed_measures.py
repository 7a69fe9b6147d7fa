"""What a run on mixtures says about times, and what `inspect` makes of its files."""

import json
import re
from contextlib import chdir

import h5py
import numpy as np
import pandas as pd
import pytest
import soundfile

import weaksound
from helpers import QUICK, ROOT, build, write_events
from weaksound.cli.main import main
from weaksound.core.scores import read_scores

RUN = "results/mine/runs/{}/fold0/ovl0/lbl2/tr12"
SEGMENTS = "results/mine/features/mel/fold0/ovl0.h5"
TIMED = ["event_f1", "psds1", "psds2"]
OVERLAY = QUICK | {
    "corpus": "mine",
    "corpora": {"mine": {"source": "events"}},
    "folds": 1,
    "models": ["mfcc_gmm", "lrm_nmd"],
    "segments": {"events": 3, "train": 12, "validation": 8, "test": 5},
    "comparison": {"n_ovl": 0, "n_lbl": 2, "n_tr": 12},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("timed")):
        write_events(folder / "events", dict.fromkeys("abc", 8))
        build(OVERLAY, "reports/comparison.csv", "reports/comparison_intervals.csv")
        assert main(["inspect", SEGMENTS, "--set", "test", "--export", "out"]) == 0
    return folder


@pytest.fixture(autouse=True)
def _inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_a_runs_timed_measures_are_those_of_evaluate_on_its_exported_segments(capsys):
    model = f"{RUN.format('lrm_nmd')}/model.h5"
    assert main(["evaluate", model, "out", "--truth", "out/test_timed.tsv", "--json"]) == 0
    expected = json.loads(capsys.readouterr().out)
    table = pd.read_csv("results/mine/reports/comparison.csv", index_col="model")[TIMED]
    assert table.loc["lrm_nmd"].tolist() == pytest.approx([expected[n] for n in TIMED], abs=1e-3)
    assert table.loc["lrm_nmd", "event_f1"] > 0.3
    assert table.loc["mfcc_gmm"].isna().all()


def test_exported_training_segments_have_the_labels_that_were_kept():
    assert main(["inspect", SEGMENTS, "--export", "train"]) == 0
    weak, timed, durations = (
        pd.read_csv(f"train/train_{kind}.tsv", sep="\t") for kind in ("weak", "timed", "durations")
    )
    with h5py.File("results/mine/labels/fold0/lbl2.h5") as file:
        kept = [",".join(np.array(list("abc"))[row]) for row in file["train/tags"][:]]
    assert list(weak["event_labels"]) == kept
    assert list(timed) == ["filename", "onset", "offset", "event_label"]
    assert len(timed) == 3 * 12
    seconds = [soundfile.info(f"train/{name}").duration for name in weak["filename"]]
    assert seconds == pytest.approx(list(durations["duration"]), abs=1e-5)


def test_activations_sum_to_the_scores_and_are_drawn(folder, capsys):
    path = f"{RUN.format('lrm_nmd')}/model.h5"
    seconds, activations = weaksound.load_model(path).activations("out/test_0.wav")
    scores, _ = read_scores(folder / RUN.format("lrm_nmd") / "scores.h5", "mixtures")
    totals = activations.sum(axis=0)
    np.testing.assert_allclose(totals / (1 + totals), scores.presence[0], atol=1e-3)
    np.testing.assert_allclose(np.diff(seconds), 0.01)
    assert main(["inspect", path, "--activations", "out/test_0.wav"]) == 0
    assert (folder / "activations.png").exists()
    other = f"{RUN.format('mfcc_gmm')}/model.h5"
    assert main(["inspect", other, "--activations", "out/test_0.wav"]) == 1
    assert "mfcc_gmm has no activations" in capsys.readouterr().err


@pytest.mark.parametrize("table", ["intervals", "differences"])
def test_intervals_and_their_latex_show_a_run_that_did_not_converge(folder, table):
    stem = folder / f"results/mine/reports/comparison_{table}"
    flags = pd.read_csv(stem.with_suffix(".csv"), dtype=str, keep_default_na=False)["converged"]
    assert list(flags) == {"intervals": ["", "False"], "differences": ["False"]}[table]
    assert re.search(r"& converged \\\\.*& False \\\\", stem.with_suffix(".tex").read_text(), re.S)


def test_the_docs_promise_just_what_the_scores_of_mixtures_hold():
    paragraph = (ROOT / "docs/files.md").read_text().split("**Scores**")[1].split("\n\n")[0]
    always, only_with_tags = paragraph.split("For a tagged corpus")
    with h5py.File(f"{RUN.format('lrm_nmd')}/scores.h5") as file:
        held = {*file, *file["mixtures"], *file["mixtures"].attrs}
    assert set(re.findall(r"`(\w+)`", always)) <= held
    assert "`events`" in only_with_tags


def test_evaluate_does_not_deny_a_file_that_was_only_left_unnamed(caplog):
    model = f"{RUN.format('lrm_nmd')}/model.h5"
    assert main(["evaluate", model, "out/test_0.wav", "--truth", "out/test_weak.tsv"]) == 0
    assert "'test_1.wav' is not among the audio that was given" in caplog.text
    assert "is not in" not in caplog.text
