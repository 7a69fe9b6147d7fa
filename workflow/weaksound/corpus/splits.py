"""Dividing a corpus into training, validation and test recordings."""

import logging

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.core.errors import InputError, some_of
from weaksound.core.seeds import derive_rng, derive_seed
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.settings import LEAST_GROUPS
from weaksound.corpus.stable_parts import stable_parts
from weaksound.corpus.stretches import cut_stretches, labels_of, without_unsure_time

logger = logging.getLogger(__name__)

QUARTERS = LEAST_GROUPS
_ALWAYS_TRAINS = -1
_MOST_LOST_EVENTS = 0.1


def split_corpus(corpus: Corpus, *, fold: int | None, parts: int, seed: int) -> pd.DataFrame:
    """Return each recording's path, its set, and whether it is its class's exemplar.

    The corpus is cut into `parts`, or into its official folds. Part `fold` tests, the next one
    validates and the rest train. With `fold` None nothing tests, and the first part validates.
    Where `holds_out_time`, the rows are stretches of the recordings, with a start and an end.
    So they are where some time is unsure, since that is in no set.
    """
    if holds_out_time(corpus):
        return _split_time(corpus, fold, parts, seed)
    split = _split_recordings(corpus, fold, parts, seed)
    if not corpus.unsure:
        return split
    return without_unsure_time(corpus, split.assign(start=0.0, end=corpus.recordings["seconds"]))


def _split_recordings(corpus: Corpus, fold: int | None, parts: int, seed: int) -> pd.DataFrame:
    table, labels = corpus.recordings, corpus.label_matrix()
    is_background = ~labels.any(axis=1) & (not corpus.tagged)
    pool = np.flatnonzero(~table["exemplar"] & ~is_background)
    units = inseparable_units(table)

    def cut(rows: Array, count: int, purpose: str) -> Array:
        if corpus.tagged:
            return _place_stably(
                table.iloc[rows], labels[rows], units[rows], count, derive_seed(seed, purpose)
            )
        return _balance_units(labels[rows], units[rows], count, derive_rng(seed, purpose))

    part = np.full(len(table), _ALWAYS_TRAINS)
    if table["official_fold"].ne("").any():
        part[pool] = _official_parts(table.iloc[pool], units[pool], parts)
    else:
        _check_class_sizes(corpus.classes, class_sizes(corpus), parts)
        if not corpus.tagged and len(set(units[pool])) == len(pool):
            part[pool] = _deal_by_class(labels[pool], parts, derive_rng(seed, "split"))
        else:
            part[pool] = cut(pool, parts, "split")

    tests = part == fold
    validates = part == (0 if fold is None else (fold + 1) % parts)
    if parts < QUARTERS:  # too few official folds to spare a whole one
        rest = pool[~tests[pool]]
        quarters = cut(rest, QUARTERS, "spare")
        validates = np.isin(np.arange(len(table)), rest[quarters == 0])
    sets = np.select(
        [is_background, _untestable(table, tests), tests, validates],
        ["background", "unused", "test", "validation"],
        "train",
    )

    exemplar = table["exemplar"].to_numpy().copy()
    rng = derive_rng(seed, "exemplars", str(fold))
    for name, members in zip(corpus.classes, labels.T, strict=True):
        candidates = np.flatnonzero(members & (sets == "train"))
        if not len(candidates):
            raise InputError(
                f"Fold {fold} leaves no recording of '{name}' to train on; add recordings from "
                "other groups or folds, or leave the class out with the corpus's classes setting"
            )
        if not corpus.tagged:
            exemplar[rng.choice(candidates)] = True
    return pd.DataFrame({"path": table["path"], "set": sets, "exemplar": exemplar})


def _untestable(table: pd.DataFrame, tests: Array) -> Array:
    """Return the recordings of a test part that share audio with an exemplar, which always trains.

    They cannot train instead, since the rest of their group tests.
    """
    shares_audio = table["original"].isin(table["original"][table["exemplar"]]).to_numpy()
    untestable: Array = tests & shares_audio
    if not untestable.any():
        return untestable
    paths = some_of(list(table["path"][untestable]), 10)
    if shares_audio[tests].all():
        logger.warning("This fold can only test what shares audio with exemplars:%s", paths)
        return np.zeros_like(untestable)
    logger.warning("These share audio with an exemplar, and are not tested:%s", paths)
    return untestable


def holds_out_time(corpus: Corpus) -> bool:
    """Return whether the corpus is split by time, and not by recordings.

    That takes timed labels. It is done only where whole recordings would lose many of the events,
    since a model that has heard the rest of a recording has an easier task.
    """
    recordings = corpus.recordings
    events = corpus.given[corpus.given["path"].isin(recordings["path"][~recordings["exemplar"]])]
    if events["onset"].isna().any() or recordings["official_fold"].ne("").any():
        return False
    rare = np.array(corpus.classes)[class_sizes(corpus) < QUARTERS]
    return bool(events["class"].isin(rare).mean() > _MOST_LOST_EVENTS)


def class_sizes(corpus: Corpus) -> Array:
    """Return in how many of the `inseparable_units` each class is."""
    units = inseparable_units(corpus.recordings)
    labels = corpus.label_matrix() & ~corpus.recordings[["exemplar"]].to_numpy()
    return np.array([len(set(units[members])) for members in labels.T])


