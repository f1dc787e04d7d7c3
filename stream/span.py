"""The part of a recording that is wanted."""

import math

_SLACK = 1e-6  # seconds: a frame at 0.3 is not before a start of 0.1 + 0.2


class Span:
    """From `start` up to, but not including, `end`, in seconds since the first frame."""

    def __init__(self, start: float | None = None, end: float | None = None) -> None:
        self.start = start or 0.0
        self.end = math.inf if end is None else end
        if not 0 <= self.start < self.end:
            raise ValueError(
                f"the span from {self.start:g} s to {self.end:g} s is empty: "
                "the start must be 0 or more, and the end later"
            )

    @property
    def whole(self) -> bool:
        return self.start == 0 and self.end == math.inf

    def begun(self, time: float) -> bool:
        return time >= self.start - _SLACK

    def over(self, time: float) -> bool:
        return time >= self.end - _SLACK

    def __contains__(self, time: float) -> bool:
        return self.begun(time) and not self.over(time)

    def missed(self, name: str) -> ValueError:
        until = "on" if self.end == math.inf else f"to {self.end:g} s"
        return ValueError(f"{name} has no frame from {self.start:g} s {until}: start earlier")
