"""What holds for every model of the registry."""

import functools
import re
import subprocess
import sys
from dataclasses import replace

import h5py
import numpy as np
import pytest
import torch

from helpers import QUICK, banded_data, banded_event
from weaksound.core.clips import Clips
from weaksound.core.decoder import Decoder
from weaksound.core.errors import InputError
from weaksound.core.grid import Grid
from weaksound.models.base import FrameModel, Labelled
from weaksound.models.registry import MODELS
from weaksound.models.stored import Member, StoredModel
from weaksound.models.torch_support import require_device
from weaksound.models.training import fit_member

# Those that read spectrograms. test_linear.py covers the linear model.
NAMES = [
    name
    for name, entry in MODELS.items()
    if entry.code and entry.features in ("mel", "cqt") and name != "mil_network"  # `mil` is that
]
CLASSES = ["a", "b", "$c$", "=d"]


def train(name, data, seed=0, device="cpu", **settings):
    settings = QUICK.get(MODELS[name].section or name, {}) | settings
    return fit_member(name, settings, data, seed=seed, device=device)[0].model


def stored(**models):
    parts = {name: Member(name, model, "mel") for name, model in models.items()}
    return StoredModel("mine", parts, {}, False, Decoder.of(CLASSES, np.full(4, 0.3)))


def presence(model, clips):
    return model.score(
        {"mel": clips, "cqt": clips}, {"mel": Grid.of_step(0.01), "cqt": Grid.of_step(0.25)}
    ).presence


@functools.cache
def trained(name):
    return train(name, banded_data()[0])


def accuracy(model, isolated):
    return np.mean(model.classify(isolated.clips).argmax(axis=1) == isolated.labels.argmax(axis=1))


@pytest.mark.parametrize("name", NAMES)
def test_learns_from_weak_labels_and_from_single_labels(name):
    assert accuracy(trained(name), banded_data()[1]) >= 0.7
    data, isolated = banded_data(events=1)
    assert accuracy(train(name, data), isolated) >= 0.9


@pytest.mark.parametrize("name", NAMES)
def test_the_same_seed_gives_the_same_scores_also_after_saving(name, tmp_path):
    data, isolated = banded_data()
    stored(**{name: train(name, data)}).save(tmp_path / "model.h5")
    loaded = StoredModel.load(tmp_path / "model.h5")
    np.testing.assert_array_equal(
        trained(name).tag(isolated.clips), presence(loaded, isolated.clips)
    )
    assert (loaded.classes, loaded.decoder.thresholds.tolist()) == (CLASSES, [0.3] * 4)


@pytest.mark.parametrize("name", NAMES)
def test_a_clips_score_does_not_depend_on_its_neighbours(name):
    clips = banded_data()[1].clips
    together = trained(name).tag(clips)
    np.testing.assert_allclose(trained(name).tag(clips.take([7])), together[[7]], atol=2e-3)


@pytest.mark.parametrize("name", NAMES)
def test_odd_clips_get_finite_scores(name):
    event = banded_event(1, np.random.default_rng(0))
    odd = Clips.of(
        [event[5:6], event * 0, np.vstack([event, event * 0, event]), event * 1e-15, event * 1e12]
    )
    model = trained(name)
    np.testing.assert_allclose(model.classify(odd).sum(axis=1), 1)
    assert (((tags := model.tag(odd)) >= 0) & (tags <= 1)).all()
    if isinstance(model, FrameModel):
        for clip in odd:
            frames = model.score_frames(clip)
            assert frames.shape == (len(clip), 4)
            assert ((frames >= 0) & (frames <= 1)).all()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("gain", [1e-9, 1e9])
def test_training_survives_any_gain_silence_and_single_frames(name, gain):
    data, isolated = banded_data(events=1)

    def scaled(part):
        return Labelled(
            Clips(part.clips.frames * np.float32(gain), part.clips.offsets), part.labels
        )

    clips = list(data.train.clips)
    clips[0], clips[1] = clips[0][5:6], np.vstack([clips[1], np.zeros((30, 40))])
    data = replace(
        data,
        train=scaled(Labelled(Clips.of(clips), data.train.labels)),
        validation=scaled(data.validation),
        exemplars=scaled(Labelled(data.exemplars, None)).clips,
        refit=False,
    )
    assert accuracy(train(name, data), scaled(isolated)) >= 0.75


