"""The rows in which a model learns from one exemplar a class, and from answers."""

from collections.abc import Iterator, Sequence

import soundfile

from field_sounds import Array, pick
from suite.bench import Bench, Figures
from suite.from_labels import unlabelled
from suite.listener import ANSWERS_A_ROUND, further_answers
from suite.measures import Found, clip_map
from suite.recordings import Event, Recording, Trial, classes_of, kept_audio, natural_parts
from suite.season import season
from suite.subject import Answer, Lesson, Model

_MEASURED_AT = (0, 10, 30)
"""Answers a class."""
_MARGIN_SECONDS = 1


def search_season(bench: Bench) -> Figures:
    """Two rare species among eighty, measured on the searched audio itself."""
    archive, exemplars = season(bench.trial)
    clips, figures = bench.kept.on_axes_of(archive)(archive), Figures()
    for count, model in _rounds(bench, archive, exemplars, timing=bench.timing):
        found = Found.by(model, clips)
        figures[f"{count} answers: clip mAP"] = clip_map(
            clips, found.presence, classes_of(exemplars)
        )
        figures[f"{count} answers: false an hour"] = found.false_per_hour()
        figures[f"{count} answers: songs found"] = found.tags_found()
    return figures


def search_nips4bplus(bench: Bench) -> Figures:
    """Each class from one of its events, measured on other clips."""
    every = classes_of(natural_parts(bench.trial._replace(is_final=True), "nips4bplus")[0])
    return _natural(bench, "nips4bplus", bench.trial.classes_among(every))


def search_turaco(bench: Bench) -> Figures:
    """One bird from a piece of ten seconds, measured on other recordings."""
    return _natural(bench, "turaco", ["turaco"])


def _natural(bench: Bench, corpus: str, classes: list[str]) -> Figures:
    archive, test = natural_parts(bench.trial, corpus)
    exemplars = _exemplars(bench.trial, corpus, archive, classes)
    test = [each.of_classes(classes) for each in test]
    clips, figures = bench.kept.on_axes_of(archive)(test), Figures()
    for count, model in _rounds(bench, archive, exemplars, timing=False):
        found = Found.by(model, clips)
        figures[f"{count} answers: clip mAP"] = clip_map(
            clips, found.presence, classes_of(exemplars)
        )
    return figures | {f"{count} answers: clip F1": found.clip_f1()}


def _rounds(
    bench: Bench, archive: list[Recording], exemplars: list[Recording], *, timing: bool
) -> Iterator[tuple[int, Model]]:
    """Yield the models that are measured, each with its number of answers a class."""
    clips, rng = bench.kept.on_axes_of(archive), bench.trial.rng("listener")
    shown = clips([Recording(each.path, each.tags) for each in exemplars])
    lesson = Lesson(
        classes_of(exemplars),
        [],
        bench.trial.seed,
        exemplars=shown,
        archive=clips(unlabelled(archive)),
    )
    answers, truth = list[Answer](), clips(archive)
    for count in range(0, _MEASURED_AT[-1] + 1, ANSWERS_A_ROUND):
        model = bench.subject.search(lesson, answers, timing=timing and count in _MEASURED_AT)
        if count in _MEASURED_AT:
            yield count, model
        if count < _MEASURED_AT[-1]:
            answers += further_answers(bench.subject, model, lesson, truth, answers, rng)


def _exemplars(
    trial: Trial, corpus: str, archive: list[Recording], classes: list[str]
) -> list[Recording]:
    """Cut a random event of each class from the archive, or a whole clip if it has no times."""
    rng, rate = trial.rng("exemplars"), soundfile.info(archive[0].path).samplerate

    def sounds() -> Iterator[tuple[Array, Sequence[Event], str]]:
        for name in classes:
            if holders := [each.of_classes([name]) for each in archive if name in each.tags]:
                recording = pick(holders, rng)
                samples, _ = soundfile.read(recording.path)
                if recording.events:
                    onset, offset, _ = pick(recording.events, rng)
                    start, end = max(0, onset - _MARGIN_SECONDS), offset + _MARGIN_SECONDS
                    samples = samples[round(start * rate) : round(end * rate)]
                yield samples, [Event(0, len(samples) / rate, name)], name

    return kept_audio(trial.folder(f"{corpus}_exemplars"), rate, sounds())
