"""The accuracy floors that are cheap enough to check on every commit."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import soundfile
import soxr

from helpers import ROOT, SHARED, Project, index, needs_shared, write_audio

pytestmark = pytest.mark.slow


def project_on(corpus, folder, **overlay):
    source = {corpus: {"source": str(SHARED / "corpora" / corpus)}}
    return Project(folder, {"corpus": corpus, "corpora": source} | overlay)


@needs_shared("corpora/dcase2016")
def test_dcase2016(tmp_path):
    project = project_on(
        "dcase2016",
        tmp_path,
        segments={"train": 500, "validation": 10, "test": 10},
        models=["lrm_nmd"],
        figure2={"n_ovl": [0], "n_lbl": [5]},
        scenes={"models": ["mfcc_svm"]},
    )

    def accuracy(name, **changes):
        project.run(f"reports/{name}.csv", **changes)
        return pd.read_csv(tmp_path / f"reports/{name}.csv")["accuracy"].mean()

    assert accuracy("scenes") >= 90
    trained = accuracy("figure2")
    table = pd.read_csv(tmp_path / "reports/figure2.csv")
    assert table["converged"].all()
    assert table[table["fold"] < 2]["accuracy"].mean() >= 67
    assert trained >= max(62, accuracy("figure2", lrm_nmd={"iterations": 0}) + 10)
    assert (
        len(json.loads((tmp_path / "results/dcase2016/corpus.json").read_text())["classes"]) == 11
    )


@needs_shared("corpora/dcase2016")
def test_the_cnn_converges_on_real_events(tmp_path):
    project = project_on("dcase2016", tmp_path, segments={"train": 1000, "validation": 400})
    project.run(scores := "results/dcase2016/runs/cnn/fold0/ovl50/lbl5/tr1000/scores.json")
    summary = json.loads((tmp_path / scores).read_text())
    assert summary["converged"]
    assert summary["accuracy"] >= 75


@needs_shared("corpora/dcase2016")
def test_no_two_dcase_events_pass_for_copies():
    recordings = index(SHARED / "corpora/dcase2016", pattern=r"(?P<label>[a-zA-Z]+)\d").recordings
    assert recordings["original"].nunique() == len(recordings) == 220


@needs_shared("corpora/esc10")
def test_ogg_clips_are_tied_to_their_quieter_resampled_wav_conversions(tmp_path):
    for number, path in enumerate(sorted(SHARED.glob("corpora/esc10/*/1-*.ogg"))[::2]):
        samples = soxr.resample(soundfile.read(path)[0], 44_100, 22_050) / 3
        write_audio(tmp_path / f"{number % 2}/{number}.wav", samples, 22_050)
        shutil.copy(path, tmp_path / f"{number % 2}/{number}.ogg")
    recordings = index(tmp_path).recordings
    assert list(recordings["original"]) == [p.replace(".wav", ".ogg") for p in recordings["path"]]


@needs_shared("corpora/esc10")
def test_esc10(tmp_path):
    project = project_on("esc10", tmp_path, scenes={"models": ["nmf", "tnmf", "mfcc_svm"]})
    project.run("reports/scenes.csv")
    table = pd.read_csv(tmp_path / "reports/scenes.csv")
    assert len(table) == 15
    accuracy = table.groupby("model")["accuracy"].mean()
    assert accuracy["tnmf"] > max(72.7, accuracy["nmf"] + 3)
    assert accuracy.max() >= 83


@needs_shared("corpora/dcase2016")
def test_training_from_a_table_of_incomplete_tags(tmp_path):
    script, events = ROOT / "benchmarks/own_recordings.py", SHARED / "corpora/dcase2016"
    printed = subprocess.check_output([sys.executable, script, events, tmp_path], text=True)
    figures = json.loads(printed.splitlines()[-1])
    assert figures["mean_average_precision"] >= 0.75
    assert figures["withheld_in_first_100"] >= 90
    assert figures["segment_f1"] >= 0.6


@needs_shared("corpora/esc10")
@needs_shared("corpora/dcase2016")
def test_long_recordings_with_sparse_events_and_half_of_their_tags(tmp_path):
    sources = SHARED / "corpora/esc10", SHARED / "corpora/dcase2016"
    command = [sys.executable, ROOT / "benchmarks/field_set.py", *sources, tmp_path, "--report"]
    for model, clip_map, f1, alarms in (("mil", 0.75, 0.45, 60), ("pretrained", 0.88, 0.7, 20)):
        figures = first_figures([*command, "--seeds", "11", "--keep", "--models", model])
        assert figures["clip_map"] >= clip_map
        assert figures["centred_f1"] >= f1
        assert figures["false_alarms_per_hour"] <= alarms
        assert figures["true_suspects_within_a_second"] >= 0.9


def first_figures(command):
    lines = subprocess.check_output(command, text=True).splitlines()
    return json.loads(next(line for line in lines if line.startswith("{")))


@needs_shared("corpora/finch")
def test_the_syllables_of_a_finch_are_found_to_20_ms(tmp_path):
    corpus = [SHARED / "corpora/finch" / name for name in ("audio", "train.tsv", "test.tsv")]
    script = [sys.executable, ROOT / "benchmarks/natural.py"]
    figures = first_figures([*script, *corpus, tmp_path, "--collar", "0.02", "--models", "mil"])
    assert figures["event_f1"] >= 0.93
    assert figures["count_error"] <= 0.05


@needs_shared("corpora/nips4bplus")
def test_nips4bplus(tmp_path):
    corpus = SHARED / "corpora/nips4bplus"
    entry = {"source": str(corpus / "audio"), "tags": str(corpus / "tags.csv")}
    overlay = {"corpus": "nips", "corpora": {"nips": entry}, "models": ["mil", "pretrained"]}
    Project(tmp_path, overlay).run("reports/tagging_summary.csv")
    table = pd.read_csv(tmp_path / "reports/tagging_summary.csv")
    assert (table[["clip_map", "auc"]].to_numpy() >= [[0.42, 0.89], [0.52, 0.91]]).all()
