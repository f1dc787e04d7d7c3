"""What every source of frames looks like."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple, Self

from foveate.models.frame import Frame


class Shown(NamedTuple):
    """When a frame is on screen, in seconds."""

    begins: float
    ends: float


class Source(ABC):
    """Frames to iterate over, once. A file waits for its consumer; a live source drops frames."""

    name: str  # safe to show and to store: never holds a password
    live = False
    still = False  # a single picture, which gets a scanpath
    rate: float | None = None  # frames a second, as claimed: a hint for encoders, never a clock
    length: int | None = None  # about how many frames to expect, for progress
    ends: float | None = None  # about the time of a recording's end, if it states one
    trouble: str | None = None  # why a live source is giving no frames
    dropped = 0  # live frames that a newer one replaced
    damaged = 0  # packets or messages that were skipped
    ended_early: str | None = None  # why the input stopped before its stated end
    last_shown: Shown | None = None  # a recording's last frame, once that is read: it may be held
    _spent = False  # whether a pass over it has come to the end

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None:  # noqa: B027 (a source may hold nothing)
        """Release the input. A live source may be closed from any thread, which ends iteration."""

    def _refuse_second_pass(self) -> None:
        if self._spent:
            raise ValueError(f"{self.name} has been read to its end: open it again to start over")

    def _judge_damage(self, lost: int, read: int) -> None:
        """A few bad frames are skipped, but a run over what little is left is no success."""
        if lost > read and not self.ended_early:
            self.ended_early = f"only {read} of {lost + read} frames can be read"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
