"""Picture files as a source: one alone, or a folder of numbered frames."""

import logging
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from foveate.models.frame import Frame
from foveate.sources.limits import LIMIT, check_size
from foveate.sources.names import PICTURE_SUFFIXES
from foveate.sources.source import Source
from foveate.span import Span

log = logging.getLogger("foveate")

DEFAULT_FPS = 30.0


def read_picture(path: str | os.PathLike[str]) -> np.ndarray:
    """A picture file as a browser shows it: upright BGR uint8, and white where transparent."""
    return _to_bgr(_load(path))


def read_mask(path: str | os.PathLike[str]) -> np.ndarray:
    """True where a picture is painted: bright on black, or opaque on a transparent ground."""
    picture = _load(path)
    levels = np.asarray(picture.convert("RGBA"))[..., 3]
    if levels.min() == 255:
        levels = _to_bgr(picture).max(axis=2)
    return levels > levels.max() / 2  # takes masks of 0 and 1, and JPEG's ripples


def _load(path: str | os.PathLike[str]) -> Image.Image:
    with Path(path).expanduser().open("rb") as file:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of odd EXIF, and of sizes within our own limit
                picture = Image.open(file)
                check_size(str(path), *picture.size)
                picture.load()
                ImageOps.exif_transpose(picture, in_place=True)
            return picture
        except Image.DecompressionBombError:
            raise ValueError(f"{path} is past {LIMIT}: scale it down first") from None
        except UnidentifiedImageError:
            raise ValueError(f"{path} is not a readable picture: save it as PNG or JPEG") from None
        except (OSError, SyntaxError) as error:  # Pillow reports a broken PNG as a SyntaxError
            raise ValueError(f"{path} is damaged ({error}): copy or save it again") from None


def _to_bgr(picture: Image.Image) -> np.ndarray:
    if picture.mode.startswith(("I", "F")):  # deep gray, which Pillow would clip and not scale
        white = 1 if picture.mode == "F" else 65535
        levels = np.nan_to_num(np.asarray(picture, np.float32)).clip(0, white)
        return cv2.cvtColor(cv2.convertScaleAbs(levels, alpha=255 / white), cv2.COLOR_GRAY2BGR)
    if picture.has_transparency_data:
        page = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(page, picture.convert("RGBA"))
    return cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)


def list_pictures(folder: Path) -> list[Path]:
    """The pictures in a folder, with 2.png before 10.png. Hidden files are left out."""

    def natural(path: Path) -> tuple[list[int | str], str]:
        parts = re.split(r"(\d+)", path.name.casefold())
        return [int(part) if i % 2 else part for i, part in enumerate(parts)], path.name

    shown = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted((path for path in shown if path.suffix.lower() in PICTURE_SUFFIXES), key=natural)


class PictureFile(Source):
    still = True
    length = 1

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._image = read_picture(path)

    def __iter__(self) -> Iterator[Frame]:
        yield Frame(self._image, 0.0, 0)


class PictureFolder(Source):
    """A folder's pictures as the frames of a video. A damaged one is skipped, and counted."""

    def __init__(self, folder: Path, *, fps: float | None, span: Span) -> None:
        self.name = str(folder)
        paths = list_pictures(folder)
        if not paths:
            raise ValueError(f"{folder} holds no pictures: for a folder of videos, use `batch`")
        if fps is None:
            fps = DEFAULT_FPS
            log.info("Reading %s as frames, %g a second; --fps sets the rate", folder, fps)
        self._frames = [(i / fps, path) for i, path in enumerate(paths) if i / fps in span]
        if not self._frames:
            raise span.missed(self.name)
        self.rate, self.length = fps, len(self._frames)

    def __iter__(self) -> Iterator[Frame]:
        for index, (time, path) in enumerate(self._frames):
            try:
                image = read_picture(path)
            except (OSError, ValueError) as error:
                self.damaged += 1
                log.warning("Skipped a frame: %s", error)
            else:
                yield Frame(image, time, index)
        if self.damaged == self.length:
            raise ValueError(f"none of the pictures in {self.name} can be read")
