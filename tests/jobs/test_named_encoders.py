"""Encoders by name, on small stand-ins that a server on loopback publishes."""

import hashlib
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import weaksound
from field import FIELD_RATE, scene, write_field
from helpers import ROOT, build, run_jobs, settings_with, write_audio
from onnx_network import floats
from tflite_network import OPERATORS, write_network
from weaksound.core.errors import InputError
from weaksound.core.logs import NOTE
from weaksound.features.kinds import make_extractor
from weaksound.features.named.table import NAMED_ENCODERS
from weaksound.features.weights import read_encoder
from weaksound.study.plan import RunKey
from weaksound.study.steps import features

pytestmark = pytest.mark.usefixtures("here")

# Written out again, so that a slip in the table shows.
SHAPES = {
    "birdnet-2.4": (48_000, 144_000, 1024, None),
    "birdnet-3": (32_000, 96_000, 1280, "embeddings"),
    "perch-2": (32_000, 160_000, 1536, "embedding"),
}
NAMES = list(NAMED_ENCODERS)


def write_stand_in(name, **changes):
    """Write a network whose embedding is a window's first samples, and return its file."""
    _, window, width, output = SHAPES[name]
    window, width = changes.get("window", window), changes.get("width", width)
    if name == "birdnet-2.4":
        write_network(changes.get("output", 546), [OPERATORS.ABS], width, window)
        return "audio-model.tflite"
    output = str(changes.get("output", output))
    bounds = {"starts": [0, 0], "ends": [1, width]}
    graph = helper.make_graph(
        [
            helper.make_node("Slice", ["audio", *bounds], [output]),
            helper.make_node("Abs", [output], ["logits"]),
        ],
        name,
        [helper.make_tensor_value_info("audio", onnx.TensorProto.FLOAT, ["batch", window])],
        [floats("logits"), floats(output)],
        [numpy_helper.from_array(np.array(values), key) for key, values in bounds.items()],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, "stand_in.onnx")
    return "stand_in.onnx"


@pytest.fixture(autouse=True)
def published(here, server, monkeypatch):
    """Serve a stand-in for each name, packed as the real one is; return the served files."""
    folder, address = server
    monkeypatch.setattr("pooch.os_cache", lambda project: here / "cache" / project)
    files = {}
    for name, named in NAMED_ENCODERS.items():
        file = files[name] = folder / named.address.rpartition("/")[2]
        stand_in = Path(write_stand_in(name))
        if file.suffix == ".zip":
            with zipfile.ZipFile(file, "w") as archive:
                archive.write(stand_in)
        else:
            shutil.copy(stand_in, file)
        stand_in.unlink()
        checksum = f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}"
        local = replace(named, address=f"{address}/{file.name}", checksum=checksum)
        monkeypatch.setitem(NAMED_ENCODERS, name, local)
    return files


def extractor(name, study="first", **settings):
    study = settings_with({"study": study, "pretrained": {"encoder": name} | settings})
    (kind,) = study.feature_kinds("pretrained", whole_recordings=True)
    run_jobs([job := features.fetch_encoder(study, kind)])
    spec = study.feature_spec(kind) | {"sample_rate": SHAPES[name][0]}
    return make_extractor(spec, read_encoder(job.products[0]))


@pytest.mark.parametrize("name", NAMES)
def test_it_is_downloaded_once_and_gives_its_embedding(name, published, caplog):
    _, window, width, _ = SHAPES[name]
    sound = np.random.default_rng(0).uniform(-1, 1, window).astype(np.float32)
    heard = sound
    if name == "perch-2":
        heard = 0.25 * (sound - sound.mean()) / np.abs(sound - sound.mean()).max()
    caplog.set_level(NOTE, "weaksound")
    first = extractor(name)
    np.testing.assert_allclose(first.encoder.embed(sound[None]), [heard[:width]], atol=1e-6)
    extractor(name)
    assert caplog.text.count(NAMED_ENCODERS[name].licence) == 1
    published[name].unlink()
    assert extractor(name, study="second").fingerprint == first.fingerprint


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_needs_no_download_and_may_be_the_published_file_itself(name, published):
    copies = write_stand_in(name), shutil.move(published[name], ".")
    assert len({extractor(name, weights=str(copy)).fingerprint for copy in copies}) == 1
    assert not Path("cache").exists()


def test_a_failed_download_says_how_to_do_without_and_leaves_nothing(published):
    published["perch-2"].write_text("a login page")
    with pytest.raises(InputError, match="lacks the checksum.*perch_v2.onnx.*pretrained.weights"):
        extractor("perch-2")
    published["perch-2"].unlink()
    with pytest.raises(InputError, match=r"could not download perch-2 \(HTTP 404\)"):
        extractor("perch-2")
    assert not list(Path("cache/weaksound").iterdir())


@pytest.mark.parametrize("changes", [{"width": 100}, {"window": 50_000}, {"output": 100}])
@pytest.mark.parametrize("name", NAMES)
def test_another_network_is_refused_with_the_file_to_get(name, changes):
    file = write_stand_in(name, **changes)
    with pytest.raises(InputError, match=f"weights: {file} does not run as {name}; give .*http"):
        extractor(name, weights=file)


@pytest.mark.parametrize("name", NAMES)
def test_a_file_that_is_missing_or_damaged_is_named(name):
    with pytest.raises(InputError, match="weights: there is no file .*gone.bin; give"):
        extractor(name, weights="gone.bin")
    whole = Path(write_stand_in(name)).read_bytes()
    damaged = {"empty": b"", "cut": whole[: len(whole) // 2], "page": b"<html>", "cut.zip": b"PK"}
    for file, content in damaged.items():
        Path(file).write_bytes(content)
        with pytest.raises(InputError, match=f"weights: {file} does not run as {name}; give"):
            extractor(name, weights=file)


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("birdnet-2.4", "ai_edge_litert.interpreter", "tflite"), ("perch-2", "onnxruntime", "onnx")],
)
def test_a_missing_runtime_names_its_extra_before_any_download(name, module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"install weaksound\[{extra}\]$"):
        extractor(name)
    assert not Path("cache").exists()


def test_the_hop_can_be_chosen_up_to_the_window():
    assert extractor("birdnet-2.4", hop=0.5).grid == pytest.approx((-1.25, 0.5, 3))
    with pytest.raises(InputError, match="a hop of 4 s would skip audio"):
        extractor("birdnet-2.4", hop=4)


@pytest.mark.parametrize("name", ["birdnet-2.4", "perch-2"])
def test_a_model_needs_nothing_but_its_own_file(here, name, published):
    overlay, _ = write_field(here, count=12, seconds=4)
    build(overlay | {"models": None, "pretrained": {"encoder": name}}, RunKey("pretrained"))
    kept = shutil.copy("results/mine/final/pretrained.h5", "kept.h5")
    new = write_audio(here / "new.wav", scene([(2, "rain")], 8, seed=99), FIELD_RATE)
    before = weaksound.load_model(kept).scores(new)
    published[name].unlink()
    for folder in ("cache", "results"):
        shutil.rmtree(folder)
    assert weaksound.load_model(kept).scores(new) == before


@pytest.mark.usefixtures("forget_plugins")
def test_the_plug_in_keeps_its_name_and_its_settings():
    write_stand_in("birdnet-2.4")
    plugin = {"plugins": [str(ROOT / "examples/birdnet.py")]}
    study = settings_with(plugin | {"pretrained": {"encoder": "birdnet"}})
    assert study.feature_kinds("pretrained", whole_recordings=True) == ["birdnet"]
    assert study.feature_spec("birdnet")["weights"] == "audio-model.tflite"
