from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from helpers import QUICK, banded_data, banded_set
from weaksound.models.base import Labelled, TrainingData
from weaksound.models.mil.spec import MilSettings
from weaksound.models.mil_network import model as mil
from weaksound.models.mil_network.guessing import guess_tags
from weaksound.models.mil_network.loss import TagModel, pool
from weaksound.models.mil_network.model import MilNetwork


def test_pooling_by_hand():
    heard, members = torch.tensor([[0.9], [0.1], [0.5]]), torch.tensor([[1.0, 1, 0], [0, 0, 1]])
    assert pool(heard, members).ravel().tolist() == pytest.approx([0.82, 0.5], abs=1e-5)


def test_both_losses_by_hand():
    # Class 0 is tagged in a quarter of the clips and class 1 in half, once smoothed. ρ starts at ½.
    model = TagModel(torch.tensor([[0, 1], [0, 0]]))
    tags, complete = torch.tensor([[1.0, 0]]), torch.tensor([False])
    of_clip = model.clip_loss(torch.tensor([[0.8, 0.4]]), tags, complete)
    assert of_clip.item() == pytest.approx(-(np.log(0.4) + np.log(0.8)) / 2)
    dominant, audible = torch.tensor([[0.5, 0.3, 0.2], [0, 1, 0]]), torch.tensor([1.0, 0])
    of_steps = model.step_loss(dominant, torch.ones(1, 2), audible, tags, complete)
    assert of_steps.item() == pytest.approx(-np.log(0.5 * 2 + 0.3 * 1 + 0.2), abs=1e-5)


def test_it_notices_missing_tags_and_ranks_them_above_absent_classes():
    rng = np.random.default_rng(0)
    full = banded_set(400, 2, rng)
    sparse, chances = full.labels & (rng.random(full.labels.shape) < 0.3), []
    for tags in (full.labels, sparse):
        model = MilNetwork(MilSettings(**QUICK["mil"] | {"steps": 200}))
        model.fit(TrainingData(Labelled(full.clips, tags), full.head(1)), seed=0)
        chances.append(model.weights["tag_chance"].mean())
    assert chances[1] < chances[0] - 0.2
    assert roc_auc_score(full.labels[~sparse], model.tag(full.clips)[~sparse]) > 0.9


def test_pieces_join_without_a_seam(monkeypatch):
    data, _ = banded_data()
    model, clip = (
        MilNetwork(MilSettings(**QUICK["mil"] | {"steps": 20})),
        data.train.clips.frames[:701],
    )
    model.fit(data, seed=0)
    whole = model.score_frames(clip)
    monkeypatch.setattr(mil, "_PIECE_FRAMES", 128)
    np.testing.assert_allclose(model.score_frames(clip), whole, atol=1e-5)


def test_guessed_tags_go_to_the_highest_scores_and_no_class_takes_them_all():
    presence = np.array([[0.9, 0.1], [0.8, 0.4], [0.7, 0.2], [0.6, 0.3]])
    even, mostly_first = np.eye(2, dtype=bool), np.tile([True, False], (20, 1))
    assert guess_tags(presence, even).T.tolist() == [[1, 1, 0, 0], [0, 1, 0, 1]]
    assert guess_tags(presence, mostly_first).T.tolist() == [[1, 1, 1, 0], [0, 1, 0, 0]]
    assert not guess_tags(presence / 2, even).any()


def test_unlabelled_clips_are_not_taken_for_empty_ones():
    data, test = banded_data()
    others = banded_set(120, 2, np.random.default_rng(1))
    data = replace(data, train=data.train.head(12), unlabelled=others.clips)
    # Guesses need a network that has learned the labelled clips; a timid one makes too few.
    settings = QUICK["mil"] | {"steps": 200}
    alone, taught = (MilNetwork(MilSettings(**settings, guessing_rounds=n)) for n in (0, 2))
    first, whole = alone.fit(data, seed=0), taught.fit(data, seed=0)
    assert whole[: len(first)] == first
    assert (np.diff([row["step"] for row in whole]) > 0).all()
    before, after = (model.tag(others.clips)[others.labels].mean() for model in (alone, taught))
    assert after > before + 0.05
    assert (taught.classify(test.clips).argmax(axis=1) == test.labels.argmax(axis=1)).all()
