"""The network's trunk in 8-bit integers, which takes a fifth off its time."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from foveate.kernels.pixels.pictures import resize
from foveate.models.training.gaze import Photo
from foveate.models.training.semantic.views import SIZE

_EVERY = 50  # one photo with gaze in so many sets the ranges
# Convolutions that stay in floats. The first has three channels, which integers make slower, and
# the head's ten give the logits their precision.
_FIRST, _LAST = 1, 10


class _Pictures(quantization.CalibrationDataReader):
    def __init__(self, photos: list[Photo]) -> None:
        watched = [photo for photo in photos if photo.gaze is not None and not photo.held_out]
        self._left = iter(watched[::_EVERY])

    def get_next(self) -> dict[str, np.ndarray] | None:
        photo = next(self._left, None)
        return {"images": resize(photo.read(), SIZE)[None]} if photo else None


def quantized(network: bytes, photos: list[Photo]) -> bytes:
    model = onnx.load_from_string(network)
    nodes = list(model.graph.node)
    layers = [index for index, node in enumerate(nodes) if node.op_type == "Conv"]
    with tempfile.TemporaryDirectory() as folder:
        quantization.quantize_static(
            model,
            path := Path(folder, "network.onnx"),
            _Pictures(photos),
            per_channel=True,
            reduce_range=True,  # or sums overflow on processors without VNNI
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=[node.name for node in nodes[layers[_FIRST] : layers[-_LAST]]],
            calibrate_method=quantization.CalibrationMethod.Percentile,
        )
        return path.read_bytes()
