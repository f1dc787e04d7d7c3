"""Foci or crops as text: JSON Lines with a line a frame, or CSV with a row for each."""

import csv
import errno
import io
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from foveate.models.files import writing
from foveate.outputs.growing import GrowingFile
from foveate.outputs.records import Crop, record

if TYPE_CHECKING:
    from foveate.models.frame import Frame
    from foveate.models.result import Result

COLUMNS = (
    *("frame", "time", "found", "rank", "x", "y", "box_x", "box_y", "box_width", "box_height"),
    *("score", "cause", "id", "target", "ray_x", "ray_y", "ray_z", "pan", "tilt", "version"),
    *("cut", "strength"),  # new columns go last, so that the others keep their places
    *("world_ray_x", "world_ray_y", "world_ray_z", "world_pan", "world_tilt"),
)


class _TextOutput:
    """Nothing is held back, so a reader sees each line at once and a kill loses none."""

    def __init__(self, path: str) -> None:
        self._file = None if path == "-" else GrowingFile(path)

    def _put(self, text: str) -> None:
        if self._file:
            self._file.append(text.encode(errors="replace"))
            return
        with writing("standard output"):
            try:
                sys.stdout.write(text)
                sys.stdout.flush()
            except OSError as error:
                if error.errno == errno.EINVAL:  # how Windows reports a closed pipe
                    raise BrokenPipeError from error
                raise

    def close(self) -> None:
        if self._file:
            self._file.close()


class JsonLinesOutput(_TextOutput):
    def write(self, frame: Frame, result: Result) -> None:
        self._put(json.dumps(record(frame, result)) + "\n")


class CsvFile(_TextOutput):
    """The header goes out with the first rows."""

    def __init__(self, path: str, header: Iterable[str]) -> None:
        super().__init__(path)
        self._header = [header]

    def put_rows(self, rows: Iterable[Iterable[object]]) -> None:
        self._put(csv_text([*self._header, *rows]))
        self._header = []


class CsvOutput(CsvFile):
    def __init__(self, path: str) -> None:
        super().__init__(path, COLUMNS)

    def write(self, frame: Frame, result: Result) -> None:
        line = record(frame, result)
        self.put_rows(
            (
                *(line["frame"], line["time"], line["found"], rank, focus["x"], focus["y"]),
                *(*focus["box"], focus["score"], focus["cause"], focus["id"], focus["target"]),
                *(*focus.get("ray", [None] * 3), focus.get("pan"), focus.get("tilt")),
                *(line["version"], line["cut"], line["strength"]),
                *focus.get("world_ray", [None] * 3),
                *(focus.get("world_pan"), focus.get("world_tilt")),
            )
            for rank, focus in enumerate(line["foci"], 1)
        )


class CropOutput(_TextOutput):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._as_csv = Path(path).suffix.lower() == ".csv"
        self._header = [("frame", "time", "x", "y", "width", "height")]

    def write(self, frame: Frame, crop: Crop) -> None:
        self.put(crop)

    def put(self, crop: Crop) -> None:
        time = round(crop.time, 6)
        if self._as_csv:
            self._put(csv_text([*self._header, (crop.frame, time, *crop.box)]))
            self._header = []
        else:
            self._put(json.dumps({"frame": crop.frame, "time": time, "crop": crop.box}) + "\n")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue()


def cell(value: object) -> object:
    """A value for a CSV file. Text that a spreadsheet would run as a formula gets a quote."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
