"""Adding searched classes to a stored model. No class changes the scores of another."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from weaksound.core.clips import Array
from weaksound.core.decoder import Decoder
from weaksound.core.errors import InputError
from weaksound.detector.linear.step_logits import Weights, step_logits
from weaksound.detector.search import tuning
from weaksound.detector.search.correction import fit_correction
from weaksound.detector.search.evidence import Background, Sound
from weaksound.detector.search.gathering import Gathered, reach_of
from weaksound.detector.search.lesson import Lesson, Taught
from weaksound.detector.search.locating import locate
from weaksound.detector.search.new_class import learn_class
from weaksound.detector.search.timing import fit_profile, with_sharpened
from weaksound.detector.timing.timer import Timer
from weaksound.evaluation.skill import confirmed_by_verdicts, shows_skill
from weaksound.evaluation.thresholds import LIKELIER_THAN_NOT
from weaksound.features.projection import squared_lengths
from weaksound.labels.label import Label
from weaksound.models.stored import StoredModel
from weaksound.store.recording import OpenRecording


class _NewClass(NamedTuple):
    weights: Array
    bias: float
    threshold: float
    doubtful: bool
    shown: list[Taught]
    """The sounds in its exemplars."""


def extended(
    model: StoredModel,
    added: list[str],
    exemplars: dict[str, list[OpenRecording]],
    gathered: Gathered,
) -> tuple[StoredModel, list[Taught]]:
    """Return the model with the `added` classes after its own, and its own corrected.

    Also return where in each exemplar its sound was found.
    """
    if not added and not any(gathered.lessons.values()):
        return model, []
    (linear,) = (member.model for member in model.members.values())
    background = gathered.background()
    corrections = [
        _correction(linear.weights, column, gathered.lessons[name], background)
        for column, name in enumerate(model.classes)
    ]
    new = [_new_class(name, exemplars.get(name, []), gathered, background) for name in added]
    weights, biases = zip(*corrections, *((own.weights, own.bias) for own in new), strict=True)
    widths = [background.rows_in(own) for own in (tuning.BRIEF_SECONDS, tuning.WIDE_SECONDS)]
    linear.weights |= {
        "search_weights": np.stack(weights, axis=1).astype(np.float32),
        "search_bias": np.array(biases, np.float32),
        "search_rows": np.array(widths),
        "search_most_loss": np.array(tuning.MOST_LOSS, np.float32),
    }

    timer = Timer.stored(model.timing)
    timings = [
        fit_profile(
            [*(lesson.taught for lesson in gathered.lessons[name]), *own.shown], timer.spectrogram
        )
        for name, own in zip(added, new, strict=True)
    ]
    decoder = replace(
        Decoder.of(added, np.array([own.threshold for own in new])),
        gaps=np.array([gap for _, gap in timings]),
        doubtful=np.array([own.doubtful for own in new], bool),
    )
    model = replace(
        model,
        single_label=model.single_label and not added,
        decoder=_joined(model.decoder, decoder),
        held_out=None,
        timing=with_sharpened(timer, [profile for profile, _ in timings]).arrays(),
    )
    return model, [taught for own in new for taught in own.shown]


def _rows_of(lesson: Lesson) -> slice:
    return lesson.rows_between(*reach_of(lesson.taught.label, lesson.grid))


def _sound_of(lesson: Lesson) -> Sound:
    return Sound(lesson.context[_rows_of(lesson)], bool(lesson.taught.label.present), lesson.group)


def _correction(
    weights: Weights, column: int, lessons: list[Lesson], background: Background
) -> tuple[Array, float]:
    if not lessons:
        return np.zeros_like(background.mean), 0
    logits = [
        step_logits(weights, lesson.context).events[_rows_of(lesson), column].max()
        for lesson in lessons
    ]
    return fit_correction(list(map(_sound_of, lessons)), np.array(logits), background)


def _new_class(
    name: str, exemplars: list[OpenRecording], gathered: Gathered, background: Background
) -> _NewClass:
    answers = list(map(_sound_of, gathered.lessons[name]))
    confirmed = [sound for sound in answers if sound.present]
    if not exemplars and not confirmed:
        raise InputError(f"'{name}' has no exemplar, and no yes that can be used; give it one")
    stretches = locate([exemplar.vectors[:] for exemplar in exemplars], confirmed, background)
    shown, sounds = [], []
    for exemplar, rows in zip(exemplars, stretches, strict=True):
        facts = exemplar.facts
        sounds.append(sound := Sound(exemplar.vectors[rows], True, facts.path))
        oddest = rows.start + np.array([squared_lengths(sound.vectors).argmax()])
        at = min(float(exemplar.grid.centres(oddest)[0]), facts.seconds)
        label = Label(name, at, at, origin="exemplar", moment=at, recording=facts.id)
        shown.append(Taught(label, facts, facts.path))
    learned = learn_class(sounds, answers, background, gathered.is_unheard(name))

    present = np.array([own.present for own in answers], bool)
    is_known = ~np.isnan(learned.held_out)
    is_proven = confirmed_by_verdicts([present])[0] or (
        0 < present[is_known].sum() < is_known.sum()
        and shows_skill(present[is_known, None], learned.held_out[is_known, None])[0]
    )
    # A class in doubt still gives its surest events, so that it never reads as absent.
    surest = np.clip(expit(learned.surest_logit), 1e-3, LIKELIER_THAN_NOT)
    threshold = LIKELIER_THAN_NOT if is_proven else round(float(surest), 3)
    return _NewClass(learned.weights, learned.bias, threshold, not is_proven, shown)


def _joined(first: Decoder, second: Decoder) -> Decoder:
    per_class = [name for name in vars(first) if name != "classes"]
    values = {name: np.append(getattr(first, name), getattr(second, name)) for name in per_class}
    return Decoder([*first.classes, *second.classes], **values)
