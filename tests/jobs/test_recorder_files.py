"""A survey of files as recorders leave them: on the true clock, and with the true effort."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from field import FIELD_RATE, scene
from helpers import build, settings_with, write_audio
from listening import write_exemplar, write_unheard
from recorder_files import BUFFER, TRIGGERED, as_integers, triggered, write_wav
from weaksound.audio import channels, containers
from weaksound.cli.main import main
from weaksound.detector.search.lesson import read_taught
from weaksound.labels.answer_table import AnswerTable
from weaksound.server.catalogue import Catalogue
from weaksound.server.known import Known
from weaksound.server.tables import Tables
from weaksound.store.filling import Filler
from weaksound.study.plan import RunKey
from weaksound.study.verdicts import ledger_of
from weaksound.survey.findings import findings_in

pytestmark = pytest.mark.slow

SEARCH = {"archive": "season", "exemplars": "exemplars", "verdicts": "verdicts.csv"}
STUDY = {"corpus": "mine", "models": ["mil"], "mil": {"dimensions": 32}}
RESULTS = Path("results/mine")
SOUND = scene([(1, "dog")], 4 * BUFFER / FIELD_RATE, 1)
STORED, HEARD = triggered(9, SOUND, 20, SOUND[::-1].repeat(2)[:BUFFER], 5)
BARK = (10 * BUFFER - 244) / FIELD_RATE + 1
HISS = np.random.default_rng(0).normal(0, 0.2, len(SOUND))


def search(**entry):
    return STUDY | {"corpora": {"mine": SEARCH | entry}}


def survey(model, **entry):
    """Return the findings by file name."""
    overlay = {"corpus": "mine", "corpora": {"mine": {"archive": "season"} | entry}}
    build(overlay | {"survey": {"model": model}}, "archive/findings/1.jsonl")
    return {
        Path(found.path).stem: found for found in findings_in(RESULTS / "archive/findings/1.jsonl")
    }


def onsets(finding):
    return [event.onset for event, _ in finding.detections]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("model"))
        truth = write_unheard(Path("season"), count=12, seconds=6, labels=("dog", "gate"))
        write_exemplar("dog")
        rows = truth.assign(at=truth["onset"] + 0.2, yes=truth["event_label"] == "dog", name="dog")
        header = ["filename", "class", "seconds", "present"]
        rows[["filename", "name", "at", "yes"]].to_csv("verdicts.csv", index=False, header=header)
        build(search(), RunKey("mil"))
    return str(folder / RESULTS / "final/mil.h5")


@pytest.fixture
def season(here):
    def write(name, integers, rate=FIELD_RATE, **headers):
        write_wav(Path(f"season/{name}.wav"), integers, rate, **headers)

    write("plain", as_integers(scene([(2, "dog")], 5, 2)))
    write("triggered", STORED, comment=TRIGGERED)
    write("slowed", as_integers(scene([(3, "dog")], 5, 3)), FIELD_RATE // 10, guano="TE: 10")
    write_audio(Path("season/hissing.wav"), np.c_[HISS, SOUND / 10], FIELD_RATE)
    return write


@pytest.fixture
def computed(monkeypatch):
    names, compute = [], Filler.compute
    monkeypatch.setattr(
        Filler, "compute", lambda filler, file: names.append(file.stem) or compute(filler, file)
    )
    return names


def test_each_kind_of_file_has_its_true_times_and_effort(model, season):
    for name in ("never", "never again"):
        season(name, triggered(58)[0], comment=f"{TRIGGERED} {name}")
    season("expanded", as_integers(np.pad(SOUND, (10 * FIELD_RATE, 0))), comment=TRIGGERED)
    season("zeros", as_integers(np.r_[SOUND[: 3 * FIELD_RATE], np.zeros(4 * FIELD_RATE)]))
    season("dead", np.random.default_rng(0).integers(-1, 2, 5 * FIELD_RATE).astype("<i2"))
    season("clipped", as_integers(1000 * SOUND))
    found, seconds = survey(model), len(SOUND) / FIELD_RATE
    never = (59 * BUFFER - 244) / FIELD_RATE
    for name, status, length, barks, unusable in [
        ("triggered", "scored", len(HEARD) / FIELD_RATE, [BARK], []),
        ("never", "scored", never, [], []),
        ("expanded", "scored", 10 + seconds, [11], []),
        ("slowed", "scored", 5, [3], []),
        ("hissing", "scored", seconds, [1], []),
        ("zeros", "scored", 7, [1], [(3, 7)]),
        ("dead", "silent", 5, [], [(0, 5)]),
        ("clipped", "failed", seconds, [], [(0, seconds)]),
    ]:
        assert (name, found[name].status, found[name].seconds) == (name, status, length)
        assert onsets(found[name]) == pytest.approx(barks, abs=0.1), name
        assert found[name].unusable == unusable
        assert bool(found[name].notes) == (name != "expanded")
    manifest = pd.read_csv(RESULTS / "archive/manifest.csv")
    for path, length in zip(manifest["path"], manifest["seconds"], strict=True):
        assert length == pytest.approx(found[Path(path).stem].seconds, abs=1e-3)
    assert set(found["never"].ids).isdisjoint(found["never again"].ids)


def test_choosing_a_channel_computes_only_what_it_changes(model, season, computed, capsys):
    write_audio(Path("season/pair.wav"), np.c_[SOUND, scene([(3, "dog")], 4.096, 4)], FIELD_RATE)
    mixed = survey(model)["pair"]
    assert onsets(mixed) == pytest.approx([1, 3], abs=0.1)
    computed.clear()
    right = survey(model, channel=2)["pair"]
    assert onsets(right) == pytest.approx([3], abs=0.1)
    assert computed == ["pair"]
    assert set(mixed.ids) <= set(right.ids)
    capsys.readouterr()
    assert main(["predict", model, "season/pair.wav", "--events", "--channel", "2"]) == 0
    (line,) = capsys.readouterr().out.splitlines()
    assert float(line.split("\t")[0]) == pytest.approx(onsets(right)[0], abs=1e-3)


def store_as_released(run):
    """Leave the shard of a release that played files as stored, and knew only their bytes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("weaksound.audio.probe.decode", containers._as_stored)
        patch.setattr(channels, "is_lopsided", lambda block: False)
        run()
    with h5py.File(RESULTS / "archive/features/1.h5", "r+") as shard:
        files = json.loads(shard.pop("files")[()])
        bytes_of = {file["key"]: file["bytes_digest"] for file in files}
        shard["keys"] = np.array([bytes_of[key] for key in shard.pop("keys").asstr()[:]], "S")
        kept = ("path", "stamp", "seconds", "sample_rate", "fault")
        shard["files"] = json.dumps(
            [
                {k: file[k] for k in kept} | {"key": file["bytes_digest"], "notes": []}
                for file in files
            ]
        )
        shard.attrs["format_version"] = 1
    shutil.rmtree(RESULTS / "recipes")


