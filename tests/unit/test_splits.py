from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import index, write_events
from weaksound.core.errors import InputError
from weaksound.corpus.annotations import annotation_table
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.splits import split_corpus
from weaksound.labels.facts import ListedFile


def corpus_of(labels, tagged=False, **columns):
    names = [str(row) for row in range(len(labels))]
    table = {"path": names, "digest": names, "label": labels, "group": "", "official_fold": ""}
    classes = sorted({tag for label in labels for tag in label.split("|") if tag})
    files = [
        ListedFile(name, tuple(filter(None, tags.split("|"))))
        for name, tags in zip(names, labels, strict=True)
    ]
    recordings = pd.DataFrame(table | columns).assign(
        exemplar=False, original=lambda t: t["digest"]
    )
    annotations = annotation_table(files)
    return Corpus("mine", Path(), recordings, annotations, classes, tagged)


def sets_of(corpus, parts=4, seed=0):
    """Return (folds, recordings) names of sets."""
    splits = [split_corpus(corpus, fold=fold, parts=parts, seed=seed) for fold in range(parts)]
    return np.array([split["set"].to_numpy(str) for split in splits])


def test_each_class_is_split_50_25_25_and_a_21st_recording_trains():
    sets = sets_of(corpus_of(["a"] * 20 + ["b"] * 21))
    for name, of_a, of_b in (("train", 10, 11), ("validation", 5, 5), ("test", 5, 5)):
        assert ((sets[:, :20] == name).sum(axis=1) == of_a).all()
        assert ((sets[:, 20:] == name).sum(axis=1) == of_b).all()
    assert sorted((sets == "test").sum(axis=0)) == [0] + [1] * 40


def test_the_seed_decides_the_split():
    corpus = corpus_of(["a", "b"] * 20)
    assert (sets_of(corpus) == sets_of(corpus)).all()
    assert (sets_of(corpus) != sets_of(corpus, seed=1)).any()


@pytest.mark.parametrize("fold", [0, 3, None])
def test_exemplars_are_one_training_recording_per_class(fold):
    corpus = corpus_of(["a", "b", "c"] * 8)
    split = split_corpus(corpus, fold=fold, parts=4, seed=0)
    assert set(split["set"][split["exemplar"]]) == {"train"}
    assert sorted(corpus.recordings["label"][split["exemplar"]]) == ["a", "b", "c"]
    assert ("test" in set(split["set"])) == (fold is not None)


@given(seed=st.integers(0, 1000), tagged=st.booleans())
def test_groups_and_copies_are_never_split_and_everything_tests_once(seed, tagged):
    rng = np.random.default_rng(seed)
    labels = rng.choice(["a", "b", "a|b", ""] if tagged else ["a", "b"], 120)
    groups, digests = rng.integers(40, size=120).astype(str), np.arange(120).astype(str)
    digests[:4] = digests[4:8]
    sets = sets_of(corpus_of(labels, tagged, group=groups, digest=digests), seed=seed)
    assert ((sets == "test").sum(axis=0) == 1).all()
    for fold in sets:
        for tie in (groups, digests):
            assert pd.Series(fold).groupby(tie).nunique().max() == 1


def test_identical_files_stay_together(tmp_path):
    write_events(tmp_path, {"a": 8, "b": 8})
    for take in range(1, 9):
        (tmp_path / f"a/copy{take}.wav").write_bytes((tmp_path / f"a/a{take}.wav").read_bytes())
    sets = sets_of(index(tmp_path))
    assert (sets[:, :8] == sets[:, 8:16]).all()


@pytest.mark.parametrize("parts", [2, 5])
def test_official_folds_are_the_test_sets(parts):
    official = np.arange(80) // 2 % parts
    sets = sets_of(corpus_of(["a", "b"] * 40, official_fold=(official + 1).astype(str)), parts)
    for fold in range(parts):
        assert ((sets[fold] == "test") == (official == fold)).all()
        assert set(sets[fold]) == {"train", "validation", "test"}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"group": list("12341123")}, "4 groups.*'b' has 3; add some"),
        ({"digest": list("12345556")}, "'b' has 2"),
        ({"official_fold": list("12345123")}, "set folds: 5"),
        ({"official_fold": list("12341234"), "digest": list("11345678")}, "0 and 1 are identical"),
    ],
)
def test_impossible_splits_are_refused_with_the_fix(columns, message):
    with pytest.raises(InputError, match=message):
        sets_of(corpus_of(list("aaaabbbb"), **columns))


def random_tags(rng, count, classes=6, share=0.25):
    marks = rng.random((count, classes)) < share
    for column in range(classes):  # so that each is in four groups
        marks[(column + np.arange(4)) % 8, column] = True
    return ["|".join(f"c{column}" for column in np.flatnonzero(row)) for row in marks]


def parts_of(labels, **columns):
    return (sets_of(corpus_of(labels, tagged=True, **columns)) == "test").argmax(axis=0)


def shares_moved(seed, count, per_group):
    """Return the share that a corrected tag moves, and that a tenth more recordings move."""
    rng = np.random.default_rng(seed)
    labels = random_tags(rng, count + count // 10)
    digests = [f"{seed}-{row}" for row in range(len(labels))]
    groups = [
        f"{seed}-{row % (count // per_group)}" if per_group else "" for row in range(len(labels))
    ]
    columns = {"digest": digests[:count], "group": groups[:count]}
    before, corrected = parts_of(labels[:count], **columns), labels[:count]
    corrected[rng.integers(8, count)] = "c0|c5"
    after = parts_of(corrected, **columns), parts_of(labels, digest=digests, group=groups)[:count]
    return np.mean(after != before, axis=1)


@pytest.mark.parametrize("per_group", [0, 5])
@pytest.mark.parametrize("count", [40, 200])
def test_a_corrected_tag_or_a_few_more_recordings_move_few_others(count, per_group):
    moved = np.array([shares_moved(seed, count, per_group) for seed in range(8)])
    assert moved.mean(axis=0).max() < 0.05
    by_correction, by_addition = moved.max(axis=0)
    assert by_correction < 0.1
    # Among 40 without groups, each new recording can tip the balance of the parts.
    assert by_addition < (0.2 if (count, per_group) == (40, 0) else 0.1)


def test_tagged_parts_are_of_like_size_and_each_holds_every_rare_class():
    labels = [f"c{row // 4}" if row < 120 else "" for row in range(200)]
    parts = parts_of(labels)
    assert 35 <= np.bincount(parts).min() <= np.bincount(parts).max() <= 65
    assert (np.sort(parts[:120].reshape(30, 4), axis=1) == np.arange(4)).all()


@given(seed=st.integers(0, 1000), groups=st.integers(4, 9))
def test_a_few_large_groups_fill_every_part_and_every_class_trains(seed, groups):
    sizes = np.random.default_rng(seed).integers(1, 30, groups)
    group = np.repeat(np.arange(groups), sizes)
    labels = np.where(group < 4, "rare", "common" if groups > 7 else "")
    assert set(parts_of(labels, group=[f"{seed}-{g}" for g in group])) == {0, 1, 2, 3}
