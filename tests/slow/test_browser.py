"""The review page in Chromium and in Firefox, opened from a file."""

import hashlib
import json
import random
import re
from pathlib import Path

import pandas as pd
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from field import FIELD_RATE, report, scene, write_field
from helpers import write_audio
from listener import BROWSERS, Listener, rows_of, start_browser, wait_until
from weaksound.core.contents import digest_of
from weaksound.labels.answers import Answers
from weaksound.labels.label import id_of
from weaksound.labels.ledger import Ledger
from weaksound.labels.verdicts import read_verdicts, read_whole_rows
from weaksound.listening.page_files import AnswerFile
from weaksound.listening.question_page import write_question_page
from weaksound.listening.questions import Questions
from weaksound.study.steps import pages

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
NAMES = {"dog": '</script><img src=x onerror="window.ran=1">', "gate": "=é $data"}
CLASSES = ["baby", "dog", "gate"]
HEADER = "filename,class,seconds,present,recording_id\n"
PAGE, TABLE = Path("review.html"), Path("verdicts.csv")


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1,localhost")  # where the driver listens
        with start_browser(request.param, downloads) as driver:
            yield Listener(driver, downloads)


@pytest.fixture
def listener(browser, here):
    write_audio(here / "sound.wav", scene([(0.8, "dog")], 2, seed=0), FIELD_RATE)
    TABLE.touch()
    browser.driver.set_window_size(1100, 900)
    yield browser
    assert browser.leave() == []


def build(numbers=range(9), page=PAGE, table=TABLE, audio="first"):
    """Build a page without a model. Question n is about n.wav at 1 s; the classes take turns."""
    digests = [hashlib.sha256(f"{audio} {number}".encode()).hexdigest() for number in range(60)]
    candidates = pd.DataFrame(
        [(f"{n}.wav", CLASSES[n % 3], id_of(digests[n]), digests[n][:10]) for n in numbers],
        columns=["path", "class", "recording", "token"],
    ).assign(seconds=1.0, score=0.7, audio=Path("sound.wav"), length=2.0)
    examples = candidates.drop_duplicates("class").assign(confirmed=True)
    file = AnswerFile("mine", table.stem, f"my/{table}", read_whole_rows(table))
    answers = Answers([], Ledger(f"answers/{table.stem}"))
    words = {"title": "Review", "why_empty": "", "apart_seconds": 1.5, "megabytes": 25}
    questions = Questions(candidates, examples, " ".join(d[:10] for d in digests), CLASSES)
    write_question_page(page, Path("questions.csv"), questions, file, answers, **words)
    return page


def answers_in(rows):
    return [f"{row['filename'].removesuffix('.wav')} {row['present']}" for row in rows]


def edit_table(old, new):
    assert re.search(old, TABLE.read_text())
    TABLE.write_text(re.sub(old, new, TABLE.read_text()))


def test_a_studys_page_plays_keeps_names_as_text_and_feeds_the_next_round(listener, here):
    overlay, _ = write_field(here, count=30, seconds=8, kept=0.8, names=NAMES)
    overlay["corpora"]["mine"]["verdicts"] = "verdicts.csv"
    overlay["review"] = {"questions": 9}
    study, reports = report(overlay)
    pages.review(study).execute()
    listener.open(page := reports / "review.html")
    first = listener.asked()
    for key, figure in ((" ", "candidate"), ("e", "example")):
        listener.type(key)
        script = f"return document.querySelector('#{figure} audio').currentTime > 0.1"
        wait_until(lambda script=script: listener.run(script))
    assert listener.find("#candidate img").get_property("naturalWidth") > 300
    assert "The box" in listener.text("#help")
    assert "The score" in listener.text("#help")

    listener.press("ysuu")
    assert (listener.asked(), listener.text("#count")) == (first, "0 of 9")
    for name in NAMES.values():
        Select(listener.find("#filter")).select_by_index(1 + sorted(NAMES.values()).index(name))
        assert listener.text("#class") == name
    listener.open(page)
    listener.press("nYy")
    rows = listener.save()
    assert {row["class"] for row in rows} == {NAMES["dog"], "'=é $data", "rain"}
    assert TABLE.read_text().startswith("\ufeff" + HEADER)
    assert listener.run("return window.ran") is None

    # The first release's page kept answers in this form. The table has since corrected the first.
    questions = pd.read_csv(reports / "questions.csv").rename(columns={"path": "filename"})
    former = questions.iloc[[0, 3]].assign(present=True, saved=[True, False]).to_dict("records")
    key = f"weaksound review {digest_of(str(Path('results/mine/corpus.json').resolve()))}"
    listener.run("localStorage.setItem(...arguments)", key, json.dumps(former))
    pages.review(report(overlay)[0]).execute()
    listener.open(page)
    assert listener.text("#saved") == "4 verdicts in all. 1 change not saved yet."
    listener.open(page)
    assert [row["present"] for row in listener.save()] == ["no", "yes", "yes", "yes"]


