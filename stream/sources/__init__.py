"""Sources of frames. Each kind loads its own libraries, and only when it is opened."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from foveate.sources import urls
from foveate.sources.names import PICTURE_SUFFIXES, STANDARD, is_url, local_path
from foveate.span import Span

if TYPE_CHECKING:
    from foveate.sources.source import Source

SLOWEST, FASTEST = 1e-5, 1e6  # frames a second: from one a day, to what the data's times resolve

if sys.platform == "win32":
    # With these, Media Foundation takes seconds over each open and each setting of a camera.
    # OpenCV may read the variable as it loads, so it is set here and not beside the camera.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")


def open(
    source: int | str | os.PathLike[str],
    *,
    start: float | None = None,
    end: float | None = None,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    live: bool | None = None,
    topic: str | None = None,
    fixed_frame: str | None = None,
    trust: str | None = None,
) -> Source:
    """Open a video, a picture, a folder of frames, a bag, a URL, or a camera by index or path.

    `start` and `end` pick a span of a recording, in seconds. `fps` is the rate of frames that
    have no times, or the rate to ask of a camera, as `size` is the width and height. `live` says
    whether a URL is a stream, where its duration misleads, and `trust` is the SHA-256 fingerprint
    of a certificate to accept from it. `topic` picks a bag's image topic, and `fixed_frame` the
    frame of its TF tree that poses are relative to. "-" is standard input.
    An option that does not apply to the source is refused, and never ignored.
    """
    options: dict[str, object] = {"start": start, "end": end, "fps": fps, "size": size}
    options |= {"live": live, "topic": topic, "fixed-frame": fixed_frame, "trust": trust}

    def only(kind: str, *allowed: str) -> None:
        for option, value in options.items():
            if value is not None and option not in allowed:
                raise ValueError(f"--{option} does not apply to {kind}: leave it out")

    if not isinstance(source, int | str | os.PathLike):
        raise TypeError(
            f"a source is a path, a URL or a camera's index, not {type(source).__name__}"
        )
    if fps is not None and not SLOWEST <= fps <= FASTEST:
        raise ValueError(
            f"fps must be a positive number from {SLOWEST:.5f} to {FASTEST:.0f}, not {fps}"
        )

    if (device := _camera(source)) is not None:
        from foveate.sources.device import CameraSource

        only("a camera", "fps", "size", "live")
        return CameraSource(device, size=size, fps=fps)

    assert not isinstance(source, int)
    span, path = Span(start, end), local_path(source)
    if source == STANDARD:
        from foveate.sources.video import open_standard_input

        only("standard input", "start", "end", "fps")
        return open_standard_input(span, fps)

    if path is None or (is_url(source) and live is not None):
        from foveate.sources.network import open_url

        only("a URL", "start", "end", "live", "trust")
        return open_url(str(source), live=live, span=span, trust=trust)

    if source == "" or not os.path.exists(path):  # noqa: PTH110 (a URL may be too long a name)
        if (shown := urls.redact_word(os.fspath(source))) != os.fspath(source):
            raise FileNotFoundError(
                f"there is no file or folder named '{shown}': "
                "a URL starts with rtsp://, http:// or https://"
            )
        raise FileNotFoundError(f"there is no file or folder named '{source}': check the path")

    from foveate.sources import bag, pictures, sequences

    if bag.is_bag(path):
        only("a bag", "start", "end", "topic", "fixed-frame")
        return bag.BagSource(path, topic=topic, fixed_frame=fixed_frame, start=start, end=end)
    if path.is_dir():
        only("a folder of frames", "start", "end", "fps")
        return sequences.Pages.of_folder(path, fps=fps, span=span)
    if pictures.is_still(path):
        only("a picture")
        return pictures.PictureFile(path)
    if path.suffix.lower() in pictures.PAGED:
        only("a picture of many pages", "start", "end", "fps")
        return sequences.Pages(path, [path], fps=fps, span=span)
    if path.suffix.lower() in PICTURE_SUFFIXES:
        only("an animation", "start", "end")
        return sequences.Animation(path, span)

    from foveate.sources.video import open_video

    only("a video file", "start", "end", "fps")
    return open_video(path, span, fps)


def _camera(source: int | str | os.PathLike[str]) -> int | str | None:
    """The index or device path that `source` names, if any. A file named 0 is written ./0."""
    if isinstance(source, int) or (isinstance(source, str) and source.isdecimal()):
        return int(source)
    name = os.fspath(source)
    named_like_one = name.startswith(("/dev/video", "/dev/v4l/"))  # even if it is unplugged
    return name if named_like_one or Path(name).is_char_device() else None
