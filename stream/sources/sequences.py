"""Pictures as the frames of a video: a folder of them, a TIFF's pages, or an animation."""

import contextlib
import itertools
import logging
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from foveate.models.frame import Frame
from foveate.sources.levels import Levels
from foveate.sources.pictures import (
    DEFAULT_FPS,
    PAGED,
    list_pictures,
    open_picture,
    pages,
    reading,
    to_bgr,
)
from foveate.sources.source import Shown, Source
from foveate.span import Span

log = logging.getLogger("foveate")

_NO_DELAY = 100  # milliseconds that a browser shows a frame which states none


class _Page(NamedTuple):
    path: Path
    number: int


class Pages(Source):
    """Pictures at an even rate. A damaged one is skipped, and counted."""

    def __init__(self, name: Path, paths: list[Path], *, fps: float | None, span: Span) -> None:
        self.name = str(name)
        if fps is None:
            fps = DEFAULT_FPS
            log.info("Reading %s as frames, %g a second; --fps sets the rate", name, fps)
        every = (_Page(path, number) for path in paths for number in _numbers(path))
        self._times = {page: i / fps for i, page in enumerate(every) if i / fps in span}
        if not self._times:
            raise span.missed(self.name)
        self.rate, self.length = fps, len(self._times)

    @classmethod
    def of_folder(cls, folder: Path, *, fps: float | None, span: Span) -> Self:
        if not (paths := list_pictures(folder)):
            raise ValueError(f"{folder} holds no pictures: for a folder of videos, use `batch`")
        return cls(folder, paths, fps=fps, span=span)

    def __iter__(self) -> Iterator[Frame]:
        self.damaged, levels, indices = 0, Levels(), itertools.count()
        for path, own in itertools.groupby(self._times, lambda page: page.path):
            with contextlib.ExitStack() as stack:
                picture = None
                for page in own:
                    index = next(indices)
                    try:
                        picture = picture or stack.enter_context(open_picture(path))
                        with reading(path):
                            picture.seek(page.number)
                            image = to_bgr(picture, levels)
                    except (OSError, ValueError) as error:
                        self.damaged += 1
                        log.warning("Skipped a frame: %s", error)
                    else:
                        yield Frame(image, self._times[page], index)
        if self.damaged == len(self._times):
            raise ValueError(f"none of the pictures in {self.name} can be read")
        self._judge_damage(self.damaged, len(self._times) - self.damaged)


def _numbers(path: Path) -> list[int]:
    with contextlib.suppress(OSError, ValueError):  # it is counted when its turn comes
        if path.suffix.lower() in PAGED:
            return pages(path)
    return [0]


class Animation(Source):
    """An animated PNG, WebP or AVIF, played once, with each frame at its own time."""

    def __init__(self, path: Path, span: Span) -> None:
        self.name, self._path, self._span = str(path), path, span
        self._numbers = pages(path)
        self.length = len(self._numbers) if span.whole else None
        with contextlib.closing(self._frames()) as frames:
            if next(frames, None) is None:
                raise ValueError(self.ended_early) if self.ended_early else span.missed(self.name)

    def __iter__(self) -> Iterator[Frame]:
        return self._frames()

    def _frames(self) -> Generator[Frame]:
        elapsed, levels, indices = 0.0, Levels(), itertools.count()  # milliseconds
        with open_picture(self._path) as picture:
            for number in self._numbers:
                if self._span.over(time := elapsed / 1000):
                    break
                try:
                    with reading(self._path):
                        picture.seek(number)
                        picture.load()  # WebP tells a frame's delay only then
                        image = to_bgr(picture, levels) if time in self._span else None
                except ValueError as error:  # each frame builds on the one before
                    self.ended_early = str(error)
                    break
                delay = picture.info.get("duration") or _NO_DELAY
                elapsed += delay
                self.rate = max(self.rate or 0, 1000 / delay)
                if image is not None:
                    self.last_shown = Shown(time, min(elapsed / 1000, self._span.end))
                    yield Frame(image, time, next(indices))
