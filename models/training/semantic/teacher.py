"""The teacher: small heads on frozen features, which label every photo with gaze and heads."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from foveate.kernels.pixels.grids import log_center_bias, resampled
from foveate.models.training.gaze import Photo, density, gaze_loss
from foveate.models.training.semantic.backbone import WIDTH, features_file

_EPOCHS, _BATCH = 5, 8
_FINER = 2  # cells along a patch's side
_BLUR = 0.014  # of the long side: about half a degree
PULL = 4.0, 6.0  # the center bias across and down, which the teacher's maps leave out


class Labels(NamedTuple):
    """Small maps that cover a photo."""

    gaze: np.ndarray  # the log density, less the center bias
    heads: np.ndarray  # the chance that a cell is on a head


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.reduce = nn.Sequential(nn.Linear(WIDTH, 64), nn.GELU())
        self.mix = nn.Sequential(nn.Conv2d(64, 64, 3, padding=1), nn.GELU())
        self.gaze = nn.Sequential(nn.Conv2d(64, _FINER**2, 3, padding=1), nn.PixelShuffle(_FINER))
        # A linear probe carries over from the marked heads, which are small, to large ones.
        self.heads = nn.Linear(WIDTH, 1)

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of gaze and of heads, for one photo's (row, column, feature)."""
        kept = functional.dropout(torch.ones(WIDTH), 0.3, self.training)
        reduced = self.reduce(features * kept).permute(2, 0, 1)[None]
        return self.gaze(reduced + self.mix(reduced))[0, 0], self.heads(features)[..., 0]


def label(photos: list[Photo], work: Path, random: np.random.Generator) -> list[Labels]:
    """Fit the teacher to the photos with gaze that are not held out, and label them all."""
    teacher = _fit([p for p in photos if p.gaze is not None and not p.held_out], work, random)
    labels = []
    with torch.inference_mode():
        for photo in tqdm(photos, "the teacher labels", disable=None):
            gaze, heads = teacher.eval()(_features(photo, work))
            labels.append(Labels(gaze.numpy(), heads.sigmoid().numpy()))
    return labels


def gaze_map(photo: Photo, size_wh: tuple[int, int]) -> np.ndarray:
    """People's own gaze on a photo of this size, at that size."""
    assert photo.gaze is not None
    return density((photo.gaze + 0.5) / size_wh, size_wh, _BLUR * max(size_wh))


def _fit(photos: list[Photo], work: Path, random: np.random.Generator) -> Teacher:
    teacher, truths = Teacher(), [_truth(photo, work) for photo in photos]
    order = np.concatenate([random.permutation(len(photos)) for _ in range(_EPOCHS)])
    optimizer = torch.optim.AdamW(teacher.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 1.5e-3, total_steps=len(order) // _BATCH + 1, pct_start=0.1
    )
    for count, index in enumerate(tqdm(order, "the teacher learns", disable=None), 1):
        gaze, heads = teacher(_features(photos[index], work))
        true_gaze, true_heads = truths[index]
        prior = torch.from_numpy(log_center_bias(tuple(gaze.shape), *PULL))
        loss = gaze_loss((gaze + prior)[None], true_gaze[None]).sum()
        if true_heads is not None:
            loss = loss + 10 * functional.binary_cross_entropy_with_logits(heads, true_heads)
        loss.backward()
        if count % _BATCH == 0:
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return teacher


def _features(photo: Photo, work: Path) -> torch.Tensor:
    return torch.from_numpy(np.load(features_file(photo.path, work))).float()


def _truth(photo: Photo, work: Path) -> tuple[torch.Tensor, torch.Tensor | None]:
    rows, columns, _ = np.load(features_file(photo.path, work), mmap_mode="r").shape
    height, width = photo.read().shape[:2]
    gaze = resampled(gaze_map(photo, (width, height)), (_FINER * rows, _FINER * columns))
    if photo.heads is None:
        return torch.from_numpy(gaze), None
    heads = np.zeros((height, width), np.float32)
    for x, y, across, down in photo.heads:
        cv2.ellipse(heads, ((x + across / 2, y + down / 2), (across, down), 0), 1, -1)
    return torch.from_numpy(gaze), torch.from_numpy(resampled(heads, (rows, columns)))
