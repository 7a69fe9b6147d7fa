"""The search's arithmetic, against plain formulas."""

import numpy as np
import pytest
from scipy.ndimage import uniform_filter1d
from scipy.special import expit

from weaksound.core.candidates import runs_of
from weaksound.detector import tuning
from weaksound.detector.search.correction import fit_correction
from weaksound.detector.search.direction import fit_direction
from weaksound.detector.search.evidence import Background, Sound
from weaksound.detector.search.locating import locate
from weaksound.detector.search.new_class import learn_class
from weaksound.listening.hit_order import in_turn, worth_of

RNG = np.random.default_rng(0)
BACKGROUND = Background((RNG.standard_normal((600, 8)) * np.arange(1, 9) / 14).astype("f"), 0.32)


def sounds(vectors, present):
    return [Sound(np.array([row], "f"), present, str(n)) for n, row in enumerate(vectors)]


@pytest.mark.parametrize("count", [2, 20])
def test_the_direction_is_that_of_a_plain_inverse(count):
    heard, denied = 1 + RNG.standard_normal((2, count, 8))
    given = sounds(heard, True) + sounds(denied, False)
    direction = fit_direction(given, BACKGROUND, is_unheard=np.zeros(600, bool))
    covariance, mean = np.cov(BACKGROUND.vectors.T, bias=True), heard.mean(0) - BACKGROUND.mean
    noise = covariance + tuning.SHRINKAGE * covariance.trace() / 8 * np.eye(8)
    against = (denied - BACKGROUND.mean).sum(axis=0) / (count + tuning.PRIOR_NOES)
    expected = np.linalg.solve(noise, mean - tuning.DENIED_SHARE * against)
    np.testing.assert_allclose(direction, expected / (expected @ mean), atol=1e-4)


def test_a_class_without_answers_claims_no_chance_and_floods_no_archive():
    """Two hours hold a thousand sounds that are much like the exemplar."""
    rng = np.random.default_rng(1)
    vectors = 0.1 * rng.standard_normal((22_500, 8)).astype("f")
    vectors[:, 0] += np.tile([1] * 3 + [0] * 19, 1023)[:22_500] * rng.lognormal(
        -1, 0.3, 7500
    ).repeat(3)
    background = Background(vectors, 0.32)
    new = learn_class(sounds(np.eye(8)[:1] / 2, True), [], background, np.ones(22_500, bool))
    chances = new.ceiling * expit(uniform_filter1d(vectors @ new.weights[:-1], 3) + new.weights[-1])
    assert new.doubtful
    assert chances.max() <= 0.5
    assert 1 <= len(runs_of(chances >= new.threshold)) <= 10


@pytest.mark.parametrize(("yeses", "ceiling"), [(2, 0.5), (3, 0.8), (18, 0.95)])
def test_no_chance_is_higher_than_the_yeses_attest(yeses, ceiling):
    answers = sounds(1 + 0.1 * RNG.standard_normal((yeses, 8)), True)
    assert learn_class([], answers, BACKGROUND, np.ones(600, bool)).ceiling == ceiling


def test_long_exemplars_agree_on_the_sound_that_they_share():
    exemplars = list(0.05 * RNG.standard_normal((4, 60, 8)).astype("f"))
    for number, own in enumerate(exemplars):
        own[10 * number + 5 : 10 * number + 8, 0] += 1
        own[50:53, 4 + number] += 1.1  # an odder sound, which no other has
    for number, rows in enumerate(locate(exemplars, [], BACKGROUND)):
        assert rows.start <= 10 * number + 6 < rows.stop
    (alone,) = locate(exemplars[:1], [], BACKGROUND)
    assert alone.start <= 51 < alone.stop


def test_a_correction_follows_wrong_answers_and_leaves_right_ones_be():
    axes = np.eye(8) + BACKGROUND.mean
    answers = sounds([axes[0]] * 5, False) + sounds([axes[1]] * 5, True)
    weights = fit_correction(answers, np.array([3.0] * 5 + [6.0] * 5), BACKGROUND)
    change = axes @ weights[:-1] + weights[-1]
    assert expit(3 + change[0]) < 0.3
    assert abs(change[1:]).max() < 0.3


def test_questions_go_from_the_likeliest_to_the_doubtful_and_classes_take_turns():
    logits = np.array([[9.0], [3], [-2]])
    assert [worth_of(logits, np.array([yeses])).argmax() for yeses in (0, 50)] == [0, 1]
    worth, labels = np.array([9.0, 8, 7, 1, 0]), np.array([0, 0, 0, 1, 1])
    recordings, seconds = np.array([0, 0, 1, 2, 3]), np.array([5, 6, 5, 5, 5])
    assert in_turn(worth, labels, recordings, seconds, np.eye(5), 9) == [0, 3, 2, 4]