@pytest.mark.parametrize("name", ["lrm_nmd", "mil", "exemplar"])
def test_frame_scores_peak_where_the_event_is(name):
    rng = np.random.default_rng(1)
    quiet, event = np.full((60, 40), 0.01, np.float32), banded_event(2, rng)
    scores = trained(name).score_frames(np.vstack([quiet, event, quiet]))
    assert 56 <= scores[:, 2].argmax() <= 64 + len(event)


def test_exemplar_uses_nothing_else_and_mil_no_exemplars_uses_none():
    (data, isolated), other = banded_data(), banded_data(seed=1)[0]
    for name, changed in (
        ("exemplar", replace(other, exemplars=data.exemplars)),
        ("mil_no_exemplars", replace(data, exemplars=other.exemplars)),
    ):
        clips = isolated.clips
        np.testing.assert_array_equal(train(name, changed).tag(clips), trained(name).tag(clips))


def test_fusion_is_the_geometric_mean_and_stores_its_members(tmp_path):
    clips, members = banded_data()[1].clips, {name: trained(name) for name in ("nmf", "mfcc_svm")}
    stored(**members).save(tmp_path / "fusion.h5")
    expected = np.sqrt((members["nmf"].tag(clips) + 1e-3) * (members["mfcc_svm"].tag(clips) + 1e-3))
    found = presence(StoredModel.load(tmp_path / "fusion.h5"), clips)
    np.testing.assert_allclose(found, expected, rtol=2e-3)


def test_a_fusion_of_two_strides_keeps_each_frames_time():
    clips, members = banded_data()[1].clips.head(2), {n: trained(n) for n in ("mil", "exemplar")}
    fused = stored(**members).score({"mel": clips}, {"mel": Grid.of_step(0.01)})
    first, second = (model.score_frames(clips[1]) + 1e-3 for model in members.values())
    np.testing.assert_allclose(fused.steps[1], np.sqrt(first * second), rtol=2e-3)
    assert fused.grid.step == 0.01


@pytest.mark.parametrize(
    ("name", "whole_recordings", "settings", "chosen", "ignored"),
    [
        ("mil", True, {"penalty": 1, "steps": 9, "channels": 96}, "Detector", "steps"),
        ("mil", False, {"penalty": 1, "steps": 9}, "MilNetwork", "penalty"),
        ("mil", True, {"on_recordings": "network", "steps": 9}, "MilNetwork", None),
        ("mil_linear", False, {"on_recordings": "network"}, "Detector", "on_recordings"),
        ("mil_network", True, {}, "MilNetwork", None),
    ],
)
def test_mil_chooses_by_task_and_names_the_settings_that_it_then_ignores(
    name, whole_recordings, settings, chosen, ignored, monkeypatch, caplog
):
    for model in ("detector.model.Detector", "models.mil_network.model.MilNetwork"):
        monkeypatch.setattr(f"weaksound.{model}.fit", lambda *_: [])
    data = replace(banded_data()[0], whole_recordings=whole_recordings)
    member, _ = fit_member(name, settings, data, seed=0, device="cpu")
    assert type(member.model).__name__ == chosen
    assert re.findall("ignores your (.+);", caplog.text) == ([ignored] if ignored else [])


def test_a_newer_format_and_a_foreign_file_are_refused(tmp_path):
    stored(exemplar=trained("exemplar")).save(path := tmp_path / "model.h5")
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] += 1
    with pytest.raises(InputError, match="needs a newer weaksound"):
        StoredModel.load(path)
    path.write_text("text")
    with pytest.raises(InputError, match=r"model\.h5: not a whole HDF5 file"):
        StoredModel.load(path)


@pytest.mark.parametrize("name", [name for name in NAMES if MODELS[name].cuda])
def test_cuda_works_or_is_refused(name):
    data, isolated = banded_data(events=1)
    if torch.cuda.is_available():
        assert accuracy(train(name, data, device="cuda"), isolated) >= 0.9
    else:
        with pytest.raises(InputError, match="set device: cpu"):
            train(name, data, device="cuda")


def test_a_gpu_that_torch_has_no_kernels_for_is_refused(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nmore advice")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    with pytest.raises(InputError, match="no kernel image is available.; install a build"):
        require_device.__wrapped__("cuda")


def test_models_import_no_audio_or_plotting_library():
    modules = ", ".join(MODELS[name].code.partition(":")[0] for name in [*NAMES, "pretrained"])
    banned = "{'librosa', 'soundfile', 'matplotlib', 'snakemake'}"
    check = f"import sys, {modules}; assert not {banned} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
