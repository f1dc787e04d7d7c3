"""What the page's controls do to the attention."""

import itertools
import re
from typing import TYPE_CHECKING, Any

from foveate.models.memory import LiveMemory
from foveate.models.target import NAMES, Target
from foveate.sources.source import Frame

if TYPE_CHECKING:
    from foveate.models.attention import Attention

_PLAIN = ("model", "weight", "dwell", "inhibition")  # Attention checks these itself


class Controls:
    def __init__(self, attention: "Attention") -> None:
        self._attention = attention
        # A memory from a file comes back when the live one is switched off.
        self._stored = None if isinstance(attention.memory, LiveMemory) else attention.memory
        self._live = attention.memory if isinstance(attention.memory, LiveMemory) else None
        self._lessons = itertools.count(1)

    def state(self) -> dict[str, Any]:
        return {name: getattr(self._attention, name) for name in _PLAIN} | {
            "memory": isinstance(self._attention.memory, LiveMemory),
            "targets": [target.name for target in self._attention.target],
            "colors": list(NAMES),
        }

    def set(self, name: str, value: Any) -> None:
        if name in _PLAIN:
            setattr(self._attention, name, value)
        elif name == "memory":
            self._attention.memory = (self._live or LiveMemory()) if value else self._stored
        elif name != "target":
            raise ValueError(f"there is no control named {name!r}")
        elif value is None or value in NAMES or re.fullmatch("#[0-9a-fA-F]{6}", value):
            self._attention.target = value
        else:  # Attention would take it for a path, and the page has no business with files
            raise ValueError(f"{value!r} is not a color: use a color's name, or #rrggbb")

    def teach(self, frame: Frame, box: list[float]) -> str:
        """Search for what is in `box`: left, top, right, bottom in 0..1. A click has no area."""
        if len(box) != 4 or not (0 <= box[0] <= box[2] <= 1 and 0 <= box[1] <= box[3] <= 1):
            raise ValueError("the selection must lie inside the picture")
        left, top, right, bottom = (
            min(int(share * side), side - 1)
            for share, side in zip(box, frame.size_wh * 2, strict=True)
        )
        where: dict[str, Any] = (
            {"boxes": [(left, top, right - left + 1, bottom - top + 1)]}
            if right > left and bottom > top
            else {"points": [((left + right) // 2, (top + bottom) // 2)]}
        )
        name = f"object-{next(self._lessons)}"
        model = self._attention.model
        self._attention.target = Target.learn([frame.image], name=name, model=model, **where)
        return f"Searching for {name}."