def _split_time(corpus: Corpus, fold: int | None, parts: int, seed: int) -> pd.DataFrame:
    stretches = cut_stretches(corpus)
    is_exemplar = stretches["path"].map(corpus.recordings.set_index("path")["exemplar"])
    labels = labels_of(corpus, stretches[~is_exemplar])
    _check_class_sizes(corpus.classes, labels.sum(axis=0), parts)
    part = np.full(len(stretches), _ALWAYS_TRAINS)
    rng = derive_rng(seed, "split")
    part[~is_exemplar] = _balance_units(labels, np.arange(len(labels)), parts, rng)
    validates = part == (0 if fold is None else (fold + 1) % parts)
    sets = np.select([part == fold, validates], ["test", "validation"], "train")
    return stretches.assign(set=sets, exemplar=is_exemplar)[
        ["path", "set", "exemplar", "start", "end"]
    ]


def inseparable_units(table: pd.DataFrame) -> Array:
    """Return an id for each set of recordings that a group or the same audio ties together."""
    # Late, because every run imports this module and few get here.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = np.arange(len(table))
    first_copy = pd.Series(rows).groupby(table["original"].to_numpy()).transform("first")
    first_mate = pd.Series(rows).groupby(table["group"].to_numpy()).transform("first")
    ends = np.concatenate([first_copy, np.where(table["group"] == "", rows, first_mate)])
    links = coo_array((np.ones(len(ends)), (np.tile(rows, 2), ends)), shape=(len(rows),) * 2)
    return np.asarray(connected_components(links, directed=False)[1])


def _official_parts(table: pd.DataFrame, units: Array, parts: int) -> Array:
    folds = table["official_fold"]
    if folds.eq("").any():
        path = table["path"][folds.eq("")].iloc[0]
        raise InputError(f"{path} has no fold, as the others do; correct the corpus's pattern")
    names = sorted(set(folds), key=lambda name: (len(name), name))
    if len(names) != parts or parts < 2:
        raise InputError(
            f"folds: the pattern finds {len(names)} official folds, not {parts}; "
            f"set folds: {len(names)} in the corpus's entry, or drop the pattern's fold part"
        )
    table = table.assign(official_fold=(folds := _folds_of_originals(table)))
    for _, unit in table.groupby(units):
        if len(apart := unit.drop_duplicates("official_fold")["path"]) > 1:
            raise InputError(
                f"{apart.iloc[0]} and {apart.iloc[1]} are identical or of one group, but in "
                "different official folds; remove one, or drop the pattern's fold part"
            )
    return np.asarray(folds.map(names.index))


def _folds_of_originals(table: pd.DataFrame) -> pd.Series:
    """Return each recording's official fold, or for a converted copy or excerpt its original's."""
    originals_first = table.iloc[np.argsort(table["path"] != table["original"], kind="stable")]
    first = originals_first.groupby("original")[["digest", "official_fold"]].transform("first")
    first = first.loc[table.index]
    folds = table["official_fold"].mask(table["digest"] != first["digest"], first["official_fold"])
    if moved := list(table["path"][folds != table["official_fold"]]):
        logger.warning("These copies move to their original's fold:%s", some_of(moved, 10))
    return folds


def _check_class_sizes(classes: list[str], sizes: Array, parts: int) -> None:
    if small := [f"'{name}' has {n}" for name, n in zip(classes, sizes, strict=True) if n < parts]:
        raise InputError(
            f"Each class needs {parts} distinct recordings, in {parts} groups if there are groups, "
            f"but {', '.join(small)}; add some, or choose the others with the corpus's classes"
        )


def _deal_by_class(labels: Array, parts: int, rng: np.random.Generator) -> Array:
    """Give each part an equal share of every class. What is left over always trains."""
    part = np.full(len(labels), _ALWAYS_TRAINS)
    for members in labels.T:
        shuffled = rng.permutation(np.flatnonzero(members))
        share = len(shuffled) // parts
        part[shuffled[: share * parts]] = np.repeat(np.arange(parts), share)
    return part


def _place_stably(table: pd.DataFrame, labels: Array, units: Array, parts: int, seed: int) -> Array:
    """Place whole units, each known by its first group or else by its audio."""
    unit_of = np.unique(units, return_inverse=True)[1]
    names = ("group " + table["group"]).where(table["group"] != "", "samples " + table["digest"])
    tags = pd.DataFrame(labels).groupby(unit_of).any().to_numpy()
    first = names.set_axis(unit_of).sort_values().groupby(level=0).first()
    return np.asarray(stable_parts(list(first), np.bincount(unit_of), tags, parts, seed)[unit_of])


def _balance_units(labels: Array, units: Array, parts: int, rng: np.random.Generator) -> Array:
    """Place whole units, rarest class first, where their classes are scarcest so far."""
    unit_of = np.unique(units, return_inverse=True)[1]
    counts = np.zeros((unit_of.max() + 1, labels.shape[1]))
    np.add.at(counts, unit_of, labels)
    sizes = np.bincount(unit_of)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    rarity = np.where(counts > 0, (counts > 0).sum(axis=0), np.inf).min(axis=1)

    held, filled = np.zeros((parts, labels.shape[1])), np.zeros(parts)
    part = np.empty(len(counts), dtype=int)
    for unit in np.lexsort((rng.random(len(counts)), -sizes, rarity)):
        part[unit] = best = np.lexsort((filled, (held @ shares[unit]).round(12)))[0]
        held[best] += shares[unit]
        filled[best] += sizes[unit]
    return part[unit_of]
