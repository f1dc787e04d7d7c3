"""What is drawn for an output, and pictures as files."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from foveate.models.files import write_whole
from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.overlay import draw
from foveate.threads import Behind

type Render[Answer = Result] = Callable[[Frame, Answer], np.ndarray]  # to BGR or gray uint8


def overlay(layout: str) -> Render:
    return lambda frame, result: draw(frame.image, result, layout=layout)


def gray_map(frame: Frame, result: Result) -> np.ndarray:
    """The saliency map at the frame's size, from black for 0 to white for 1."""
    return cv2.resize(cv2.convertScaleAbs(result.saliency, alpha=255), frame.size_wh)


class PictureOutput[Answer]:
    """A picture for each frame, in the file that `name` gives for the frame's index."""

    def __init__(self, name: Callable[[int], str], render: Render[Answer]) -> None:
        self._name, self._render = name, render
        self._behind = Behind()

    def write(self, frame: Frame, result: Answer) -> None:
        self._behind.call(self._save, Path(self._name(frame.index)), frame, result)

    def close(self) -> None:
        self._behind.finish()

    def _save(self, path: Path, frame: Frame, result: Answer) -> None:
        write_picture(path, self._render(frame, result))


def write_picture(path: Path, picture: np.ndarray) -> None:
    encoded, data = cv2.imencode(path.suffix, picture)
    if not encoded:
        raise ValueError(f"cannot write {path}: the picture is too large for it, so use .png")
    write_whole(path, data.tobytes())
