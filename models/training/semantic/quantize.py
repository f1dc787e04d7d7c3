"""The network in 8-bit integers, from the picture's own bytes on, which halves its time."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import quantization

_LAST = 5  # convolutions that stay in floats, to give the logits their precision
_GRAY = 114  # the level that counts as zero, and that lies around the picture


class _Pictures(quantization.CalibrationDataReader):
    def __init__(self, pictures: Sequence[np.ndarray]) -> None:
        self._left = (cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA) for picture in pictures)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({"images": picture[None]} for picture in self._left), None)


def quantized(network: bytes, pictures: Sequence[np.ndarray]) -> bytes:
    """The result takes BGRA. `pictures` are BGR, and set the ranges."""
    model = onnx.load_from_string(network)
    turn, cast, center, *nodes = model.graph.node
    _take_bgra(model.graph, center, nodes[0])
    layers = [index for index, node in enumerate(nodes) if node.op_type == "Conv"]
    as_given = {"scale": np.array(1, np.float32), "zero_point": np.array(_GRAY, np.uint8)}
    with tempfile.TemporaryDirectory() as folder:
        quantization.quantize_static(
            model,
            path := Path(folder, "network.onnx"),
            _Pictures(pictures),
            per_channel=True,
            reduce_range=True,  # or sums overflow on processors without VNNI
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=[node.name for node in nodes[: layers[-_LAST]]],
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"TensorQuantOverrides": {center.output[0]: [as_given]}},
        )
        model = onnx.load(path)
    # Those bytes are the picture's own, so they need no detour through floats.
    graph = model.graph
    (rounding,) = (node for node in graph.node if center.output[0] in node.input)
    (reader,) = (node for node in graph.node if rounding.output[0] in node.input)
    reader.input[0] = turn.output[0]
    for node in [n for n in graph.node if n.name in (cast.name, center.name, rounding.name)]:
        graph.node.remove(node)
    graph.initializer.remove(next(one for one in graph.initializer if one.name == center.input[1]))
    del graph.value_info[:]
    return model.SerializeToString()


def _take_bgra(graph: onnx.GraphProto, center: onnx.NodeProto, first: onnx.NodeProto) -> None:
    """Integer convolutions are quick only on channels that come in fours, with one zero for all."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    names = center.input[1], *first.input[1:]
    mean, kernel, bias = (numpy_helper.to_array(tensors[name]) for name in names)
    bias = bias + (kernel * (_GRAY - mean)).sum(axis=(1, 2, 3))
    kernel = np.concatenate([kernel, np.zeros_like(kernel[:, :1])], axis=1)
    for name, values in zip(names, (np.float32(_GRAY), kernel, bias), strict=True):
        tensors[name].CopyFrom(numpy_helper.from_array(np.asarray(values), name))
    graph.input[0].type.tensor_type.shape.dim[-1].dim_value = 4