def test_an_old_tab_says_that_it_is_out_of_date(listener):
    old_tab = listener.open(build())
    listener.press("yynny")
    listener.save()
    new_tab = listener.open(build(range(5, 9)), new_tab=True)
    listener.press("y")

    listener.switch_to(old_tab)
    wait_until(lambda: "out of date" in listener.text("#out-of-date"))
    assert not listener.find("#save").is_displayed()
    listener.press("nu")
    listener.switch_to(new_tab)
    assert answers_in(listener.save()) == ["0 yes", "1 yes", "2 no", "3 no", "4 yes", "5 yes"]


@pytest.mark.parametrize(
    ("old", "new"),
    [(r"1.wav,dog,1,yes,\w+\n", ""), ("yes", "no"), ("dog", "hound")],
    ids=["deleted", "corrected", "renamed"],
)
def test_the_file_wins_over_what_the_browser_has_saved(listener, old, new):
    listener.open(build())
    listener.press("yyy")
    listener.save()
    listener.press("n")  # not saved, and so not the file's to overrule
    edit_table(old, new)
    edited = rows_of(TABLE)
    listener.open(build())
    assert listener.save()[:-1] == edited
    assert answers_in(rows_of(TABLE))[-1] == "3 no"

    listener.click("#put-back")
    assert {"0 yes", "1 yes", "2 yes"} <= set(answers_in(listener.save()))


def test_notes_and_unsure_rows_are_kept(listener):
    TABLE.write_text(
        "File;Class;Seconds;Present;note;gain\n"
        '0.wav;baby;1;unsure;"faint, ""far""";-3\n20.wav;dog;2,5;Y;=loud;\n21.wav;dog;;unsure;;\n'
    )
    listener.open(build())
    assert listener.save("first.csv")[0]["present"] == "unsure"
    listener.press("n")
    listener.click("#answers li button:last-child")  # Remove
    assert rows_of("first.csv") == listener.save("second.csv")
    listener.press("yn")
    listener.save()
    assert re.sub(r"r[0-9a-f]{12}", "id", TABLE.read_text()) == (
        "filename,class,seconds,present,note,gain,recording_id\n"
        '0.wav,baby,1,yes,"faint, ""far""",-3,id\n'
        "20.wav,dog,2.5,yes,'=loud,,\n21.wav,dog,,unsure,,,\n1.wav,dog,1,no,,,id\n"
    )


def test_typing_a_class_a_double_click_and_a_held_key_invent_nothing(listener):
    listener.open(build())
    listener.listen()
    listener.run("document.getElementById('filter').focus()")
    listener.press("baby")
    assert (listener.text("#class"), listener.text("#count")) == ("baby", "0 of 3")

    listener.actions().double_click(listener.find("#no")).perform()
    assert listener.text("#count") == "1 of 3"
    listener.type("y")  # before anything could be heard
    assert listener.text("#count") == "1 of 3"

    listener.run("document.getElementById('yes').focus()")
    for held in range(4):
        listener.listen()
        if listener.driver.name == "chrome":  # whose driver never marks a key as held
            event = {"type": "keyDown", "key": "Enter", "text": "\r", "autoRepeat": held > 0}
            listener.driver.execute_cdp_cmd("Input.dispatchKeyEvent", event)
        else:
            listener.actions().key_down(Keys.RETURN).perform()
    listener.actions().key_up(Keys.RETURN).perform()
    assert answers_in(listener.save()) == ["0 no", "3 yes"]


def test_two_tabs_agree(listener):
    first = listener.open(build())
    second = listener.open(PAGE, new_tab=True)
    listener.switch_to(first)
    listener.press("y")
    listener.switch_to(second)
    wait_until(lambda: listener.text("#count") == "1 of 9")
    listener.press("nnu")
    seen = listener.asked(), listener.text("#answers")
    assert answers_in(listener.save()) == ["0 yes", "1 no"]
    listener.switch_to(first)
    wait_until(lambda: (listener.asked(), listener.text("#answers")) == seen)
    assert answers_in(listener.save()) == ["0 yes", "1 no"]


