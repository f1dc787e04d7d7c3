"""Fit the default model's blend: `python -m foveate.models.training.blend DATA`.

It uses the photos and clips that the network never saw, or it would trust the network too much.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize

from foveate.models import options
from foveate.models.attention import Attention
from foveate.models.catalog import BOTTOM_UP
from foveate.models.cue import Percept
from foveate.models.default.blend import BLEND, Shares, gaze, joined, with_change
from foveate.models.default.readout import STRIKING
from foveate.models.frame import Frame
from foveate.models.senses import Senses
from foveate.models.training.gaze import clip_gaze, density, gaze_loss, photos

type Sample = tuple[Percept, torch.Tensor, float]  # with its gaze and its weight

_SETTINGS = options.checked(Attention().settings)
_START = Shares(
    striking=0.2, meaning=1, surround=0.3, drop=0, change=1, pull_x=4, pull_y=5, resting=1
)
_FOR_PICTURES = "striking", "meaning", "surround", "pull_x", "pull_y"
_FOR_VIDEO = "meaning", "surround", "drop", "change", "pull_x", "pull_y", "resting"
_PEAKS = 10.0  # the weight of correlation: so few numbers need little help from cross-entropy
_BLUR = 0.5  # cells


def refit(data: Path) -> None:
    pictures = fit(list(_pictures(data)), _START._replace(change=0, resting=0), _FOR_PICTURES)
    # The readout has learned these few clips by heart. So they fit the network alone, and the
    # readout then gets the part of that share which it has in pictures.
    video = fit(list(_video(data)), _START._replace(striking=0), _FOR_VIDEO)
    striking, meaning = (
        round(video.meaning * share, 4) for share in (pictures.striking, pictures.meaning)
    )
    video = video._replace(striking=striking, meaning=meaning)
    fitted = {"pictures": pictures._asdict(), "video": video._asdict()}
    BLEND.write_text(json.dumps(fitted, indent=2) + "\n")


def fit(samples: list[Sample], start: Shares, free: tuple[str, ...]) -> Shares:
    """Improve the shares of these names."""

    def changed(values: np.ndarray) -> Shares:
        return start._replace(**dict(zip(free, values.round(4).tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        shares, total = changed(values), 0.0
        for seen, truth, weight in samples:
            logits, used = joined(seen, shares)
            predicted = torch.from_numpy(gaze(with_change(logits, seen, used), used, 1.0).gaze)
            total += weight * gaze_loss((predicted + 1e-9).log()[None], truth[None], _PEAKS).item()
        return total / sum(weight for *_, weight in samples)

    first, bounds = [getattr(start, name) for name in free], [(0, None)] * len(free)
    return changed(minimize(loss, first, bounds=bounds, options={"eps": 0.01, "maxiter": 12}).x)


def _pictures(data: Path) -> Iterator[Sample]:
    for photo in photos(data):
        if photo.held_out and photo.gaze is not None:
            frame = Frame(photo.read(), 0)
            seen, _ = Senses("default").perceive(frame, None, _SETTINGS, None, anew=True)
            yield seen, _gaze(photo.gaze, frame, seen), 1.0


def _video(data: Path) -> Iterator[Sample]:
    """About three frames a second. Each clip counts the same."""
    for clip in clip_gaze(data):
        (rate, images), senses = clip.read(), Senses("default")
        due = rate / 3
        for index, image in enumerate(images):
            frame = Frame(image, index / rate)
            seen, _ = senses.perceive(frame, frame.time, _SETTINGS, None, anew=not index)
            if due <= index and STRIKING in seen.features and len(clip.near(index, 1)):
                due = index + rate / 4
                yield seen, _gaze(clip.near(index, 1), frame, seen), rate / len(images)


def _gaze(points: np.ndarray, frame: Frame, seen: Percept) -> torch.Tensor:
    rows, columns = seen.maps[BOTTOM_UP].shape
    return torch.from_numpy(density((points + 0.5) / frame.size_wh, (columns, rows), _BLUR))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of gaze data")
    refit(parser.parse_args().data)
