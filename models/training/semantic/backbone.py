"""The teacher's frozen features, which take about a second a photo and so are kept on disk."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModel

NAME = "facebook/dinov2-base"
LAYERS = (6, 9, 12)
WIDTH = 768 * len(LAYERS)
LAST_LAYER = slice(-768, None)
_PATCH = 14
# Patches a photo. The sets with small things get more; ImageNet's things are large.
_PATCHES = {"osie-train": 432, "crowd-train": 432}
_FEWER_PATCHES = 252
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def features_file(photo: Path, work: Path) -> Path:
    """Where a photo's features are kept, as float16 (row, column, WIDTH)."""
    return work / "features" / photo.parent.parent.name / f"{photo.stem}.npy"


@torch.inference_mode()
def extract(photos: Iterable[Path], work: Path) -> None:
    """Compute the features that are not there yet."""
    missing = [photo for photo in photos if not features_file(photo, work).exists()]
    if not missing:
        return
    model = AutoModel.from_pretrained(NAME).eval()
    for photo in tqdm(missing, "the teacher looks", disable=None):
        image = cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)
        assert image is not None
        patches = _PATCHES.get(photo.parent.parent.name, _FEWER_PATCHES)
        columns = round((patches * image.shape[1] / image.shape[0]) ** 0.5)
        rows = round(patches / columns)
        sized = cv2.resize(image, (columns * _PATCH, rows * _PATCH), interpolation=cv2.INTER_AREA)
        pixels = torch.from_numpy((sized / 255 - IMAGENET_MEAN) / IMAGENET_SPREAD).float()
        states = model(pixels.permute(2, 0, 1)[None], output_hidden_states=True).hidden_states
        tokens = torch.cat([model.layernorm(states[layer][0, 1:]) for layer in LAYERS], dim=1)
        file = features_file(photo, work)
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(".draft.npy")
        np.save(draft, tokens.reshape(rows, columns, WIDTH).half().numpy())
        draft.replace(file)
