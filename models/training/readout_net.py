"""The readout: a small three-level convolutional net from features to log gaze density."""

import torch
from torch import nn
from torch.nn import functional

from foveate.kernels.pixels.features import FEATURES
from foveate.kernels.pixels.grids import centers
from foveate.models.training.export import exported

_INPUTS = len(FEATURES) + 2  # with motion and flicker


def _layer(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Module:
    """A convolution with a batch normalization, which the export folds into it."""
    padding = dilation * (size // 2)
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Readout(nn.Module):
    """Widths are multiples of 16, the largest block in which ONNX Runtime vectorizes channels."""

    def __init__(self, narrow: int = 16, wide: int = 32) -> None:
        super().__init__()
        self.middle = nn.Sequential(
            *(_layer(_INPUTS, narrow, 1), nn.ReLU()),
            *(_layer(narrow, narrow, stride=2), nn.ReLU()),
            *(_layer(narrow, narrow), nn.ReLU()),
        )
        self.coarse = nn.Sequential(
            _layer(narrow, wide, stride=2), nn.ReLU(), _layer(wide, wide), nn.ReLU()
        )
        self.whole = nn.Conv2d(wide, wide, 1)  # lets each place compare itself with the best
        self.context = _layer(wide, wide, dilation=2)
        self.to_middle, self.skip = _layer(wide, narrow, 1), _layer(narrow, narrow, 1)
        # Each place of the middle level gives its four cells. A level of cells would double the
        # time, and predicted held-out gaze no better.
        self.logits = nn.Sequential(
            _layer(narrow, narrow),
            nn.ReLU(),
            nn.Conv2d(narrow, 4, 1),
            nn.PixelShuffle(2),
        )
        nn.init.constant_(self.logits[2].bias, 3)
        self.pull = nn.Parameter(torch.tensor([0.6, 0.8]))  # the center bias, in tens

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        middle = self.middle(features)
        coarse = self.coarse(middle)
        whole = self.whole(coarse.amax((2, 3), keepdim=True))
        coarse = functional.relu(self.context(coarse) + coarse + whole)
        doubled = functional.interpolate(self.to_middle(coarse), scale_factor=2.0)
        # The scores level off at the top, so that things which are plainly alike score alike.
        return -functional.softplus(self.logits(functional.relu(self.skip(middle) + doubled)))

    def center_prior(self, views: torch.Tensor, rows: int, columns: int) -> torch.Tensor:
        """The log center bias over each view's cells."""
        middle_x, middle_y, width, height = views.T[:, :, None, None]
        x = middle_x + width * torch.from_numpy(centers(columns))
        y = middle_y + height * torch.from_numpy(centers(rows))[:, None]
        return -10 * (self.pull[0] * x**2 + self.pull[1] * y**2)

    def to_onnx(self) -> bytes:
        """The net for any grid, with the center bias beside it as metadata."""
        pull_x, pull_y = (10 * self.pull).tolist()
        return exported(
            self,
            {"features": torch.zeros(1, _INPUTS, 28, 36)},
            ["logits"],
            sides={2: 4, 3: 4},
            metadata={"pull_x": f"{pull_x:.3f}", "pull_y": f"{pull_y:.3f}"},
        )
