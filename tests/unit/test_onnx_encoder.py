"""An ONNX file as an encoder: what it computes, what is kept of it, and its faults."""

import os
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from helpers import run_jobs, settings_with
from onnx_network import RATE, SETTINGS, WINDOW, embedding_of, floats, network, write_network
from weaksound.core.errors import InputError
from weaksound.features.kinds import make_extractor
from weaksound.features.weights import read_encoder
from weaksound.study.steps import features

pytestmark = pytest.mark.usefixtures("here")

SOUND = np.random.default_rng(0).normal(0, 0.1, WINDOW).astype(np.float32)


def planned(**changes):
    """Return the job that fetches the network, and the settings of its features."""
    study = settings_with({"pretrained": SETTINGS | changes})
    (kind,) = study.feature_kinds("pretrained", whole_recordings=True)
    return features.fetch_encoder(study, kind), study.feature_spec(kind) | {"sample_rate": RATE}


def extractor(**changes):
    job, spec = planned(**changes)
    run_jobs([job])
    return make_extractor(spec, read_encoder(job.products[0]))


def save_apart(location, seed=0):
    Path(location).unlink(missing_ok=True)
    onnx.save(network(seed), "net.onnx", save_as_external_data=True, location=location)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shape": [1, WINDOW]},
        {"shape": ["batch", 1, "samples"]},
        {"shape": ["samples"]},
        {"shape": None},
        {"kind": TensorProto.FLOAT16},
    ],
    ids=str,
)
def test_each_window_gets_the_networks_embedding(options):
    write_network(**options)
    rows = extractor()(np.r_[SOUND, 0.1 * SOUND[::-1]])
    expected = [embedding_of(SOUND), embedding_of(0.1 * SOUND[::-1])]
    np.testing.assert_allclose(rows, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("changes", "step", "window"),
    [({"window": 3}, 1, 3), ({"window": 3, "hop": 1.5}, 1.5, 3), ({"window": 0.5}, 0.5, 0.5)],
)
def test_rows_lie_where_the_window_and_the_hop_say(changes, step, window):
    write_network(shape=["batch", "samples"])
    assert extractor(**changes).grid == pytest.approx(((step - window) / 2, step, window))


def test_a_peak_undoes_gain_and_offset():
    write_network()
    centred = SOUND - SOUND.mean()
    expected = embedding_of(0.25 * centred / np.abs(centred).max())
    np.testing.assert_allclose(extractor(peak=0.25)(0.01 * SOUND + 0.2), [expected], atol=1e-3)


@pytest.mark.parametrize("peak", [None, 0.25])
def test_a_constant_window_has_zeros_whatever_the_network_makes_of_it(peak):
    write_network()
    windows = np.array([[0], [0.5]], np.float32).repeat(WINDOW, axis=1)
    np.testing.assert_array_equal(extractor(peak=peak).encoder.embed(windows), np.zeros((2, 24)))


def test_an_embedding_that_overflows_is_refused():
    write_network()
    with pytest.raises(InputError, match="net.onnx gave an embedding that is not finite"):
        extractor()(SOUND * np.float32(1e30))


def test_only_what_the_output_needs_is_kept_and_it_may_be_an_inner_tensor():
    write_network()
    np.testing.assert_allclose(
        extractor(output="powers")(SOUND), [np.exp(embedding_of(SOUND))], rtol=1e-3
    )
    job, _ = planned(output="powers")
    assert job.products[0].stat().st_size < Path("net.onnx").stat().st_size / 10


def test_what_only_a_branch_reads_is_kept_in_any_order_of_the_nodes():
    def branch(name):
        node = helper.make_node("Neg", ["embedding"], [name])
        return helper.make_graph([node], name, [], [floats(name)])

    model = network()
    choice = helper.make_node(
        "If", ["always"], ["negated"], then_branch=branch("a"), else_branch=branch("b")
    )
    model.graph.node.insert(0, choice)
    model.graph.initializer.append(numpy_helper.from_array(np.array(True), "always"))
    onnx.save(model, "net.onnx")
    np.testing.assert_allclose(
        extractor(output="negated")(SOUND), [-embedding_of(SOUND)], atol=1e-3
    )


def test_weights_in_a_file_beside_it_are_taken_in_and_watched():
    save_apart("net.onnx.data")
    before, graph = extractor().fingerprint, Path("net.onnx").read_bytes()
    assert planned()[0].is_current()
    save_apart("net.onnx.data", seed=1)
    assert Path("net.onnx").read_bytes() == graph
    assert extractor().fingerprint != before
    job, spec = planned()
    Path("net.onnx.data").unlink()
    rows = make_extractor(spec, read_encoder(job.products[0]))(SOUND)
    np.testing.assert_allclose(rows, [embedding_of(SOUND, seed=1)], atol=1e-3)
    with pytest.raises(InputError, match=r"cannot read net.onnx \(.*net.onnx.data"):
        extractor()
    save_apart("weights.bin")
    with pytest.raises(InputError, match="keeps weights in weights.bin.*net.onnx.data"):
        extractor()


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"rate": None}, "pretrained: net.onnx does not say .* its rate in Hz"),
        ({"window": None}, "pretrained: net.onnx does not say .* its window in seconds"),
        ({"rate": 32}, "pretrained.rate: should be greater"),
        ({"window": WINDOW}, "pretrained.window: should be less"),
        ({"hop": 2}, "a hop of 2 s would skip audio"),
        ({"encoder": "absent.ONNX"}, "pretrained.encoder: there is no file /.*absent.ONNX"),
        ({"output": None}, "pretrained.output: is missing; .* logits, embedding, frames"),
        ({"output": "emb"}, "net.onnx has no 'emb'; .* logits, embedding, frames"),
        ({"output": "frames"}, r"'frames' should be one vector .* \(1, 150, 24\)"),
        ({"window": 3}, r"cannot run on 45000 samples.* shape \['batch', 15000\]"),
    ],
)
def test_a_wrong_setting_is_named_before_any_audio_is_read(changes, fault):
    write_network()
    with pytest.raises(InputError, match=fault):
        planned(**changes)[0].execute()


def test_a_file_that_is_no_encoder_is_named():
    def refused(fault, content):
        Path("net.onnx").write_bytes(content)
        with pytest.raises(InputError, match=fault):
            extractor()

    refused("holds no network", b"")
    refused("cannot read net.onnx", network().SerializeToString()[:1000])
    refused(
        r"takes 'audio', a tensor\(int64\)", network(kind=TensorProto.INT64).SerializeToString()
    )
    model = network()
    model.graph.node[0].op_type = "Unheard"
    refused("onnxruntime .* cannot load net.onnx .*Unheard", model.SerializeToString())


@pytest.mark.parametrize("library", ["onnx", "onnxruntime"])
def test_a_missing_library_names_the_extra(monkeypatch, library):
    write_network()
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=rf"needs {library}, .* weaksound\[onnx\]"):
        extractor()


def test_the_runtimes_telemetry_is_switched_off(monkeypatch):
    write_network()
    extractor()  # so that it never starts without the switch
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    extractor()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
