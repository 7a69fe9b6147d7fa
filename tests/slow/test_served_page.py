"""`weaksound listen` in Chromium and in Firefox, from an archive alone to a confirmed site."""

import json
from pathlib import Path

import pandas as pd
import pytest
from selenium.webdriver import Keys

from field import FIELD_RATE, scene
from helpers import PITCHES, answers_in, build, write_audio
from listener import pitch_of
from listening import REPORTS, is_heard
from serving import Served, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
STUDY = {"corpus": "mine", "corpora": {"mine": {"archive": "season"}}, "models": ["mil"]}
STUDY |= {"mil": {"dimensions": 32}}
TABLE = Path("mine.verdicts.csv")


@pytest.fixture
def truth(here):
    """The owl is the tone of a dog, and only at the fen."""
    rows = []
    for number in range(12):
        site, label = ("fen", "wood")[number % 2], ("dog", "gate")[number % 2]
        path, onset = f"{site}/2024050{1 + number // 6}_0{number % 6}3000.WAV", 3 + number
        write_audio(here / "season" / path, scene([(onset, label)], 20, number), FIELD_RATE)
        rows += [(path, onset, onset + 0.5, "owl")] * (label == "dog")
    Path("my.yaml").write_text(json.dumps(STUDY))
    return pd.DataFrame(rows, columns=["filename", "onset", "offset", "event_label"])


def judge(listener, truth):
    """Answer by ear, and check that the ear, the eye and the caption agree."""
    label, path, seconds = listener.asked()
    listener.type("b")
    samples, rate = listener.played("#candidate")
    is_owl = abs(pitch_of(samples, rate) - PITCHES["dog"]) < 5 and samples.std() < 0.15
    assert is_owl == is_heard(truth, path, label, seconds)
    if is_owl:
        at, hertz, is_boxed = listener.brightest("#candidate")
        assert is_heard(truth, path, label, at)
        assert (hertz, is_boxed) == (pytest.approx(PITCHES["dog"], abs=80), True)
    count = len(answers_in(TABLE))
    listener.press("y" if is_owl else "n")
    assert answers_in(TABLE)[count][:4:3] == (path, is_owl)
    return is_owl


def undo_after_a_fault(listener):
    """The last answer has changed a yes. An undo that fails must stay the next one."""
    listener.go_to("questions")
    TABLE.write_text((whole := TABLE.read_text()) + "a.wav,owl,soon,yes\n")
    listener.type("u")
    listener.wait_for("#error", "'soon' is no time")
    TABLE.write_text(whole)
    listener.type("u")
    wait_until(lambda: answers_in(TABLE)[-1][3])


def answer_beside_another_listener(listener):
    TABLE.write_text(TABLE.read_text() + "wood/20240501_013000.WAV,owl,17,yes,,,,anna,\n")
    listener.go_to("answers")
    listener.wait_for("#answers li", "anna")
    listener.click("#answers li .change")
    listener.press("n")
    assert [row[2:4] for row in answers_in(TABLE)[-2:]] == [(17, True), (17, False)]


def test_from_an_archive_alone_to_a_confirmed_site(listener, truth):
    with Served("listen", "--configfile", "my.yaml") as server:
        listener.open(server.address)
        listener.wait_for("#remaining", "There is no class yet", seconds=240)
        listener.go_to("recordings")
        listener.click("#recordings li button")
        assert "fen · 2024-05-01 00:30:00" in listener.text("#recording figcaption")
        listener.drag("#recording canvas", 3 / 16, 3.5 / 16)
        listener.type("b")
        assert pitch_of(*listener.played("#recording")) == pytest.approx(PITCHES["dog"], abs=5)
        listener.click("#name-it")
        listener.find("#new-class input").send_keys("owl", Keys.RETURN)
        listener.wait_for("#marked", "Written down as owl")
        ((path, *_, onset, offset),) = answers_in(TABLE)
        assert (path, [onset, offset]) == (truth["filename"][0], pytest.approx([3, 3.5], abs=0.05))

        listener.go_to("questions")
        wait_until(listener.asked, 120)
        listener.wait_for_the_page()
        assert judge(listener, truth)
        listener.wait_for("#progress", "2 yes, 0 no")
        listener.choose("#queue", "presence")
        listener.wait_for("#progress", "confirmed")
        while "0 open" not in listener.text("#progress"):
            wait_until(
                lambda: (
                    "left of its day" in listener.text("#reason")
                    or "once more" in listener.text("#reason")
                )
            )
            listener.wait_for_the_page()
            judge(listener, truth)
        assert "2 confirmed" in listener.text("#progress")

        listener.find("#listener").send_keys(" and another", Keys.RETURN)
        listener.go_to("browse")
        listener.find("#browse-least").send_keys("0")
        listener.find("#browse-site option[value=wood]")
        listener.choose("#browse-site", "wood")
        listener.wait_for(".card figcaption", "wood")
        listener.click(".card:last-child .yes")
        wait_until(lambda: answers_in(TABLE)[-1][3] and answers_in(TABLE)[-1][0].startswith("wood"))
        listener.go_to("answers")
        listener.wait_for("#answers li", "yes")
        listener.click("#answers li .change")
        listener.press("n")
        assert not any(present for path, _, _, present, *_ in answers_in(TABLE) if "wood" in path)

        undo_after_a_fault(listener)
        answer_beside_another_listener(listener)
        listener.open(server.address, new_tab=True)
        assert listener.find("#listener").get_property("value").endswith("and another")
        listener.go_to("answers")
        listener.wait_for("#answers li", "owl")

        server.kill()
        listener.click("#answers li .remove")
        listener.wait_for("#error", "does not answer")
    build(STUDY, "reports/presence.csv")
    statuses = pd.read_csv(REPORTS / "presence.csv").groupby("site")["status"].agg(set)
    assert statuses["fen"] == {"confirmed"}
    assert "confirmed" not in statuses["wood"]
