"""What a listener has said stays with the recording, and outlives the archive."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

import weaksound
from field import FIELD_RATE, scene, write_field
from helpers import build, write_audio
from listening import REPORTS, answer, build_audit, build_review, write_exemplar, write_unheard
from released_study import lay_out_released_study
from weaksound.core.errors import InputError
from weaksound.detector.search.lesson import read_taught
from weaksound.labels.ledger import Ledger
from weaksound.store import tree
from weaksound.store.reader import AudioReader
from weaksound.study.plan import RunKey

MODEL = "results/mine/final/mil.h5"
ENTRY = {"archive": "season", "exemplars": "exemplars", "verdicts": "verdicts.csv"}
STUDY = {
    "corpus": "mine",
    "corpora": {"mine": ENTRY | {"audit": "audit.csv"}},
    "models": ["mil"],
    "mil": {"dimensions": 32},
    "review": {"questions": 8},
    "audit": {"questions": 10},
}


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(tree, "SHARD_HOURS", 100 / 3600)


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    """A search for dogs. Its verdicts have been learned, and its audit's answers just given."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("answered"))
        patch.setattr(tree, "SHARD_HOURS", 100 / 3600)
        truth = write_unheard(folder / "season/north", count=16, seconds=6, labels=("dog", "gate"))
        truth["filename"] = "north/" + truth["filename"]
        write_exemplar("dog")
        Path("verdicts.csv").touch()
        Path("audit.csv").touch()
        answer(build_review(STUDY)[1], truth)
        answer(build_audit(STUDY)[1], truth, "audit.csv")
    return folder


@pytest.fixture
def study(answered, here):
    shutil.copytree(answered, here, dirs_exist_ok=True)


def tally(caplog, overlay=STUDY):
    """Return how many yeses and answers a new model says that it has learned from."""
    Path(MODEL).unlink()
    Path("results/mine/recipes/final/mil.h5.json").unlink()
    caplog.set_level("INFO")
    build(overlay, RunKey("mil"))
    return re.findall(r"dog \((\d+) yes of (\d+)\)", caplog.text)[-1]


def given():
    rows = pd.read_csv("verdicts.csv")
    return str(rows["present"].sum()), str(len(rows))


def rearrange(how):
    if how == "site":
        Path("season/north").rename("season/fen")
    elif how == "year":
        Path("season").rename("2024")
        Path("season").mkdir()
        Path("2024").rename("season/2024")
    else:  # each file takes the name of another
        Path("season/north").rename("old")
        Path("season/north").mkdir()
        for number in range(16):
            Path(f"old/{number}.wav").rename(f"season/north/{(number + 1) % 16}.wav")


