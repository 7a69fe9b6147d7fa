import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import uniform_filter1d

from weaksound.core.candidates import Candidates
from weaksound.core.decoder import Decoder, Event
from weaksound.core.grid import Grid
from weaksound.evaluation.detection import detection_table
from weaksound.evaluation.heard import Heard
from weaksound.evaluation.psds import Criteria, Scored, psds

CLASSES = ["onset", "cat", "owl"]


def heard(truth, spans):
    steps = np.zeros((1800, 3), np.float32)
    for start, end, column, score in spans:
        steps[start:end, column] = score
    return decoded(truth, steps, Grid.of_step(1), 1800, Decoder.of(CLASSES, np.full(3, 0.5)))


def decoded(truth, steps, grid, seconds, decoder):
    true = Candidates.of([(*times, CLASSES.index(label), 1) for *times, label in truth])
    found = decoder.chosen(decoder.candidates_in(steps, grid, 0, seconds))
    return Heard.of(true, found, (steps, grid, 0, seconds), None, decoder.gaps)


def named(sounds):
    return [Event(on, off, CLASSES[int(column)]) for on, off, column, _ in sounds.rows().tolist()]


def test_an_hour_worked_by_hand():
    """The first class has a hit, a miss and a false alarm. The second is found a second late."""
    first = heard([(10, 14, "onset"), (30, 32, "onset")], [(10, 14, 0, 0.8), (50, 52, 0, 0.9)])
    second = heard([(5, 9, "cat")], [(6, 9, 1, 0.7)])
    table = detection_table([first, second], CLASSES)
    expected = {
        "segment_f1": [2 * 4 / (6 + 6), 2 * 3 / (4 + 3), np.nan, 2 * 7 / (10 + 9)],
        "event_f1": [2 * 1 / (2 + 2), 0, np.nan, 2 * 1 / (3 + 3)],
        # Half of the first class is found, from 1 false alarm an hour up to the limit of 100.
        "psds": [0.5 * 0.99, 1, np.nan, (0.5 * 0.99 + 1) / 2],
        "false_alarms_per_hour": [1, 0, 0, 1],
        "event_precision": [0.5, 0, np.nan, 1 / 3],
        "event_recall": [0.5, 0, np.nan, 1 / 3],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(table[name], values, err_msg=name)
    assert table.loc["", "segment_f1_chance"] == 0
    assert detection_table([first, second], CLASSES, collar=1).loc["cat", "event_f1"] == 1


def test_files_with_no_event_have_false_alarms_and_overlapping_labels_are_taken():
    quiet = detection_table([heard([], [(1, 2, 2, 1)])], CLASSES).loc[""]
    assert (quiet["false_alarms_per_hour"], np.isnan(quiet["psds"])) == (2, True)
    crowded = heard([(1, 4, "cat"), (2, 3, "cat"), (4, 4, "cat")], [(1, 4, 1, 1)])
    assert detection_table([crowded], CLASSES).loc["", "psds"] == pytest.approx(1)


def test_errors_in_counts_do_not_cancel_between_files():
    too_many = heard([(1, 2, "cat")], [(1, 2, 1, 1), (5, 6, 1, 1)])
    too_few = heard([(1, 2, "cat"), (5, 6, "cat"), (8, 9, "cat")], [(1, 2, 1, 1), (5, 6, 1, 1)])
    assert detection_table([too_many, too_few], CLASSES).loc["cat", "count_error"] == 2 / 4


def test_only_psds1_minds_an_event_that_is_found_far_too_long():
    overall = detection_table([heard([(10, 12, "cat")], [(6, 16, 1, 0.9)])], CLASSES).loc[""]
    assert overall[["psds", "psds1", "psds2"]].tolist() == pytest.approx([1, 0, 1])


def random_file(rng, seconds=12):
    """Events on a lattice of 0.1 s, so that times tie, and scores that follow them and tie too."""
    truth, steps = [], rng.random((10 * seconds, 3))
    for column, label in enumerate(CLASSES):
        for start, end in np.sort(rng.choice(len(steps), 8, replace=False)).reshape(-1, 2):
            truth.append(Event(start / 10, end / 10, label))
            steps[start:end, column] += rng.random()
    steps = uniform_filter1d(steps, rng.integers(1, 5), axis=0).round(rng.integers(1, 3))
    decoder = Decoder.of(CLASSES, np.full(3, 1.2)).overridden(gap=0)
    return decoded(truth, steps.astype(np.float32), Grid.of_step(0.1), seconds, decoder)


@pytest.mark.filterwarnings("ignore:pkg_resources")
@given(seed=st.integers(0, 1000), collar=st.sampled_from([0.2, 1.0, 3.0]))
def test_both_f1s_are_those_of_sed_eval(seed, collar):
    from sed_eval.sound_event import EventBasedMetrics, SegmentBasedMetrics

    def records(events):
        return [
            {"onset": on, "offset": off, "event_label": label} for on, off, label in named(events)
        ]

    rng = np.random.default_rng(seed)
    files = [random_file(rng) for _ in range(2)]
    both = np.vstack([files[0].truth.rows(), random_file(rng).truth.rows()])
    files[0] = files[0]._replace(truth=Candidates.of(both))  # events of one class may overlap
    table = detection_table(files, CLASSES, collar)
    references = SegmentBasedMetrics(CLASSES), EventBasedMetrics(CLASSES, t_collar=collar)
    for name, reference in zip(("segment_f1", "event_f1"), references, strict=True):
        for file in files:
            reference.evaluate(records(file.truth), records(file.found))
        counts = [*(reference.class_wise[label] for label in CLASSES), reference.overall]
        expected = [2 * own["Ntp"] / (own["Nref"] + own["Nsys"]) for own in counts]
        np.testing.assert_allclose(table[name], expected, err_msg=name)
    alarms = sum(
        not any(e.label == label and e.onset <= off and on <= e.offset for e in named(file.truth))
        for file in files
        for on, off, label in named(file.found)
    )
    assert table.loc["", "false_alarms_per_hour"] == pytest.approx(alarms * 3600 / 24)


@pytest.mark.filterwarnings("ignore:pkg_resources")
@given(
    seed=st.integers(0, 1000),
    criteria=st.sampled_from(
        [
            Criteria(0.1, 0.1, most_false_per_hour=1000),
            Criteria(0.7, 0.7, spread_cost=1, most_false_per_hour=3000),
            Criteria(
                0.5, 0.1, 0.3, cross_trigger_cost=0.5, spread_cost=1, most_false_per_hour=3000
            ),
        ]
    ),
)
def test_psds_is_that_of_sed_scores_eval(seed, criteria):
    from sed_scores_eval.intersection_based import psds as reference

    rng, names, edges = np.random.default_rng(seed), list("abc"), np.arange(121) / 10
    files = {name: random_file(rng) for name in "xy"}
    times = {"onset": edges[:-1], "offset": edges[1:]}
    overall, by_class, *_ = reference(
        {
            key: pd.DataFrame(times | dict(zip(names, file.steps.T, strict=True)))
            for key, file in files.items()
        },
        {
            key: [(on, off, names[CLASSES.index(label)]) for on, off, label in named(file.truth)]
            for key, file in files.items()
        },
        dict.fromkeys(files, 12),
        dtc_threshold=criteria.detection_tolerance,
        gtc_threshold=criteria.coverage,
        cttc_threshold=criteria.cross_trigger_tolerance if criteria.cross_trigger_cost else None,
        alpha_ct=criteria.cross_trigger_cost,
        alpha_st=criteria.spread_cost,
        max_efpr=criteria.most_false_per_hour,
    )
    scored = [
        Scored(file.steps, edges, [file.truth.spans_of(column) for column in range(3)])
        for file in files.values()
    ]
    expected = [*(by_class[name] for name in names), overall]
    np.testing.assert_allclose(np.append(*psds(scored, 24 / 3600, criteria)), expected, atol=1e-6)
