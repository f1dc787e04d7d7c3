"""What every source of frames looks like."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

from foveate.models.frame import Frame

if TYPE_CHECKING:
    pass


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
