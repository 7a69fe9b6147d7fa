import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from helpers import banded_data
from weaksound.core.clips import Clips
from weaksound.models.base import Labelled
from weaksound.models.nmf.codes import encode, project
from weaksound.models.nmf.spec import TnmfSettings
from weaksound.models.nmf.task_driven import Tnmf, loss_gradient
from weaksound.models.nmf.unsupervised import learn_dictionary
from weaksound.models.shared.linear import Logistic


@pytest.mark.parametrize(("l1", "l2"), [(0.2, 0.05), (0.01, 0.5), (1, 0.01)])
def test_codes_equal_scikit_learns_positive_elastic_net(l1, l2):
    rng = np.random.default_rng(0)
    dictionary, slices = project(rng.random((15, 20)) ** 3), rng.random((300, 15))
    reference = ElasticNet(
        (l1 + l2) / 15, l1_ratio=l1 / (l1 + l2), positive=True, fit_intercept=False, tol=1e-12,
        max_iter=100_000,
    ).fit(dictionary, slices.T)  # fmt: skip
    exact = encode(slices, dictionary, l1=l1, l2=l2, tolerance=1e-10)
    np.testing.assert_allclose(exact, reference.coef_, atol=1e-6)
    as_used = encode(slices.astype(np.float32), dictionary.astype(np.float32), l1=l1, l2=l2)
    np.testing.assert_allclose(as_used, reference.coef_, atol=0.02)


@pytest.mark.parametrize("single_label", [True, False])
def test_the_dictionary_gradient_equals_finite_differences(single_label):
    rng = np.random.default_rng(0)
    dictionary = project(rng.random((6, 5)) ** 2)
    offsets = np.cumsum([0, *rng.integers(1, 5, 12)])
    slices = Clips(rng.random((offsets[-1], 6)), offsets)
    labels = np.eye(3, dtype=bool)[np.arange(12) % 3] if single_label else rng.random((12, 3)) < 0.5

    def codes(atoms):
        return encode(slices.frames, atoms, l1=0.1, l2=0.2, tolerance=1e-13)

    def features(atoms):
        return Clips(codes(atoms), offsets).means()

    classifier = Logistic.fit(features(dictionary), labels, c=1, single_label=single_label)
    expected = np.zeros_like(dictionary)
    for place in np.ndindex(dictionary.shape):
        nudge = np.zeros_like(dictionary)
        nudge[place] = 1e-6
        up, down = (classifier.loss(features(dictionary + s * nudge), labels) for s in (1, -1))
        expected[place] = (up - down) / 2e-6
    assert 0.1 < (codes(dictionary) == 0).mean() < 0.9
    found = loss_gradient(Labelled(slices, labels), codes(dictionary), dictionary, classifier, 0.2)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_stored_regression_equals_scikit_learns(classes):
    rng = np.random.default_rng(0)
    features, truth = rng.normal(3, [1, 10, 0.1], (40, 3)), np.arange(40) % classes
    ours = Logistic.fit(features, np.eye(classes, dtype=bool)[truth], c=1, single_label=True)
    theirs = make_pipeline(StandardScaler(), LogisticRegression()).fit(features, truth)
    np.testing.assert_allclose(ours.predict(features), theirs.predict_proba(features), atol=1e-4)


@pytest.mark.parametrize("l1", [0, 0.1])
def test_plain_and_sparse_dictionaries_find_planted_spectra(l1):
    rng = np.random.default_rng(0)
    planted = project(np.kron(np.eye(3), np.ones((4, 1))))
    slices = (rng.random((2000, 3)) * (rng.random((2000, 3)) < 0.4)) @ planted.T
    learned = learn_dictionary(slices, atoms=4, l1=l1, seed=0)
    assert (planted.T @ learned).max(axis=1).min() > 0.97


def test_joint_training_lowers_the_loss_and_keeps_the_constraints():
    model = Tnmf(TnmfSettings(atoms=3, epochs=5))
    curve = model.fit(banded_data(events=1)[0], seed=0)
    assert curve[-1]["train_loss"] < curve[0]["train_loss"]
    assert model.weights["dictionary"].min() >= 0
    np.testing.assert_allclose(np.linalg.norm(model.weights["dictionary"], axis=0), 1, rtol=1e-5)
