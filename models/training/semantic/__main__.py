"""Fit the semantic network, then its blend: `python -m foveate.models.training.semantic DATA`.

It reads `stills/*-train`, `stills/unlabelled` and `clips/*-train`, and no other split. Run it again
to go on after an interruption.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from foveate.models.default.semantic import NETWORK
from foveate.models.training import blend
from foveate.models.training.gaze import photos
from foveate.models.training.semantic import backbone, student, teacher
from foveate.models.training.semantic.heads import heads
from foveate.models.training.semantic.mend import mended
from foveate.models.training.semantic.prune import pruned
from foveate.models.training.semantic.quantize import quantized
from foveate.models.training.semantic.views import Lesson, Views

_PICTURES, _TO_PRUNE, _TO_QUANTIZE = 8000, 200, 40  # views, for making the student quick


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of gaze data")
    parser.add_argument("--work", type=Path, default=Path("build/semantic"), help="takes 6 GB")
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_flush_denormal(True)  # they would slow the last steps down

    def seeded() -> np.random.Generator:
        torch.manual_seed(args.seed)
        return np.random.default_rng(args.seed)

    every = photos(args.data)
    backbone.extract([photo.path for photo in every], args.work)
    labels = teacher.label(every, args.work, seeded())
    watched: list[Lesson] = []
    others: list[Lesson] = []
    for photo, label, marked in zip(every, labels, heads(every, labels, args.work), strict=True):
        if not photo.held_out:
            (others if photo.gaze is None else watched).append(Lesson.of(photo, label, marked))
    views, net = Views(watched, others, seeded()), student.Student()
    student.fit(net, views, args.steps, args.work / "student.pt")
    whole, pictures = net.to_onnx(), [views.draw().image for _ in range(_PICTURES)]
    slim = mended(pruned(whole, pictures[:_TO_PRUNE]), whole, pictures, args.steps // 2)
    NETWORK.write_bytes(quantized(slim, pictures[:_TO_QUANTIZE]))
    blend.refit(args.data)


if __name__ == "__main__":
    main()
