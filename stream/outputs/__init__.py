"""Files that a run writes. The extension picks the format, and loads only what that needs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from foveate.outputs import numbered
from foveate.outputs.paths import check_output, check_outputs
from foveate.outputs.replacement import Replacement

if TYPE_CHECKING:
    from foveate.loop import Sink
    from foveate.models.frame import Frame, Size
    from foveate.models.result import Result
    from foveate.sources.source import Source

__all__ = ["Replacement", "check_format", "check_output", "check_outputs", "open_output"]

# The overlay, the foci, the maps and their densities; the crops and their boxes; and a folder.
Role = Literal["output", "data", "maps", "density", "reframed", "crops", "summary"]
RESULT_ROLES: tuple[Role, ...] = "output", "maps", "density", "data"
CROP_ROLES: tuple[Role, ...] = "reframed", "crops"

VIDEO = (".mp4", ".mkv", ".webm", ".mov", ".gif")
PICTURE = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
SUFFIXES: dict[Role, tuple[str, ...]] = {
    "output": (*VIDEO, *PICTURE, ".mcap"),
    "data": (".jsonl", ".ndjson", ".csv"),
    "maps": (*VIDEO, *PICTURE, ".npy"),
    "density": (".npy",),
    "reframed": (*VIDEO, *PICTURE),
}


def check_format(role: Role, path: str) -> None:
    role = "data" if role == "crops" else role
    if role == "data" and not Path(path).suffix:  # standard output, a pipe or a device
        return
    if Path(path).suffix.lower() not in SUFFIXES[role]:
        flag = "output" if role == "reframed" else role
        raise ValueError(
            f"cannot tell how to write {path}: end --{flag} in one of {' '.join(SUFFIXES[role])}"
        )


def is_numbered(path: str) -> bool:
    return Path(path).suffix.lower() in PICTURE and numbered.is_pattern(path)


def open_output(
    role: Role,
    path: str,
    source: Source,
    replacement: Replacement,
    *,
    layout: str = "overlay",
    size_wh: Size | None = None,
) -> Sink[Any]:
    """A sink for a path that has been checked. No file is touched before the first result.

    Those of `CROP_ROLES` take a `Crop` in its place, and scale it to `size_wh`.
    """

    def sink_for(name: Callable[[int], str]) -> Sink[Any]:
        if role in CROP_ROLES:
            return _crop_sink(role, path, source, size_wh, name)
        return _sink(role, path, source, layout, name)

    if is_numbered(path) and not source.still:

        def retire_all() -> None:
            for frame in numbered.earlier_run(path):
                replacement.retire(frame)

        def name(index: int) -> str:
            replacement.begin(file := numbered.name(path, index))
            return file

        return _Prepared(sink_for(name), retire_all)
    if Path(path).suffix.lower() in PICTURE and not source.still:
        raise ValueError(
            f"{path} can hold only one picture: write a video, such as out.mp4, "
            f"or numbered pictures, such as out-%05d{Path(path).suffix.lower()}"
        )
    sink = sink_for(lambda index: path)
    return sink if path == "-" else _Prepared(sink, partial(replacement.begin, path))


class _Prepared:
    """A sink that makes a call before its first result."""

    def __init__(self, sink: Sink, prepare: Callable[[], None]) -> None:
        self._sink = sink
        self._prepare: Callable[[], None] | None = prepare

    def write(self, frame: Frame, result: Result) -> None:
        if self._prepare:
            self._prepare()
            self._prepare = None
        self._sink.write(frame, result)

    def close(self) -> None:
        self._sink.close()


def _sink(role: Role, path: str, source: Source, layout: str, name: Callable[[int], str]) -> Sink:
    suffix = Path(path).suffix.lower()
    if role == "data":
        from foveate.outputs.data import CsvOutput, JsonLinesOutput

        return CsvOutput(path) if suffix == ".csv" else JsonLinesOutput(path)
    if suffix == ".npy":
        from foveate.outputs.arrays import ArrayOutput, DensityOutput

        return DensityOutput(path, still=source.still) if role == "density" else ArrayOutput(path)
    if suffix == ".mcap":
        from foveate.outputs.mcap import McapOutput

        return McapOutput(path)

    from foveate.outputs import pictures

    render = pictures.gray_map if role == "maps" else pictures.overlay(layout)
    if suffix in VIDEO:
        from foveate.outputs.video import VideoOutput

        return VideoOutput(path, source, render, sound=role == "output")
    return pictures.PictureOutput(name, render)


def _crop_sink(
    role: Role, path: str, source: Source, size_wh: Size | None, name: Callable[[int], str]
) -> Sink[Any]:
    from foveate.outputs.data import CropOutput

    if role == "crops":
        return CropOutput(path)

    from foveate.outputs.cropping import Cropper
    from foveate.outputs.pictures import PictureOutput
    from foveate.outputs.video import VideoOutput

    cropper, suffix = Cropper(size_wh), Path(path).suffix.lower()
    if suffix in VIDEO:
        return VideoOutput(
            path, source, cropper.picture if suffix == ".gif" else cropper.for_encoder
        )
    return PictureOutput(name, cropper.picture)
