"""From exemplars and answers to a model, without Snakemake."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import weaksound
from field import FIELD_RATE, scene, write_field
from helpers import (
    PITCHES,
    Project,
    build,
    jobs_of,
    room_for,
    run_jobs,
    settings_with,
    tone,
    write_audio,
)
from listening import (
    REPORTS,
    answer,
    build_audit,
    build_review,
    is_heard,
    write_exemplar,
    write_unheard,
)
from weaksound.cli.main import main
from weaksound.core.errors import InputError
from weaksound.study.plan import RunKey
from weaksound.study.steps import corpus, pages, search

MODEL, HEADER = "results/mine/final/mil.h5", "filename,class,seconds,present\n"


def study_of(**entry):
    Path("verdicts.csv").touch()
    corpora = {"mine": {"verdicts": "verdicts.csv"} | entry}
    sizes = {"mil": {"dimensions": 48}, "review": {"questions": 6}, "folds": 1}
    return {"corpus": "mine", "corpora": corpora, "models": ["mil"]} | sizes


def night():
    events = [(2, "dog"), (9, "gate"), (16, "rain")]
    return write_audio(Path("night.wav"), scene(events, 20, 999), FIELD_RATE)


def events_of(path):
    return [(round(onset), label) for onset, _, label in weaksound.load_model(MODEL).events(path)]


@pytest.fixture
def tagged(here):
    """A study of dog and rain, whose recordings also hold a gate that nobody has tagged."""
    _, truth = write_field(here, count=24, seconds=6)
    tags = pd.read_csv("tags.csv").fillna("")
    tags.assign(tags=tags["tags"].str.replace("gate", "").str.strip("|")).to_csv(
        "tags.csv", index=False
    )
    return truth


def test_exemplars_and_an_archive_make_a_study_whose_answers_train_it(here):
    truth = write_unheard(here / "season")
    write_exemplar("dog")
    write_exemplar("gate")
    overlay = study_of(archive="season", exemplars="exemplars")
    _, first = build_review(overlay)
    assert list(first["class"]) == ["dog", "gate"] * 3
    assert weaksound.load_model(MODEL).model.decoder.doubtful.all()
    assert max(weaksound.load_model(MODEL).scores(night()).values()) <= 0.5
    assert answer(first, truth)["present"].all()
    data = json.loads(
        re.search('id="data">(.*?)</script>', (REPORTS / "review.html").read_text())[1]
    )
    assert [own["filename"] for own in data["examples"]] == [
        f"exemplars/{name}.wav" for name in ("dog", "gate")
    ]

    ran, second = build_review(overlay)
    assert ran == ["learn", "find_hits", "review"]
    assert first.merge(second, on=["path", "class"]).empty
    assert not weaksound.load_model(MODEL).model.decoder.doubtful.any()
    assert events_of(night()) == [(2, "dog"), (9, "gate")]
    assert build_review(overlay)[0] == []


def test_evaluate_knows_the_files_that_a_search_has_learned_from(here, capsys):
    truth = write_unheard(here / "season", count=8)
    truth.to_csv("truth.tsv", sep="\t", index=False)
    Path("verdicts.csv").write_text(f"{HEADER}0.wav,dog,{truth['onset'][0]},yes\n1.wav,dog,1,no\n")
    build(study_of(archive="season"), RunKey("mil"))
    assert main(["evaluate", MODEL, "season", "--truth", "truth.tsv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["files_seen_in_training"] == [
        "season/0.wav",
        "season/1.wav",
    ]


def test_evaluate_knows_a_converted_copy_of_such_a_file(here, capsys):
    truth = write_unheard(here / "season", count=4)
    Path("verdicts.csv").write_text(f"{HEADER}0.wav,dog,{truth['onset'][0]},yes\n")
    build(study_of(archive="season"), RunKey("mil"))
    for name in "01":
        write_audio(
            here / f"test/{name}.flac", soundfile.read(f"season/{name}.wav")[0] / 2, FIELD_RATE
        )
    Path("truth.csv").write_text("filename,tags\n0.flac,dog\n1.flac,\n")
    assert main(["evaluate", MODEL, "test", "--truth", "truth.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["files_seen_in_training"] == ["test/0.flac"]


def test_a_further_searched_class_leaves_the_first_as_it_was(here):
    write_unheard(here / "season")
    write_exemplar("gate")
    build(overlay := study_of(archive="season", exemplars="exemplars"), RunKey("mil"))
    before = weaksound.load_model(MODEL).scores(night())
    write_exemplar("dog")
    assert build(overlay, RunKey("mil")) == ["exemplar_features", "learn"]
    after = weaksound.load_model(MODEL).scores(night())
    assert list(after) == ["dog", "gate"]
    assert after["gate"] == pytest.approx(before["gate"], abs=1e-6)


@pytest.mark.parametrize("archive", [None, "recordings"])
@pytest.mark.parametrize("by", ["exemplar", "verdict"])
def test_a_class_is_added_to_a_tagged_study_and_costs_the_others_nothing(tagged, archive, by):
    overlay = study_of(source="recordings", tags="tags.csv", archive=archive)
    build_review(overlay)
    before = weaksound.load_model(MODEL)
    if by == "exemplar":
        write_exemplar("gate")
        overlay["corpora"]["mine"]["exemplars"] = "exemplars"
    else:
        name, onset, *_ = tagged.query("event_label == 'gate'").iloc[0]
        Path("verdicts.csv").write_text(f"{HEADER}{name},gate,{onset + 0.2},yes\n")
    ran, questions = build_review(overlay)
    redone = ["learn", *["aggregate_tagging"] * (not archive), "find_hits", "review"]
    assert ran == ["exemplar_features"] * (by == "exemplar") + redone
    asked = questions[questions["class"] == "gate"]
    assert len(asked) >= 3
    assert all(is_heard(tagged, *row) for row in asked.to_numpy())
    after = weaksound.load_model(MODEL)
    *others, _ = after.scores(night()).values()
    assert others == pytest.approx(list(before.scores(night()).values()), abs=1e-6)
    assert [event for event in after.events(night()) if event.label != "gate"] == before.events(
        night()
    )
    Path("verdicts.csv").write_text(
        HEADER + "".join(f"{p},gate,{at},yes\n" for p, _, at in asked.to_numpy())
    )
    build(overlay, RunKey("mil"))
    assert events_of(night()) == [(2, "dog"), (9, "gate"), (16, "rain")]


@pytest.mark.parametrize("archive", [None, "recordings"])
def test_the_report_of_a_study_with_verdicts_brings_its_final_models_along(tagged, archive):
    overlay = study_of(source="recordings", tags="tags.csv", archive=archive)
    project = Project(Path.cwd(), overlay | {"models": ["mil", "mil_no_exemplars"]})
    assert sorted(project.planned("reports/tagging.pdf")["learn"]) == [
        MODEL,
        "results/mine/final/mil_no_exemplars.h5",
    ]


def test_verdicts_on_unheard_files_correct_a_tagged_class_and_move_no_fold(tagged, here):
    truth = write_unheard(here / "season")
    overlay = study_of(source="recordings", tags="tags.csv", archive="season")
    _, questions = build_review(overlay)
    # Both folders have a 0.wav and so on, so the archive's are named with their folder.
    assert questions["path"].str.startswith("season/").sum() == 3
    before = weaksound.load_model(MODEL).scores(night())
    dogs = truth.query("event_label == 'dog'")
    rows = [f"season/{name},dog,{onset + 0.2},no\n" for name, onset in dogs.to_numpy()[:, :2]]
    Path("verdicts.csv").write_text(HEADER + "".join(rows))
    assert build_review(overlay)[0] == ["learn", "find_hits", "review"]
    after = weaksound.load_model(MODEL).scores(night())
    assert after["dog"] < 0.5 < before["dog"]
    assert after["rain"] == before["rain"]


def test_unheard_files_beside_tagged_ones_never_count_against_the_model(tagged, here):
    build_review(study_of(source="recordings", tags="tags.csv"))
    measured = pd.read_csv(REPORTS / "tagging.csv")["average_precision"]
    write_unheard(here / "recordings/later")
    build_review(study_of(source="recordings", tags="tags.csv", archive="recordings"))
    precision = pd.read_csv(REPORTS / "tagging.csv")["average_precision"]
    assert precision.equals(measured)


@pytest.mark.parametrize("layout", ["table", "folder"])
def test_one_class_with_only_positives_needs_an_archive(here, layout):
    for number in range(5):  # each has the class, and another sound that the others lack
        events = [(2 + 3 * number, "dog"), (17, ["gate", "rain"][number % 2])][: 1 + (number < 2)]
        write_audio(here / f"mine/dog/{number}.wav", scene(events, 20, number), FIELD_RATE)
    Path("tags.csv").write_text("filename,tags\n" + "".join(f"dog/{n}.wav,dog\n" for n in range(5)))
    entry = {"source": "mine", "tags": "tags.csv" if layout == "table" else None}
    with pytest.raises(InputError, match="every recording has the one class 'dog'.*archive"):
        corpus.index(settings_with(study_of(**entry, verdicts=None)))
    truth = write_unheard(here / "season")
    _, questions = build_review(study_of(**entry, archive="season"))
    assert answer(questions, truth)["present"].all()
    build_review(study_of(**entry, archive="season"))
    assert events_of(night()) == [(2, "dog")]


def test_exemplars_of_only_some_tagged_classes_are_used_or_named(tagged):
    write_exemplar("dog")
    overlay = study_of(source="recordings", tags="tags.csv", exemplars="exemplars")
    build(overlay, RunKey("mil"))
    assert events_of(night()) == [(2, "dog"), (16, "rain")]
    with pytest.raises(InputError, match="lrm_nmd needs an exemplar of every tagged class"):
        build(overlay | {"features": {"fmax": 8000}}, RunKey("lrm_nmd", 0))


def test_given_edges_decide_where_a_searched_class_is_timed(here):
    """A low tone always comes just before the high one, which alone lies within the edges."""
    rows = []
    for number in range(12):
        events = [(3, "dog"), (3.6, "rain")] * (number % 2)
        write_audio(here / f"season/{number}.wav", scene(events, 8, number), FIELD_RATE)
        rows += [f"{number}.wav,call,3.7,yes,3.6,4.1\n"] * (number % 2)
    onsets = []
    for text in ("".join(rows), "".join(rows).replace("3.7,yes,3.6,4.1", "3.3,yes,3,3.5")):
        Path("verdicts.csv").write_text(f"{HEADER.strip()},onset,offset\n{text}")
        build(study_of(archive="season"), RunKey("mil"))
        onsets += [event.onset for event in weaksound.load_model(MODEL).events("season/1.wav")]
    np.testing.assert_allclose(onsets, [3.6, 3], atol=0.06)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.wav,dgo,1,yes", "line 2: 'dgo' is no class; did you mean 'dog'"),
        ("1.wav,owl,1,no", "line 2: 'owl' is no class"),
        ("1.wav,,1,yes", "line 2: '' is no class"),
        ("x.wav,dog,1,yes", "line 2: 'x.wav' is not in season"),
        ("1.wav,dog,99,no", "1.wav: a verdict on 'dog' is at 99 s"),
        ("3,dog,1,no", "line 2: '3' could be .*3.wav or .*again/3.wav"),
    ],
)
def test_a_faulty_verdict_on_the_archive_is_named(here, row, message):
    write_unheard(here / "season", count=4, seconds=4)
    write_audio(here / "season/again/3.wav", scene([], 2, 0), FIELD_RATE)
    write_exemplar("dog")
    Path("verdicts.csv").write_text(HEADER + row)
    with pytest.raises(InputError, match=message):
        build(study_of(archive="season", exemplars="exemplars"), RunKey("mil"))


def test_a_bad_exemplar_or_model_is_named_and_a_bad_file_of_the_archive_stops_nothing(here):
    write_unheard(here / "season", count=8, seconds=4)
    (here / "season/broken.wav").write_text("no audio")
    write_exemplar("dog")
    overlay = study_of(archive="season", exemplars="exemplars")
    assert len(build_review(overlay)[1]) == 6
    with pytest.raises(InputError, match="cnn cannot learn from exemplars and verdicts alone"):
        build(overlay | {"models": ["cnn"]}, RunKey("cnn"))
    shutil.copy("season/broken.wav", "exemplars/owl.wav")
    write_audio(here / "exemplars/mute.wav", np.zeros(FIELD_RATE), FIELD_RATE)
    with pytest.raises(InputError, match="mute.wav: silent\n.*owl.wav: unreadable"):
        build(overlay, RunKey("mil"))


def test_poor_exemplars_and_verdicts_on_lost_files_are_named(here, caplog):
    write_unheard(here / "season", count=4, seconds=4)
    write_audio(here / "exemplars/dog/cut.wav", tone(PITCHES["dog"], 0.3, FIELD_RATE), FIELD_RATE)
    (here / "exemplars/dog/broken.wav").write_text("no audio")
    Path("verdicts.csv").write_text(f"{HEADER}gone.wav,dog,1,no\n")
    build(study_of(archive="season", exemplars="exemplars", bad_files="skip"), RunKey("mil"))
    assert re.search("too short.*\n.*cut.wav", caplog.text)
    assert re.search("Leaving out these exemplars:\n.*broken.wav", caplog.text)
    assert re.search("not in the archive:\n.*line 2: gone.wav", caplog.text)


def test_answers_reach_classes_and_files_with_odd_names(here):
    truth = write_unheard(here / "season", count=8, seconds=4)
    Path("season/0.wav").rename("season/=Cafe\u0301  1.WAV")
    write_exemplar("dog", "=E\u0301  b ")
    write_exemplar("gate", "001")
    _, first = build_review(overlay := study_of(archive="season", exemplars="exemplars"))
    assert "=Cafe\u0301  1.WAV" in set(first["path"])
    answer(first, truth)
    assert first.merge(build_review(overlay)[1]).empty
    assert weaksound.load_model(MODEL).model.classes == ["001", "=\u00c9 b"]
    Path("verdicts.csv").write_text(f"{HEADER}1.wav,1,2,yes\n")  # as a spreadsheet saves it
    with pytest.raises(InputError, match="'1' is no class.*001"):
        build_review(overlay)


def test_no_exemplar_is_surveyed_and_no_copy_of_a_file_is_asked_about_twice(here):
    truth = write_unheard(here / "season", count=3, seconds=4)
    shutil.copy("season/0.wav", "season/copy.wav")
    write_exemplar("dog")
    _, first = build_review(overlay := study_of(archive=".", exemplars="exemplars"))
    assert pd.read_csv("results/mine/archive/manifest.csv")["site"].unique().tolist() == ["season"]
    answer(first, truth)
    asked = pd.concat([first, build_review(overlay)[1]]).replace("season/copy.wav", "season/0.wav")
    assert "season/0.wav" in set(asked["path"])
    assert not asked.duplicated().any()
    with pytest.raises(InputError, match="exemplars: . holds the archive"):
        build_review(study_of(archive="season", exemplars="."))


def test_a_searched_class_can_be_listed_beside_those_of_folders(here):
    write_unheard(here / "season", count=4, seconds=4)
    write_audio(here / "mine/dog/0.wav", scene([(1, "dog")], 3, 0), FIELD_RATE)
    write_exemplar("gate")
    (here / "exemplars/unlisted.wav").write_text("no audio")
    entry = {"source": "mine", "archive": "season", "exemplars": "exemplars"}
    build(study_of(**entry, classes=["dog", "gate"]), RunKey("mil"))
    assert weaksound.load_model(MODEL).model.classes == ["dog", "gate"]


def test_without_an_archive_the_first_model_that_can_search_asks(tagged):
    write_exemplar("gate")
    overlay = study_of(source="recordings", tags="tags.csv", exemplars="exemplars")
    study = settings_with(overlay | {"models": ["cnn", "mil"]})
    assert search.search_files(study).model == Path(MODEL)
    assert Path(MODEL) in search.find_hits(study, 1).inputs


def test_neither_an_archive_nor_a_skipped_verdict_on_a_lost_file_redoes_a_fold(tagged, here):
    write_unheard(here / "season", count=2, seconds=4)
    entry = {"source": "recordings", "tags": "tags.csv", "archive": "season"}
    skipping = study_of(**entry, bad_files="skip")
    without = study_of(source="recordings", tags="tags.csv", bad_files="skip")
    before = corpus.annotate(settings_with(without)).signature
    Path("verdicts.csv").write_text(f"{HEADER}gone.wav,dog,1,no\n")
    assert corpus.annotate(settings_with(skipping)).signature == before
    with pytest.raises(InputError, match="'gone.wav' is not in season or recordings"):
        corpus.annotate(settings_with(study_of(**entry)))


def test_a_verdict_joins_the_labels_under_its_name_in_an_archive_within_the_source(tagged, here):
    tags = pd.read_csv("tags.csv")
    for folder, name in (("north", "1.wav"), ("south", "2.wav")):
        (here / "recordings" / folder).mkdir()
        Path("recordings", name).rename(f"recordings/{folder}/x.wav")
        tags = tags.replace(name, f"{folder}/x.wav")
    tags.to_csv("tags.csv", index=False)
    Path("verdicts.csv").write_text(f"{HEADER}x.wav,dog,1,no\n")
    study = settings_with(
        study_of(source="recordings", tags="tags.csv", archive="recordings/north")
    )
    run_jobs(jobs_of(study, "annotations.csv"))
    known = pd.read_csv("results/mine/annotations.csv")
    assert list(known["path"][known["reviewed"]]) == ["north/x.wav"]


def test_a_model_that_cannot_search_names_what_it_passes_over(tagged, here, caplog):
    write_unheard(here / "season", count=2, seconds=4)
    overlay = study_of(source="recordings", tags="tags.csv", archive="season")
    overlay |= {
        "models": ["mil", "small"],
        "variants": {"small": {"model": "mil", "dimensions": 16}},
    }
    Path("verdicts.csv").write_text(f"{HEADER}season/0.wav,dog,1,no\nseason/1.wav,owl,1,yes\n")
    build(overlay, RunKey("small"))
    assert "small gives no scores or events of owl" in caplog.text
    assert "small passes over the verdicts on dog" in caplog.text


def test_no_job_of_a_search_or_an_audit_leaves_a_damaged_file_on_a_full_disk(here):
    write_unheard(here / "season", count=4, seconds=4)
    write_exemplar("dog")
    build_review(overlay := study_of(archive="season", exemplars="exemplars"))
    build_audit(overlay)
    study = settings_with(overlay)
    jobs = [*jobs_of(study, RunKey("mil"))[-2:], search.find_hits(study, 1), pages.review(study)]
    jobs += [pages.draw_audit(study, 1), pages.audit_page(study), pages.tabulate_audit(study)]
    for job in jobs:
        whole = {path: path.read_bytes() for path in (*job.products, *job.kept)}
        with (
            pytest.raises(OSError, match="too large"),
            room_for(max(map(len, whole.values())) // 2),
        ):
            job.execute()
        assert not job.is_current()
        assert all(path.read_bytes() == content for path, content in whole.items())
        assert not list(here.rglob(".partial.*"))
