"""examples/birdnet.py, on small networks whose tensors are numbered as in the makers' files."""

from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from helpers import ROOT, settings_with
from weaksound.core.errors import InputError
from weaksound.features.kinds import make_extractor

pytestmark = pytest.mark.usefixtures("here", "forget_plugins")

WINDOW, SCALE, ZERO_POINT = 144_000, 0.01, 5
SOUND = np.random.default_rng(0).uniform(-1, 1, WINDOW).astype(np.float32)
OPERATORS = schema.BuiltinOperator


def write_network(output, layers, width=1024, window=WINDOW):
    """Write a network that cuts out the first samples, and then applies `layers` in turn.

    The last of them gives the tensor number `output`.
    """
    model, graph = schema.ModelT(), schema.SubGraphT()
    model.version, model.subgraphs, model.buffers = 3, [graph], [schema.BufferT()]
    graph.tensors, graph.operators, model.operatorCodes = [], [], []

    def add_tensor(shape, kind=schema.TensorType.FLOAT32, values=None):
        tensor = schema.TensorT()
        tensor.name, tensor.shape, tensor.type = str(len(graph.tensors)), shape, kind
        if kind == schema.TensorType.INT8:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = [SCALE], [ZERO_POINT]
        if values:
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = np.array(values, np.int32).view(np.uint8)
        graph.tensors.append(tensor)
        return len(graph.tensors) - 1

    def add_layer(builtin, *inputs):
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = builtin
        is_quantised = builtin == OPERATORS.QUANTIZE
        kind = schema.TensorType.INT8 if is_quantised else schema.TensorType.FLOAT32
        operator.opcodeIndex, operator.inputs = len(model.operatorCodes), list(inputs)
        operator.outputs = [add_tensor([1, width], kind)]
        model.operatorCodes.append(code)
        graph.operators.append(operator)
        return operator.outputs[0]

    graph.inputs = [add_tensor([1, window])]
    bounds = [add_tensor([2], schema.TensorType.INT32, own) for own in ([0, 0], [1, width])]
    while len(graph.tensors) < output - len(layers):
        add_tensor([1])
    last = add_layer(OPERATORS.SLICE, *graph.inputs, *bounds)
    for layer in layers:
        last = add_layer(layer, last)
    graph.outputs = [last]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    Path("audio-model.tflite").write_bytes(builder.Output())


def birdnet():
    """Return the extractor, with the example's default settings."""
    study = settings_with({"plugins": [str(ROOT / "examples/birdnet.py")]})
    return make_extractor(study.feature_spec("birdnet") | {"sample_rate": 48_000})


@pytest.mark.parametrize(
    ("output", "layers", "error"),
    [
        (546, [OPERATORS.ABS], 0),
        (643, [OPERATORS.QUANTIZE, OPERATORS.DEQUANTIZE, OPERATORS.ABS], 0),
        (643, [OPERATORS.ABS, OPERATORS.NEG, OPERATORS.EXP], 0),
        (643, [OPERATORS.QUANTIZE, OPERATORS.DEQUANTIZE, OPERATORS.ABS, OPERATORS.NEG], SCALE),
    ],
    ids=["FP32", "INT8", "its memory could be reused", "it is quantised itself"],
)
def test_the_embedding_is_the_tensor_that_the_makers_read(output, layers, error):
    write_network(output, layers)
    np.testing.assert_allclose(birdnet().encoder.embed(SOUND[None]), [SOUND[:1024]], atol=error)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"width": 6522}, r"shape is \[1, 6522\], not \[1, 1024\]"),
        ({"output": 100}, "is not BirdNET 2.4's audio model; give audio-model.tflite"),
        ({"window": 96_000}, "is not BirdNET 2.4's audio model; give audio-model.tflite"),
    ],
)
def test_another_network_is_refused(changes, fault):
    write_network(**{"output": 546, "layers": [OPERATORS.ABS]} | changes)
    with pytest.raises(InputError, match=fault):
        birdnet()


def test_a_missing_file_and_an_archive_are_told_what_to_get():
    with pytest.raises(InputError, match="no file .*audio-model.tflite.*BirdNET_v2.4_tflite.zip"):
        birdnet()
    Path("audio-model.tflite").write_bytes(b"PK\3\4" + bytes(100))
    with pytest.raises(InputError, match="is no TFLite model"):
        birdnet()
