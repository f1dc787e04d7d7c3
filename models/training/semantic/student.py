"""The student: MobileNetV4's trunk up to stride 16, with a small head for gaze and heads."""

import os
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from foveate.kernels.peaks.heads import ACROSS, HEAT
from foveate.models.training.export import exported
from foveate.models.training.gaze import gaze_loss
from foveate.models.training.semantic.backbone import IMAGENET_MEAN, IMAGENET_SPREAD
from foveate.models.training.semantic.views import SIZE, View, Views

TRUNK = "mobilenetv4_conv_small.e2400_r224_in1k"
_BATCH, _CHECKPOINT, _IMITATION = 128, 1000, 1600  # the last two in steps


def _layer(inputs: int, outputs: int, size: int = 1, dilation: int = 1) -> nn.Sequential:
    """Pointwise, or else depthwise. The export folds the normalization in."""
    groups, padding = inputs if size > 1 else 1, dilation * (size // 2)
    convolution = nn.Conv2d(inputs, outputs, size, 1, padding, dilation, groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def _pretrained() -> Any:
    return timm.create_model(TRUNK, pretrained=True).eval()


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        _, self.stride_8, stride_16, *_ = _pretrained().blocks
        self.stride_16 = stride_16[:-1]
        # The trunk's own first layers take a third of its time. These learn to stand in for them.
        self.early = nn.Sequential(
            *(nn.Conv2d(3, 48, 4, 4, bias=False), nn.BatchNorm2d(48), nn.ReLU()),
            *(_layer(48, 48, 3), _layer(48, 32), nn.ReLU()),
        )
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
        fine = self.stride_8(self.early(_planar(images)))
        coarse = self.stride_16(fine)
        whole = self.whole(coarse.relu().mean((2, 3), keepdim=True))
        coarse = functional.relu(coarse + self.wide(coarse) + whole)
        doubled = functional.interpolate(self.deep(coarse), scale_factor=2.0)
        out = self.head(functional.relu(self.skip(fine) + doubled))
        return out[:, 0], out[:, 1:]

    def to_onnx(self) -> bytes:
        example = {"images": torch.zeros(1, *SIZE[::-1], 3, dtype=torch.uint8)}
        return exported(self, example, ["gaze", "heads"], sides={1: 16, 2: 16})


def _planar(images: torch.Tensor) -> torch.Tensor:
    return images.permute(0, 3, 1, 2).float()


def _imitate(student: Student, batches: DataLoader, device: str) -> None:
    """Make the student's first layers answer as the trunk's own do."""
    trunk = _pretrained()
    early = nn.Sequential(trunk.conv_stem, trunk.bn1, trunk.blocks[0]).to(device)
    mean, spread = torch.tensor([IMAGENET_MEAN, IMAGENET_SPREAD], device=device)[..., None, None]
    images = _planar(torch.cat([batch.image for batch in batches]).to(device)).split(32)
    with torch.no_grad():
        wanted = [early((some.flip(1) / 255 - mean) / spread) for some in images]
    optimizer = torch.optim.Adam(student.early.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-2, total_steps=_IMITATION)
    for some, answer in islice(cycle(zip(images, wanted, strict=True)), _IMITATION):
        optimizer.zero_grad()
        functional.mse_loss(student.early(some), answer).backward()
        optimizer.step()
        schedule.step()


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


class _Batches(Dataset):
    """Each step's batch depends on the seed and the step alone, whichever process draws it."""

    def __init__(self, views: Views, seed: int) -> None:
        self._views, self._seed = views, seed

    def __getitem__(self, step: int) -> View:
        drawn = self._views.drawn(_BATCH, (self._seed, step))
        return View(*(torch.from_numpy(np.stack(part)) for part in zip(*drawn, strict=True)))


def _loader(views: Views, seed: int, steps: range, device: str) -> DataLoader:
    return DataLoader(
        _Batches(views, seed),
        batch_size=None,
        sampler=steps,
        num_workers=os.cpu_count() or 1,
        multiprocessing_context="fork",  # the photos are shared, not copied
        pin_memory=device == "cuda",
    )


def fit(student: Student, views: Views, steps: int, seed: int, checkpoint: Path) -> None:
    """On a GPU if there is one. It goes on from the checkpoint, if there is one."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    student.to(device, memory_format=torch.channels_last).train()
    trunk = [
        p
        for part in (student.early, student.stride_8, student.stride_16)
        for p in part.parameters()
    ]
    rest = [p for p in student.parameters() if all(p is not q for q in trunk)]
    optimizer = torch.optim.AdamW(
        [{"params": trunk}, {"params": rest}], weight_decay=0.05, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [2e-3, 5e-3], total_steps=steps, pct_start=0.06
    )
    parts: dict[str, Any] = {"student": student, "optimizer": optimizer, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint).items():
            parts[name].load_state_dict(state)
    else:
        _imitate(student, _loader(views, seed, range(steps + 1, steps + 9), device), device)
    left = range(schedule.last_epoch + 1, steps + 1)
    batches = _loader(views, seed, left, device)
    for step, batch in zip(tqdm(left, "the student learns", disable=None), batches, strict=True):
        truth = View(*(part.to(device, non_blocking=True) for part in batch))
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            gaze, heads = student(truth.image)
        loss(gaze.float(), heads.float(), truth).backward()
        nn.utils.clip_grad_norm_(student.parameters(), 5)
        optimizer.step()
        schedule.step()
        if step % _CHECKPOINT == 0 or step == steps:
            torch.save({n: part.state_dict() for n, part in parts.items()}, checkpoint)
    student.cpu()
