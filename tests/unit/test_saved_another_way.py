"""Timed labels, verdicts and overlays say the same however they are saved."""

import csv
import io
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from snakemake.common.configfile import load_configfile

from helpers import answers_in, events_of, read_labels
from weaksound.cli.run import with_readable_overlays
from weaksound.core.errors import InputError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
NAMES = st.sampled_from(["dog", "Cetti's warbler", "mésange", "Gate, metal", '5" bell', "start"])
EVENTS = st.lists(
    st.tuples(st.sampled_from(["a.wav", "café.wav"]), NAMES, st.integers(0, 9000)),
    min_size=1,
    max_size=4,
    unique=True,
)
WAYS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from([",", ";", "\t", "xlsx"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "case": st.sampled_from([str, str.upper, str.title]),
        "title": st.sampled_from([[], [["Garden survey"], []], [["Recording, by file", "2026"]]]),
        "newline": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(ENCODINGS),
        "point": st.sampled_from(".,"),
        "random": st.randoms(use_true_random=False),
    }
)


def save(folder, header, rows, separator, quoting, case, title, newline, encoding, point, random):
    def text(cell):
        return f"{cell:.2f}".replace(".", point) if isinstance(cell, float) else cell

    rows = [list(map(text, row)) for row in rows]
    rows.insert(random.randint(0, len(rows)), [""] * len(rows[0]))
    if header:
        order = random.sample(range(len(header)), len(header))
        rows = title + [[row[i] for i in order] for row in [list(map(case, header)), *rows]]
    if separator == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path := folder / "table.xlsx")
    else:
        file = io.StringIO()
        csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=newline).writerows(
            rows
        )
        (path := folder / "table.txt").write_bytes(file.getvalue().encode(encoding))
    return path


@settings(max_examples=100)
@given(
    events=EVENTS,
    header=st.sampled_from([[], ["filename", "onset", "offset", "event_label"]]),
    way=WAYS,
)
def test_timed_labels(tmp_path_factory, events, header, way):
    rows = [(file, at / 4, at / 4 + 0.5, label) for file, label, at in events]
    path = save(tmp_path_factory.mktemp("timed"), header, rows, **way)
    listed = read_labels(["a.wav", "café.wav"], annotations=path)
    found = [(file.path, *times, name) for file in listed for name, *times in events_of(file)]
    assert sorted(found) == sorted(rows)


@settings(max_examples=60)
@given(events=EVENTS, way=WAYS)
def test_verdicts(tmp_path_factory, events, way):
    header = ["filename", "class", "seconds", "present", "onset", "offset"]
    rows = [
        (file, label, at / 4, way["case"]("yes"), at / 4, at / 4 + 1) for file, label, at in events
    ]
    assert answers_in(save(tmp_path_factory.mktemp("verdicts"), header, rows, **way)) == [
        (file, label, at, True, onset, offset) for file, label, at, _, onset, offset in rows
    ]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n \n"])
@pytest.mark.parametrize("option", [["--configfile", "my.yaml"], ["--configfile=my.yaml"]])
def test_overlays(here, encoding, newline, option):
    text = "# Jardin\nsurvey:\n  threshold: {mésange: 0.3}\n".replace("\n", newline)
    Path("my.yaml").write_bytes(text.encode(encoding))
    target, *named = with_readable_overlays(["my.yaml", *option])
    assert target == "my.yaml"
    overlay = load_configfile(named[-1].removeprefix("--configfile="))
    assert overlay == {"survey": {"threshold": {"mésange": 0.3}}}


@pytest.mark.parametrize(
    ("text", "message"),
    [("a:\n\tb: 1\n", ", line 2: not YAML"), ("# a\n", ": it holds no settings")],
)
def test_a_broken_overlay_is_named(here, text, message):
    Path("my.yaml").write_text(text)
    with pytest.raises(InputError, match=f"my.yaml{message}"):
        with_readable_overlays(["--configfile", "my.yaml"])
