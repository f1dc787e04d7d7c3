"""A summary as data: a CSV file for each list, and all of them in one JSON file."""

import json
from typing import Any

from foveate.outputs.data import csv_text
from foveate.summarizing import folder as names
from foveate.summarizing.folder import Folder
from foveate.summarizing.report import Event, RegionShare, Report, Shot

VERSION = 1  # goes up when a field changes its meaning or leaves, but not when one is added
_BOX = "box_x", "box_y", "box_width", "box_height"


def write(report: Report, folder: Folder) -> None:
    for name, fields, records in (
        (names.EVENTS, Event._fields, report.events),
        (names.SHOTS, Shot._fields, report.shots),
        (names.REGIONS, RegionShare._fields, report.regions),
    ):
        header = [part for field in fields for part in (_BOX if field == "box" else [field])]
        rows = (_flat(_plain(record)) for record in records)
        folder.write(name, csv_text([header, *rows]))
    about = {key: _plain(value) for key, value in vars(report).items() if key != "folder"}
    about["size"] = about.pop("size_wh")
    folder.write(names.SUMMARY, json.dumps({"version": VERSION, **about}, indent=1) + "\n")


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {key: _plain(item) for key, item in value._asdict().items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


def _flat(record: dict[str, Any]) -> list[object]:
    return [part for key, value in record.items() for part in (value if key == "box" else [value])]
