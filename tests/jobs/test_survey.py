"""An archive, from its files to its tables and clips, without Snakemake."""

import io
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import soundfile

from field import FIELD_RATE, scene, write_field, write_season
from helpers import (
    QUICK,
    ROOT,
    build,
    jobs_of,
    room_for,
    settings_with,
    swap,
    write_audio,
    write_compressed,
)
from weaksound.cli.main import main
from weaksound.core.errors import InputError
from weaksound.core.tables import read_table
from weaksound.store import tree as shards
from weaksound.store.reader import AudioReader
from weaksound.study.steps import archive, survey

REPORTS, MODEL = Path("results/mine/reports"), "results/mine/final/mil.h5"
SCORING = ["manifest", "archive_features", "detect", "find_copies", "tabulate_survey"]


def run(overlay):
    return build(overlay, "reports/detections.csv")


def with_entry(overlay, **entry):
    return overlay | {"corpora": {"mine": overlay["corpora"]["mine"] | entry}}


def stored(model=MODEL, **settings):
    entry = {"archive": "season"}
    return {"corpus": "own", "corpora": {"own": entry}, "survey": {"model": str(model), **settings}}


@pytest.fixture(scope="module")
def surveyed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    overlay, _ = write_field(folder, count=30, seconds=5)
    write_season(folder / "season")
    overlay = with_entry(overlay, archive="season") | {"folds": 1, "survey": {"threshold": 0.5}}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run(overlay)
    return folder, overlay


