"""The sink that watches a recording, and writes its summary."""

import contextlib
import math
from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.models.selection.ignore import IgnoreMask
from foveate.outputs import numbered
from foveate.outputs.data import CsvFile
from foveate.outputs.pictures import write_picture
from foveate.overlay.marks import draw_box
from foveate.summarizing import folder as names
from foveate.summarizing import regions, tables
from foveate.summarizing.difference import same_scene
from foveate.summarizing.events import Events
from foveate.summarizing.folder import Folder
from foveate.summarizing.heat import Heat, reduced, shares
from foveate.summarizing.page import page
from foveate.summarizing.report import Box, RegionShare, Report, Shot, Thumbnail
from foveate.summarizing.thumbnails import Thumbnails
from foveate.summarizing.timeline import Timeline

if TYPE_CHECKING:
    from foveate.sources.source import Source

_VIEW_EVERY = 0.3  # seconds between the frames that may become a picture
_THUMBNAIL = 1280  # pixels on the long side, at most
_ROWS = 100  # of the timeline, that are written at once
_GLOW = 3  # the power of its strength by which a frame counts in a heat map


class Summarizer:
    """Pictures go to the folder as they are chosen, so only the lists grow with the recording."""

    def __init__(
        self, folder: Folder, source: Source, boxes: dict[str, Box], ignore: np.ndarray | None
    ) -> None:
        self._folder, self._source, self._boxes = folder, source, boxes
        mask = None if ignore is None else IgnoreMask(ignore)
        self._events = Events(self._keep_event, mask, still=source.still)
        self._whole, self._thumbnails = Heat(), Thumbnails()
        self._shots: list[Shot] = []
        self._pictures = Counter[str]()
        self._frames = 0
        self._table: CsvFile | None = None
        self._rows: list[tuple] = []
        self._last: Frame
        self._viewed: float
        self._glow: np.ndarray  # the last frame's part in the heat maps, for each second
        self._shares: np.ndarray  # and its shares: of each region, then of the whole frame

    def write(self, frame: Frame, result: Result) -> None:
        if not self._frames:
            self._begin(frame)
        else:
            self._count_last(frame.time - self._last.time)
            if result.cut and not same_scene(self._last, frame):
                self._end_shot(frame.time)
                self._begin_shot(frame)
        self._last, self._frames = frame, self._frames + 1
        mass = result.saliency / (result.saliency.sum() or 1)
        # An empty road has as much mass as a car, and would bury the cars under its specks.
        self._glow = mass * result.strength**_GLOW
        self._shares = shares(mass, (*self._boxes.values(), (0, 0, *self._size_wh)), self._size_wh)
        if self._events.see(frame, result) and frame.time - self._viewed >= _VIEW_EVERY:
            self._viewed = frame.time
            self._heat.offer(frame)
            self._whole.offer(frame)
            self._thumbnails.offer(frame, result, self._events.moving, len(self._shots))
        values = [result.strength, *self._shares[:-1].tolist()]
        self._timeline.add(frame.time, values)
        place = frame.index, round(frame.time, 6), len(self._shots) + 1
        self._rows.append((*place, *(round(value, 4) for value in values)))
        if len(self._rows) == _ROWS:
            self._write_rows()

    def close(self) -> None:
        if self._table:
            with contextlib.closing(self._table):
                self._write_rows()

    def finish(self, incomplete: str | None) -> Report:
        """Write the page and its tables, once there has been a frame."""
        step = 1 / (self._source.rate or 30)
        self._count_last(step)
        end = self._last.time + (0 if self._source.still else step)
        self._end_shot(end)
        overall = (self._seconds[:-1] / (self._seconds[-1] or 1)).tolist()
        report = Report(
            source=names.title(self._source.name),
            size_wh=self._size_wh,
            frames=self._frames,
            start=self._shots[0].start,
            end=end,
            heat=self._save(names.HEAT, self._whole.drawn()[1]),
            shots=self._shots,
            events=sorted(self._events.found, key=lambda event: (event.start, event.end)),
            thumbnails=[
                Thumbnail(frame.time, self._save(names.THUMBNAIL, reduced(frame, _THUMBNAIL)))
                for frame in self._thumbnails.chosen()
            ],
            regions=[
                RegionShare(name, box, share, regions.area(box, self._size_wh))
                for (name, box), share in zip(self._boxes.items(), overall, strict=True)
            ],
            incomplete=incomplete,
            folder=self._folder.path,
        )
        tables.write(report, self._folder)
        self._folder.write(names.PAGE, page(report, self._timeline))
        return report

    def _begin(self, frame: Frame) -> None:
        self._size_wh, self._boxes = frame.size_wh, regions.within(self._boxes, frame.size_wh)
        self._seconds = np.zeros(1 + len(self._boxes))  # of attention, as in `_shares`
        self._timeline = Timeline(frame.time, 1 + len(self._boxes))
        columns = (f"share_{name}" for name in self._boxes)
        header = "frame", "time", "shot", "strength", *columns
        self._table = CsvFile(str(self._folder.begin(names.TIMELINE)), header)
        self._begin_shot(frame)

    def _begin_shot(self, frame: Frame) -> None:
        self._heat, self._viewed = Heat(), -math.inf
        self._start, self._first = frame.time, frame.index

    def _end_shot(self, time: float) -> None:
        assert self._heat.mass is not None
        self._whole.add(self._heat.mass)
        self._events.end_shot(time)
        typical, picture = self._heat.drawn()
        name = self._save(names.SHOT, picture)
        self._shots.append(Shot(self._start, time, self._first, typical, name))

    def _write_rows(self) -> None:
        assert self._table
        self._table.put_rows(self._rows)
        self._rows = []

    def _count_last(self, seconds: float) -> None:
        """A frame counts for as long as it is shown."""
        self._heat.add(self._glow * seconds)
        self._seconds += self._shares * seconds

    def _keep_event(self, frame: Frame, box: Box) -> str:
        picture = reduced(frame).copy()
        draw_box(picture, box, frame.size_wh)
        return self._save(names.EVENT, picture)

    def _save(self, pattern: str, picture: np.ndarray) -> str:
        self._pictures[pattern] += 1
        name = numbered.name(pattern, self._pictures[pattern])
        write_picture(self._folder.begin(name), picture)
        return name
