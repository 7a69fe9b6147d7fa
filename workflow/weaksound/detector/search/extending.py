"""Adding searched classes to a detector. No class changes the scores of another."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.decoder import DEFAULT_GAP_SECONDS, Decoder
from weaksound.core.errors import InputError
from weaksound.detector.heads import Heads
from weaksound.detector.search.correction import fit_correction
from weaksound.detector.search.evidence import Background, Sound
from weaksound.detector.search.gathering import Gathered, reach_of
from weaksound.detector.search.lesson import Lesson, Taught
from weaksound.detector.search.locating import locate
from weaksound.detector.search.new_class import learn_class
from weaksound.detector.search.timing import fit_profile, with_sharpened
from weaksound.detector.timing.timer import Timer
from weaksound.features.projection import squared_lengths
from weaksound.labels.label import Label
from weaksound.store.recording import OpenRecording


class Extended(NamedTuple):
    """The parts of a model that a search changes."""

    heads: Heads
    decoder: Decoder
    timer: Timer | None
    shown: list[Taught]
    """Where in each exemplar its sound was found."""


def extended(
    model: Extended, added: list[str], exemplars: dict[str, list[OpenRecording]], gathered: Gathered
) -> Extended:
    """Return the model with its own classes corrected, and the `added` ones after them."""
    background, correction = gathered.background(), model.heads.correction.copy()
    for column, name in enumerate(model.decoder.classes):
        if lessons := gathered.lessons[name]:
            correction[:, column] = _correction(model.heads, column, lessons, background)
    model = model._replace(heads=replace(model.heads, correction=correction))
    for name in added:
        model = _with_class(model, name, exemplars.get(name, []), gathered, background)
    return model


def _rows_of(lesson: Lesson) -> slice:
    return lesson.rows_between(*reach_of(lesson.taught.label, lesson.grid))


def _sound_of(lesson: Lesson) -> Sound:
    return Sound(lesson.context[_rows_of(lesson)], bool(lesson.taught.label.present), lesson.group)


def _correction(heads: Heads, column: int, lessons: list[Lesson], background: Background) -> Array:
    logits = []
    for lesson in lessons:
        presence, events, _ = heads.logits(lesson.context)
        # A yes asks for an event, and a no also that its recording scores low.
        judged = events if lesson.taught.label.present else np.maximum(presence, events)
        logits.append(judged[_rows_of(lesson), column].max())
    return fit_correction(list(map(_sound_of, lessons)), np.array(logits), background)


def _with_class(
    model: Extended,
    name: str,
    exemplars: list[OpenRecording],
    gathered: Gathered,
    background: Background,
) -> Extended:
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
    new = learn_class(sounds, answers, background, gathered.is_unheard(name))

    timer, gap = model.timer, DEFAULT_GAP_SECONDS
    if timer is not None:
        taught = [lesson.taught for lesson in gathered.lessons[name]]
        profile, gap = fit_profile([*taught, *shown], timer.spectrogram)
        timer = with_sharpened(timer, profile)
    decoder = replace(
        Decoder.of([name], np.array([new.threshold])),
        gaps=np.array([gap]),
        doubtful=np.array([new.doubtful]),
    )
    heads = model.heads.with_class(new.weights, new.ceiling)
    return Extended(heads, _joined(model.decoder, decoder), timer, [*model.shown, *shown])


def _joined(first: Decoder, second: Decoder) -> Decoder:
    per_class = [name for name in vars(first) if name != "classes"]
    values = {name: np.append(getattr(first, name), getattr(second, name)) for name in per_class}
    return Decoder([*first.classes, *second.classes], **values)