@pytest.fixture
def overlay(surveyed, here):
    """A copy of the study, in which every file has a new stamp."""
    shutil.copytree(surveyed[0], here, dirs_exist_ok=True)
    return surveyed[1]


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files whose vectors have been computed."""
    names, read = [], AudioReader.read
    monkeypatch.setattr(
        AudioReader, "read", lambda own, path, **k: names.append(path.name) or read(own, path, **k)
    )
    return names


def assert_agrees_with_predict(capsys, detections, model=MODEL, *options):
    capsys.readouterr()
    assert main(["predict", str(model), "season", "--format", "csv", *options]) == 0
    printed = capsys.readouterr().out.replace("\nseason/", "\n")
    unheard = Path(detections).read_text().replace(",heard\n", "\n").replace(",\n", "\n")
    assert printed == unheard
    assert printed.count("\n") > 1


def test_the_tables_say_what_was_heard_where_and_when(overlay, capsys):
    found = read_table(REPORTS / "detections.csv")
    assert list(found) == ["path", "site", "time", "onset", "offset", "class", "score", "heard"]
    assert list(found["site"]) == ["001"] * 3 + ["marsh"] * 3
    assert list(found["class"]) == ["dog", "rain", "gate", "gate", "dog", "rain"]
    np.testing.assert_allclose(found["onset"], [1, 3, 5, 2, 4, 1], atol=0.4)
    starts = pd.to_datetime(found["time"]) - pd.to_timedelta(found["onset"], "s")
    assert str(starts.dt.round("ms")[1]) == "2024-05-03 05:59:54"
    assert_agrees_with_predict(capsys, REPORTS / "detections.csv", MODEL, "--threshold", "0.5")

    counts = read_table(REPORTS / "survey.csv").set_index(["class", "site", "day", "hour"])
    assert len(counts) == 3 * 6 * 2
    day = counts.loc["dog", "001", "2024-05-01"]
    assert day[["events", "recorded_seconds"]].to_numpy().tolist() == [[1, 6], [0, 2]]
    assert counts["events"].sum() == 6


def test_every_file_has_a_row_and_a_bad_one_stops_nothing(overlay):
    sound, site = scene([(1, "dog")], 4, 7), Path("season/=odd")
    whole = write_audio(site / "whole.wav", sound, FIELD_RATE).read_bytes()
    (site / "copy.wav").write_bytes(whole)
    (site / "cut.wav").write_bytes(whole[: len(whole) * 3 // 4])
    (site / "empty.wav").touch()
    (site / "text.wav").write_text("no sound")
    (site / "link.wav").symlink_to("absent")
    (site / os.fsdecode(b"caf\xe9.wav")).write_bytes(whole[:-2])
    os.mkfifo(site / "pipe.wav")
    write_audio(site / "nan.wav", np.full(9000, np.nan), FIELD_RATE, subtype="FLOAT")
    write_audio(site / "$RECYCLE.BIN/deleted.wav", sound, FIELD_RATE)
    write_audio(site / "low.wav", sound, 8000)
    write_audio(site / "zero.wav", 0 * sound, FIELD_RATE)
    write_audio(site / "short.wav", np.ones(1) / 2, FIELD_RATE)
    write_compressed(site / "phone.m4a", sound, "aac", FIELD_RATE)
    run(overlay)

    files = read_table(REPORTS / "files.csv")
    assert list(files) == ["path", "site", "time", "seconds", "status", "note", "usable_seconds"]
    odd = files[files["site"] == "=odd"]
    assert set(odd["time"]) == {""}
    outcomes = {Path(f.path).stem: f"{f.status} {f.note}".split()[:2] for f in odd.itertuples()}
    assert outcomes == {
        **{name: ["scored"] for name in ("copy", "short", "phone")},
        "whole": ["copy", "the"],
        **{name: ["failed", "unreadable"] for name in ("text", "link", "pipe", "caf\\xe9")},
        "cut": ["scored", "cut"],
        "empty": ["failed", "empty"],
        "nan": ["failed", "non-finite"],
        "low": ["failed", "its"],
        "zero": ["silent", "silent"],
    }
    counts = read_table(REPORTS / "survey.csv").set_index(["class", "site"]).loc["dog", "=odd"]
    assert counts["events"].sum() == 3
    assert counts["recorded_seconds"].sum() == pytest.approx(4 + 3 + 4, abs=0.2)
    assert run(overlay) == []

    run(overlay | {"survey": {"any_rate": True}})
    assert read_table(REPORTS / "files.csv").set_index("path")["status"]["=odd/low.wav"] == "scored"


def test_only_new_audio_is_computed_whatever_else_changes(overlay, decoded, monkeypatch, capsys):
    assert run(overlay) == SCORING  # the copy has it look at the files again
    Path("season/marsh").rename("season/fen")
    swap(*sorted(Path("season/001").iterdir())[:2])
    write_audio(Path("season/fen/new.wav"), scene([(1, "dog")], 4, 7), FIELD_RATE)
    monkeypatch.setattr(shards, "SHARD_HOURS", 20 / 3600)
    assert run(overlay).count("archive_features") > 2
    assert not Path("results/mine/archive/features/1.h5").exists()

    Path("tags.csv").write_text(Path("tags.csv").read_text().replace("\n0.wav,", "\n0.wav,dog"))
    ran = run(overlay)
    assert ran[-1] == "tabulate_survey"
    assert "archive_features" not in ran
    write_audio(Path("recordings/new.wav"), scene([(1, "dog")], 4, 8), FIELD_RATE)
    Path("tags.csv").write_text(Path("tags.csv").read_text() + "new.wav,dog\n")
    assert "fit_axes" in run(overlay)
    assert decoded == ["new.wav"] * 2  # that of the archive, and that of the corpus
    assert_agrees_with_predict(capsys, REPORTS / "detections.csv", MODEL, "--threshold", "0.5")


def test_other_axes_and_damaged_vectors_are_computed_again(overlay, decoded):
    before = (REPORTS / "detections.csv").read_text()
    with open("results/mine/archive/features/1.h5", "r+b") as file:
        file.seek(file.read().index(b"TREE") + 3000)
        file.write(b"\1" * 3000)
    run(overlay)
    assert decoded
    assert (REPORTS / "detections.csv").read_text() == before
    decoded.clear()
    run(overlay | {"mil": {"dimensions": 32}})
    assert len(decoded) == 6


def test_a_file_that_changes_while_it_is_read_is_read_again(overlay, monkeypatch, capsys):
    pair, read = sorted(Path("season/001").iterdir())[:2], AudioReader.read
    with monkeypatch.context() as patch:
        patch.setattr(
            AudioReader, "read", lambda own, path, **k: swap(*pair) or read(own, path, **k)
        )
        run(stored())
    assert "changed while being read" in Path("results/own/reports/files.csv").read_text()
    run(stored(threshold=0.5))
    table = "results/own/reports/detections.csv"
    assert_agrees_with_predict(capsys, table, MODEL, "--threshold", "0.5")


def test_the_pattern_zone_and_decoder_need_no_audio(overlay, decoded):
    run(overlay)
    overlay = with_entry(overlay, timezone="UTC-5", pattern=r"^(?P<site>\w\w)")
    assert run(overlay) == ["manifest", "find_copies", "tabulate_survey"]
    first = read_table(REPORTS / "files.csv").iloc[0]
    assert (first["site"], first["time"]) == ("00", "2024-05-01T05:59:54-05:00")
    overlay = with_entry(overlay, clocks={"00": {"add_seconds": 6}})
    assert run(overlay) == ["manifest", "find_copies", "tabulate_survey"]
    assert read_table(REPORTS / "files.csv")["time"][0] == "2024-05-01T06:00:00-05:00"
    overlay["survey"] = {"threshold": 0.5, "min_duration": 5}
    assert run(overlay) == ["detect", "find_copies", "tabulate_survey"]
    assert read_table(REPORTS / "detections.csv").empty
    assert decoded == []


def test_the_clock_of_a_missing_file_is_corrected_too(overlay):
    min(Path("season/001").iterdir()).unlink()
    run(with_entry(overlay, clocks={"001": {"add_seconds": 6}}))
    first = read_table(REPORTS / "files.csv").iloc[0]
    assert (first["status"], first["time"]) == ("missing", "2024-05-01T06:00:00")


def test_the_archive_may_be_the_source(overlay, caplog):
    shutil.move("season", "recordings")
    run(with_entry(overlay, archive="recordings"))
    assert len(read_table(REPORTS / "files.csv")) == 30 + 6
    assert "not used" not in caplog.text


@pytest.mark.slow
def test_a_model_without_vectors_reads_the_audio_and_stores_no_rows(overlay, capsys):
    network = QUICK["mil"] | {"on_recordings": "network"}
    overlay = overlay | {"study": "net", "mil": network, "features": {"fmax": 8000}}
    run(overlay)
    model, table = "results/net/final/mil.h5", "results/net/reports/detections.csv"
    assert_agrees_with_predict(capsys, table, model, "--threshold", "0.5")
    with h5py.File("results/net/archive/recordings/1.h5") as shard:
        assert len(shard["rows"]) == 0


def test_a_released_model_surveys_as_it_predicts(here, capsys):
    write_season(Path("season"), files=3, seconds=4)
    run(stored(model := ROOT / "tests/released/model_v2.h5"))
    main(["predict", str(model), "season", "--format", "csv"])
    predicted = pd.read_csv(io.StringIO(capsys.readouterr().out)).drop(columns="path")
    found = pd.read_csv("results/own/reports/detections.csv").drop(columns=["path", "heard"])
    assert len(found)
    pd.testing.assert_frame_equal(found, predicted, atol=2e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (stored("mill"), "no such model; did you mean 'mil'"),
        (stored(threshold={"dig": 0.3}), "no class 'dig'; did you mean 'dog'"),
        (stored("mil"), "has only an archive"),
        (stored() | {"corpus": "synthetic"}, "archive: this target needs a folder"),
    ],
)
def test_faults_are_named_before_any_job(surveyed, monkeypatch, settings, message):
    monkeypatch.chdir(surveyed[0])
    with pytest.raises(InputError, match=message):
        jobs_of(settings_with(settings), "reports/detections.csv")


def test_clips_are_the_best_detections_as_they_sound(overlay):
    survey.clips(settings_with(overlay | {"survey": {"clips": 1}})).execute()
    clips, found = read_table(Path("results/mine/clips/clips.csv")), REPORTS / "detections.csv"
    best = read_table(found).groupby("class")["score"].max()
    assert clips.set_index("class")["score"].to_dict() == best.to_dict()
    for clip in clips.itertuples():
        samples, rate = soundfile.read(f"results/mine/clips/{clip.clip}")
        whole, _ = soundfile.read(f"season/{clip.path}")
        start, end = round(clip.clip_start * rate), round((clip.offset + 1) * rate)
        np.testing.assert_allclose(samples, whole[start:end], atol=1e-4)
        assert clip.clip_start == pytest.approx(max(0, clip.onset - 1))


def test_no_job_of_a_survey_succeeds_on_a_full_disk(overlay):
    study = settings_with(overlay)
    jobs = [
        archive.fit_axes(study, "modulation", 48),
        *jobs_of(study, "reports/detections.csv")[-4:],
    ]
    for job in (archive.manifest(study), *jobs, survey.plot_survey(study), survey.clips(study)):
        for path in job.kept:
            path.unlink()
        with pytest.raises(OSError, match="too large"), room_for(300):
            job.execute()
        assert not job.is_current()
        job.execute()
    assert not list(Path().rglob(".partial.*"))
