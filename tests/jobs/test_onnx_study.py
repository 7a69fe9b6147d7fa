"""`pretrained` on an ONNX file: training, `predict`, a survey and a search."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

import weaksound
from field import FIELD_RATE, scene, write_field, write_season
from helpers import ENV, build, code_blocks, settings_with, write_audio
from listening import answer, build_review, write_exemplar, write_unheard
from onnx_network import RATE, SETTINGS, write_network
from weaksound.cli.main import main
from weaksound.core.errors import InputError
from weaksound.study.plan import RunKey
from weaksound.study.steps import features

MODEL, KEY = "results/mine/final/pretrained.h5", RunKey("pretrained")
STUDY = {"models": ["pretrained"], "pretrained": SETTINGS | {"hop": 0.5}, "folds": 1}
SEASON = {(1, "dog"), (2, "gate"), (3, "rain")}
"""The events in the first three files of `write_season`."""


def tagged_study(folder):
    write_network(folder / "net.onnx")
    overlay, _ = write_field(folder, count=30, seconds=6)
    return overlay | STUDY


def night(rate=FIELD_RATE):
    return write_audio(Path("night.wav"), scene([(2, "dog"), (9, "gate")], 14, 999, rate), rate)


def events_of(model, audio):
    return [(round(onset), label) for onset, _, label in weaksound.load_model(model).events(audio)]


def events_in(table):
    return set(zip(table["onset"].round(), table["class"], strict=True))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("onnx"))
        build(overlay := tagged_study(folder), KEY, KEY._replace(fold=0))
    return folder, overlay


@pytest.fixture
def kept(trained, here):
    """The model's file alone, in an empty folder."""
    return shutil.copy(trained[0] / MODEL, "kept.h5")


def test_the_model_predicts_with_only_its_own_file_and_the_runtime(kept, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert events_of(kept, night()) == [(2, "dog"), (9, "gate")]
    write_season(Path("season"), files=3)
    printed = []
    for jobs in ("1", "2"):
        assert main(["predict", kept, "season", "--events", "--jobs", jobs]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] != ""
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match="kept.h5: an ONNX encoder needs onnxruntime"):
        weaksound.load_model(kept)


def test_a_recording_needs_no_higher_rate_than_the_encoder_has(kept):
    assert RATE < FIELD_RATE
    assert events_of(kept, night(RATE)) == [(2, "dog"), (9, "gate")]
    with pytest.raises(InputError, match="the model listens up to 7500 Hz"):
        events_of(kept, night(8000))


def test_the_model_surveys_with_only_its_own_file(kept):
    write_season(Path("season"), files=3)
    overlay = {"corpus": "own", "corpora": {"own": {"archive": "season"}}}
    build(overlay | {"survey": {"model": kept}}, "reports/detections.csv")
    assert events_in(pd.read_csv("results/own/reports/detections.csv")) == SEASON


def test_changed_weights_redo_the_features(trained, here):
    shutil.copytree(trained[0], here, dirs_exist_ok=True)
    write_network()
    fold = RunKey("pretrained", 0)
    assert build(trained[1], fold) == []
    write_network(seed=1)
    ran = build(trained[1], fold)
    assert ran == ["fetch_encoder", "recording_features", "join_recordings", "train", "score"]
    new = weaksound.load_model("results/mine/tagging/pretrained/fold0/model.h5")
    assert new.model.fingerprints != weaksound.load_model(MODEL).model.fingerprints


def test_a_setting_for_another_sort_of_encoder_is_named(trained, here, caplog):
    shutil.copytree(trained[0], here, dirs_exist_ok=True)
    build(trained[1] | {"pretrained": STUDY["pretrained"] | {"layers": 2}}, RunKey("pretrained", 0))
    assert "the linear model on net.onnx, which ignores your layers" in caplog.text


def test_it_searches_from_exemplars_alone(here):
    write_network()
    truth = write_unheard(here / "season")
    write_exemplar("dog")
    write_exemplar("gate")
    Path("verdicts.csv").touch()
    entry = {"archive": "season", "exemplars": "exemplars", "verdicts": "verdicts.csv"}
    overlay = STUDY | {"corpus": "mine", "corpora": {"mine": entry}, "review": {"questions": 6}}
    study = settings_with(overlay)
    (kind,) = study.feature_kinds("pretrained", whole_recordings=True)
    features.fetch_encoder(study, kind).execute()
    _, questions = build_review(overlay)
    assert answer(questions, truth)["present"].tolist() == [True] * 6
    build_review(overlay)
    Path("net.onnx").unlink()
    assert events_of(MODEL, night()) == [(2, "dog"), (9, "gate")]


def test_the_settings_in_the_docs_are_valid():
    overlays = [yaml.safe_load(block) for block in code_blocks("docs/encoders.md", "yaml")]
    forms = [form for own in overlays for form in settings_with(own).feature_forms.values()]
    described = {
        (form.options["encoder_rate"], form.options["window"], form.options["output"])
        for form in forms
        if form.features in ("onnx_file", "named_tflite")
    }
    assert described >= {(48_000, 3, 545), (32_000, 5, "embedding")}


@pytest.mark.slow
def test_the_commands_train_add_a_searched_class_and_survey(here):
    def command(*arguments):
        python = [sys.executable, "-c", "from weaksound.cli.main import main; main()"]
        done = subprocess.run([*python, *arguments], env=ENV, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    overlay = tagged_study(here)
    tags = pd.read_csv("tags.csv").fillna("")
    tags["tags"] = tags["tags"].str.replace("gate", "").str.strip("|")
    tags.to_csv("tags.csv", index=False)
    write_exemplar("gate")
    write_season(here / "season", files=3)
    overlay["corpora"]["mine"] |= {"exemplars": "exemplars", "archive": "season"}
    Path("my.yaml").write_text(yaml.safe_dump(overlay))
    command("run", MODEL, "--cores", "1", "--configfile", "my.yaml")
    shutil.copy(MODEL, "kept.h5")
    shutil.rmtree("results")
    Path("net.onnx").unlink()
    command("survey", "kept.h5", "season", "--cores", "1")
    assert events_in(pd.read_csv("reports/detections.csv")) == SEASON
