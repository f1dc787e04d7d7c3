"""What a summary holds. Times are seconds, and pictures are paths within its folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

type Box = tuple[int, int, int, int]  # x, y, width, height

CAUSES = MOVED, APPEARED, VANISHED, UNFAMILIAR, MATCHED = (
    "moved",
    "appeared",
    "vanished",
    "unfamiliar",
    "matched",
)


class Shot(NamedTuple):
    start: float
    end: float  # the next one's start
    frame: int  # the number of its first frame
    time: float  # of the typical frame
    picture: str  # that frame, under the shot's heat map


class Event(NamedTuple):
    start: float
    end: float
    cause: str
    target: str | None  # the name of the one that matched
    time: float  # of the frame that shows it best
    box: Box  # in that frame
    picture: str


class Thumbnail(NamedTuple):
    time: float
    picture: str


class RegionShare(NamedTuple):
    name: str
    box: Box
    share: float  # of all predicted attention
    area: float  # its share of the frame, which is what chance would give it


@dataclass(frozen=True)
class Report:
    source: str
    size_wh: tuple[int, int]
    frames: int
    start: float
    end: float
    heat: str  # a typical frame, under the heat map of the whole
    shots: list[Shot]
    events: list[Event]
    thumbnails: list[Thumbnail]  # the best first
    regions: list[RegionShare]
    incomplete: str | None  # why it covers less than the input, if it does
    folder: Path
