"""Which events of a segment keep their label, and which class that label names."""

import json
from pathlib import Path

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.core.seeds import derive_rng
from weaksound.core.storage import create_hdf5, open_hdf5
from weaksound.paper.mixing.settings import Omission

_FAVOURITE_TO_NEGLECTED = 10


def class_weights(classes: int, rng: np.random.Generator) -> Array:
    """Return how readily each class is labelled under ``by_class``: from 1 to 10, shuffled."""
    return rng.permutation(np.geomspace(1, _FAVOURITE_TO_NEGLECTED, classes))


def keep_labels(
    omission: Omission, *, n_lbl: int, levels: Array, weights: Array, rng: np.random.Generator
) -> Array:
    """Mark `n_lbl` events in each row. With the same `rng`, the marks nest as `n_lbl` grows.

    `levels` and `weights` give each event's RMS and its class's weight, as (segments, events).
    """
    # The order of arrival in an exponential race is a weighted draw without replacement.
    arrival = rng.exponential(size=levels.shape)
    priority = {"random": arrival, "by_class": arrival / weights, "quietest": -levels}[omission]
    return priority.argsort(axis=1, kind="stable").argsort(axis=1) < n_lbl


def name_classes(
    event_classes: Array, classes: int, *, wrong: float, rng: np.random.Generator
) -> Array:
    """Return the class that each event's label names: another one, with the chance `wrong`.

    With the same `rng`, a mistake stays the same one as `wrong` or the number of segments grows.
    """
    if wrong and classes < 2:
        raise InputError("labels.wrong: the corpus has no other class to name; set it to 0")
    draws = rng.random((*event_classes.shape, 2))
    luck, pick = draws[..., 0], draws[..., 1]
    named = event_classes.copy()
    every_class = np.arange(classes)
    for segment, event in np.argwhere(luck < wrong):
        # The class of another event in the segment would make a tag that is true after all.
        others = every_class[~np.isin(every_class, event_classes[segment])]
        if not len(others):
            others = np.delete(every_class, event_classes[segment, event])
        named[segment, event] = others[int(pick[segment, event] * len(others))]
    return named


def weak_labels(event_classes: Array, kept: Array, classes: int) -> Array:
    """Return (segments, classes): whether some kept event of the segment has that class."""
    tags = np.zeros((len(event_classes), classes), dtype=bool)
    tags[np.nonzero(kept)[0], event_classes[kept]] = True
    return tags


def write_labels(
    path: Path, draws: Path, *, omission: Omission, wrong: float, n_lbl: int, fold: int, seed: int
) -> None:
    """Label the training and validation segments alike. Test segments keep their true labels."""
    description = (
        "tags: (segments, classes) weak labels. As (segments, events), kept: not withheld; "
        "wrong: kept, but of another class; named: the class of the label, or -1 if it is withheld"
    )
    with open_hdf5(draws, "draws") as source, create_hdf5(path, "labels", description) as file:
        settings = {
            "omission": omission,
            "wrong": wrong,
            "n_lbl": n_lbl,
            "fold": fold,
            "seed": seed,
        }
        file.attrs["settings"] = json.dumps(settings)
        source.copy("classes", file)
        classes = len(source["classes"])
        weights = class_weights(classes, derive_rng(seed, "class weights"))
        if omission == "by_class":
            file["class_weights"] = weights
        for name in ("train", "validation"):
            event_classes = source[name]["event_class"][:]
            kept = keep_labels(
                omission,
                n_lbl=n_lbl,
                levels=source[name]["event_rms"][:],
                weights=weights[event_classes],
                rng=derive_rng(seed, "labels", fold, name),
            )
            mistakes = derive_rng(seed, "wrong labels", fold, name)
            named = name_classes(event_classes, classes, wrong=wrong, rng=mistakes)
            file[f"{name}/kept"] = kept
            file[f"{name}/wrong"] = kept & (named != event_classes)
            file[f"{name}/named"] = np.where(kept, named, -1)
            file[f"{name}/tags"] = weak_labels(named, kept, classes)
