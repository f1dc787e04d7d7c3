"""The recognizer: the first half of a pretrained MobileNetV3, and a head that keeps the layout."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import timm
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from tqdm import tqdm

from foveate.kernels.pixels.portrait import SIDE

TRUNK = "mobilenetv3_small_100.lamb_in1k"
_STAGES, _CHANNELS, _STRIDE = 4, 48, 16  # the later stages hold four fifths of its weights
_HIDDEN, _WIDTH = 192, 64
_TEMPERATURE = 0.1
_TRUNK_RATE, _HEAD_RATE = 1.5e-3, 3e-3


class Recognizer(nn.Module):
    """From portraits, as uint8 BGR, to unit vectors that are close for the same thing."""

    def __init__(self) -> None:
        super().__init__()
        whole: Any = timm.create_model(TRUNK, pretrained=True)
        self.mean, self.spread = (
            nn.Buffer(255 * torch.tensor(whole.pretrained_cfg[key])) for key in ("mean", "std")
        )
        self.trunk = nn.Sequential(whole.conv_stem, whole.bn1, *whole.blocks[:_STAGES])
        self.head = nn.Sequential(
            nn.Conv2d(_CHANNELS, _HIDDEN, SIDE // _STRIDE, bias=False),
            nn.BatchNorm2d(_HIDDEN),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(_HIDDEN, _WIDTH),
        )

    def forward(self, portraits: torch.Tensor) -> torch.Tensor:
        rgb = (portraits.float()[..., [2, 1, 0]] - self.mean) / self.spread
        return nn.functional.normalize(self.head(self.trunk(rgb.permute(0, 3, 1, 2))))


def fit(net: Recognizer, batches: Iterable[np.ndarray], steps: int) -> None:
    """Train in place. In a batch, portraits 2n and 2n + 1 show the same thing."""
    net.to(memory_format=torch.channels_last).train()
    groups = [{"params": part.parameters()} for part in (net.trunk, net.head)]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [_TRUNK_RATE, _HEAD_RATE], total_steps=steps, pct_start=0.16
    )
    for batch in (progress := tqdm(batches, "the recognizer learns", steps, disable=None)):
        looks = net(torch.from_numpy(batch))
        likeness = (looks @ looks.T / _TEMPERATURE).fill_diagonal_(-torch.inf)
        loss = nn.functional.cross_entropy(likeness, torch.arange(len(batch)) ^ 1)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        progress.set_postfix(loss=loss.item(), refresh=False)


def export(net: Recognizer, path: Path) -> None:
    """Write it as ONNX for one portrait at a time, with its weights stored in half precision."""
    example = torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8)
    program = torch.onnx.export(
        net.eval(), (example,), input_names=["portrait"], output_names=["look"], verbose=False
    )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")  # stack traces, with this machine's paths
    graph.ClearField("value_info")
    for weights in graph.initializer:
        if weights.data_type == TensorProto.FLOAT and len(weights.dims) > 1:
            name, half = weights.name, numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            graph.node.insert(
                0, helper.make_node("Cast", [weights.name], [name], to=TensorProto.FLOAT)
            )
    onnx.save(model, path)
