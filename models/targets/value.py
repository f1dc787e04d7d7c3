"""The net for a color given as "#rrggbb": a bell around it, written down and not trained."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from foveate.kernels.pixels.colors import features
from foveate.models.targets.file import OPSET, pack


def net_for_value(value: str) -> bytes:
    """A target file whose output halves at the edge of an ellipsoid about the color."""
    center = features(np.array(list(bytes.fromhex(value[1:])[::-1])))
    saturation, hue = np.hypot(center[1], center[2]), np.arctan2(center[2], center[1])
    axes = np.array([[1, 0, 0], [0, np.cos(hue), np.sin(hue)], [0, -np.sin(hue), np.cos(hue)]])
    # Shading and glare change a vivid surface's lightness and saturation, but hardly its hue.
    # A neutral one has only its lightness to tell it from the others.
    radii = np.array([0.27, 0.13, 0.13]) + saturation * np.array([0.3, 0.27, 0.07])
    scaled = axes.T / radii * np.sqrt(np.log(2))
    constants = {"scaled": scaled, "offset": -center @ scaled}
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["features", "scaled", "offset"], ["away"]),
            helper.make_node("ReduceSumSquare", ["away"], ["squared"], axes=[1]),
            helper.make_node("Neg", ["squared"], ["exponent"]),
            helper.make_node("Exp", ["exponent"], ["match"]),
        ],
        "target",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [None, 3])],
        [helper.make_tensor_value_info("match", TensorProto.FLOAT, [None, 1])],
        [
            numpy_helper.from_array(array.astype(np.float32), key)
            for key, array in constants.items()
        ],
    )
    net = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)])
    return pack(net, value, "default")
