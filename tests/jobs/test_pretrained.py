"""`pretrained`, on small encoders with random weights in local folders."""

import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch

import weaksound
from field import FIELD_RATE, scene, write_encoder, write_field
from helpers import ROOT, build, settings_with, write_audio, write_events
from weaksound.core.errors import InputError
from weaksound.features.embedding import hub, whisper
from weaksound.features.embedding.checkpoint import fetch_encoder
from weaksound.features.embedding.pooled import PooledFrames
from weaksound.features.kinds import make_extractor
from weaksound.features.weights import read_encoder
from weaksound.study.plan import RunKey

pytestmark = pytest.mark.filterwarnings("ignore:At least one mel filter")  # as AST has them

FAMILIES = ["whisper", "wav2vec2", "ast"]
SOUND = scene([(1, "gate")], 2.56, seed=0)
PLUG_IN = """
from pathlib import Path
from weaksound import plugin
from weaksound.features.modulation.extractor import Modulation

class Mine(Modulation):
    def __init__(self, sample_rate):
        super().__init__(sample_rate=sample_rate, fmax=7200)
        self.fingerprint = Path("weights.txt").read_text()

plugin.register_features("mine", plugin.FeatureKind(Mine))
"""


def extractor_of(folder, layers=2, device="cpu"):
    options = {"encoder": str(folder), "layers": layers}
    spec = {"kind": "embedding", "sample_rate": FIELD_RATE, "fmax": 7200} | options
    return make_extractor(spec, fetch_encoder(**options), device)


def field_with(here, encoder):
    overlay, _ = write_field(here, count=24, seconds=4)
    return overlay | {"models": None, "pretrained": {"encoder": encoder, "dimensions": 32}}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_embedding_is_that_of_transformers(tmp_path, family, monkeypatch):
    monkeypatch.setattr(whisper, "has_bfloat16", lambda device: False)
    model, front = write_encoder(tmp_path, family)
    options = {"padding": "longest"} if family == "whisper" else {}
    (inputs, *_) = front(SOUND, sampling_rate=16_000, return_tensors="pt", **options).values()
    with torch.no_grad():
        if family == "whisper":  # its last normalisation belongs to the layers that are cut off
            model.model.encoder.layer_norm = torch.nn.Identity()
            expected = model.model.encoder(inputs).last_hidden_state
        else:
            expected = model.base_model(inputs).last_hidden_state
        if family == "ast":
            expected = expected[:, 2:].reshape(1, 12, -1, 16).mean(dim=1)
        found = extractor_of(tmp_path).encoder.network(torch.tensor(SOUND[None]))
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_bfloat16_stays_near_float32_and_released_encoders_do_not_use_it(tmp_path, monkeypatch):
    def embeddings(*, halved):
        monkeypatch.setattr(whisper, "has_bfloat16", lambda device: halved)
        released = PooledFrames(read_encoder(ROOT / "tests/released/encoder_v1.h5"), "cpu")
        return [each.embed(SOUND[None]) for each in (extractor_of(tmp_path).encoder, released)]

    write_encoder(tmp_path, "whisper")
    (new, old), (exact_new, exact_old) = embeddings(halved=True), embeddings(halved=False)
    assert 0 < np.linalg.norm(new - exact_new) < 0.01 * np.linalg.norm(exact_new)
    np.testing.assert_array_equal(old, exact_old)


def test_with_no_layers_whisper_is_its_two_convolutions(tmp_path, monkeypatch):
    monkeypatch.setattr(whisper, "has_bfloat16", lambda device: False)
    model, front = write_encoder(tmp_path, "whisper")
    assert settings_with({"pretrained": {"layers": 0}}).feature_kinds(
        "pretrained", whole_recordings=True
    ) != settings_with({}).feature_kinds("pretrained", whole_recordings=True)
    assert not any("layers." in name for name in fetch_encoder(encoder=str(tmp_path), layers=0))
    mel = front(SOUND, sampling_rate=16_000, return_tensors="pt", padding="longest").input_features
    encoder, gelu = model.model.encoder, torch.nn.functional.gelu
    with torch.no_grad():
        expected = gelu(encoder.conv2(gelu(encoder.conv1(mel)))).mT
        found = extractor_of(tmp_path, layers=0).encoder.network(torch.tensor(SOUND[None]))
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_by_default_pairs_of_frames_share_whispers_feed_forward_block(tmp_path, monkeypatch):
    monkeypatch.setattr(whisper, "has_bfloat16", lambda device: False)
    model, front = write_encoder(tmp_path, "whisper")
    mel = front(SOUND, sampling_rate=16_000, return_tensors="pt", padding="longest").input_features
    encoder = model.model.encoder
    encoder.layers, encoder.layer_norm = encoder.layers[:1], torch.nn.Identity()
    encoder.layers[0].final_layer_norm.register_forward_pre_hook(
        lambda _, inputs: ((inputs[0][:, ::2] + inputs[0][:, 1::2]) / 2).repeat_interleave(2, dim=1)
    )
    with torch.no_grad():
        expected = encoder(mel).last_hidden_state
        found = extractor_of(tmp_path, layers=None).encoder.network(torch.tensor(SOUND[None]))
    np.testing.assert_allclose(found, expected, atol=2e-4)


