"""Thinning the network: channels go where others can stand in, and those are fitted anew."""

from collections.abc import Iterator, Sequence

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx import helper, numpy_helper

from foveate.models.runtime import open_session

_MOST_PLACES = 600  # of one picture, at which a layer is fitted
_RIDGE = 1e-4
# The channels that stay in each of the first layers that can lose any.
_WIDTHS = 16, 32, 32, 64, 128, 128, 128, 128, 128, 192


def pruned(network: bytes, pictures: Sequence[np.ndarray]) -> bytes:
    """`pictures` are BGR, and like those that the network learned from."""
    model = onnx.load_from_string(network)
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    for (*makers, reader), width in zip(_chains(model.graph), _WIDTHS, strict=False):
        kernel = numpy_helper.to_array(weights[reader.input[1]])
        # It is fitted to the whole network's answers, which also mends the earlier layers' errors.
        given = _values(model.SerializeToString(), reader.input[0], pictures)
        wanted = _values(network, reader.output[0], pictures)
        rows = np.vstack(
            [_rows(reader, *pair, kernel.shape[-1]) for pair in zip(given, wanted, strict=True)]
        )
        kept, fitted = _regression(rows, kernel.shape[1], kernel[0, 0].size, width)
        values = {reader.input[1]: fitted[:-1].T.reshape(len(kernel), width, *kernel.shape[2:])}
        values[reader.input[2]] = fitted[-1]
        for maker in makers:
            values |= {name: numpy_helper.to_array(weights[name])[kept] for name in maker.input[1:]}
            if _attribute(maker, "group").i > 1:
                _attribute(maker, "group").i = width
        for name, array in values.items():
            weights[name].CopyFrom(numpy_helper.from_array(array.astype(np.float32), name))
    return model.SerializeToString()


def _chains(graph: onnx.GraphProto) -> Iterator[list[onnx.NodeProto]]:
    """A full convolution, any depthwise ones after it, and the one full one that reads them."""
    for first in graph.node:
        chain, node = [first], first
        while _is_full(first):
            readers = [other for other in graph.node if node.output[0] in other.input]
            if len(readers) != 1 or (node := readers[0]).op_type not in ("Conv", "Relu"):
                break
            chain += [node] * (node.op_type == "Conv")
            if _is_full(node):
                yield chain
                break


def _regression(
    rows: np.ndarray, channels: int, taps: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Drop the channel that is missed least, until `width` are left. Returns those, and the fit."""
    products, inputs = rows.T.astype(float) @ rows / len(rows), channels * taps + 1
    products[np.diag_indices(inputs)] += _RIDGE * products.diagonal()[:inputs].mean()
    kept = np.arange(channels)
    while True:
        columns = np.append(kept[:, None] * taps + np.arange(taps), inputs - 1)
        inverse = np.linalg.inv(products[np.ix_(columns, columns)])
        fitted = inverse @ products[columns, inputs:]
        if len(kept) == width:
            return kept, fitted
        parts = (slice(k * taps, (k + 1) * taps) for k in range(len(kept)))
        losses = [np.vdot(fitted[p], np.linalg.solve(inverse[p, p], fitted[p])) for p in parts]
        kept = np.delete(kept, np.argmin(losses))


def _rows(layer: onnx.NodeProto, given: np.ndarray, wanted: np.ndarray, size: int) -> np.ndarray:
    """For some places: all that the layer reads there, a 1 for its bias, and its answer."""
    step, margin = _attribute(layer, "strides").ints[0], (size // 2,) * 2
    windows = sliding_window_view(np.pad(given, ((0, 0), margin, margin)), (size, size), (1, 2))
    places = np.linspace(0, wanted[0].size - 1, min(wanted[0].size, _MOST_PLACES)).astype(int)
    y, x = np.divmod(places, wanted.shape[2])
    read = windows[:, step * y, step * x].swapaxes(0, 1).reshape(len(places), -1)
    return np.hstack([read, np.ones((len(places), 1), np.float32), wanted[:, y, x].T])


def _values(network: bytes, name: str, pictures: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """One of the network's inner values, for each picture."""
    part = onnx.load_from_string(network)
    part.graph.output.append(helper.make_empty_tensor_value_info(name))
    session = open_session(part.SerializeToString())
    return (session.run([name], {"images": picture[None]})[0][0] for picture in pictures)


def _is_full(node: onnx.NodeProto) -> bool:
    return node.op_type == "Conv" and _attribute(node, "group").i == 1


def _attribute(node: onnx.NodeProto, name: str) -> onnx.AttributeProto:
    return next(attribute for attribute in node.attribute if attribute.name == name)
