"""The listener's server, with its learner in this process. tests/slow/ has the command itself."""

import base64
import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from helpers import build
from listening import REPORTS, is_heard, write_unheard
from serving import InProcess, row_for
from weaksound.labels.answer_table import AnswerTable
from weaksound.labels.edits import Edit
from weaksound.models.stored import StoredModel
from weaksound.server import needs
from weaksound.server.asking import open_questions
from weaksound.server.tables import Tables
from weaksound.study.loading import load_settings

TABLE = Path("mine.verdicts.csv")
STUDY = {"corpus": "mine", "corpora": {"mine": {"archive": "season"}}, "models": ["mil"]}
STUDY |= {"mil": {"dimensions": 32}}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("served"))
        truth = write_unheard(folder / "season/fen", count=12, seconds=8, labels=("dog", "gate"))
        write_unheard(folder / "season/wood", count=2, seconds=8, first_seed=7, labels=("gate",))
        build(STUDY, "archive/features/1.json")
    return folder, truth.assign(filename="fen/" + truth["filename"])


@pytest.fixture
def truth(stored):
    return stored[1]


@pytest.fixture
def server(stored, here):
    """It has only an archive, and no class."""
    shutil.copytree(stored[0], here, dirs_exist_ok=True)
    TABLE.touch()
    build(STUDY, "archive/features/1.json")
    server = InProcess(STUDY)
    server.learn()
    return server


def mark(server, truth, label="dog", name=None):
    path, onset, offset, _ = truth[truth["event_label"] == label].iloc[0]
    (opened,) = server.ask("recordings", text=path.upper())["items"]
    moment = opened["moment"] | {"class": name or label, "seconds": round(onset + 0.25, 2)}
    return server.answer(moment, True, onset=onset, offset=offset)


def answer_next(server, truth, queue):
    moment = server.ask("view", queue=queue)["questions"][0]
    server.answer(moment, is_there := is_heard(truth, moment["filename"], "dog", moment["seconds"]))
    return is_there


def test_a_marked_sound_leads_to_a_confirmed_site_and_to_the_pipelines_model(server, truth):
    view = server.ask("view", queue="search")
    assert (view["isListed"], view["isReady"], view["classes"]) == (True, False, [])
    mark(server, truth)
    server.learn()
    assert [answer_next(server, truth, "search") for _ in range(5)] == [True] * 3 + [False] * 2
    server.learn()
    while server.ask("view", queue="presence")["questions"]:
        answer_next(server, truth, "presence")
    (line,) = server.ask("view", queue="presence")["progress"]
    assert (line["tally"], line["is_done"]) == ("1 confirmed, 0 open", True)
    server.learn()
    found = server.ask("found", label="dog", site="fen")["items"]
    assert [item["row"]["present"] for item in found] == [True] * 4

    build(STUDY, "reports/presence.csv")
    assert pd.read_csv(REPORTS / "presence.csv")["status"].tolist() == ["confirmed", "not_found"]
    (piped,) = StoredModel.load(Path("results/mine/final/mil.h5")).members.values()
    (served,) = server.learner._learned.model.members.values()
    np.testing.assert_equal(piped.model.weights, served.model.weights)


def test_answers_reorder_the_questions_before_the_next_scan_as_that_scan_would(server, truth):
    mark(server, truth)
    server.learn()

    def scores():
        return {(q["filename"], q["seconds"]): q["score"] for q in server.known.search}

    before = scores()
    for _ in range(3):
        answer_next(server, truth, "search")
    server.learn(scans=False)
    rescored = scores()
    server.learn()
    # At a file's ends, the scan mirrors the rows that a hit's vector lacks.
    shared = [place for place in scores().keys() & rescored.keys() if 1 < place[1] < 7]
    assert len(shared) > 1
    assert [rescored[p] for p in shared] == pytest.approx([scores()[p] for p in shared], rel=0.02)
    assert [before.get(p, 0) for p in shared] != pytest.approx(
        [scores()[p] for p in shared], rel=0.1
    )


def test_an_edit_by_hand_counts_at_once_and_a_lost_row_is_offered_but_not_put_back(server, truth):
    mark(server, truth)
    server.learn()
    older_copy, asked = TABLE.read_text(), server.ask("view", queue="search")["questions"][0]
    server.answer(asked, True)
    assert asked not in server.ask("view", queue="search")["questions"]
    TABLE.write_text(older_copy)
    view = server.ask("view", queue="search")
    assert view["questions"][0] == asked
    assert [gone["edit"]["after"]["filename"] for gone in view["undone"]] == [asked["filename"]]
    server.ask("let_go")
    assert (server.ask("view", queue="search")["undone"], TABLE.read_text()) == ([], older_copy)

    TABLE.write_text(f"{older_copy}{asked['filename']},owl,1,no\n")
    server.learn()
    assert "line 3: 'owl' is no class" in server.ask("view", queue="search")["problem"]


