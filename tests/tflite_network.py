"""Small TFLite networks, whose tensors are numbered as in BirdNET 2.4's files."""

from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

WINDOW, SCALE, ZERO_POINT = 144_000, 0.01, 5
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
    bounds = [add_tensor([2], schema.TensorType.INT32, bound) for bound in ([0, 0], [1, width])]
    while len(graph.tensors) < output - len(layers):
        add_tensor([1])
    last = add_layer(OPERATORS.SLICE, *graph.inputs, *bounds)
    for layer in layers:
        last = add_layer(layer, last)
    graph.outputs = [last]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    Path("audio-model.tflite").write_bytes(builder.Output())
