"""An offline page in Chromium and in Firefox, and the way of its answers into the table."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import Keys

from field import FIELD_RATE, scene
from helpers import answers_in, tone, write_audio
from listener import pitch_of
from weaksound.cli.main import main
from weaksound.labels.answers import Answers
from weaksound.labels.ledger import Ledger
from weaksound.listening.page_files import PageContext
from weaksound.listening.question_page import write_question_page
from weaksound.listening.questions import Questions
from weaksound.listening.queues import QUEUES
from weaksound.survey.calendar import Calendar

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
CLASSES = ["baby", "dog", "gate"]
PAGE, TABLE, SOUND = Path("review.html"), Path("verdicts.csv"), Path("season/0.wav")


@pytest.fixture(autouse=True)
def study(here):
    write_audio(SOUND, scene([(0.8, "dog")], 2, seed=0), FIELD_RATE)
    TABLE.touch()
    entry = {"archive": "season", "verdicts": str(TABLE)}
    Path("my.yaml").write_text(json.dumps({"corpus": "mine", "corpora": {"mine": entry}}))


def build(numbers=range(9), queue="search", classes=CLASSES, seconds=1.0, length=2.0):
    """Build a page without a model. Question n is about n.wav; the classes take turns."""
    rows = [(f"{n}.wav", classes[n % 3], f"r{n}") for n in numbers]
    asked = pd.DataFrame(rows, columns=["path", "class", "recording"])
    asked = asked.assign(seconds=seconds, score=0.7, audio=SOUND, length=length)
    questions = Questions(asked, asked.drop_duplicates("class").assign(confirmed=True), classes)
    context = PageContext("mine", "Mine", "season", None, Calendar(), {}, True, megabytes=25)
    answers = Answers([], Ledger(f"results/mine/answers/{QUEUES[queue].table}"))
    write_question_page(PAGE, Path("questions.csv"), questions, QUEUES[queue], context, answers)
    return PAGE


def added(*files, table=TABLE):
    """Add some saved files, and return what the table then says."""
    assert main(["add", *files, "--configfile", "my.yaml"]) == 0
    return [f"{row[0][:-4]} {'yes' if row[3] else 'no'}" for row in answers_in(table)]


def change(listener, place):
    """Go back to an answer. The last one is the first of the list."""
    listener.go_to("answers")
    listener.click(f"#answers .items li:nth-child({place}) .change")


def test_names_stay_text_and_who_answered_is_kept(listener):
    names = ['</script><img src=x onerror="window.ran=1">', "=é $data", "gate"]
    listener.open(build(classes=names))
    listener.find("#listener").send_keys("Ynes", Keys.RETURN)
    assert listener.text("#class") == names[0]
    listener.press("ynsuuy")
    listener.go_to("answers")
    listener.wait_for("#answers .items", f"{names[0]} in 0.wav at 1.0 s: yes (Ynes)")
    assert added(listener.save("saved")) == ["0 yes", "1 yes"]
    rows = pd.read_csv(TABLE, encoding="utf-8-sig")
    assert rows[["class", "listener"]].values.tolist() == [
        [names[0], "Ynes"],
        ["'=é $data", "Ynes"],
    ]
    assert (pd.Timestamp.now("UTC") - pd.to_datetime(rows["answered"])).max() < pd.Timedelta("5min")
    assert listener.run("return window.ran") is None


@pytest.mark.parametrize(
    ("rate", "hertz", "speed", "zooms"),
    [(250_000, 45_000, 0.1, 1), (1000, 25, 8, 3)],
    ids=["bat", "whale"],
)
def test_a_bat_and_a_whale_can_be_heard_and_read_off_the_axes(listener, rate, hertz, speed, zooms):
    samples = 0.002 * np.random.default_rng(0).standard_normal(20 * rate)
    samples[round(10.9 * rate) :][: rate // 2] += tone(hertz, 0.5, rate)
    write_audio(SOUND, samples, rate)
    listener.open(build(range(1), seconds=11.0, length=20.0))
    listener.type("b")
    played, played_rate = listener.played("#candidate")
    assert len(played) / played_rate == pytest.approx(1 / speed, rel=0.01)
    assert pitch_of(played, played_rate) == pytest.approx(hertz * speed, rel=0.05)
    for button in ["narrower"] * zooms + ["closer"]:
        listener.click(f"#candidate .{button}")
    at, pitch, is_boxed = listener.brightest("#candidate")
    assert (at, pitch, is_boxed) == (
        pytest.approx(11, abs=0.15),
        pytest.approx(hertz, rel=0.1),
        True,
    )


def test_corrections_count_whichever_save_is_added_last(listener):
    listener.open(build())
    listener.press("nnnn")
    listener.save("older")
    for _ in range(3):
        change(listener, 4)
        listener.press("y")
    listener.save("newer")
    expected = ["0 yes", "1 yes", "2 yes", "3 no"]
    assert added("older", "newer") == added("older") == expected
    listed = listener.text("#answers .items")
    assert (listed.count(": yes"), listed.count(": no")) == (3, 1)


def test_undo_in_one_tab_leaves_the_other_tabs_answer(listener):
    first = listener.open(build())
    listener.press("y")
    second = listener.open(PAGE, new_tab=True)
    listener.press("n")
    listener.switch_to(first)
    listener.wait_for("#status", "2 changes")
    listener.press("u")
    assert added(listener.save("saved")) == ["1 no"]

    listener.press("y")
    listener.switch_to(second)
    listener.wait_for("#status", "1 change not")
    change(listener, 1)
    listener.press("n")
    listener.switch_to(first)
    listener.wait_for("#status", "2 changes not")
    listener.press("u")
    assert "changed in another tab" in listener.text("#error")
    assert added(listener.save("saved")) == ["1 no", "0 no"]


def test_edges_outlast_an_undo_and_a_change_and_another_class_can_be_new(listener):
    listener.open(build())
    second = listener.find("#candidate canvas").size["width"] / 2
    onset = listener.find("#candidate .onset")
    listener.actions().drag_and_drop_by_offset(onset, second / 4, 0).perform()
    listener.press("yuy")
    change(listener, 1)
    listener.find("#candidate .offset").send_keys(Keys.LEFT * 8)
    listener.press("y")
    listener.go_to("questions")
    listener.press("a")
    listener.find("#new-class input").send_keys("owl", Keys.RETURN)
    listener.wait_for("#class", "gate")
    added(listener.save("saved"))
    assert [row[1:] for row in answers_in(TABLE)] == [
        ("baby", 1, True, pytest.approx(0.75, abs=0.01), 1.3),
        ("dog", 1, False, 1, 1),
        ("owl", 1, True, 1, 1),
    ]


def test_typing_a_class_a_double_click_and_a_held_key_invent_nothing(listener):
    listener.open(build())
    listener.run("document.getElementById('filter').focus()")
    listener.press("baby")
    listener.actions().double_click(listener.find("#no")).perform()
    listener.wait_for("#candidate figcaption", "3.wav")
    listener.type("y")  # before anything could be heard
    assert "1 of 3" in listener.text("#progress")

    listener.run("document.getElementById('yes').focus()")
    for held in range(4):
        listener.listen()
        if listener.driver.name == "chrome":  # whose driver never marks a key as held
            event = {"type": "keyDown", "key": "Enter", "text": "\r", "autoRepeat": held > 0}
            listener.driver.execute_cdp_cmd("Input.dispatchKeyEvent", event)
        else:
            listener.actions().key_down(Keys.RETURN).perform()
        listener.wait_for_the_page()
    listener.actions().key_up(Keys.RETURN).perform()
    assert added(listener.save("saved")) == ["0 no", "3 yes"]


def test_a_new_page_starts_empty_and_can_still_save_what_an_earlier_one_left(listener):
    listener.open(build(queue="audit"))
    listener.press("yn")
    listener.open(build(range(5, 9)))
    listener.press("y")
    assert added(listener.save("saved")) == ["5 yes"]
    assert "never saved" in listener.text("#other-pages")
    listener.go_to("answers")
    assert added(listener.save("left", "#earlier button")) == ["5 yes"]
    assert added("left", table=Path("mine.audit.csv")) == ["0 yes", "1 no"]
    assert not listener.text("#other-pages")


def test_the_answers_that_a_page_of_release_0_2_has_left_can_be_saved(listener):
    def changes(**answers):
        rows = {f"{name[1:]}.wav": said for name, said in answers.items()}
        blank = {"class": "dog", "seconds": 1, "onset": "", "offset": ""}
        return {
            json.dumps([name, "dog", 1]): said and blank | {"filename": name, "present": said}
            for name, said in rows.items()
        }

    # The first was downloaded and then corrected by hand. The second's download was lost.
    TABLE.write_text(
        "filename,class,seconds,present\n0.wav,dog,1,no\n2.wav,dog,1,no\n3.wav,dog,1,no\n"
    )
    downloads = [{"changes": changes(_0="yes", _1="yes"), "traces": []}]
    held = {"downloads": downloads, "fresh": changes(_2="yes", _3=None, _4="no")}
    listener.open(build())
    key = "weaksound answers corpora.mine.verdicts 1714550400.5"
    listener.run("localStorage.setItem(...arguments)", key, json.dumps(held))
    listener.open(PAGE)
    listener.click("#other-pages a")
    assert added(listener.save("saved", "#earlier button")) == ["0 no", "2 yes", "1 yes", "4 no"]


def test_a_full_browser_says_so_and_still_saves(listener):
    listener.open(build())
    listener.press("y")
    listener.run("Storage.prototype.setItem = () => { throw new Error('full'); }")
    listener.press("nn")
    assert "Save before you close it" in listener.text("#problem")
    assert added(listener.save("saved")) == ["0 yes", "1 no", "2 no"]


def test_a_phone_shows_the_question_and_yes_at_once(listener):
    # No browser's window gets so narrow, but a frame is laid out as such a window would be.
    Path("phone.html").write_text(f'<iframe src="{build()}" width="390" height="720"></iframe>')
    listener.driver.get(Path("phone.html").absolute().as_uri())
    listener.driver.switch_to.frame(0)
    listener.wait_for_the_page()
    assert listener.run("return [innerWidth, innerHeight]") == [390, 720]
    for selector in (
        "h2",
        "#candidate canvas",
        "#candidate .play",
        "#yes",
        "#no",
        "#undo",
        "#save",
    ):
        box = listener.run("return arguments[0].getBoundingClientRect()", listener.find(selector))
        assert 0 <= box["top"] < box["bottom"] <= 720
        assert 0 <= box["left"] < box["right"] <= 390
