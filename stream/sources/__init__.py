"""Sources of frames. Each kind loads its own libraries, and only when it is opened."""

import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from foveate.sources.names import PICTURE_SUFFIXES

if TYPE_CHECKING:
    from foveate.sources.source import Source

_URL = re.compile(r"\s*[a-zA-Z][a-zA-Z0-9+.-]+://")


def open(
    source: int | str | os.PathLike[str],
    *,
    start: float | None = None,
    end: float | None = None,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    live: bool | None = None,
    topic: str | None = None,
) -> Source:
    """Open a video, a picture, a folder of frames, a bag, a URL, or a camera by index or path.

    `start` and `end` pick a span of a recording, in seconds. `fps` is the rate of a folder, or
    the rate to ask of a camera, as `size` is the width and height. `live` says whether a URL is
    a stream, where its duration misleads. `topic` picks a bag's image topic. An option that does
    not apply to the source is refused, and never ignored.
    """
    options = {"start": start, "end": end, "fps": fps, "size": size, "live": live, "topic": topic}

    def only(kind: str, *allowed: str) -> None:
        for option, value in options.items():
            if value is not None and option not in allowed:
                raise ValueError(f"--{option} does not apply to {kind}: leave it out")

    if not isinstance(source, int | str | os.PathLike):
        raise TypeError(
            f"a source is a path, a URL or a camera's index, not {type(source).__name__}"
        )
    if fps is not None and not 0 < fps < math.inf:
        raise ValueError(f"fps must be a positive number, not {fps}")

    if isinstance(source, str) and _URL.match(source):
        from foveate.sources.network import open_url

        only("a URL", "start", "end", "live")
        return open_url(source, live=live, start=start, end=end)

    if (device := _camera(source)) is not None:
        from foveate.sources.device import CameraSource

        only("a camera", "fps", "size", "live")
        return CameraSource(device, size=size, fps=fps)

    from foveate.sources import bag, pictures
    from foveate.span import Span

    path = Path(str(source) if isinstance(source, int) else source).expanduser()
    if source == "" or not path.exists():
        raise FileNotFoundError(f"there is no file or folder named '{source}': check the path")
    if bag.is_bag(path):
        only("a bag", "start", "end", "topic")
        return bag.BagSource(path, topic=topic, start=start, end=end)
    if path.is_dir():
        only("a folder of frames", "start", "end", "fps")
        return pictures.PictureFolder(path, fps=fps, span=Span(start, end))
    if path.suffix.lower() in PICTURE_SUFFIXES:
        only("a picture")
        return pictures.PictureFile(path)

    from foveate.sources.video import open_video

    only("a video file", "start", "end")
    return open_video(path, start=start, end=end)


def _camera(source: int | str | os.PathLike[str]) -> int | str | None:
    """The index or device path that `source` names, if any. A file named 0 is written ./0."""
    if isinstance(source, int) or (isinstance(source, str) and source.isdecimal()):
        return int(source)
    name = os.fspath(source)
    named_like_one = name.startswith(("/dev/video", "/dev/v4l/"))  # even if it is unplugged
    return name if named_like_one or Path(name).is_char_device() else None
