"""The student: MobileNetV4's trunk up to stride 16, with a small head for gaze and heads."""

from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from torch import nn
from torch.nn import functional
from tqdm import trange

from foveate.kernels.peaks.heads import ACROSS, HEAT
from foveate.models.training.export import exported
from foveate.models.training.gaze import gaze_loss
from foveate.models.training.semantic.backbone import IMAGENET_MEAN, IMAGENET_SPREAD
from foveate.models.training.semantic.views import SIZE, View, Views

TRUNK = "mobilenetv4_conv_small.e2400_r224_in1k"
_BATCH, _CHECKPOINT = 16, 250


def _layer(inputs: int, outputs: int, size: int = 1, dilation: int = 1) -> nn.Sequential:
    """Pointwise, or else depthwise. The export folds the normalization in."""
    groups, padding = inputs if size > 1 else 1, dilation * (size // 2)
    convolution = nn.Conv2d(inputs, outputs, size, 1, padding, dilation, groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        trunk = timm.create_model(TRUNK, pretrained=True).eval()
        early, self.stride_8, self.stride_16, *_ = trunk.blocks
        # The first layers see only edges, and learning them again would double the training time.
        self.frozen = nn.Sequential(
            nn.utils.fuse_conv_bn_eval(trunk.conv_stem, trunk.bn1),
            nn.ReLU(inplace=True),
            *(
                part
                for block in early
                for part in (nn.utils.fuse_conv_bn_eval(block.conv, block.bn1), nn.ReLU(True))
            ),
        ).requires_grad_(False)
        self.mean = nn.Buffer(255 * torch.tensor(IMAGENET_MEAN).flip(0)[:, None, None])
        with torch.no_grad():  # take BGR in 0..255
            stem = self.frozen[0].weight
            stem.copy_((stem / (255 * torch.tensor(IMAGENET_SPREAD)[:, None, None])).flip(1))

        self.wide = nn.Sequential(_layer(96, 96, 5, 2), _layer(96, 96))  # for a face that is near
        self.whole = nn.Conv2d(96, 96, 1)
        self.deep, self.skip = _layer(96, 48), _layer(64, 48)
        self.head = nn.Sequential(
            *(_layer(48, 48, 3), _layer(48, 32), nn.ReLU()),
            *(_layer(32, 32, 3), _layer(32, 32), nn.ReLU()),
            nn.Conv2d(32, 6, 1),
        )
        nn.init.constant_(self.head[-1].bias[1:2], -4)  # heads are rare

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From uint8 (batch, row, column, BGR): gaze logits, and heads as `View` lays them out."""
        fine = self.stride_8(self.frozen(images.permute(0, 3, 1, 2).float() - self.mean))
        coarse = self.stride_16(fine)
        whole = self.whole(coarse.relu().mean((2, 3), keepdim=True))
        coarse = functional.relu(coarse + self.wide(coarse) + whole)
        doubled = functional.interpolate(self.deep(coarse), scale_factor=2.0)
        out = self.head(functional.relu(self.skip(fine) + doubled))
        return out[:, 0], out[:, 1:]

    def to_onnx(self) -> bytes:
        example = {"images": torch.zeros(1, *SIZE[::-1], 3, dtype=torch.uint8)}
        return exported(self, example, ["gaze", "heads"], sides={1: 16, 2: 16})


def loss(gaze: torch.Tensor, heads: torch.Tensor, truth: Any) -> torch.Tensor:
    """`truth` is a `View` whose fields hold a batch of tensors."""
    meaningless = truth.gaze.flatten(1).std(1) == 0
    looked = torch.where(meaningless, gaze.flatten(1).var(1), gaze_loss(gaze, truth.gaze))
    heat, boxes = heads[:, HEAT], heads[:, ACROSS:]
    # A focal loss, so that the many easy cells don't drown the few hard ones.
    missed = functional.binary_cross_entropy_with_logits(heat, truth.heat, reduction="none")
    missed = missed * (heat.sigmoid() - truth.heat) ** 2 * truth.heat_weight
    on_heads = truth.heat * truth.heat_weight
    misplaced = (boxes - truth.boxes).abs().sum(1) * on_heads
    found = (3 * missed.sum() + 0.5 * misplaced.sum()) / (on_heads.sum() + 3 * len(gaze))
    return (looked * truth.gaze_weight).mean() + found


def fit(student: Student, views: Views, steps: int, checkpoint: Path) -> None:
    """Go on from the checkpoint, if there is one."""
    student.to(memory_format=torch.channels_last).train()
    trunk = [*student.stride_8.parameters(), *student.stride_16.parameters()]
    rest = [p for p in student.parameters() if p.requires_grad and all(p is not q for q in trunk)]
    optimizer = torch.optim.AdamW(
        [{"params": trunk}, {"params": rest}], weight_decay=0.03, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [1.5e-3, 5e-3], total_steps=steps, pct_start=0.06
    )
    parts = {"student": student, "optimizer": optimizer, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint).items():
            parts[name].load_state_dict(state)
    for step in trange(schedule.last_epoch + 1, steps + 1, desc="the student learns"):
        drawn = [views.draw() for _ in range(_BATCH)]
        batch = View(*(torch.from_numpy(np.stack(part)) for part in zip(*drawn, strict=True)))
        optimizer.zero_grad()
        gaze, heads = student(batch.image)
        loss(gaze, heads, batch).backward()
        nn.utils.clip_grad_norm_(student.parameters(), 5)
        optimizer.step()
        schedule.step()
        if step % _CHECKPOINT == 0 or step == steps:
            torch.save({n: part.state_dict() for n, part in parts.items()}, checkpoint)
