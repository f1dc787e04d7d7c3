"""Files that a run writes. The extension picks the format, and loads only what that needs."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from foveate.outputs.paths import check_output

if TYPE_CHECKING:
    from foveate.loop import Sink
    from foveate.sources.source import Source

__all__ = ["check_format", "check_output", "open_output"]

Role = Literal["output", "data", "maps"]  # the overlay, the foci, the saliency maps

VIDEO = (".mp4", ".mkv", ".webm", ".mov", ".gif")
PICTURE = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
SUFFIXES: dict[Role, tuple[str, ...]] = {
    "output": (*VIDEO, *PICTURE, ".mcap"),
    "data": (".jsonl", ".ndjson", ".csv"),
    "maps": (*VIDEO, *PICTURE, ".npy"),
}
_NUMBER = re.compile(r"%(0\d)?d(?=[^/\\]*$)")  # in the file's name, as in frame-%05d.png


def check_format(role: Role, path: str) -> None:
    if role == "data" and not Path(path).suffix:  # standard output, a pipe or a device
        return
    if Path(path).suffix.lower() not in SUFFIXES[role]:
        raise ValueError(
            f"cannot tell how to write {path}: end --{role} in one of {' '.join(SUFFIXES[role])}"
        )


def open_output(
    role: Role,
    path: str,
    source: Source,
    *,
    layout: str = "overlay",
    force: bool = False,
    inputs: Iterable[object] = (),
) -> Sink:
    """A sink for a path that has been checked. Numbered pictures are checked as they come."""
    suffix = Path(path).suffix.lower()
    if role == "data":
        from foveate.outputs.data import CsvOutput, JsonLinesOutput

        return CsvOutput(path) if suffix == ".csv" else JsonLinesOutput(path)
    if suffix == ".npy":
        from foveate.outputs.arrays import ArrayOutput

        return ArrayOutput(path)
    if suffix == ".mcap":
        from foveate.outputs.mcap import McapOutput

        return McapOutput(path)

    from foveate.outputs import pictures

    render = pictures.gray_map if role == "maps" else pictures.overlay(layout)
    if suffix in VIDEO:
        from foveate.outputs.video import VideoOutput

        return VideoOutput(path, source, render, sound=role == "output")
    if source.still:
        return pictures.PictureOutput(lambda index: path, render)
    if not _NUMBER.search(path):
        raise ValueError(
            f"{path} can hold only one picture: write a video, such as out.mp4, "
            f"or numbered pictures, such as out-%05d{suffix}"
        )

    def numbered(index: int) -> str:
        name = _NUMBER.sub(lambda number: number[0] % index, path)
        check_output(name, force, inputs)
        return name

    return pictures.PictureOutput(numbered, render)
