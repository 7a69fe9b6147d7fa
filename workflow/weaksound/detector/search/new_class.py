"""Learning a class from exemplars and answers alone, with the chance that each score stands for."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.optimize import minimize
from scipy.special import log_expit

from weaksound.core.clips import Array
from weaksound.detector import tuning
from weaksound.detector.search.direction import fit_direction
from weaksound.detector.search.evidence import Background, Sound
from weaksound.evaluation.skill import confirmed_by_verdicts, shows_skill
from weaksound.evaluation.thresholds import LIKELIER_THAN_NOT


class NewClass(NamedTuple):
    """A step's chance is ``ceiling * σ(vector @ weights[:-1] + weights[-1])``."""

    weights: Array
    ceiling: float
    doubtful: bool

    @property
    def threshold(self) -> float:
        """That of its events: the chance at a logit of 0."""
        return round(self.ceiling / 2, 3)


def learn_class(
    exemplars: list[Sound], answers: list[Sound], background: Background, is_unheard: Array
) -> NewClass:
    """Fit one class. `is_unheard` marks the rows of the background that no answer is about.

    After n yeses no chance is above (n + 1) / (n + 2), which is all that they can attest. Until
    the answers show skill, none is above a half, and only the surest sounds are events.
    """
    sounds = [*exemplars, *answers]
    direction = fit_direction(sounds, background, is_unheard)
    held_out = _held_out_scores(sounds, background, is_unheard)
    present, is_known = np.array([sound.present for sound in sounds]), ~np.isnan(held_out)
    slope, midpoint = _calibrate(held_out[is_known], present[is_known])

    yeses = sum(answer.present for answer in answers)
    ceiling = (yeses + 1) / (yeses + 2)
    if doubtful := not _is_proven(present[len(exemplars) :], held_out[len(exemplars) :]):
        ceiling, midpoint = LIKELIER_THAN_NOT, _surest_score(direction, background, yeses)
    return NewClass(
        slope * np.append(direction, -midpoint - background.mean @ direction), ceiling, doubtful
    )


def _is_proven(present: Array, held_out: Array) -> bool:
    if confirmed_by_verdicts([present])[0]:
        return True
    is_known = ~np.isnan(held_out)
    if not 0 < present[is_known].sum() < is_known.sum():
        return False
    return bool(shows_skill(present[is_known, None], held_out[is_known, None])[0])


def _surest_score(direction: Array, background: Background, yeses: int) -> float:
    """Return what only a few sounds of the background reach: so many an hour, and one a yes."""
    scores = background.scores(background.vectors, direction)
    is_peak = scores == maximum_filter1d(scores, background.rows_in(tuning.INSTANCE_SECONDS))
    peaks, hours = np.sort(scores[is_peak])[::-1], len(scores) * background.hop_seconds / 3600
    rank = int(tuning.DOUBTFUL_SOUNDS_AN_HOUR * hours) + yeses
    return float(tuning.SUREST_SHARE * peaks[min(rank, len(peaks) - 1)])


def _held_out_scores(sounds: list[Sound], background: Background, is_unheard: Array) -> Array:
    """Return each sound's score by a fit without its recording; NaN if there is no such fit."""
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
