"""Scoring stored rows, in pieces."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from weaksound.core.clips import Clips
from weaksound.core.decoder import Decoder
from weaksound.core.grid import Grid
from weaksound.core.scores import Scores, read_scores, shares, write_scores
from weaksound.core.section import Section
from weaksound.detector.scorer import Scorer
from weaksound.features.projection import Projection
from weaksound.models.base import OnePassFrameModel
from weaksound.models.stored import Member, StoredModel
from weaksound.store import spooled_rows
from weaksound.store.recording import OpenRecording, Recording
from weaksound.store.sources import RowSource, rows_digest

ROWS = np.random.default_rng(0).random((1001, 2), np.float32)


class EveryFourthRow(OnePassFrameModel):
    longest = 0

    def fit(self, data, seed):
        return []

    def score(self, clips):
        self.longest = max(self.longest, len(clips[0]))
        best = clips[0][::4].max(axis=0, keepdims=True)
        return Scores(best, shares(best), Clips.of([clips[0][::4]]), stride=4)


@pytest.mark.parametrize(("seconds", "longest"), [(110, 110), (np.inf, 1001)])
def test_a_model_of_whole_clips_gets_a_long_recording_in_pieces(seconds, longest):
    model, decoder = EveryFourthRow(Section()), Decoder.of(["a", "b"], np.ones(2))
    stored = StoredModel(
        "x", {"x": Member("x", model, "mel")}, {"mel": {"sample_rate": 0}}, False, decoder
    )
    scorer = Scorer(replace(stored, longest_clip_seconds=seconds))
    key = scorer.sources["x"].key
    scores = scorer.score(OpenRecording(Recording(""), None, {key: ROWS}, {key: Grid.of_step(1)}))
    np.testing.assert_array_equal(scores.steps[0], ROWS[::4])
    np.testing.assert_array_equal(scores.presence[0], ROWS[::4].max(axis=0))
    assert 0.9 * longest <= model.longest <= longest
    assert scores.grid.step == 4


def test_the_digest_follows_the_features_their_weights_and_the_axes():
    axes = Projection(np.zeros(2), np.ones(2), np.eye(2))
    source = RowSource({"kind": "mel", "fmax": 1}, fingerprint="these", projection=axes)
    same = replace(source, spec={"fmax": 1, "kind": "mel"})
    assert rows_digest([source]) == rows_digest([same, source])
    others = (
        replace(source, spec={"kind": "mel", "fmax": 2}),
        replace(source, fingerprint="those"),
        replace(source, projection=axes._replace(axes=-axes.axes)),
        replace(source, projection=None),
    )
    assert len({rows_digest([own]) for own in (source, *others)}) == 5


def test_spooled_rows_come_back_from_disk(monkeypatch):
    monkeypatch.setattr(spooled_rows, "_BYTES_IN_MEMORY", 100)
    with closing(spooled_rows.SpooledRows(np.float16)) as rows:
        for piece in np.array_split(ROWS, 7):
            rows.append(piece)
        for chosen in (slice(None), slice(3, 50), slice(990, 5000)):
            np.testing.assert_array_equal(rows[chosen], ROWS[chosen].astype(np.float16))


def test_stored_scores_keep_their_start_step_and_window(tmp_path):
    scores = Scores(ROWS[:1], ROWS[:1], Clips.of([ROWS]), 2, Grid(-1, 1, 3))
    write_scores(tmp_path / "scores.h5", ["a", "b"], {"x": scores}, {"x": ROWS[:1] > 0}, {})
    assert read_scores(tmp_path / "scores.h5", "x")[0].grid == (-1, 2, 4)
