"""Verdicts, and the page that asks for them. tests/slow/test_browser.py works the page."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from field import report, write_field
from helpers import QUICK, answers_in, build, settings_with
from weaksound.core.errors import InputError
from weaksound.labels.verdicts import read_verdicts
from weaksound.runs.tasks.excerpts import timed_labels_of
from weaksound.study import labels
from weaksound.study.plan import RunKey
from weaksound.study.steps import corpus, pages, runs

HEADER = "filename,class,seconds,present\n"


def page_data(overlay):
    study, reports = report(overlay)
    pages.review(study).execute()
    text = (reports / "review.html").read_text()
    return json.loads(re.search('id="data">(.*?)</script>', text)[1]), len(text)


def with_verdicts(overlay, rows):
    Path("verdicts.csv").write_text(HEADER + rows)
    return overlay | {
        "corpora": {"mine": overlay["corpora"]["mine"] | {"verdicts": "verdicts.csv"}}
    }


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a.wav,'=dog,1.5,yes\nb.wav,cat,2,no\n",
        "\ufeffReview\n\nPresent;Class;File;Seconds;Note\nYES;'=dog;a.wav;1,5;loud\n\n?;cat;c.wav;1;\n0;cat;b.wav;2;\n",
    ],
)
def test_a_table_as_the_page_or_a_spreadsheet_saves_it(tmp_path, text):
    (path := tmp_path / "verdicts.csv").write_text(text)
    rows = answers_in(path)
    assert rows == [("a.wav", "=dog", 1.5, True, 1.5, 1.5), ("b.wav", "cat", 2, False, 2, 2)]


def test_edges_count_on_a_yes_if_they_are_around_its_time(tmp_path):
    cells = ["yes,4.2,6", "yes,,", "no,4.2,6", "yes,6,4.2", "yes,4.2,", "yes,8,9", "yes,0:04,0:06"]
    rows = "".join(f"a.wav,dog,5,{own}\n" for own in cells)
    (path := tmp_path / "verdicts.csv").write_text(f"{HEADER.strip()},onset,offset\n{rows}")
    assert [row[4:] for row in answers_in(path)] == [(4.2, 6)] + [(5, 5)] * 6
    assert "not using the onset and offset of 4 rows, such as line 5" in read_verdicts(path)[1][0]


def test_conflicts_are_named_and_edges_reach_the_annotations(here, caplog):
    overlay, _ = write_field(here, count=18, seconds=4)
    study = settings_with(with_verdicts(overlay, ""))
    Path("verdicts.csv").write_text(
        f"{HEADER.strip()},onset,offset\n"
        "1.wav,dog,1,yes\n2.wav,dog,1,yes,0.8,2.5\n1,Dog,1,no\n2.wav,dog,2.4,no\n1.wav,dog,3,yes\n"
    )
    corpus.index(study).execute()
    corpus.annotate(study).execute()
    assert re.findall(r"line (\d) and .* line (\d) disagree on 'dog' (.*)", caplog.text) == [
        ("2", "4", "at 1 s; the later row counts"),
        ("3", "5", "at 1 and 2.4 s; both count"),
    ]
    known = pd.read_csv("results/mine/annotations.csv").query("reviewed")
    assert known[["path", "present", "onset", "offset"]].to_numpy().tolist() == [
        ["1.wav", False, 1, 1],
        ["1.wav", True, 3, 3],
        ["2.wav", True, 0.8, 2.5],
        ["2.wav", False, 2.4, 2.4],
    ]


def test_a_model_learns_given_edges_in_place_of_the_half_second():
    known = pd.DataFrame({"onset": [2, 1.8], "offset": [2, 2.1]})
    known = known.assign(clip=0, label=0, present=True, reviewed=True)
    timed = timed_labels_of(known, np.array([100]), hop_seconds=0.1)
    assert [(label.start, label.end) for label in timed] == [(15, 25), (18, 21)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.wav,dog,1,perhaps", "line 2: 'perhaps' is neither yes nor no"),
        ("1.wav,dog,0:01,yes", "line 2: '0:01' is no time in seconds"),
        ('1.wav,dog,"1,200",yes', "line 2: '1,200' may have a thousands mark"),
        ("1.wav,dgo,1,yes", "line 2: 'dgo' is no class; did you mean 'dog'"),
        ("x.wav,dog,1,yes", "line 2: 'x.wav' is not in recordings"),
        ("1.wav,dog,99,no", "1.wav: a verdict on 'dog' is at 99 s"),
    ],
)
def test_a_faulty_verdict_is_named(here, row, message):
    overlay, _ = write_field(here, count=18, seconds=4)
    with pytest.raises(InputError, match=message):
        build(with_verdicts(overlay, row) | {"folds": 1}, RunKey("mil"))


def test_a_round_of_verdicts_trains_again_but_moves_no_fold_no_feature_and_no_test_label(here):
    overlay, truth = write_field(here, count=36, kept=0.6)
    overlay["review"] = {"questions": 12}
    first, _ = page_data(overlay)
    splits, tags = (
        Path("results/mine/splits/fold0.csv").read_text(),
        pd.read_csv("results/mine/reports/tagging.csv")["tagged"],
    )
    assert {q["class"] for q in first["questions"][:6]} == {e["class"] for e in first["examples"]}

    def is_heard(q):
        own = truth[(truth["filename"] == q["filename"]) & (truth["event_label"] == q["class"])]
        return bool((abs(own["onset"] - q["seconds"]) < 1).any())

    rows = [
        f"{q['filename']},{q['class']},{q['seconds']},{is_heard(q)}" for q in first["questions"]
    ]
    overlay = with_verdicts(overlay, "\n".join(rows))
    assert set(build(overlay, RunKey("mil"), RunKey("mil", 0))) == {
        "annotate",
        "split",
        "train",
        "train_final",
        "score",
        "learn",
    }
    second, _ = page_data(overlay)
    assert Path("results/mine/splits/fold0.csv").read_text() == splits
    assert pd.read_csv("results/mine/reports/tagging.csv")["tagged"].equals(tags)
    assert any(example["confirmed"] for example in second["examples"])
    asked = pd.DataFrame(first["questions"] + second["questions"]).sort_values("seconds")
    assert asked.groupby("filename")["seconds"].diff().min() >= 1.5


@pytest.mark.parametrize("form", ["linear", "network"])
def test_a_fold_learns_the_verdicts_of_its_own_recordings_alone(here, form):
    overlay, _ = write_field(here, count=18, seconds=4)
    rows = "".join(f"{n}.wav,dog,1,yes\n{n}.wav,Gate,3,yes\n{n}.wav,gate,3,no\n" for n in range(18))
    overlay = with_verdicts(overlay, rows) | {"mil": QUICK["mil"] | {"on_recordings": form}}
    build(overlay := overlay | {"features": {"fmax": 8000}}, RunKey("mil", 0))
    task = runs.train(settings_with(overlay), RunKey("mil", 0)).arguments["run"].task
    train, count = task.training_data(*task.features).train, len(task.rows("train"))
    if form == "linear":
        assert train.timed_labels[:2] == ((0, 0, 2, 5, True, True), (0, 1, 8, 11, False, True))
        assert len(train.timed_labels) == 2 * count
    else:
        assert train.labels[:count, 0].all()
        assert train.labels[count:].tolist() == [[1, 0, 0], [0, 0, 0]] * count
        assert set(train.clips.lengths[count:]) == {110}


def test_the_page_keeps_to_its_size_and_lists_its_questions(here):
    overlay, _ = write_field(here, count=24, seconds=4)
    overlay["corpora"]["mine"]["classes"] = ["dog", "gate"]
    data, size = page_data(with_verdicts(overlay, "1.wav,rain,1,no") | {"review": {"megabytes": 1}})
    assert 0.9e6 < size <= 1e6
    listed = pd.read_csv("results/mine/reports/questions.csv")
    assert list(listed) == ["path", "class", "seconds"]
    assert listed.to_numpy().tolist() == [
        [question["filename"], question["class"], question["seconds"]]
        for question in data["questions"]
    ]


def test_an_empty_file_holds_no_verdicts_and_a_missing_one_is_named(here):
    entry = {"source": ".", "tags": "tags.csv", "verdicts": "verdicts.csv"}
    study = settings_with({"corpus": "mine", "corpora": {"mine": entry}})
    with pytest.raises(InputError, match=r"corpora.mine.verdicts: cannot read .*verdicts\.csv"):
        labels.answers(study, "verdicts")
    Path("verdicts.csv").touch()
    assert labels.answers(study, "verdicts") == ([], [])


def test_a_model_without_times_gets_a_page_that_says_so(here):
    overlay, _ = write_field(here, count=18, seconds=4)
    data, _ = page_data(overlay | {"models": ["mfcc_svm"], "features": {"fmax": 8000}})
    assert data["questions"] == []
    assert "Only a model that gives times" in data["queue"]["why_empty"]
