"""A simulated listener, who answers the page's questions from the truth and is sometimes wrong."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import logit

from field_sounds import Array
from suite.subject import STEP_SECONDS, Answer, Clip, Lesson, Model, Subject

ANSWERS_A_ROUND = 10
"""For each class."""
_WRONG_SHARE = 0.1
_NEAR_SECONDS, _SAME_SOUND_SECONDS = 0.5, 3
_PEAK_ROWS, _SPARE_HITS = 7, 4


def further_answers(
    subject: Subject,
    model: Model,
    lesson: Lesson,
    truth: Sequence[Clip],
    given: list[Answer],
    rng: np.random.Generator,
) -> list[Answer]:
    """Ask a round of questions about the archive, as the page would. `truth` has its events."""
    archive, classes = lesson.archive, lesson.classes
    steps = [model.score(clip).steps / model.ceilings for clip in archive]
    is_open = np.vstack(
        [(each == maximum_filter1d(each, _PEAK_ROWS, axis=0)) & (each > 1e-12) for each in steps]
    )
    clips = np.arange(len(steps)).repeat([len(each) for each in steps])
    rows = np.concatenate([np.arange(len(each)) for each in steps])
    seconds = np.minimum(
        (rows + 0.5) * STEP_SECONDS, np.array([clip.seconds for clip in archive])[clips]
    )
    # As on the page, an exemplar counts as a yes, and a tagged class has had enough of those.
    yeses = np.full(len(classes), np.inf if lesson.clips else 1)
    for answer in given:
        is_near = (clips == answer.clip) & (abs(seconds - answer.seconds) < _SAME_SOUND_SECONDS)
        is_open[is_near, classes.index(answer.label)] = False
        yeses[classes.index(answer.label)] += answer.present
    worth = np.where(
        is_open,
        subject.worth_of(logit(np.vstack(steps).astype(float).clip(1e-300)), yeses),
        -np.inf,
    )

    answers = []
    for label, of_class in zip(classes, worth.T, strict=True):
        hits = np.argsort(-of_class)[: _SPARE_HITS * ANSWERS_A_ROUND]
        vectors = np.stack([_around(archive[clips[hit]].vectors, rows[hit]) for hit in hits])
        facts = of_class[hits], np.zeros(len(hits)), clips[hits], seconds[hits], vectors
        for hit in hits[subject.in_turn(*facts, count=ANSWERS_A_ROUND)]:
            is_wrong = rng.random() < _WRONG_SHARE
            present = _is_heard(truth[clips[hit]], label, seconds[hit]) != is_wrong
            answers.append(Answer(int(clips[hit]), label, float(seconds[hit]), present))
    return answers


def _around(vectors: Array, row: int) -> Array:
    return np.asarray(vectors[max(row - 1, 0) : row + 2].mean(axis=0))


def _is_heard(clip: Clip, label: str, at: float) -> bool:
    """Go by the clip's tags, where its corpus has no times."""
    if not clip.recording.events:
        return label in clip.recording.tags
    return any(
        name == label and onset - _NEAR_SECONDS <= at <= offset + _NEAR_SECONDS
        for onset, offset, name in clip.recording.events
    )
