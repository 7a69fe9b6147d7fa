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
from weaksound.detector.search.audio import Recording
from weaksound.detector.search.correction import fit_correction
from weaksound.detector.search.evidence import Background, Sound
from weaksound.detector.search.gathering import Gathered, Judged
from weaksound.detector.search.known import Known
from weaksound.detector.search.locating import locate
from weaksound.detector.search.new_class import learn_class
from weaksound.detector.search.timing import fit_profile, with_sharpened
from weaksound.detector.timing.timer import Timer
from weaksound.evaluation.skill import confirmed_by_verdicts, shows_skill
from weaksound.evaluation.thresholds import LIKELIER_THAN_NOT
from weaksound.features.projection import squared_lengths
from weaksound.models.stored import StoredModel


class _NewClass(NamedTuple):
    weights: Array
    bias: float
    threshold: float
    doubtful: bool
    shown: list[Known]
    """The sounds in its exemplars."""


def extended(
    model: StoredModel, added: list[str], exemplars: dict[str, list[Recording]], gathered: Gathered
) -> tuple[StoredModel, list[Known]]:
    """Return the model with the `added` classes after its own, and its own corrected.

    Also return where in each exemplar its sound was found.
    """
    if not added and not any(gathered.judged.values()):
        return model, []
    (linear,) = (member.model for member in model.members.values())
    background = gathered.background()
    corrections = [
        _correction(linear.weights, column, gathered.judged[name], background)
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
            [*(each.known for each in gathered.judged[name]), *own.shown], timer.spectrogram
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
    return model, [known for own in new for known in own.shown]


def _correction(
    weights: Weights, column: int, judged: list[Judged], background: Background
) -> tuple[Array, float]:
    if not judged:
        return np.zeros_like(background.mean), 0
    logits = [step_logits(weights, own.context).events[own.rows, column].max() for own in judged]
    return fit_correction([own.sound for own in judged], np.array(logits), background)


def _new_class(
    name: str, exemplars: list[Recording], gathered: Gathered, background: Background
) -> _NewClass:
    judged = gathered.judged[name]
    confirmed = [own for own in judged if own.sound.present]
    if not exemplars and not confirmed:
        raise InputError(f"'{name}' has no exemplar, and no yes that can be used; give it one")
    vectors = [own.read(slice(None)) for own in exemplars]
    stretches = locate(vectors, [own.sound for own in confirmed], background)
    shown, sounds = [], []
    for exemplar, rows in zip(exemplars, stretches, strict=True):
        sounds.append(sound := Sound(exemplar.read(rows), True, exemplar.file))
        oddest = rows.start + np.array([squared_lengths(sound.vectors).argmax()])
        at = min(float(exemplar.grid.centres(oddest)[0]), exemplar.seconds)
        shown.append(exemplar.known(name, True, at, at))
    answers = [own.sound for own in judged]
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
