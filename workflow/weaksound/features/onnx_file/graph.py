"""Reading an ONNX file, and keeping just the part of its graph that one output needs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.features.extras import import_onnx
from weaksound.features.onnx_file.encoder import OnnxEncoder
from weaksound.features.onnx_file.spec import NETWORK, files_of_network


def fetch_network(*, encoder: str, output: str | None, **framing: Any) -> dict[str, Array]:
    """Return its weights once they have run, so that a wrong setting stops only one job."""
    weights = read_network(encoder, output)
    assert output is not None
    trial = OnnxEncoder(encoder=encoder, output=output, weights=weights, **framing)
    trial.embed(np.zeros((1, trial.window), np.float32))
    return weights


def read_network(encoder: str, output: str | None) -> dict[str, Array]:
    """Return the bytes of a network that needs no other file, and gives only `output`."""
    model = _load(encoder)
    if not output or not any(output in node.output for node in model.graph.node):
        fault = f"{encoder} has no '{output}'" if output else "is missing"
        known = ", ".join(tensor.name for tensor in model.graph.output)
        raise InputError(f"pretrained.output: {fault}; name the embedding among {known}")
    _cut_to(model.graph, output)
    return {NETWORK: np.frombuffer(model.SerializeToString(deterministic=True), np.uint8)}


def _load(encoder: str) -> Any:
    """Return the model, with any weights that lie in files beside it."""
    if not (path := Path(encoder).expanduser()).is_file():
        raise InputError(f"pretrained.encoder: there is no file {path.absolute()}; put it there")
    onnx = import_onnx("onnx")
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
        beside = _files_of_weights(model.graph)
        onnx.load_external_data_for_model(model, str(path.parent))
    except Exception as error:  # those of protobuf and of onnx share nothing narrower
        raise InputError(
            f"pretrained.encoder: cannot read {path} ({error}); get it again"
        ) from None
    if not model.graph.output:
        raise InputError(f"pretrained.encoder: {path} holds no network; get it again")
    watched = files_of_network(encoder=encoder)
    if unwatched := sorted(name for name in beside if path.parent / name not in watched):
        raise InputError(
            f"pretrained.encoder: {path} keeps weights in {unwatched[0]}, where a change would go "
            f"unnoticed; save it again as one file, or with its weights in {path.name}.data"
        )
    return model


def _files_of_weights(graph: Any) -> set[str]:
    entries = (entry for tensor in graph.initializer for entry in tensor.external_data)
    return {entry.value for entry in entries if entry.key == "location"}


def _cut_to(graph: Any, output: str) -> None:
    """Drop what `output` does not depend on. A classifier can be most of a file."""
    maker_of = {name: node for node in graph.node for name in node.output}
    needed, pending = set(), [output]
    while pending:
        # An optional input or output that is left out has an empty name.
        if (name := pending.pop()) and name not in needed:
            needed.add(name)
            pending += _names_read_by(maker_of[name]) if name in maker_of else []
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
    for tensors in (graph.initializer, graph.input, graph.value_info):
        for index in reversed(range(len(tensors))):
            if tensors[index].name not in needed:
                del tensors[index]
    del graph.output[:]
    graph.output.add(name=output)


def _names_read_by(node: Any) -> Iterator[str]:
    """Yield its inputs, and those within its branches and loops, which may lie outside them."""
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _names_read_by(inner)