@pytest.mark.parametrize("layers", [0, 1, None])
@pytest.mark.parametrize("family", FAMILIES)
def test_any_length_and_gain_gives_a_row_per_step(tmp_path, family, layers):
    write_encoder(tmp_path, family)
    extractor = extractor_of(tmp_path, layers)
    for samples, rows in ((1, 1), (800, 1), (5121, 2), (50_000, 10)):
        features = extractor(np.resize(SOUND, samples))
        assert features.shape == (rows, 1552 + 2 * 16)
        assert np.isfinite(features).all()
    np.testing.assert_allclose(extractor(SOUND * np.float32(1e-5)), extractor(SOUND), atol=2e-2)
    assert not extractor(SOUND * 0).any()


@pytest.mark.parametrize("family", FAMILIES)
def test_cuda_gives_the_same_embedding_or_is_refused(tmp_path, family):
    write_encoder(tmp_path, family)
    if torch.cuda.is_available():
        on_gpu = extractor_of(tmp_path, device="cuda")(SOUND)
        np.testing.assert_allclose(on_gpu, extractor_of(tmp_path)(SOUND), atol=2e-2)
    else:
        with pytest.raises(InputError, match="set device: cpu"):
            extractor_of(tmp_path, device="cuda")


def test_a_faulty_encoder_is_named_with_the_fix(tmp_path, monkeypatch):
    def refused(match, encoder=str(tmp_path), layers=None):
        with pytest.raises(InputError, match=match):
            fetch_encoder(encoder=encoder, layers=layers)

    def offline(*_, **__):
        raise ConnectionError("no network\nmore")

    monkeypatch.setattr(hub, "snapshot_download", offline)
    refused(r"'a/b' is no folder.*\(no network\).*models: \[mil\]", "a/b")
    refused("lacks a readable config.json")
    write_encoder(tmp_path, "whisper")
    refused("has only 2, not 3", layers=3)
    (tmp_path / "model.safetensors").write_text("cut")
    refused(r"cannot read .*model\.safetensors")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    refused("is a 'bert' model")


def test_without_transformers_whisper_runs_and_the_others_name_the_extra(tmp_path, monkeypatch):
    for family in ("whisper", "ast"):
        write_encoder(tmp_path / family, family)
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert extractor_of(tmp_path / "whisper")(SOUND).any()
    with pytest.raises(InputError, match="not installed; run pip install 'transformers"):
        extractor_of(tmp_path / "ast")


def test_it_is_the_default_and_its_model_needs_nothing_but_its_own_file(here):
    write_encoder(here / "encoder", "whisper")
    overlay = field_with(here, "encoder")
    assert settings_with(overlay).models == ["pretrained"]
    assert settings_with({}).models == ["lrm_nmd", "cnn"]
    build(overlay, RunKey("pretrained"), RunKey("pretrained", 0))
    assert build(overlay, RunKey("pretrained")) == []
    kept = shutil.copy("results/mine/final/pretrained.h5", "kept.h5")
    new = write_audio(here / "new.wav", scene([(9, "rain")], 14, seed=99), FIELD_RATE)
    before = weaksound.load_model(kept).scores(new)

    write_encoder(here / "encoder", "whisper", seed=1)
    ran = build(overlay, RunKey("pretrained", 0))
    assert ran == ["fetch_encoder", "recording_features", "join_recordings", "train", "score"]
    with h5py.File(kept) as old, h5py.File("results/mine/tagging/pretrained/fold0/model.h5") as now:
        assert old.attrs["fingerprints"] != now.attrs["fingerprints"]
    shutil.rmtree("encoder")
    shutil.rmtree("results")
    model = weaksound.load_model(kept)
    assert model.scores(new) == before
    assert model.events(new) == [(pytest.approx(9, abs=0.4), pytest.approx(9.5, abs=0.4), "rain")]


def test_it_runs_on_mixtures_and_scenes_and_each_encoder_has_its_cache(here):
    write_encoder(here / "encoder", "whisper")
    write_events(here / "events", dict.fromkeys("abcd", 8))
    overlay = {
        "corpus": "mine",
        "corpora": {"mine": {"source": "events"}},
        "segments": {"events": 2, "train": 60, "validation": 8, "test": 8},
        "pretrained": {"encoder": "encoder", "dimensions": 32},
        "variants": {"deep": {"model": "pretrained", "layers": 2}, "same": {"model": "pretrained"}},
    }
    keys = RunKey("pretrained", 0, 0, 2, 60), RunKey("deep", 0), RunKey("same", 0)
    assert build(overlay, *keys).count("recording_features") == 2
    for key in keys:
        assert '"accuracy": 100' in (key.folder(settings_with(overlay)) / "scores.json").read_text()


@pytest.mark.usefixtures("forget_plugins")
def test_a_plug_in_is_an_encoder_too_and_other_weights_are_refused(here):
    Path("mine.py").write_text(PLUG_IN)
    Path("weights.txt").write_text("these")
    build(field_with(here, "mine") | {"plugins": ["mine.py"]}, RunKey("pretrained", 0))
    path = "results/mine/tagging/pretrained/fold0/model.h5"
    assert weaksound.load_model(path).model.fingerprints == {"mine": "these"}
    Path("weights.txt").write_text("others")
    with pytest.raises(InputError, match="trained on other weights than 'mine' has now"):
        weaksound.load_model(path)