def test_an_older_save_is_mended_whole_and_a_later_correction_is_no_loss(server, truth):
    mark(server, truth)
    server.learn()
    for asked in server.ask("view", queue="search")["questions"][:2]:
        server.answer(asked, True)
    older_copy = TABLE.read_text()
    changed, removed, _ = (item["row"] for item in server.ask("answers", table="verdicts")["items"])
    edits = [{"before": changed, "after": row_for(changed, False)}, {"before": removed}]
    server.ask("edit", table="verdicts", edits=edits)
    newest = TABLE.read_text()
    TABLE.write_text(older_copy)
    for undone in server.ask("view", queue="search")["undone"]:
        server.ask("edit", table=undone["table"], edits=[undone["edit"]])
    assert TABLE.read_text() == newest
    by_another_server = Edit(before=edits[0]["after"], after=row_for(changed, True))
    AnswerTable(TABLE).edit([by_another_server])
    assert server.ask("view", queue="search")["undone"] == []


def test_a_queue_counts_only_the_answers_that_could_be_its_own(server, truth):
    mark(server, truth)
    server.learn()
    asked = server.ask("view", queue="search")["questions"][0]
    server.answer(asked, False)
    known = replace(server.known, suspects=[asked], tagged=frozenset([asked["recording_id"]]))
    tables = Tables(AnswerTable(TABLE), AnswerTable(Path("audit.csv")), takes_new_classes=True)
    tallies = [
        open_questions(queue, known, tables).progress[0].tally for queue in ("search", "suspects")
    ]
    assert tallies == ["1 yes, 0 no", "0 yes, 1 no"]


def test_an_audits_answers_go_to_their_own_table_and_teach_nothing(server, truth):
    mark(server, truth)
    build(STUDY, "reports/audit_questions.csv")
    assert not server.ask("view", queue="audit")["isReady"]
    server.learn()
    asked = server.ask("view", queue="audit")["questions"]
    listed = pd.read_csv(REPORTS / "audit_questions.csv").head(3).values.tolist()
    assert [[q["filename"], q["class"], q["seconds"]] for q in asked] == listed
    assert "score" not in asked[0]
    study = server.learner._launch.config
    before = needs.model_inputs(load_settings(study))
    server.answer(asked[0], False, "audit")
    assert server.ask("view", queue="audit")["questions"][0] == asked[1]
    assert needs.model_inputs(load_settings(study)) == before
    assert server.ask("answers", table="audit")["total"] == 1


def test_an_answer_that_would_stop_the_pipeline_is_refused(server, truth):
    assert mark(server, truth) == {}
    written = TABLE.read_text()
    moment = server.ask("answers", table="verdicts")["items"][0]["moment"]
    for refusal, cause in (
        (mark(server, truth, "gate", "dgo"), "is too like 'dog'"),
        (mark(server, truth, "gate", "None"), "as no class"),
        (server.answer(moment | {"class": "owl"}, False), "none of the classes"),
        (server.answer(moment | {"seconds": 99}, True), "no moment at 99 s"),
        (server.answer(moment | {"recording_id": "r0"}, True), "no moment"),
    ):
        assert cause in refusal["error"]
    assert TABLE.read_text() == written


def test_only_the_studys_audio_is_served_and_only_to_its_own_page(server):
    moment = server.ask("recordings")["items"][0]["moment"]
    snippet = server.ask("sound", recording=moment["recording_id"], start=1, end=3)
    served, _ = soundfile.read(io.BytesIO(base64.b64decode(snippet["flac"])))
    samples, rate = soundfile.read(f"season/{moment['filename']}")
    assert (snippet["start"], snippet["rate"]) == (1, rate)
    assert np.corrcoef(served[:-1], samples[rate : 3 * rate])[0, 1] > 0.999
    for name in (f"season/{moment['filename']}", "my.yaml", "../my.yaml"):
        assert "no such recording" in server.ask("sound", recording=name, start=0, end=1)["error"]
    assert (
        "up to 64 s"
        in server.ask("sound", recording=moment["recording_id"], start=0, end=1e6)["error"]
    )

    edit = {"table": "verdicts", "edits": [{"after": row_for(moment | {"class": "dog"}, True)}]}
    for status, path, options in (
        (404, "/edit", {"json": edit}),
        (404, "/secreT/edit", {"json": edit}),
        (404, "/secret/__init__", {"json": {}}),
        (400, "/secret/edit", {"json": edit, "headers": {"Host": "other.example"}}),
        (403, "/secret/edit", {"json": edit, "headers": {"Origin": "http://other.example"}}),
        (403, "/secret/edit", {"json": edit, "headers": {"Origin": "http://localhost:1"}}),
        (403, "/secret/edit", {"json": edit, "headers": {"Origin": "null"}}),
        (415, "/secret/edit", {"data": "{}"}),
    ):
        assert server.client.post(path, **options).status_code == status
    assert not TABLE.read_text()
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert server.client.post("/secret/edit", json=edit, headers=tunnel).status_code == 200
    assert [server.client.get(path).status_code for path in ("/", "/secret/")] == [404, 200]
