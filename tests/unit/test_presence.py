"""From hearings to records, with hand-worked cases and a simulated listener."""

import math
from datetime import datetime

import numpy as np
import pytest

from weaksound.core.decoder import Decoder, Detection, Event
from weaksound.core.grid import Grid
from weaksound.detector.timing.steps import Steps
from weaksound.labels.answers import latest
from weaksound.labels.label import Label
from weaksound.survey.calendar import Calendar
from weaksound.survey.candidates import Candidates, Peak, Placed, SiteDay, best_peaks
from weaksound.survey.copies import Listed, originals_of
from weaksound.survey.heard import judged_by_recording, overruled
from weaksound.survey.presence import Presence

DAY = SiteDay("owl", "0", "2024-05-01")


def said(present, seconds, recording="r0", edges=None, **more):
    times = edges or (seconds, seconds)
    return Label("owl", *times, bool(present), "answer", seconds, recording=recording, **more)


def candidates_at(sites, peaks=12):
    """Each site has one recording, whose peaks are 10 s apart, the best first."""
    candidates = Candidates(Calendar())
    for site in map(str, range(sites)):
        file = Placed(f"{site}.wav", f"r{site}", 600, site, datetime(2024, 5, 1, 6))
        candidates.add(file, [Peak("owl", 10.0 * (n + 1), 0.5 / (n + 1)) for n in range(peaks)])
    return candidates


def presence_after(answers, audit=(), sites=1, **options):
    judged = judged_by_recording(answers, list(audit), ["owl"])
    return Presence(candidates_at(sites, **options), judged)


@pytest.mark.parametrize(
    ("answers", "status", "asked"),
    [
        ([], "unchecked", 10),
        ([(0, 10)], "unchecked", 20),
        ([(1, 10)], "unchecked", 10.01),
        ([(1, 10), (1, 10)], "unchecked", 10.01),  # a row that was copied is no further hearing
        ([(1, 10), (0, 10)], "unchecked", 20),  # and this one corrects it
        ([(1, 10), (1, 10.01)], "confirmed", None),
        ([(1, 10), (1, 20)], "confirmed", None),
        ([(1, 10), (0, 10.01)], "unchecked", 10.02),
        ([(1, 10), (0, 10.01), (0, 10.02)], "unchecked", 20),
        ([(1, 10), (0, 10.01), (1, 10.02), (1, 10.03)], "confirmed", None),
        ([(0, 10), (0, 20), (1, 30), (1, 30.01)], "unchecked", 30.02),
        ([(0, 10), (0, 20), (1, 30), (1, 30.01), (1, 30.02)], "confirmed", None),
        ([(0, 10 * n) for n in range(1, 10)], "not_found", None),
        ([(0, 10 * n) for n in range(2, 11)], "unchecked", 10),
        (
            [(n % 2, 10 + n / 100) for n in range(1, 8)] + [(0, 10 * n) for n in range(2, 10)],
            "unchecked",
            None,
        ),
    ],
)
def test_what_a_days_answers_settle(answers, status, asked):
    presence = presence_after([said(*answer) for answer in answers])
    assert presence.status(DAY) == status
    assert [question.seconds for question in presence.questions([])] == [asked] * bool(asked)


def test_two_listeners_or_two_tables_are_two_hearings_and_an_audit_uses_up_no_tries():
    assert presence_after([said(1, 10, listener=name) for name in "ab"]).status(DAY) == "confirmed"
    assert presence_after([said(1, 10)], audit=[said(1, 10)]).status(DAY) == "confirmed"
    audited = presence_after([], audit=[said(0, 200 + 10 * n) for n in range(20)])
    assert [question.seconds for question in audited.questions([])] == [10]
    assert presence_after([], peaks=0).status(DAY) == "not_found"


@pytest.mark.parametrize(("step", "asked"), [(1.5, [5.25]), (0.32, [])])
def test_a_no_leaves_the_next_step_open_only_if_its_box_could_have_missed_the_sound(step, asked):
    scores, grid = np.array([[0, 0, 0.4, 0.3, 0, 0]]).T, Grid.centred(step, 2 * step)
    peaks = best_peaks(Steps(scores, grid, 0, 6 * step), Decoder.of(["owl"], np.array([0.5])))
    candidates = Candidates(Calendar())
    candidates.add(Placed("0.wav", "r0", 6 * step, "0", datetime(2024, 5, 1, 6)), peaks)
    judged = judged_by_recording([said(0, peaks[0].seconds)], [], ["owl"])
    assert [question.seconds for question in Presence(candidates, judged).questions([])] == asked


@pytest.mark.parametrize("order", [1, -1])
def test_a_tie_goes_to_the_last_answer_whatever_the_order_of_the_rows(order):
    answers = [said(1, 10, answered="2024-06-01T10:00"), said(0, 10, answered="2024-06-01T11:00")]
    assert [label.present for label in latest(answers[::order])] == [False]


def test_a_yes_is_asked_again_only_after_other_questions():
    answers = [said(1, 10)]
    presence = presence_after(answers, sites=8)
    assert [question.day.site for question in presence.questions(answers)] == list("12340567")
    assert presence.questions([])[0].day.site == "0"


