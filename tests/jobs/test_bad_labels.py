"""What models are given when labels are wrong or absent, and the docs' loss of one's own."""

import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from helpers import QUICK, build, code_blocks, settings_with, write_events
from weaksound.core.errors import InputError
from weaksound.models.stored import StoredModel
from weaksound.store.features_file import read_segments
from weaksound.study.plan import RunKey, check_run, grid_runs, segment_counts

pytestmark = pytest.mark.usefixtures("forget_plugins")

SPIES = """
import numpy as np
from weaksound import plugin

class Spy(plugin.Model):
    def fit(self, data, seed):
        self.weights = {"train": data.train.labels, "validation": data.validation.labels}
        self.weights["frames"] = data.train.clips.frames
        if data.unlabelled:
            self.weights["unlabelled"] = np.concatenate(list(data.unlabelled))
        return []

    def tag(self, clips):
        return np.full((len(clips), 4), 0.5)

plugin.register_model("plain", plugin.Entry("Plain", Spy))
plugin.register_model("asking", plugin.Entry("Asking", Spy, unlabelled=True))
"""
DERIVED = """
from weaksound import plugin

class Settings(plugin.CnnSettings):
    gamma: float = 2

plugin.register_model("by_hand", plugin.Entry("By hand", "elsewhere:Derived", Settings))
plugin.register_model("other", plugin.Entry("Other", "elsewhere:Other"))
"""


@pytest.fixture
def overlay(here):
    write_events(here / "events", dict.fromkeys("abcd", 8))
    Path("spies.py").write_text(SPIES)
    return QUICK | {
        "corpus": "mine",
        "corpora": {"mine": {"source": "events"}},
        "segments": {"events": 2, "train": 30, "validation": 20, "test": 4},
        "plugins": ["spies.py"],
    }


def weights_of(overlay, model, n_tr, n_lbl=2):
    key = RunKey(model, 0, 0, n_lbl, n_tr)
    path = key.folder(study := settings_with(overlay)) / "model.h5"
    build(overlay, path.relative_to(study.folder))
    return StoredModel.load(path).members[model].model.weights


def test_only_a_model_that_asks_sees_unlabelled_segments(overlay):
    overlay["labels"] = {"unlabelled": 0.75}
    plain, asking = (weights_of(overlay, model, 20) for model in ("plain", "asking"))
    pool = read_segments(Path("results/mine/features/mel/fold0/ovl0.h5"), "train")
    for given in (plain, asking):
        assert given["train"].any(axis=1).tolist() == [True] * 5
        assert given["validation"].any(axis=1).all()
        np.testing.assert_array_equal(given["frames"], pool.head(5).frames)
    assert "unlabelled" not in plain
    np.testing.assert_array_equal(asking["unlabelled"], pool.take(range(5, 20)).frames)


def test_the_cnn_learns_just_what_the_labelled_segments_alone_teach(overlay):
    overlay["cnn"] = {"max_segments": 8}
    alone = weights_of(overlay, "cnn", 5)
    beside_others = weights_of(overlay | {"labels": {"unlabelled": 0.75}}, "cnn", 20)
    np.testing.assert_equal(beside_others, alone)


def test_which_built_in_models_ask_and_that_some_labels_must_remain():
    study = settings_with({"labels": {"unlabelled": 0.9}})
    counts = {name: segment_counts(study, RunKey(name, 0, 0, 1, 500)) for name in study.model_names}
    asking = [name for name in counts if counts[name] == (50, 450)]
    assert asking == ["lrm_nmd", "mil", "mil_network", "mil_no_exemplars"]
    assert set(counts.values()) == {(50, 450), (50, 0)}
    with pytest.raises(InputError, match="labels.unlabelled: 0.9 leaves none of 4 segments"):
        check_run(study, RunKey("cnn", 0, 0, 1, 4))


@pytest.mark.parametrize("labels", [{"wrong": 20}, {"wrong": -0.1}, {"unlabelled": 1}])
def test_shares_out_of_range_are_refused(labels):
    with pytest.raises(InputError, match=f"labels.{next(iter(labels))}: should be"):
        settings_with({"labels": labels})


def test_all_models_get_the_same_wrong_labels_and_the_file_says_which(overlay):
    weights_of(overlay, "plain", 30, n_lbl=1)
    path = "results/mine/labels/fold0/lbl1.h5"
    with h5py.File(path) as file:
        kept_before = file["train/kept"][:]
    overlay["labels"] = {"wrong": 0.5}
    plain, asking = (weights_of(overlay, model, 30, n_lbl=1) for model in ("plain", "asking"))
    with h5py.File(path) as file, h5py.File("results/mine/draws/fold0.h5") as draws:
        assert (file["train/kept"][:] == kept_before).all()
        for name in ("train", "validation"):
            assert (plain[name] == asking[name]).all()
            assert (plain[name].sum(axis=1) == 1).all()
            tags = plain[name].argmax(axis=1)
            is_false = (draws[name]["event_class"][:] != tags[:, None]).all(axis=1)
            assert 0.25 < is_false.mean() < 0.75
            assert (file[name]["wrong"][:].any(axis=1) == is_false).all()
            assert (file[name]["named"][:].max(axis=1) == tags).all()


@pytest.fixture
def focal(here):
    (code,) = (b for b in code_blocks("docs/adding-a-model.md", "python") if "FocalCnn" in b)
    Path("focal.py").write_text(code)
    return code


def test_the_loss_in_the_docs_is_all_that_sets_its_model_apart(overlay, focal):
    Path("same.py").write_text(focal.replace("** 2", "** 0").replace('"focal"', '"same"'))
    overlay |= {"plugins": ["focal.py", "same.py"], "cnn": {"max_segments": 12}}
    cnn, same, other = (
        weights_of(overlay, model, 8)["network.head.2.weight"] for model in ("cnn", "same", "focal")
    )
    np.testing.assert_allclose(same, cnn, atol=1e-5)
    assert np.abs(other - cnn).max() > 1e-3


def test_what_derives_from_the_cnn_gets_its_segments_unless_it_is_named(focal):
    Path("derived.py").write_text(DERIVED)
    overlay = {
        "plugins": ["focal.py", "derived.py"],
        "variants": {"slow": {"model": "focal", "learning_rate": 1e-4}, "few": {"model": "focal"}},
        "models": ["focal", "slow", "by_hand", "few", "other"],
        "figure2": {"n_tr": {"few": 70}},
    }
    sizes = {run.model: run.n_tr for run in grid_runs(settings_with(overlay), "figure2")}
    assert sizes == {"focal": 10_000, "slow": 10_000, "by_hand": 10_000, "few": 70, "other": 2000}


def test_importing_the_plug_in_interface_does_not_import_torch():
    code = "import sys, weaksound.plugin; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