@pytest.mark.parametrize("how", ["site", "year", "names"])
def test_answers_and_lots_follow_their_recordings(study, caplog, how):
    shutil.copytree(Path.cwd(), Path.cwd().with_name(f"{Path.cwd().name}-before"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(Path.cwd().with_name(f"{Path.cwd().name}-before"))
        before = build_audit(STUDY)[2]
    rearrange(how)
    after = build_audit(STUDY)[2]
    assert after["answers"].tolist() == [10]
    pd.testing.assert_frame_equal(after.drop(columns="threshold"), before.drop(columns="threshold"))
    assert tally(caplog) == given()


def next_year():
    """Put other recordings under the same names. Their dogs are where the gates were."""
    shutil.rmtree("season")
    return write_unheard(Path("season/north"), 16, 6, first_seed=900, labels=("gate", "dog"))


@pytest.mark.parametrize("dimensions", [32, 24])
def test_what_was_taught_outlives_the_archive_and_its_axes(study, caplog, dimensions):
    truth = next_year()
    overlay = STUDY | {"mil": {"dimensions": dimensions}, "survey": {"forget": "*"}}
    assert tally(caplog, overlay) == given()
    build(overlay, "reports/detections.csv", "reports/review.html")
    found = pd.read_csv(REPORTS / "detections.csv")
    assert set(found["path"]) == set("north/" + truth.query("event_label == 'dog'")["filename"])


def test_replaced_audio_inherits_no_answer_of_an_audit(study, caplog):
    next_year()
    assert build_audit(STUDY)[2]["answers"].tolist() == [0]
    assert "Not using 10 answers, whose recordings are not in the archive" in caplog.text


def test_answers_given_just_before_the_files_were_replaced_are_learned(study, caplog):
    questions = build_review(STUDY)[1]
    questions.assign(present=False).to_csv("verdicts.csv", mode="a", header=False, index=False)
    next_year()
    assert tally(caplog) == given()
    assert tally(caplog, STUDY | {"survey": {"forget": "*"}}) == given()


def test_a_saved_table_finds_its_recordings_in_a_new_study_or_stops_it(study, caplog):
    build_review(STUDY)
    ids = Ledger("results/mine/answers/verdicts").read()
    rows = pd.read_csv("verdicts.csv")
    rows["recording_id"] = [
        ids[path, seconds] for path, seconds in rows[["path", "seconds"]].values
    ]
    counts = given()
    rows.to_csv("verdicts.csv", index=False)
    assert "learn" not in build_review(STUDY)[0]

    shutil.rmtree("results")
    rearrange("names")
    build(STUDY, RunKey("mil"))
    assert tally(caplog) == counts
    shutil.rmtree("results")
    next_year()
    with pytest.raises(InputError, match="The audio of 8 verdicts is gone") as refusal:
        build(STUDY, RunKey("mil"))
    assert "skip" not in str(refusal.value)


def test_a_corpus_s_verdicts_follow_a_renamed_file_and_leave_a_replaced_one(here, caplog):
    overlay, _ = write_field(here, count=18, seconds=3)
    overlay["corpora"]["mine"]["verdicts"] = "verdicts.csv"
    Path("verdicts.csv").write_text(
        "filename,class,seconds,present\n0.wav,dog,1,no\n3.wav,dog,1,no\n"
    )
    build(overlay, "annotations.csv")
    Path("recordings/0.wav").rename("recordings/first.wav")
    Path("tags.csv").write_text(Path("tags.csv").read_text().replace("\n0.wav", "\nfirst.wav"))
    write_audio(here / "recordings/3.wav", scene([], 3, 333), FIELD_RATE)
    build(overlay, "annotations.csv")
    known = pd.read_csv("results/mine/annotations.csv")
    assert list(known["path"][known["reviewed"]]) == ["first.wav"]
    assert re.search("or been replaced:\n.*line 3: 3.wav", caplog.text)


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_released_study_goes_on_with_all_its_answers(here, monkeypatch, is_renamed):
    monkeypatch.setattr(tree, "SHARD_HOURS", 2)
    lay_out_released_study(here)
    overlay = yaml.safe_load(Path("study.yaml").read_text())
    then = {name: pd.read_csv(f"reports/{name}.csv") for name in ("detections", "audit", "files")}
    if is_renamed:
        Path("season/wood").rename("season/yews")
    build(overlay, "reports/detections.csv", "reports/audit.csv")
    now = {
        name: pd.read_csv(REPORTS / f"{name}.csv").replace("yews", "wood", regex=True)
        for name in then
    }
    pd.testing.assert_frame_equal(now["files"][then["files"].columns], then["files"], atol=2e-3)
    assert (now["audit"]["answers"] >= 0.9 * then["audit"]["answers"]).all()
    assert (now["audit"]["precision"] >= 0.9).all()
    # Today's detector learns the model again, so it need only find the same sounds.
    pairs = then["detections"].reset_index().merge(now["detections"], on=["path", "class"])
    found_again = pairs.query("abs(onset_x - onset_y) < 0.1")["index"].nunique()
    assert found_again >= 0.9 * len(then["detections"])
    assert now["detections"]["score"].notna().sum() >= 0.9 * len(then["detections"])
    taught = read_taught(Path("results/mine/search/mil/taught.json"))
    assert sum(sound.label.origin == "answer" for sound in taught) == 16
    assert weaksound.load_model(MODEL).classes == ["dog", "gate"]


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_released_model_goes_on_with_its_vectors_and_its_audit(here, monkeypatch, is_renamed):
    monkeypatch.setattr(tree, "SHARD_HOURS", 2)
    lay_out_released_study(here)
    overlay = yaml.safe_load(Path("study.yaml").read_text())
    overlay["survey"] = overlay.get("survey", {}) | {"model": shutil.copy(MODEL, "kept.h5")}
    then = {name: pd.read_csv(f"reports/{name}.csv") for name in ("detections", "audit", "files")}
    if is_renamed:
        Path("season/wood").rename("season/yews")
    pieces = AudioReader.pieces

    def only_decoding(reader, *arguments):
        assert not reader.grids, "vectors are being computed again"
        return pieces(reader, *arguments)

    monkeypatch.setattr(AudioReader, "pieces", only_decoding)
    build(overlay, "reports/audit.csv")
    # Answers now overrule the detections, so those are compared without any.
    overlay["corpora"]["mine"] |= {"verdicts": None, "audit": None}
    build(overlay, "reports/detections.csv")
    for name, table in then.items():
        now = pd.read_csv(REPORTS / f"{name}.csv").replace("yews", "wood", regex=True)
        if name == "audit":  # the dog's recall was given as 0.92, from 0.52
            table.loc[0, "recall"] = float("nan")
        pd.testing.assert_frame_equal(now[table.columns], table, atol=2e-3)