def test_a_released_shard_is_computed_again_only_where_it_was_misread(model, season, computed):
    season("dead", np.random.default_rng(0).integers(-1, 2, 5 * FIELD_RATE).astype("<i2"))
    store_as_released(lambda: survey(model))
    computed.clear()
    found = survey(model)
    assert sorted(computed) == ["hissing", "slowed", "triggered"]
    assert onsets(found["triggered"]) == pytest.approx([BARK], abs=0.1)
    assert found["dead"].status == "silent"


def test_released_answers_follow_their_sounds_to_the_true_clock(season, caplog):
    write_exemplar("dog")
    write_unheard(Path("season"), count=6, seconds=6)
    Path("verdicts.csv").touch()
    store_as_released(lambda: build(search(), "archive/features/1.json"))
    stored = (BUFFER - 244 + 256) / FIELD_RATE + 1.2
    rows = [f"triggered.wav,dog,{stored},yes", "slowed.wav,dog,32,yes", "slowed.wav,dog,3.2,no"]
    Path("verdicts.csv").write_text("\n".join(["filename,class,seconds,present", *rows]))
    for _ in range(2):  # the second time, they are in the ledger, and the file has another name
        build(search(), RunKey("mil"))
        taught = read_taught(RESULTS / "search/mil/taught.json")
        answers = {sound.label.moment: sound for sound in taught if sound.label.origin == "answer"}
        assert sorted(answers) == pytest.approx([0.32, 3.2, BARK + 0.2], abs=2e-3)
        assert [answers[at].label.present for at in sorted(answers)] == [False, True, True]
        next(Path("season").glob("*triggered.wav")).rename("season/was triggered.wav")
    assert "line 3: 32 s is 3.2 s of r" in caplog.text
    build(search(), "reports/detections.csv")
    heard = pd.read_csv(RESULTS / "reports/detections.csv").query("heard == 'yes'")
    assert heard["onset"].tolist() == pytest.approx([3, BARK], abs=0.35)
    known = Known(**Catalogue(study := settings_with(search())).as_known())
    known = replace(known, asked=ledger_of(study, "verdicts").read())
    table = AnswerTable(Path("verdicts.csv"))
    served = Tables(table, table, takes_new_classes=True).read("verdicts", known).placed
    assert sorted(row.moment for row in served) == sorted(answers)
