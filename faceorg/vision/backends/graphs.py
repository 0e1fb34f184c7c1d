"""Inspect an ONNX graph from an InsightFace pack, to tell what the network does and what input it takes."""

from pathlib import Path

import onnx

from faceorg.errors import InputError, explained

_WITH_LANDMARKS = (9, 15)  # SCRFD's outputs: scores, boxes and landmarks at three or five strides
_LANDMARK_SIDE = 192  # the input of the dense landmark networks that come in the same folders


def role_of(path: Path) -> str | None:
    """Return "detector", "embedder", or None for a network that faceorg has no use for."""
    graph = _graph(path)
    inputs = _inputs(graph)
    shape = [side.dim_value for side in inputs[0].type.tensor_type.shape.dim] if len(inputs) == 1 else []
    if len(shape) != 4:
        return None
    if len(graph.output) in _WITH_LANDMARKS:
        return "detector"
    side = shape[2]
    fits = shape[1:] == [3, side, side] and side >= 112 and side % 16 == 0 and side != _LANDMARK_SIDE
    return "embedder" if fits and len(graph.output) == 1 else None


def scales_its_input(path: Path) -> bool:
    """Return whether the network takes pixels from 0 to 255. insightface's guess from node names can be wrong."""
    graph = _graph(path)
    pixels = _inputs(graph)[0].name
    for node in graph.node:  # they are stored in the order that they run
        if pixels in node.input:
            if node.op_type not in ("Identity", "Cast", "Transpose"):
                return node.op_type in ("Sub", "Add", "Mul", "Div")
            pixels = node.output[0]
    return False


def _inputs(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    """Return the real inputs. Some files also list their weights as inputs, even weights that they no longer have."""
    weights = {tensor.name for tensor in graph.initializer} | {name for node in graph.node for name in node.output}
    used = {name for node in graph.node for name in node.input}
    return [value for value in graph.input if value.name in used and value.name not in weights]


def _graph(path: Path) -> onnx.GraphProto:
    with explained(f"Cannot read the model {path}", InputError):
        data = path.read_bytes()
    try:
        graph = onnx.load_model_from_string(data).graph
    except Exception as error:  # protobuf's, which has no types
        raise InputError(f"Cannot use the model {path}: it is not an ONNX file, or was cut short.") from error
    if any(tensor.data_location == onnx.TensorProto.EXTERNAL for tensor in graph.initializer):
        raise InputError(f"Cannot use the model {path}: its weights are in other files.")
    return graph