def test_a_moved_study_keeps_its_answers_and_another_study_gets_none(listener):
    listener.open(build())
    listener.press("yn")
    listener.open(build(audio="other"))
    assert listener.text("#count") == "0 of 9"

    listener.open(build(range(1, 9), page=Path("moved/review.html")))
    if listener.driver.name == "firefox":
        # Firefox gives each file's address a storage of its own, so the answers go by a file.
        assert listener.text("#count") == "0 of 8"
        listener.open(build())
        listener.save("carried.csv")
        listener.open("moved/review.html")
        listener.load("carried.csv")
    assert answers_in(listener.save()) == ["0 yes", "1 no"]


def test_the_page_tells_the_truth_about_what_is_saved(listener):
    listener.open(build())
    listener.press("yy")
    listener.save()
    listener.press("u")
    assert "1 change not saved yet" in listener.text("#saved")
    listener.open(build())
    assert listener.text("#saved") == "1 verdict in all. 1 change not saved yet."

    listener.press("nn")
    listener.save("refused.csv")  # the page is not told what becomes of a download
    listener.open(build(range(5, 9)))
    assert "2 changes offered as a download; this page cannot see" in listener.text("#saved")
    assert answers_in(listener.save()) == ["0 yes", "1 no", "2 no"]
    listener.open(build())
    assert listener.text("#saved") == "3 verdicts in all."


def test_an_earlier_download_put_in_place_late_takes_no_later_answer_with_it(listener):
    listener.open(build())
    listener.press("y")
    listener.save("first.csv")
    listener.press("u")
    listener.save("second.csv")
    TABLE.write_text(HEADER + "20.wav,dog,1,no\n")
    listener.open(build())
    listener.press("yn")
    listener.save("third.csv")
    Path("first.csv").replace(TABLE)
    listener.open(build())
    assert answers_in(listener.save()) == ["0 yes", "1 no"]


def test_the_third_of_fifty_answers_can_be_changed_and_skips_are_remembered(listener):
    listener.open(build(range(52)))
    listener.press("y" * 50 + "s")
    listener.open(PAGE)
    assert listener.text("#answers li:last-child span") == "gate in 50.wav at 1.0 s: skipped"
    listener.click("#answers li:nth-child(2) button")
    listener.press("s")  # heard again, and left as it was
    listener.click("#answers li:nth-child(3) button")
    assert listener.asked() == ("gate", "2.wav at 1.0 s")
    listener.press("n")
    assert listener.asked() == ("baby", "51.wav at 1.0 s")
    assert [row["present"] for row in listener.save()] == ["yes"] * 2 + ["no"] + ["yes"] * 47


def test_an_unsaved_answer_of_an_earlier_build_can_be_changed_too(listener):
    listener.open(build())
    listener.press("yy")
    listener.open(build(range(5, 9)))
    listener.click("#answers li:first-child button:first-of-type")
    listener.click("#answers li:last-child button:last-of-type")
    assert answers_in(listener.save()) == ["0 no"]


def test_the_end_says_what_remains_and_where_the_file_goes(listener):
    listener.open(build())
    Select(listener.find("#filter")).select_by_value("dog")
    listener.press("yyy")
    assert listener.text("#remaining") == "No more about dog. Other classes have 6 questions left."
    listener.click("#all-classes")
    listener.press("nnnnns")
    assert listener.text("#remaining").startswith("Only 1 skipped question left")
    listener.press("un")
    assert listener.text("#remaining") == "Every question has an answer."
    assert "in place of my/verdicts.csv" in listener.text("#next-step")


def test_a_phone_shows_the_question_and_yes_at_once(listener):
    # No browser's window gets so narrow, but a frame is laid out as such a window would be.
    Path("phone.html").write_text(f'<iframe src="{build()}" width="390" height="720"></iframe>')
    listener.open("phone.html")
    listener.driver.switch_to.frame(0)
    assert listener.run("return [innerWidth, innerHeight]") == [390, 720]
    for selector in ("h2", "#candidate img", "#play", "#yes", "#no", "#undo", "#save"):
        box = listener.run("return arguments[0].getBoundingClientRect()", listener.find(selector))
        assert 0 <= box["top"] < box["bottom"] <= 720
        assert 0 <= box["left"] < box["right"] <= 390


