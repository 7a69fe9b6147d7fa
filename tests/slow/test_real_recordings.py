"""The accuracy floors that are cheap enough to check on every commit."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

import weaksound
from helpers import ENV, ROOT, SHARED, Project, index, needs_shared, write_audio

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
    assert accuracy["tnmf"] > 72.7
    assert accuracy["tnmf"] >= accuracy["nmf"] + 3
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
    sources, folder = (SHARED / "corpora/esc10", SHARED / "corpora/dcase2016"), tmp_path / "set"
    script = ROOT / "benchmarks/make_field_set.py"
    subprocess.check_call([sys.executable, script, *sources, folder, "--seed", "11"])
    entry = {"source": "recordings", "tags": "tags.csv"}
    taught, new = (
        pd.read_csv(folder / f"{name}.tsv", sep="\t").dropna() for name in ("recordings", "new")
    )
    for name, clip_map, f1, alarms in (("mil", 0.75, 0.45, 60), ("pretrained", 0.88, 0.7, 20)):
        Project(folder, {"corpus": "field", "corpora": {"field": entry}, "models": name}).run()
        file = folder / f"results/field/final/{name}.h5"
        assert (
            evaluated(file, folder / "new", "--truth", folder / "new.tsv")["clip_map"] >= clip_map
        )
        model = weaksound.load_model(file)
        assert centred_f1(model, folder / "new", new) >= f1
        quiet = [len(model.events(path)) for path in (folder / "quiet").iterdir()]
        assert 60 * np.mean(quiet) <= alarms  # each lasts a minute
        suspects = pd.read_csv(folder / "reports/suspects.csv")[
            ["path", "class", "seconds"]
        ].to_numpy()
        true = [row for row in suspects if len(events_near(taught, *row, within=np.inf))]
        assert np.mean([len(events_near(taught, *row, within=1)) > 0 for row in true]) >= 0.9


def evaluated(model, *arguments):
    command = ["weaksound", "evaluate", model, *arguments, "--json"]
    return json.loads(subprocess.check_output(command, cwd=model.parent, env=ENV, text=True))


def events_near(truth, name, label, at, within):
    events = truth[(truth["filename"] == name) & (truth["event_label"] == label)]
    return events.index[(events["onset"] - within <= at) & (at <= events["offset"] + within)]


def centred_f1(model, audio, truth):
    """Count a detection if it is centred near an event of its class that no other has claimed."""
    found = [
        (path.name, *event) for path in sorted(audio.iterdir()) for event in model.events(path)
    ]
    claimed = set()
    for name, onset, offset, label in found:
        near = events_near(truth, name, label, (onset + offset) / 2, within=0.5)
        claimed |= set(near.difference(claimed)[:1])
    return 2 * len(claimed) / (len(found) + len(truth))


@needs_shared("corpora/finch")
def test_the_syllables_of_a_finch_are_found_to_20_ms(tmp_path):
    corpus, model = SHARED / "corpora/finch", "results/finch/final/mil.h5"
    entry = {"source": str(corpus / "audio"), "annotations": str(corpus / "train.tsv")}
    Project(tmp_path, {"corpus": "finch", "corpora": {"finch": entry}}).run(model)
    names = pd.read_csv(corpus / "test.tsv", sep="\t")["filename"].unique()
    files = [corpus / "audio" / name for name in names]
    figures = evaluated(
        tmp_path / model, *files, "--truth", corpus / "test.tsv", "--collar", "0.02"
    )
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
