import numpy as np
import pytest

from weaksound.core.decoder import Decoder, Event
from weaksound.core.grid import Grid
from weaksound.evaluation.detection import Heard, detection_table

CLASSES = ["onset", "cat", "owl"]  # the first is also a column of sed_scores_eval's


def heard(truth, spans):
    steps = np.zeros((1800, 3), np.float32)
    for start, end, column, score in spans:
        steps[start:end, column] = score
    return Heard(
        [Event(*event) for event in truth],
        steps,
        Grid.of_step(1),
        1800,
        Decoder.of(CLASSES, np.full(3, 0.5)),
    )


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
