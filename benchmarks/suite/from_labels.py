"""The rows in which a model learns from tags or from timed labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from suite import mixtures
from suite.bench import Bench, Figures
from suite.listener import further_answers
from suite.measures import Found, clip_map
from suite.mixtures import FieldSet
from suite.recordings import Recording, classes_of, natural_parts
from suite.subject import Clip, Lesson, Model, tags_of


def finch(bench: Bench) -> Figures:
    """Nine syllables of one bird, from timed labels."""
    found, _ = _natural(bench, "finch", is_timed=True)
    return {"event F1": found.event_f1(0.02)}


def drums(bench: Bench) -> Figures:
    """Four drums that sound together, from timed labels."""
    found, _ = _natural(bench, "drums", ["CY", "HH", "KD", "SD"], is_timed=True)
    return {"onset F1": found.event_f1(0.05, onsets_only=True)}


def lung(bench: Bench) -> Figures:
    """Crackles and wheezes, from timed labels."""
    found, classes = _natural(bench, "lung", is_timed=True)
    return {
        "clip mAP": clip_map(found.clips, found.presence, classes),
        "event F1": found.event_f1(0.2),
        "F1 by overlap": found.overlap_f1(),
    }


def nips4bplus(bench: Bench) -> Figures:
    """Birds and insects, from tags. The final trial learns all classes, and names the kept ones."""
    every = classes_of(natural_parts(bench.trial._replace(is_final=True), "nips4bplus")[0])
    of_part = bench.trial.classes_among(every)
    found, classes = _natural(
        bench, "nips4bplus", every if bench.trial.is_final else of_part, gap=0.02
    )
    figures = {
        "clip mAP": clip_map(found.clips, found.presence, classes),
        "clip F1": found.clip_f1(),
        "event F1": found.event_f1(0.2),
    }
    if bench.trial.is_final:
        figures["clip mAP, kept classes"] = clip_map(found.clips, found.presence, classes, of_part)
    return figures


def turaco(bench: Bench) -> Figures:
    """One bird, from tags."""
    found, classes = _natural(bench, "turaco")
    return {"clip AP": clip_map(found.clips, found.presence, classes), "clip F1": found.clip_f1()}


def esc10(bench: Bench) -> Figures:
    """One class a clip."""
    train, test = mixtures.esc10(bench.trial)
    clips = bench.kept.on_axes_of(train)
    lesson = Lesson(classes_of(train), clips(train), bench.trial.seed, single_label=True)
    return {"accuracy": _accuracy(bench.subject.train(lesson, timing=False), clips(test), lesson)}


def overlaid(bench: Bench) -> Figures:
    """One tag for five events at once, and an exemplar of each class."""
    train, exemplars, test = mixtures.overlaid(bench.trial)
    clips = bench.kept.on_axes_of(train)
    lesson = Lesson(
        classes_of(exemplars),
        clips(untimed(train)),
        bench.trial.seed,
        whole_recordings=False,
        exemplars=clips(exemplars),
    )
    return {"accuracy": _accuracy(bench.subject.train(lesson, timing=False), clips(test), lesson)}


def field(bench: Bench) -> Figures:
    """Sparse events with half of their tags, and the hard scenes."""
    sounds = FieldSet(bench.trial)
    clips = bench.kept.on_axes_of(train := sounds.half_tagged())
    model = bench.subject.train(
        Lesson(sounds.classes, clips(train), bench.trial.seed), timing=bench.timing
    )
    new, quiet, pairs, chorus, unknown = (
        Found.by(model, clips(sounds.folder(name)))
        for name in ("new", "quiet", "pairs", "chorus", "unknown")
    )
    alone, between_zeros = (
        Found.by(model, clips(sounds.excerpts(zeros=zeros))) for zeros in (0, 3)
    )
    return {
        "clip mAP": clip_map(new.clips, new.presence, sounds.classes),
        "F1 by overlap": new.overlap_f1(),
        "quiet: false an hour": quiet.false_per_hour(),
        "pairs: F1 by overlap": pairs.overlap_f1(),
        "chorus: found": chorus.recall(),
        "unknown: set off": unknown.recall(any_label=True),
        "excerpts: found": alone.recall(),
        "between zeros, against without": between_zeros.recall() / max(alone.recall(), 1e-9),
    }


def narrow(bench: Bench) -> Figures:
    """Trained on eight sites of one background each; then with an archive of the new sites."""
    sounds, figures = FieldSet(bench.trial), Figures()
    train, archive = untimed(sounds.folder("narrow")), sounds.folder("archive")
    for name, unheard in (("no archive", []), ("archive", unlabelled(archive))):
        clips = bench.kept.on_axes_of([*train, *unheard])
        lesson = Lesson(sounds.classes, clips(train), bench.trial.seed, archive=clips(unheard))
        models = {name: bench.subject.train(lesson, timing=bench.timing)}
        if unheard:
            rng = bench.trial.rng("listener")
            answers = further_answers(bench.subject, models[name], lesson, clips(archive), [], rng)
            models["10 answers"] = bench.subject.answered(models[name], lesson, answers)
        for title, model in models.items():
            new, quiet = (
                Found.by(model, clips(sounds.folder(scene))) for scene in ("new", "quiet")
            )
            figures[f"{title}: false an hour"] = quiet.false_per_hour()
            figures[f"{title}: F1 by overlap"] = new.overlap_f1()
            figures[f"{title}: clip mAP"] = clip_map(new.clips, new.presence, sounds.classes)
    return figures


def steady(bench: Bench) -> Figures:
    """Rain and an engine, which last, beside brief sounds."""
    sounds = FieldSet(bench.trial)
    clips = bench.kept.on_axes_of(train := untimed(sounds.folder("steady")))
    model = bench.subject.train(
        Lesson(classes_of(train), clips(train), bench.trial.seed), timing=bench.timing
    )
    found = Found.by(model, clips(sounds.folder("steady_new")))
    return {"F1 in seconds": (found.f1_in_seconds("rain") + found.f1_in_seconds("engine")) / 2}


def untimed(recordings: Sequence[Recording]) -> list[Recording]:
    """Return them with their tags alone."""
    return [replace(each, events=()) for each in recordings]


def unlabelled(recordings: Sequence[Recording]) -> list[Recording]:
    """Return them as nobody has heard them."""
    return [Recording(each.path, ()) for each in recordings]


def _natural(
    bench: Bench,
    corpus: str,
    classes: Sequence[str] = (),
    *,
    is_timed: bool = False,
    gap: float | None = None,
) -> tuple[Found, list[str]]:
    train, test = natural_parts(bench.trial, corpus)
    names = [name for name in classes_of(train) if name in classes or not classes]
    train, test = ([each.of_classes(names) for each in part] for part in (train, test))
    clips = bench.kept.on_axes_of(train)
    lesson = Lesson(names, clips(train if is_timed else untimed(train)), bench.trial.seed, is_timed)
    return Found.by(bench.subject.train(lesson, timing=bench.timing), clips(test), gap), names


def _accuracy(model: Model, clips: Sequence[Clip], lesson: Lesson) -> float:
    chosen = [model.score(clip).shares.argmax() for clip in clips]
    return float(np.mean(tags_of(clips, lesson.classes).argmax(axis=1) == chosen))
