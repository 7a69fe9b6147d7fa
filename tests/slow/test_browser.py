"""The review page in Chromium, opened from a file."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from field import report, write_field
from weaksound.study.steps import tagging

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")]
NAMES = {"dog": '</script><img src=x onerror="window.ran=1">', "gate": "=é $data"}


def build_page(overlay):
    study, reports = report(overlay)
    tagging.review(study).execute()
    return (reports / "review.html").absolute().as_uri()


@pytest.fixture
def overlay(here):
    return write_field(here, count=30, seconds=8, kept=0.8, names=NAMES)[0] | {
        "review": {"questions": 9}
    }


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, faults = browser.new_page(offline=True), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on(
            "request", lambda r: r.url.startswith(("file:", "data:", "blob:")) or faults.append(r)
        )
        yield page
    assert faults == []


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(download.value.suggested_filename)
    return pd.read_csv("verdicts.csv")


def asked(page):
    return page.inner_text("#class"), page.inner_text("#suspect figcaption")


def test_keys_play_judge_skip_and_undo_and_names_stay_text(page, overlay):
    page.goto(build_page(overlay))
    first = asked(page)
    for key, figure in ((" ", "suspect"), ("e", "example")):
        page.keyboard.press(key)
        page.wait_for_function(f"() => document.querySelector('#{figure} audio').currentTime > 0.1")
    assert page.evaluate("document.querySelector('#suspect img').naturalWidth") > 300

    for key in "ysuu":
        page.keyboard.press(key)
    assert (asked(page), page.inner_text("#count")) == (first, "0 of 9")
    for key in "nsY":
        page.keyboard.press(key)
    assert saved(page)["present"].tolist() == ["no", "yes"]

    for name in NAMES.values():
        page.select_option("#filter", name)
        assert page.inner_text("#class") == name
    assert page.evaluate("window.ran") is None


def test_nothing_is_lost_to_a_reload_a_second_tab_or_a_new_page(page, overlay):
    page.goto(address := build_page(overlay))
    with page.expect_popup() as opened:
        page.evaluate("window.open(location.href)")
    expect(opened.value.locator("#count")).to_have_text("0 of 9")
    page.keyboard.press("y")
    page.keyboard.press("y")
    for key in "ssn":
        opened.value.keyboard.press(key)
    page.reload()
    expect(page.locator("#count")).to_have_text("3 of 9")
    table = saved(page)
    assert set(table["class"]) == {NAMES["dog"], "'=é $data", "rain"}
    page.keyboard.press("n")  # after the table was saved

    table.loc[0, "present"] = "no"  # a correction in a spreadsheet
    table.to_csv("verdicts.csv", index=False)
    overlay["corpora"]["mine"]["verdicts"] = "verdicts.csv"
    assert build_page(overlay) == address
    page.reload()
    expect(page.locator("#saved")).to_have_text("4 verdicts in all, 1 not saved yet.")
    assert saved(page)["present"].tolist() == ["no", "yes", "no", "no"]
    assert Path("verdicts.csv").read_text().startswith("\ufefffilename,class,seconds,present\n")
