"""The i-vector's model and the hidden Markov models, against independent references."""

import numpy as np

from weaksound.core.clips import Clips
from weaksound.models.base import Labelled, TrainingData
from weaksound.models.ivector.variability import Statistics, fit_loadings, posteriors
from weaksound.models.shared.mixture import Mixture
from weaksound.models.training import fit_member


def test_an_ivector_is_the_ridge_solution_where_each_frame_has_one_component():
    rng = np.random.default_rng(0)
    mixture = Mixture(
        np.full(2, 0.5), np.array([[-50.0] * 3, [50.0] * 3]), rng.uniform(1, 4, (2, 3))
    )
    loadings, components = rng.standard_normal((2, 3, 4)), rng.integers(2, size=9)
    deviations = rng.standard_normal((9, 3))
    frames = mixture.means[components] + deviations * np.sqrt(mixture.variances[components])
    (mean,), (covariance,) = posteriors(Statistics.of([frames], mixture), loadings)
    design = np.vstack(loadings[components])
    np.testing.assert_allclose(covariance, np.linalg.inv(np.eye(4) + design.T @ design))
    np.testing.assert_allclose(mean, covariance @ design.T @ deviations.ravel())


def test_training_finds_the_direction_in_which_clips_differ():
    rng = np.random.default_rng(0)
    true, counts = rng.standard_normal((3, 4)), rng.integers(20, 60, (200, 3)).astype(float)
    noise = np.sqrt(counts)[:, :, None] * rng.standard_normal((200, 3, 4))
    sums = counts[:, :, None] * true * rng.standard_normal((200, 1, 1)) + noise
    found = fit_loadings(Statistics(counts, sums), 1, 10, rng)
    assert abs(np.corrcoef(found.ravel(), true.ravel())[0, 1]) > 0.99


def test_a_hidden_markov_model_tells_sounds_that_differ_only_in_their_order():
    rng = np.random.default_rng(0)
    notes = 0.05 + np.eye(3).repeat(4, axis=1)

    def sounds(count):
        orders = ([0, 1, 2] * 6, [0, 2, 1] * 6) * count
        clips = [notes[np.repeat(order, 6)] * rng.uniform(0.7, 1.3, (108, 12)) for order in orders]
        return Labelled(Clips.of(clips), np.tile(np.eye(2, dtype=bool), (count, 1)))

    data, test = TrainingData(sounds(4), sounds(1), single_label=True), sounds(5)
    member, _ = fit_member("mfcc_hmm", {"states": 3, "coefficients": 6}, data, seed=0, device="cpu")
    assert member.model.tag(test.clips).argmax(axis=1).tolist() == [0, 1] * 5
    # A state stays as it is for six frames at a time.
    np.testing.assert_allclose(
        member.model.weights["transitions"].diagonal(0, 1, 2), 5 / 6, atol=0.05
    )
