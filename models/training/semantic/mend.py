"""Teaching the pruned network to answer as the whole one does, with its weights rounded."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch.nn import functional
from tqdm import trange

from foveate.kernels.peaks.heads import HEAT
from foveate.models.runtime import open_session

_BATCH, _RATE = 8, 4e-3  # the rate is a share of each layer's typical weight
_LEVELS = 64  # on each side of zero, as `quantize` leaves them


def mended(pruned: bytes, whole: bytes, pictures: Sequence[np.ndarray], steps: int) -> bytes:
    model, teacher = onnx.load_from_string(pruned), open_session(whole)
    answers = [teacher.run(None, {"images": picture[None]}) for picture in pictures]
    gazes, heads = (torch.from_numpy(np.concatenate(part)) for part in zip(*answers, strict=True))
    constants = {
        one.name: torch.tensor(numpy_helper.to_array(one)) for one in model.graph.initializer
    }
    layers = [
        [constants[name].requires_grad_() for name in node.input[1:]]
        for node in model.graph.node
        if node.op_type == "Conv"
    ]
    rates = [_RATE * rate for kernel, _ in layers for rate in (kernel.abs().median().item(), 0.1)]
    optimizer = torch.optim.Adam([{"params": part} for layer in layers for part in layer])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rates, steps, pct_start=0.05)
    for _ in trange(steps, desc="the pruned network mends", disable=None):
        drawn = torch.randint(len(pictures), (_BATCH,))
        images = torch.from_numpy(np.stack([pictures[index] for index in drawn]))
        optimizer.zero_grad()
        _loss(
            _outputs(model.graph, constants | {"images": images}), gazes[drawn], heads[drawn]
        ).backward()
        optimizer.step()
        schedule.step()
    for layer in layers:
        layer[0].data = _rounded(layer[0]).detach()
    for one in model.graph.initializer:
        one.CopyFrom(numpy_helper.from_array(constants[one.name].detach().numpy(), one.name))
    return model.SerializeToString()


def _loss(outputs: torch.Tensor, gaze: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
    """Squared errors, which count more where people look and where heads are."""
    looked = gaze.flatten(1).softmax(1).view_as(gaze) * gaze[0].numel()
    errors, on_head = (outputs[:, 1:] - heads) ** 2, heads[:, HEAT].sigmoid()
    of_heads = 0.2 * errors[:, HEAT] + 5 * on_head * errors.sum(1)
    return ((0.5 + looked) * (outputs[:, 0] - gaze) ** 2 + of_heads).mean()


def _outputs(graph: onnx.GraphProto, values: dict[str, torch.Tensor]) -> torch.Tensor:
    """The last convolution's, by PyTorch. Pruning has left the graph as the only form of it."""
    for node in graph.node:
        if node.op_type in _STEPS:
            options = {one.name: helper.get_attribute_value(one) for one in node.attribute}
            last = _STEPS[node.op_type](*(values[name] for name in node.input if name), **options)
            values[node.output[0]] = last
    return last


def _rounded(kernel: torch.Tensor) -> torch.Tensor:
    """The gradient passes as if it were not."""
    unit = kernel.detach().abs().amax((1, 2, 3), keepdim=True).clamp(1e-12) / _LEVELS
    return kernel + (unit * (kernel / unit).round() - kernel).detach()


def _convolved(
    x: torch.Tensor, kernel: torch.Tensor, bias: torch.Tensor, **how: Any
) -> torch.Tensor:
    layout = how["strides"], how["pads"][:2], how["dilations"], how["group"]
    return functional.conv2d(x, _rounded(kernel), bias, *layout)


_STEPS: dict[str, Any] = {
    "Add": torch.add,
    "Cast": lambda x, **_: x.float(),
    "Conv": _convolved,
    "ReduceMean": lambda x, axes, **_: x.mean(axes.tolist(), keepdim=True),
    "Relu": torch.relu,
    "Resize": lambda x, *_, **__: functional.interpolate(x, scale_factor=2.0),
    "Sub": torch.sub,
    "Transpose": lambda x, perm: x.permute(perm),
}