def test_slips_alone_seldom_make_a_record_and_seldom_lose_one():
    """Every other site has the owl, at its third best moment. One answer in ten is wrong."""
    rng, answers, candidates = np.random.default_rng(0), [], candidates_at(300)
    while True:
        presence = Presence(candidates, judged_by_recording(answers, [], ["owl"]))
        if not (questions := presence.questions([])):
            break
        for day, file, seconds, _ in questions:
            is_there = int(day.site) % 2 and round(seconds) == 30
            answers.append(said(is_there != (rng.random() < 0.1), seconds, file.recording))
    confirmed = np.bincount([int(day.site) % 2 for day in presence.confirmed()], minlength=2) / 150
    assert confirmed[0] < 0.05  # about 2% by the rule's arithmetic; a single yes would give 61%
    assert confirmed[1] > 0.82


def test_a_model_learns_what_most_hearings_say_once():
    answers = [said(1, 10), said(0, 10.01), said(1, 10.02), said(1, 30), said(0, 30.01)]
    assert [(label.moment, label.present) for label in latest(answers)] == [
        (10, True),
        (30.01, False),
    ]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([], [(1, 2, 0.9, False), (5, 9, 0.6, False)]),
        ([said(0, 2.4)], [(5, 9, 0.6, False)]),
        ([said(0, 3)], [(1, 2, 0.9, False), (5, 9, 0.6, False)]),
        ([said(1, 6), said(0, 8.5)], [(1, 2, 0.9, False), (5, 9, 0.6, True)]),
        ([said(0, 1.5), said(1, 19.8)], [(5, 9, 0.6, False), (19.3, 20, None, True)]),
        ([said(1, 1.5, edges=(1.2, 1.9))], [(1.2, 1.9, 0.9, True), (5, 9, 0.6, False)]),
        ([said(1, 6, edges=(5.8, 6.4))], [(1, 2, 0.9, False), (5, 9, 0.6, True)]),
        ([said(0, 1.5)._replace(name="frog")], [(1, 2, 0.9, False), (5, 9, 0.6, False)]),
    ],
)
def test_what_was_heard_overrules_the_model(answers, expected):
    found = [Detection(Event(1, 2, "owl"), 0.9), Detection(Event(5, 9, "owl"), 0.6)]
    assert [
        (onset, offset, None if math.isnan(score) else score, is_heard)
        for ((onset, offset, _), score), is_heard in overruled(found, answers, 20)
    ] == expected


def test_a_copy_has_the_same_samples_and_states_no_other_time():
    def listed(path, recording, time=None, since=0):
        return Listed(path, recording, 60, since, time and datetime.fromisoformat(time))

    files = [
        listed("a/best call.flac", "r1"),
        listed("b/0500.flac", "r1", "2024-06-15T05:00"),
        listed("c/0500.WAV", "r1", "2024-06-15T05:00+02:00", since=3),
        listed("d/0300.WAV", "r1", "2024-06-15T03:00Z", since=4),
        listed("e/0600.WAV", "r1", "2024-06-15T06:00+02:00", since=5),
        listed("f/0500.WAV", "r2", "2024-06-15T05:00+02:00"),
    ]
    assert originals_of(files) == {files[n].path: "c/0500.WAV" for n in (0, 1, 3)}


def test_another_format_of_a_file_is_a_copy_but_a_second_recorder_is_none():
    start = datetime.fromisoformat("2024-06-15T05:00+02:00")
    recordings = {
        "wav/fen/0500.wav": "r1",
        "backup/wav/fen/0500.wav": "r1",
        "wav/fen/0500.flac": "r1",
        "mp3/fen/0500.mp3": "lossy",
        "old/mp3/fen/0500.mp3": "lossy",
        "wav/fen/second/0500.flac": "r2",
    }
    files = [Listed(path, recording, 60, 0, start) for path, recording in recordings.items()]
    assert originals_of(files) == {file.path: "wav/fen/0500.wav" for file in files[1:-1]}
    cut_off, whole = files[0]._replace(seconds=12), files[3]
    assert originals_of([cut_off, whole]) == {}
    assert originals_of([files[0], whole._replace(start=start.replace(month=7))]) == {}


def test_one_yes_is_one_though_two_files_have_its_samples():
    candidates = candidates_at(1)
    candidates.add(candidates.files["0.wav"]._replace(path="renamed.wav"), [])
    judged = judged_by_recording([said(1, 10)], [], ["owl"])
    assert Presence(candidates, judged).status(DAY) == "unchecked"


def test_a_detection_beside_a_better_one_is_asked_about():
    scores, grid = np.array([[0, 0.9, 0, 0, 0, 0.6, 0, 0, 0, 0.4]]).T, Grid.centred(0.5, 1)
    peaks = best_peaks(Steps(scores, grid, 0, 5), Decoder.of(["owl"], np.array([0.5])))
    assert [peak.score for peak in peaks] == [0.9, 0.6]


@pytest.mark.parametrize("midnight", [0.01, 5, 13, 23.99])
def test_each_day_of_a_long_file_keeps_its_own_best_moments(midnight):
    grid, hours = Grid.centred(10, 10), 50
    scores = np.random.default_rng(0).permutation(hours * 360)[:, None] // 2 / 10_000 + 0.1
    steps, decoder = Steps(scores, grid, 0, hours * 3600), Decoder.of(["owl"], np.array([0.5]))
    kept, every = (best_peaks(steps, decoder, count=count) for count in (3, len(scores)))
    assert len(kept) < len(every) / 50

    def best_scores(peaks, day):
        of_day = [peak for peak in peaks if (peak.seconds / 3600 - midnight) // 24 == day]
        return sorted(peak.score for peak in of_day)[-3:]

    for day in (-1, 0, 1):
        assert best_scores(kept, day) == best_scores(every, day) != []