def test_another_class_and_an_events_edges_reach_the_table(listener):
    listener.open(build())
    second = listener.find("#candidate img").size["width"] / 2
    listener.actions().drag_and_drop_by_offset(listener.find("#onset"), second / 4, 0).perform()
    listener.find("#offset").send_keys(Keys.LEFT * 4)
    listener.press("ya")
    listener.click("#class-buttons button:last-child")
    assert listener.text("#answers li:last-child span").endswith("no, it is gate")
    listener.save()
    assert [(a.name, a.moment, a.present, a.onset, a.offset) for a in read_verdicts(TABLE)[0]] == [
        ("baby", 1, True, 0.75, 1.3),
        ("dog", 1, False, 1, 1),
        ("gate", 1, True, 1, 1),
    ]
    listener.click("#answers li:last-child button")
    listener.press("y")
    assert [row["class"] for row in listener.save()] == ["baby", "dog"]


def test_a_saved_file_can_be_loaded_and_a_wrong_one_is_named(listener):
    listener.open(build())
    listener.press("n")
    Path("wrong.csv").write_text("filename,tags\n0.wav,dog\n")
    assert "wrong.csv: it has no column class or seconds" in listener.load("wrong.csv")
    Path("excel.csv").write_bytes(
        b"\xef\xbb\xbffilename;class;seconds;present;note\r\n"
        b'0.wav;baby;1;yes;\r\n1.wav;dog;1,0;YES;"a;b"\r\n'
    )
    assert listener.load("excel.csv") == "excel.csv has 2 rows, 1 of them new or changed."
    listener.open(PAGE)
    rows = listener.save()
    assert (answers_in(rows), rows[1]["note"]) == (["0 no", "1 yes"], "a;b")


def test_a_no_for_one_class_leaves_the_same_moment_open_for_another(listener):
    TABLE.write_text(f"{HEADER}0.wav,dog,1,no\n1.wav,dog,1.3,no\n")
    listener.open(build(range(2)))
    assert listener.text("#count") == "1 of 2"
    listener.press("y")
    assert [row["class"] for row in listener.save() if row["present"] == "yes"] == ["baby"]


def test_a_page_for_another_file_has_answers_of_its_own(listener):
    listener.open(build())
    listener.press("yy")
    (audit := Path("audit.csv")).touch()
    listener.open(build(table=audit))
    listener.press("n")
    assert answers_in(listener.save(audit, name="audit.csv")) == ["0 no"]
    listener.open(build())
    assert answers_in(listener.save()) == ["0 yes", "1 yes"]


def test_a_full_browser_says_so_and_still_saves(listener):
    listener.open(build())
    listener.press("y")
    listener.run("Storage.prototype.setItem = () => { throw new Error('full'); }")
    listener.press("nn")
    assert "Save before you close it" in listener.text("#no-storage")
    assert answers_in(listener.save()) == ["0 yes", "1 no", "2 no"]


@pytest.mark.parametrize("seed", range(3))
def test_a_random_sitting_loses_nothing_and_invents_nothing(listener, seed):
    """The reference is a plain record of what the listener last said about each recording."""
    rng, said, history, built_from = random.Random(seed), {}, [], []
    odds = {"answer": 8, "undo": 3, "reload": 1, "save": 2, "refuse": 1, "rebuild": 2}

    def check(rows):
        assert sorted((row["filename"], row["present"]) for row in rows) == sorted(said.items())

    listener.open(build())
    for action in rng.choices(list(odds), list(odds.values()), k=70):
        if action == "answer" and (filename := listener.asked()[1].partition(" ")[0]):
            history.append(dict(said))
            listener.press(key := rng.choice("yyns"))
            if key != "s":
                said[filename] = {"y": "yes", "n": "no"}[key]
        elif action == "undo":
            listener.press("u")
            said = history.pop() if history else said
        elif action == "reload":
            listener.open(PAGE)
        elif action in ("save", "refuse"):
            check(listener.save(TABLE if action == "save" else "refused.csv"))
        elif action == "rebuild":
            listener.open(build(rng.sample(range(30), 6)))
            if rows_of(TABLE) != built_from:  # undoing ends where a new table begins
                history, built_from = [], rows_of(TABLE)
    check(listener.save())
    assert len(said) > 5
