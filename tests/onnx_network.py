"""A small ONNX network, whose embedding is known without running it."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from helpers import PITCHES

RATE, WINDOW, FRAME, CLASSES = 15_000, 15_000, 100, 5000
SETTINGS = {"encoder": "net.onnx", "rate": RATE, "window": 1, "output": "embedding"}


def filters(seed):
    """Return (FRAME, 24) sinusoids: at the pitches of the tests' sounds, and at random ones."""
    hertz = np.r_[list(PITCHES.values()), np.random.default_rng(seed).uniform(100, 7400, 21)]
    waves = np.cos(2 * np.pi * np.outer(np.arange(FRAME), hertz) / RATE)
    return (np.hanning(FRAME)[:, None] * waves).astype(np.float32)


def embedding_of(window, seed=0):
    """Return the log of each filter's mean power. As in some real networks, silence has none."""
    return np.log(((window.reshape(-1, FRAME) @ filters(seed)) ** 2).mean(axis=0))


def network(seed=0, shape=("batch", WINDOW), kind=TensorProto.FLOAT):
    """Return it, with the outputs `logits`, `embedding` and `frames`."""
    weights = {
        "framing": np.array([1, -1, FRAME]),
        "filters": filters(seed),
        "classifier": np.ones((24, CLASSES), np.float32),
    }
    nodes = [
        helper.make_node("Cast", ["audio"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Reshape", ["floats", "framing"], ["framed"]),
        helper.make_node("MatMul", ["framed", "filters"], ["frames"]),
        helper.make_node("Mul", ["frames", "frames"], ["squares"]),
        helper.make_node("ReduceMean", ["squares"], ["powers"], axes=[1], keepdims=0),
        helper.make_node("Log", ["powers"], ["embedding"]),
        helper.make_node("MatMul", ["embedding", "classifier"], ["logits"]),
    ]
    graph = helper.make_graph(
        nodes,
        "small",
        [helper.make_tensor_value_info("audio", kind, shape)],
        [floats(name) for name in ("logits", "embedding", "frames")],
        [numpy_helper.from_array(values, name) for name, values in weights.items()],
    )
    return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])


def floats(name):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)


def write_network(path="net.onnx", **options):
    onnx.save(network(**options), path)
