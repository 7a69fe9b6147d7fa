"""An audit of a survey, from its page to its figures, without Snakemake."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from field import write_field
from helpers import settings_with
from listening import REPORTS, answer, build_audit, write_unheard
from weaksound.core.errors import InputError

MODEL = Path("results/mine/final/mil.h5")


@pytest.fixture(scope="module")
def surveyed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    overlay, _ = write_field(folder, count=24, seconds=6)
    truth = write_unheard(folder / "season/new", count=40, seconds=6)
    overlay["corpora"]["mine"] |= {"archive": "season", "audit": "audit.csv"}
    overlay |= {"folds": 1, "audit": {"questions": 60}, "survey": {"threshold": 0.5}}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("audit.csv").touch()
        build_audit(overlay)
    return folder, overlay, truth.assign(filename="new/" + truth["filename"])


@pytest.fixture
def study(surveyed, here):
    shutil.copytree(surveyed[0], here, dirs_exist_ok=True)
    return surveyed[1:]


def test_without_answers_nothing_is_claimed(study):
    _, questions, figures = build_audit(study[0])
    assert ",".join(figures) == (
        "threshold,precision,precision_low,precision_high,recall,recall_low,recall_high,answers,"
        "unanswered,needs"
    )
    assert figures["needs"].str.match("precision: about .* on detections .*; recall: about").all()
    assert figures[["precision", "recall"]].isna().all(axis=None)
    assert figures.filter(regex="low|high|answers").to_numpy().tolist() == [[0, 1, 0, 1, 0]] * 3
    assert list(questions["class"][:6]) == ["dog", "gate", "rain"] * 2
    assert (
        '"score"'
        not in (REPORTS / "audit.html").read_text().partition('id="data"')[2].partition("</")[0]
    )


def test_answers_give_the_figures_and_never_train(study):
    overlay, truth = study
    _, first, _ = build_audit(overlay)
    # This listener takes four of the ten dogs for something else.
    answer(first, truth.drop(truth.query("event_label == 'dog'").index[:4]), "audit.csv")
    model = MODEL.read_bytes()
    ran, second, figures = build_audit(overlay)
    assert ran == ["audit_page", "tabulate_audit"]
    assert MODEL.read_bytes() == model
    assert first.merge(second).empty
    # All ten events of each class were asked about, so there is no doubt left.
    assert figures.filter(like="precision").to_numpy().tolist() == [[0.6] * 3, [1] * 3, [1] * 3]
    assert figures["answers"].tolist() == [20] * 3
    # Ten answers on the other peaks cannot show that nothing was missed.
    assert figures["recall"].isna().all()
    assert figures["needs"].str.match(r"recall: about \d+ more answers \(0 on detections").all()
    assert figures["recall_low"].between(0.01, 0.9).all()
    reached = pd.read_csv(REPORTS / "audit_thresholds.csv").set_index("class")
    assert reached["threshold"][1:].tolist() == [0.5, 0.5]
    assert reached.loc["dog", ["threshold", "precision"]].isna().all()
    assert reached["answers"].tolist() == [10] * 3


def test_answers_still_count_after_retraining_and_new_audio_widens_the_intervals(study, here):
    overlay, truth = study
    answer(build_audit(overlay)[1], truth, "audit.csv")
    overlay = overlay | {"mil": {"dimensions": 48, "penalty": 0.01}}
    ran, _, figures = build_audit(overlay)
    assert "train_final" in ran
    assert (figures["precision_low"] == 1).all()
    write_unheard(here / "season/other", count=40, seconds=6, first_seed=900)
    _, questions, figures = build_audit(overlay)
    assert (figures["precision_low"] < 0.8).all()
    assert questions["path"][:3].str.startswith("other/").all()


def test_the_majority_of_several_listeners_counts(study):
    answer(build_audit(study[0])[1], study[1], "audit.csv")
    rows = pd.read_csv("audit.csv")
    hearings = [rows.assign(listener="a"), rows.assign(listener="b"), rows.assign(present="no")]
    pd.concat(hearings).to_csv("audit.csv", index=False)
    assert (build_audit(study[0])[2]["precision"] == 1).all()


def test_a_stored_model_is_audited_too(study):
    shutil.copy(MODEL, "kept.h5")
    corpora = {"mine": {"archive": "season", "audit": "audit.csv"}}
    overlay = {"corpus": "mine", "corpora": corpora, "survey": {"model": "kept.h5"}}
    answer(build_audit(overlay)[1], study[1], "audit.csv")
    assert (build_audit(overlay)[2]["precision"] == 1).all()


def test_the_audits_file_cannot_be_the_verdicts_and_a_stray_answer_is_named(study):
    overlay, _ = study
    entry = overlay["corpora"]["mine"] | {"verdicts": "./audit.csv"}
    with pytest.raises(InputError, match="an audit's answers must never train"):
        settings_with(overlay | {"corpora": {"mine": entry}})
    Path("audit.csv").write_text("filename,class,seconds,present\nx.wav,dog,1,yes\n")
    with pytest.raises(InputError, match="line 2: 'x.wav' is not in season"):
        build_audit(overlay)


def test_answers_on_a_class_that_the_model_lacks_are_named(study, caplog):
    Path("audit.csv").write_text("filename,class,seconds,present\nnew/0.wav,hound,1,yes\n")
    build_audit(study[0])
    assert "classes the model lacks:\n  audit.csv, line 2: 'hound'" in caplog.text
