"""The gaze data on disk, and the loss that every net is fitted to it with."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

if TYPE_CHECKING:
    import torch

_HELD_OUT = 10  # one photo in so many is kept from the network, to learn how far to trust it


class Photo(NamedTuple):
    path: Path
    gaze: np.ndarray | None  # rows of x, y in pixels
    heads: np.ndarray | None  # rows of x, y, width, height; None where nobody has marked them
    held_out: bool

    def read(self) -> np.ndarray:
        if (image := cv2.imread(self.path)) is None:
            raise FileNotFoundError(f"cannot read {self.path}")
        return image


class Clip(NamedTuple):
    path: Path
    gaze: np.ndarray  # rows of frame, x, y

    def read(self) -> tuple[float, list[np.ndarray]]:
        """Its rate and its frames."""
        capture, frames = cv2.VideoCapture(self.path), []
        while (image := capture.read()[1]) is not None:
            frames.append(image)
        return capture.get(cv2.CAP_PROP_FPS), frames

    def near(self, index: int, frames: float) -> np.ndarray:
        """The gaze within so many frames of one."""
        return self.gaze[np.abs(self.gaze[:, 0] - index) <= frames, 1:]


def clip_gaze(data: Path) -> list[Clip]:
    """The clips of `clips/*-train`."""
    return [
        Clip(folder / "clips" / name, rows)
        for folder in training_sets(data, "clips")
        for name, rows in table(folder / "fixations.csv", "clip", ("frame", "x", "y")).items()
    ]


def photos(data: Path) -> list[Photo]:
    """Those of `stills/*-train`, then those of `stills/unlabelled`. No other split is read."""
    found = []
    for folder in [*training_sets(data, "stills"), data / "stills/unlabelled"]:
        gaze = table(folder / "fixations.csv", "image", ("x", "y"))
        heads = table(folder / "faces.csv", "image", ("x", "y", "width", "height"))
        for number, path in enumerate(sorted(folder.glob("images/*"))):
            held_out = path.name in gaze and number % _HELD_OUT == 0
            found.append(Photo(path, gaze.get(path.name), heads.get(path.name), held_out))
    return found


def training_sets(data: Path, kind: str) -> list[Path]:
    if not (folders := sorted(data.glob(f"{kind}/*-train"))):
        raise SystemExit(f"{data} must hold {kind}/*-train")
    return folders


def table(file: Path, key: str, columns: tuple[str, ...]) -> dict[str, np.ndarray]:
    """A CSV file's rows, grouped by one column. A file that is not there has none."""
    grouped = defaultdict(list)
    if file.exists():
        with file.open(newline="", encoding="utf-8") as lines:
            for row in csv.DictReader(lines):
                grouped[row[key]].append([float(row[column]) for column in columns])
    return {name: np.array(rows) for name, rows in sorted(grouped.items())}


def density(points: np.ndarray, size_wh: tuple[int, int], sigma: float) -> np.ndarray:
    """Points, as fractions of a map of this size, under a Gaussian of `sigma` of its cells."""
    x, y = points.T
    counts = np.histogram2d(y, x, size_wh[::-1], [(0, 1)] * 2)[0].astype(np.float32)
    return cv2.GaussianBlur(counts, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)


def tone_curve(random: np.random.Generator) -> np.ndarray:
    """A look-up table for another exposure, gamma and white balance."""
    gains = random.normal(1, 0.04, 3) * random.uniform(0.65, 1.15)
    curve = 255 * gains * np.linspace(0, 1, 256)[:, None, None] ** random.lognormal(0, 0.2)
    return curve.clip(0, 255).astype(np.uint8)


def gaze_loss(logits: torch.Tensor, gaze: torch.Tensor, peaks: float = 2.0) -> torch.Tensor:
    """Cross-entropy, which orders the whole map, less correlation, which shapes its peaks.

    There is one value for each map of the batch.
    """
    import torch

    log_density, gaze = logits.flatten(1).log_softmax(1), gaze.flatten(1)
    gaze = gaze / gaze.sum(1, keepdim=True)
    even = 1 / gaze.shape[1]
    correlation = torch.cosine_similarity(log_density.exp() - even, gaze - even)
    return -(gaze * log_density).sum(1) - peaks * correlation
