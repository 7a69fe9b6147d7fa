from collections import Counter
from datetime import datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaksound.core.decoder import Event
from weaksound.core.tables import table_writer, write_table
from weaksound.figures.style import save_pages
from weaksound.survey.activity import COLUMNS, Activity
from weaksound.survey.calendar import Calendar
from weaksound.survey.pages import survey_pages

MINUTES = st.integers(0, 200)


@given(MINUTES, MINUTES, MINUTES, MINUTES)
def test_hours_are_those_of_a_count_minute_by_minute(late, before, during, after):
    start = datetime(2024, 12, 31, 22) + timedelta(minutes=late)
    onset, offset = before, before + during + 1
    activity = Activity(Calendar())
    activity.add("a", start, [(0, 60 * (offset + after))], [Event(60 * onset, 60 * offset, "dog")])

    def seconds_by_hour(first, last):
        times = [start + timedelta(minutes=n) for n in range(first, last)]
        return Counter((time.date().isoformat(), time.hour) for time in times * 60)

    began, heard = seconds_by_hour(onset, onset + 1), seconds_by_hour(onset, offset)
    assert list(activity.rows(["dog"], [])) == [
        ("dog", "a", *hour, began[hour] // 60, heard[hour], recorded)
        for hour, recorded in seconds_by_hour(0, offset + after).items()
    ]


@pytest.mark.parametrize(
    ("start", "hours"),
    [
        ("2024-03-31T00:30Z", [("03-30", 1, 1800), ("03-30", 3, 3600), ("03-30", 4, 1800)]),
        ("2024-10-27T00:30Z", [("10-26", 2, 5400), ("10-26", 3, 1800)]),
        ("2024-06-01T05:30-04:00", [("05-31", 11, 1800), ("06-01", 12, 3600), ("06-01", 13, 1800)]),
        ("2024-06-01T23:00", [("06-01", 0, 3600), ("06-01", 23, 3600)]),
    ],
    ids=["summer time begins", "it ends", "the day turns", "no offset"],
)
def test_two_hours_in_madrid_with_days_from_noon(start, hours):
    activity = Activity(Calendar("Europe/Madrid", day_starts=12))
    activity.add("a", datetime.fromisoformat(start), [(0, 7200)], [])
    assert [(row[2][5:], row[3], row[6]) for row in activity.rows(["dog"], [])] == hours


def test_a_class_that_was_not_looked_for_is_never_absent():
    activity = Activity(Calendar())
    activity.add("a", None, [(0, 10)], [])
    rows = list(activity.rows(["dog", "owl"], ["owl"]))
    assert rows == [("dog", "a", "", "", 0, 0, 10), ("owl", "a", "", "", "", "", 10)]

    table = pd.DataFrame(rows, columns=COLUMNS)
    table["events"] = pd.to_numeric(table["events"])
    (page,) = survey_pages(table, "A title", [])
    names = [label.get_text() for label in page.axes[1].get_yticklabels()]
    assert names == ["dog (0)", "owl (not looked for)"]


def test_a_page_shows_events_per_hour_recorded_and_tells_silence_from_no_recording():
    rows = [("dog", site, "2024-05-01", 6, count, 1, 1800) for site, count in (("a", 3), ("b", 0))]
    rows.append(("dog", "a", "2024-05-03", 6, 1, 1, 3600))
    pages = list(survey_pages(pd.DataFrame(rows, columns=COLUMNS), "A title", []))
    by_day = [page.axes[5].images[0].get_array().tolist() for page in pages]
    assert by_day == [[[3, None, 1]], [[6, None, 1]], [[0, None, None]]]


def test_the_title_counts_the_hours_of_sites_that_are_not_drawn():
    rows = [(name, str(site), "2024-05-01", 6, 1, 1, 3600) for name in "ab" for site in range(60)]
    page = next(survey_pages(pd.DataFrame(rows, columns=COLUMNS), "A title", []))
    assert page.get_suptitle() == "A title: all 60 sites, 60.0 hours recorded"


def test_sites_and_classes_that_look_like_formulas_are_drawn_as_text(tmp_path):
    rows = [(r"$\sqrt$", r"$\frac$", "2024-05-01", 6, 1, 1, 1800)]
    (page,) = survey_pages(pd.DataFrame(rows, columns=COLUMNS), "$^$", ["A note on $_$"])
    save_pages([page], tmp_path / "survey.pdf")
    assert page.get_suptitle().startswith(r"$^$: site $\frac$")


@given(st.lists(st.tuples(st.text("=a,é\"'\n"), st.integers())))
def test_a_long_table_is_written_as_a_short_one_is(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("tables")
    write_table(folder / "short.csv", pd.DataFrame(rows, columns=["path", "count"]))
    with table_writer(folder / "long.csv", ["path", "count"]) as write:
        write(rows)
    assert (folder / "long.csv").read_bytes() == (folder / "short.csv").read_bytes()
