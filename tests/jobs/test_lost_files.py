"""An archive on a drive that drops out, is not mounted, or is rearranged."""

import errno
import shutil
from pathlib import Path

import pytest

from field import write_season
from helpers import ROOT, build
from weaksound.core.errors import InputError
from weaksound.core.tables import read_table
from weaksound.detector.scorer import Scorer
from weaksound.store import tree
from weaksound.store.reader import AudioReader

REPORTS = Path("results/mine/reports")


def survey(**settings):
    """Return the rules that ran, and each file's status."""
    model = str(ROOT / "tests/released/model_v3.h5")
    overlay = {"corpus": "mine", "corpora": {"mine": {"archive": "season"}}}
    ran = build(overlay | {"survey": {"model": model, **settings}}, "reports/detections.csv")
    return ran, read_table(REPORTS / "files.csv").set_index("path")["status"].to_dict()


def tables():
    return [(REPORTS / name).read_text() for name in ("detections.csv", "files.csv", "survey.csv")]


@pytest.fixture(params=["one shard", "many shards"])
def whole(here, request, monkeypatch):
    """The tables of a survey of two sites."""
    if request.param == "many shards":
        monkeypatch.setattr(tree, "SHARD_HOURS", 12 / 3600)
    write_season(here / "season")
    assert set(survey()[1].values()) == {"scored"}
    assert set(read_table(REPORTS / "detections.csv")["site"]) == {"001", "marsh"}
    return tables()


@pytest.fixture
def computed(whole, monkeypatch):
    """The files that have been decoded for their vectors since."""
    names, read = [], AudioReader.read
    monkeypatch.setattr(
        AudioReader, "read", lambda own, path, **k: names.append(path) or read(own, path, **k)
    )
    return names


def test_a_drive_that_drops_out_while_events_are_found_gives_no_result(whole, monkeypatch):
    score = Scorer.score

    def dropping(scorer, recording):
        if Path("season/marsh").exists():
            Path("season/marsh").rename("away")
        return score(scorer, recording)

    with monkeypatch.context() as patch:
        patch.setattr(Scorer, "score", dropping)
        with pytest.raises(InputError, match="marsh.*Check its drive, and run again"):
            survey(min_duration=0)
    Path("away").rename("season/marsh")
    assert "detect" in survey(min_duration=0)[0]
    assert tables() == whole


@pytest.mark.parametrize("status", ["failed", "missing"])
def test_a_file_that_the_disk_did_not_give_is_tried_again(whole, monkeypatch, status):
    if status == "failed":
        shutil.rmtree("results")
    for path in Path("season/marsh").iterdir():
        path.touch()
    real_open = open

    def failing(path, *arguments, **options):
        if "marsh" in str(path):
            raise OSError(errno.EIO, "Input/output error")
        return real_open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr("builtins.open", failing)
        _, statuses = survey()
        assert survey()[0] == []
    assert {statuses[path] for path in statuses if "marsh" in path} == {status}
    assert "marsh" not in set(read_table(REPORTS / "survey.csv")["site"])
    survey()
    assert tables() == whole


def test_a_site_that_is_not_mounted_is_missing_and_keeps_its_vectors(whole, computed, caplog):
    Path("season/marsh").rename("away")
    _, statuses = survey()
    assert list(statuses.values()) == ["scored"] * 3 + ["missing"] * 3
    assert "3 files of earlier runs are missing" in caplog.text
    missing = read_table(REPORTS / "files.csv").iloc[-1]
    assert list(missing[["site", "time", "seconds"]]) == ["marsh", "2024-05-06T05:59:54", 8]
    for name in ("detections.csv", "survey.csv"):
        assert set(read_table(REPORTS / name)["site"]) == {"001"}
    assert survey()[0] == []

    Path("away").rename("season/marsh")
    survey()
    assert tables() == whole
    assert computed == []


def test_only_what_is_missing_is_forgotten(whole):
    shutil.rmtree("season/marsh")
    assert len(survey(forget="001")[1]) == 6
    assert list(survey(forget="marsh")[1].values()) == ["scored"] * 3
    assert len(survey()[1]) == 3


@pytest.mark.parametrize("how", ["folder", "files", "copied"])
def test_a_recording_that_has_only_moved_is_not_missing(whole, how):
    if how == "folder":
        Path("season/marsh").rename("season/fen")
    for number, path in enumerate(sorted(Path("season/001").iterdir()) if how != "folder" else ()):
        (shutil.copy if how == "copied" else shutil.move)(path, path.with_stem(f"new{number}"))
        path.unlink(missing_ok=True)
    assert list(survey()[1].values()) == ["scored"] * 6


@pytest.mark.parametrize("whole", ["one shard"], indirect=True)
def test_the_vectors_of_identical_files_are_computed_once(whole, computed):
    write_season(Path("more"), files=7)
    for site in ("season/east", "season/west"):
        Path(site).mkdir()
        shutil.copy("more/001/20240507_055954.WAV", site)
    assert len(survey()[1]) == 8
    assert len(computed) == 1


def test_a_site_is_missing_even_if_another_has_copies_of_its_files(whole):
    shutil.copytree("season/marsh", "season/backup")
    survey()
    shutil.rmtree("season/marsh")
    assert list(survey()[1].values()).count("missing") == 3
