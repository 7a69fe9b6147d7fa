"""From a listener's answers to a survey's tables, figure and exports."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import soundfile

from field import FIELD_RATE, scene
from helpers import build, settings_with, write_audio
from listening import REPORTS, answer, write_exemplar
from weaksound.core.errors import InputError
from weaksound.core.tables import read_table
from weaksound.survey.presence_pages import presence_pages

HEADER = "filename,class,seconds,present,listener,answered\n"
FIRST, SECOND, EMPTY = (
    "fen/20240501_230000Z.WAV",
    "fen/20240502_010000Z.WAV",
    "wood/20240501_230000Z.WAV",
)
TRUTH = pd.DataFrame(
    [(FIRST, 2, 2.5, "dog"), (SECOND, 5, 5.5, "dog")],
    columns=["filename", "onset", "offset", "event_label"],
)


def study(**survey):
    """The answers go to the tables that are named after the corpus."""
    settings = {"model": "stored.h5", "threshold": 0.4} | survey
    return {"corpus": "mine", "corpora": {"mine": {"archive": "season"}}, "survey": settings}


@pytest.fixture(scope="module")
def surveyed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("presence"))
        events = {FIRST: (2, "dog"), SECOND: (5, "dog"), EMPTY: (3, "gate")}
        for seed, (path, event) in enumerate(events.items()):
            write_audio(folder / "season" / path, scene([event], 10, seed), FIELD_RATE)
        write_exemplar("dog")
        entry = {"archive": "season", "exemplars": "exemplars"}
        search = {"corpus": "first", "corpora": {"first": entry}, "models": ["mil"]}
        build(search | {"mil": {"dimensions": 16}}, "final/mil.h5")
        shutil.copy("results/first/final/mil.h5", "stored.h5")
        build(study(threshold=0.05), "reports/presence.csv")
    return folder


@pytest.fixture(autouse=True)
def in_a_copy(surveyed, here):
    shutil.copytree(surveyed, here, dirs_exist_ok=True)


def table(name, **survey):
    build(study(**{"threshold": 0.05} | survey), f"reports/{name}.csv")
    return read_table(REPORTS / f"{name}.csv")


def test_questions_lead_from_unchecked_days_to_confirmed_ones_and_then_end():
    presence = table("presence")
    assert list(presence) == ["class", "site", "day", "recorded_seconds", "detections", "status"]
    assert presence[["site", "day", "recorded_seconds", "detections"]].values.tolist() == [
        ["fen", "2024-05-01", 10, 1],
        ["fen", "2024-05-02", 10, 1],
        ["wood", "2024-05-01", 10, 0],
    ]
    assert list(presence["status"][:2]) == ["unchecked"] * 2
    Path("mine.verdicts.csv").touch()
    answer(table("presence_questions"), TRUTH, "mine.verdicts.csv")
    assert "confirmed" not in set(table("presence")["status"])
    for _ in range(4):
        answer(asked := table("presence_questions"), TRUTH, "mine.verdicts.csv")
    assert (list(asked), len(asked)) == (["path", "class", "seconds"], 0)
    assert list(table("presence")["status"]) == ["confirmed", "confirmed", "not_found"]


def test_both_tables_of_answers_overrule_the_model_but_leave_the_audits_sample_alone():
    build(study(threshold=0.05), "reports/audit_questions.csv")
    (sample,) = Path("results/mine/archive/audit").iterdir()
    drawn = sample.read_bytes()
    rows = f"{EMPTY},Dog,8,yes,ana,2024-06-01\n{EMPTY},dog,8,no,ben,\n{EMPTY},dog,8.01,yes,ben,\n"
    Path("mine.verdicts.csv").write_text(HEADER + rows)
    Path("mine.audit.csv").write_text(f"{HEADER}{FIRST},dog,2.2,no,,\n{SECOND},dog,5.2,yes,,\n")
    found = table("detections")
    assert found[["path", "heard"]].values.tolist() == [[SECOND, "yes"], [EMPTY, "yes"]]
    assert found.iloc[1][["onset", "offset"]].tolist() == [7.5, 8.5]
    assert found["score"].isna().tolist() == [False, True]
    assert (
        table("survey")["events"].tolist() == table("presence")["detections"].tolist() == [0, 1, 1]
    )
    evidence = table("presence_evidence").fillna("")
    assert evidence[["outcome", "present", "listener", "answered", "table"]].values.tolist() == [
        ["yes", "yes", "", "", "audit"],
        ["disputed, then yes", "yes", "ana", "2024-06-01", "verdicts"],
        ["disputed, then yes", "no", "ben", "", "verdicts"],
        ["disputed, then yes", "yes", "ben", "", "verdicts"],
    ]

    build(study(threshold=0.05), "reports/audit.csv", "reports/survey.pdf", "clips", "raven")
    assert sample.read_bytes() == drawn
    assert sorted(read_table(Path("results/mine/clips/clips.csv"))["path"]) == [SECOND, EMPTY]
    assert len(list(Path("results/mine/raven").rglob("*.txt"))) == 2
    raven = pd.read_csv(f"results/mine/raven/{EMPTY}.selections.txt", sep="\t").iloc[0]
    assert raven[["Begin Time (s)", "End Time (s)", "Notes"]].tolist() == [7.5, 8.5, "heard"]
    assert Path(raven["Begin Path"]).samefile(f"season/{EMPTY}")
    (page,) = presence_pages(
        table("presence").assign(status=["not_found", "confirmed", "unchecked"]), evidence, "", []
    )
    assert page.axes[0].images[0].get_array().tolist() == [[2, 0], [1, None]]
    assert page.axes[0].lines[0].get_xydata().tolist() == [[0, 1]]


def test_reports_can_be_in_local_time_and_keep_a_night_whole():
    local = {"local_time": "europe/madrid", "day_starts": 12}
    assert table("files", **local)["time"][0] == "2024-05-02T01:00:00+02:00"
    assert table("detections", **local)["time"][1].startswith("2024-05-02T03:00:0")
    assert table("survey", **local)["hour"].tolist() == [1, 3, 1]
    nights = table("presence", **local)[["day", "recorded_seconds", "detections"]]
    assert nights.values.tolist() == [["2024-05-01", 20, 2], ["2024-05-01", 10, 0]]
    with pytest.raises(InputError, match="survey.local_time: 'Madrid' is no time zone"):
        settings_with(study(local_time="Madrid"))


def test_a_card_that_was_copied_twice_counts_once_also_as_flac():
    Path("season/fen/again").mkdir()
    shutil.copy(f"season/{FIRST}", "season/fen/again")
    samples, rate = soundfile.read(f"season/{SECOND}", dtype="int16")
    write_audio(Path("season/backup", Path(SECOND).with_suffix(".flac").name), samples, rate)
    Path("mine.verdicts.csv").write_text(f"{HEADER}backup/20240502_010000Z.flac,dog,5.2,yes,,\n")
    copies = table("files").query("status == 'copy'")
    assert copies["note"].tolist() == [f"the same recording as {path}" for path in (SECOND, FIRST)]
    assert copies["usable_seconds"].tolist() == [0, 0]
    assert table("presence")["recorded_seconds"].sum() == 30
    assert table("detections").fillna("")[["path", "heard"]].values.tolist() == [
        [FIRST, ""],
        [SECOND, "yes"],
    ]


def test_an_answer_on_an_mp3_of_a_file_counts_for_that_file():
    lossy = Path(SECOND).with_suffix(".mp3")
    soundfile.write("season" / lossy, *soundfile.read(f"season/{SECOND}"))
    Path("mine.verdicts.csv").write_text(f"{HEADER}{lossy},dog,5.2,no,,\n")
    assert table("presence")["recorded_seconds"].sum() == 30
    assert table("detections")["path"].tolist() == [FIRST]


def test_a_record_outlasts_its_file():
    Path("mine.verdicts.csv").write_text(
        f"{HEADER}{FIRST},dog,2.2,yes,a,\n{FIRST},dog,2.2,yes,b,\n"
    )
    write_audio(Path("season/fen/20240501_220000Z.WAV"), scene([], 10, 7), FIELD_RATE)
    assert table("presence")["status"][0] == "confirmed"
    Path("season", FIRST).unlink()
    assert table("presence").loc[0, ["recorded_seconds", "status"]].tolist() == [10, "confirmed"]


def test_a_yes_where_nothing_could_be_scored_is_drawn_and_is_no_effort():
    clipped = "bog/20240501_230000Z.WAV"
    write_audio(Path("season", clipped), (3000 * scene([], 10, 7)).clip(-1, 1), FIELD_RATE)
    Path("mine.verdicts.csv").write_text(f"{HEADER}{clipped},dog,2.2,yes,,\n")
    build(study(threshold=0.05), "reports/survey.pdf")
    assert table("presence").values[0].tolist() == ["dog", "bog", "2024-05-01", 0, 1, "unchecked"]


def test_an_audit_draws_nothing_from_a_copy():
    alone = table("audit_questions"), table("audit")
    shutil.copytree("season/fen", "season/fen2/again")
    assert table("audit_questions").equals(alone[0])
    assert table("audit").equals(alone[1])


def test_answers_in_the_usual_table_are_never_passed_over():
    Path("mine.verdicts.csv").write_text(f"{HEADER}{FIRST},dog,2,no,,\n")
    named = study() | {"corpora": {"mine": {"archive": "season", "verdicts": "other.csv"}}}
    with pytest.raises(InputError, match="mine.verdicts.csv holds answers too"):
        settings_with(named)
