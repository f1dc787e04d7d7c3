"""What every source of frames looks like."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

import numpy as np

from foveate.kernels.pictures import resize

if TYPE_CHECKING:
    from foveate.models.camera import Camera


class Frame:
    """One upright picture and its time. A decoder may subclass it to convert pixels on demand."""

    camera: Camera | None = None  # the intrinsics, where the source knows them

    def __init__(self, image: np.ndarray, time: float, index: int) -> None:
        self._image = image
        self.time = time  # seconds since the source's first frame
        self.index = index  # counts from 0, dropped frames included

    @property
    def image(self) -> np.ndarray:
        """BGR uint8, as a player shows it."""
        return self._image

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    def resized(self, size_wh: tuple[int, int]) -> np.ndarray:
        """The picture at another size, by the cheapest way that the source has."""
        return resize(self.image, size_wh)


class Source(ABC):
    """Frames to iterate over, once. A file waits for its consumer; a live source drops frames."""

    name: str  # safe to show and to store: never holds a password
    live = False
    still = False  # a single picture, which gets a scanpath
    rate: float | None = None  # frames a second, as claimed: a hint for encoders, never a clock
    length: int | None = None  # about how many frames to expect, for progress
    dropped = 0  # live frames that a newer one replaced
    damaged = 0  # packets or messages that were skipped
    ended_early: str | None = None  # why the input stopped before its stated end

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None:  # noqa: B027 (a source may hold nothing)
        """Release the input. A live source may be closed from any thread, which ends iteration."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
