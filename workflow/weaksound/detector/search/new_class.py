"""Learning a class from exemplars and answers alone, with the chance that each score stands for."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from weaksound.core.clips import Array
from weaksound.detector.search import tuning
from weaksound.detector.search.direction import fit_direction
from weaksound.detector.search.evidence import Background, Sound


class Learned(NamedTuple):
    """A row's logit is ``vector @ weights + bias``."""

    weights: Array
    bias: float
    held_out: Array
    """The score of each answer by a fit without its recording; NaN if there is no such fit."""
    surest_logit: float
    """What only a few rows of the background reach."""


def learn_class(
    exemplars: list[Sound], answers: list[Sound], background: Background, is_unheard: Array
) -> Learned:
    """Fit one class. `is_unheard` marks the rows of the background that no answer is about."""
    sounds = [*exemplars, *answers]
    direction = fit_direction(sounds, background, is_unheard)
    held_out = _held_out_scores(sounds, background, is_unheard)
    is_known = ~np.isnan(held_out)
    present = np.array([sound.present for sound in sounds])
    slope, midpoint = _calibrate(held_out[is_known], present[is_known])

    ranked = np.sort(background.scores(background.vectors, direction))
    surest = ranked[-min(tuning.SUREST_ROWS, len(ranked))]
    bias = -slope * (midpoint + background.mean @ direction)
    return Learned(slope * direction, bias, held_out[len(exemplars) :], slope * (surest - midpoint))


def _held_out_scores(sounds: list[Sound], background: Background, is_unheard: Array) -> Array:
    recordings = np.unique([sound.recording for sound in sounds], return_inverse=True)[1]
    folds, scores = recordings % tuning.FOLDS, np.full(len(sounds), np.nan)
    for fold in np.unique(folds):
        others = [sounds[number] for number in np.flatnonzero(folds != fold)]
        if any(sound.present for sound in others):
            direction = fit_direction(others, background, is_unheard)
            for number in np.flatnonzero(folds == fold):
                scores[number] = background.scores(sounds[number].vectors, direction).max()
    return scores


def _calibrate(scores: Array, present: Array) -> tuple[float, float]:
    """Return the slope and the midpoint of the likeliest logistic curve, given the priors.

    The moments were chosen by their scores, which does not bias the chance of a yes at a score.
    """
    usual = (tuning.NEW_SOUND_SCORE + scores[present].clip(0).sum()) / (1 + present.sum())

    def curve(deviations: Array) -> tuple[float, float]:
        slope = tuning.LOGITS_PER_SOUND / usual * np.exp(tuning.SLOPE_PRIOR * deviations[0])
        return slope, usual * (tuning.MIDPOINT_SHARE + tuning.MIDPOINT_PRIOR * deviations[1])

    def loss(deviations: Array) -> float:
        slope, midpoint = curve(deviations)
        logits = slope * (scores - midpoint)
        misfit = -log_expit(np.where(present, logits, -logits)).sum()
        return float(misfit + deviations @ deviations / 2)

    # Answers that are all yes say nothing of lower scores, so they must not pull the midpoint down.
    return curve(minimize(loss, np.zeros(2), bounds=[(None, None), (-1, None)]).x)
