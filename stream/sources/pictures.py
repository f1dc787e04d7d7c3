"""Picture files, as a browser shows them."""

import contextlib
import io
import os
import re
import warnings
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from foveate.models.frame import Frame
from foveate.sources import masks
from foveate.sources.levels import Levels
from foveate.sources.limits import LIMIT, check_size
from foveate.sources.names import PICTURE_SUFFIXES
from foveate.sources.source import Source

DEFAULT_FPS = 30.0
PAGED = (".tif", ".tiff")
_ANIMATED = (".apng", ".avif", ".png", ".webp")  # a JPEG's or HEIC's other pictures are no frames
_MANAGED = {"RGB": "RGB", "RGBA": "RGBA", "CMYK": "RGB"}  # the mode that each has in sRGB
_DARK = 64  # of 255: the upper byte of 14 bits
_DECIMAL = re.compile(r"(?<![\d.])\d+\.(\d+)(?![\d.])")


def read_picture(path: str | os.PathLike[str]) -> np.ndarray:
    """A picture file as upright sRGB in BGR uint8, and white where it is transparent."""
    path = Path(path).expanduser()
    with open_picture(path) as picture, reading(path):
        return to_bgr(picture, Levels())


def read_mask(path: str | os.PathLike[str]) -> np.ndarray:
    """True where a picture is painted: on black, or on a transparent ground."""
    path = Path(path).expanduser()
    with open_picture(path) as picture, reading(path):
        lossy = picture.format in ("JPEG", "MPO")
        if (levels := _deep_levels(picture)) is not None:
            return masks.painted(np.atleast_3d(np.nan_to_num(levels)).max(axis=2), lossy=lossy)
        rgba = np.asarray(ImageOps.exif_transpose(picture).convert("RGBA"))
    return masks.painted(rgba[..., :3].max(axis=2), rgba[..., 3], lossy=lossy)


def open_picture(path: Path) -> Image.Image:
    """The file in Pillow, with only its header read. Read the rest inside `reading`."""
    with path.open("rb") as file:  # a missing or forbidden file is not a damaged one
        if file.read(8).endswith(b"ftyp"):  # whatever its name: phones' HEIC often ends in .jpg
            import pillow_heif

            pillow_heif.register_heif_opener()
    with reading(path):
        picture = Image.open(path)
    with contextlib.ExitStack() as on_failure:
        check_size(str(path), *on_failure.enter_context(picture).size)
        on_failure.pop_all()
    return picture


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Tell in one line whatever Pillow finds wrong."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd EXIF, and of sizes within our own limit
            yield
    except Image.DecompressionBombError:
        raise ValueError(f"{path} is past {LIMIT}: scale it down first") from None
    except UnidentifiedImageError:
        raise ValueError(f"{path} is not a readable picture: save it as PNG or JPEG") from None
    # Each of Pillow's formats has its own way to tell of a broken file.
    except (OSError, SyntaxError, EOFError, ValueError, TypeError, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise ValueError(f"{path} is damaged ({cause}): copy or save it again") from None


def to_bgr(picture: Image.Image, levels: Levels) -> np.ndarray:
    """The frame at which an open file stands. `levels` is kept from one frame to the next."""
    if (deep := _deep_levels(picture)) is not None:
        shown = levels.window(deep).apply(deep)
        return shown if shown.ndim == 3 else cv2.cvtColor(shown, cv2.COLOR_GRAY2BGR)
    picture = _in_srgb(ImageOps.exif_transpose(picture))
    if picture.has_transparency_data:
        page = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(page, picture.convert("RGBA"))
    return cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)


def _deep_levels(picture: Image.Image) -> np.ndarray | None:
    """Upright gray or BGR, for a picture that Pillow's 8 bits would clip, or leave black."""
    if picture.mode.startswith(("I", "F")):
        return np.asarray(ImageOps.exif_transpose(picture))
    if picture.mode != "RGB" or picture.format not in ("PNG", "TIFF") or picture.tell():
        return None
    if np.max(picture.getextrema()) >= _DARK:
        return None
    data = np.fromfile(getattr(picture, "filename"), np.uint8)  # noqa: B009
    levels = cv2.imdecode(data, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    return levels if levels is not None and levels.dtype == np.uint16 else None


def _in_srgb(picture: Image.Image) -> Image.Image:
    """Phones save Display P3, whose numbers are duller than the colors that they stand for."""
    if not (profile := picture.info.get("icc_profile")) or picture.mode not in _MANAGED:
        return picture
    try:
        own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "srgb" in ImageCms.getProfileDescription(own).lower():
            return picture
        srgb, mode = ImageCms.createProfile("sRGB"), _MANAGED[picture.mode]
        return ImageCms.profileToProfile(picture, own, srgb, outputMode=mode) or picture
    except OSError, ImageCms.PyCMSError:  # a browser passes over a broken profile too
        return picture


def pages(path: Path) -> list[int]:
    """Which of a file's pictures are frames. A TIFF's smaller ones are previews of the first."""
    with open_picture(path) as picture, reading(path):
        count, size = getattr(picture, "n_frames", 1), picture.size
        if picture.format != "TIFF":
            return list(range(1 if picture.info.get("default_image") else 0, count))
        numbers = []
        for number in range(count):
            picture.seek(number)
            numbers += [number] * (picture.size == size)
        return numbers


def is_still(path: Path) -> bool:
    """Whether this is a picture of one frame, or a damaged one."""
    if path.suffix.lower() not in (*PAGED, *_ANIMATED) or not path.is_file():
        return path.suffix.lower() in PICTURE_SUFFIXES
    try:
        return len(pages(path)) < 2
    except OSError, ValueError:  # reading it will tell why
        return True


def list_pictures(folder: Path) -> list[Path]:
    """The pictures in a folder, with 2.png before 10.png. Hidden files are left out.

    1.25.png is a time, and comes before 1.5.png, unless a 1.10.png shows that both parts count.
    """
    shown = (path for path in folder.iterdir() if not path.name.startswith("."))
    paths = [path for path in shown if path.suffix.lower() in PICTURE_SUFFIXES]
    fractions = (digits for path in paths for digits in _DECIMAL.findall(path.stem))
    counting = any(len(digits) > 1 and digits.endswith("0") for digits in fractions)
    number = re.compile(r"(\d+)" if counting else r"((?<![\d.])\d+\.\d+(?![\d.])|\d+)")

    def natural(path: Path) -> tuple[list[Decimal | str], str]:
        parts = number.split(path.stem.casefold())
        return [Decimal(part) if i % 2 else part for i, part in enumerate(parts)], path.name

    return sorted(paths, key=natural)


class PictureFile(Source):
    still = True
    length = 1

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._image = read_picture(path)

    def __iter__(self) -> Iterator[Frame]:
        yield Frame(self._image, 0.0, 0)
