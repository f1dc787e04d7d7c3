"""What the page's controls do to the attention. Each may return a few words for the user."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from foveate.models.attention import Attention
from foveate.models.catalog import MODELS, PALETTES
from foveate.models.frame import Frame
from foveate.models.memory.memory import LiveMemory
from foveate.models.targets.target import NAMES, Target

_SLIDERS = ("weight", "dwell", "inhibition")  # Attention checks these itself


class Controls:
    def __init__(self, attention: Attention) -> None:
        self._attention = attention
        # A memory from a file comes back when the live one is switched off.
        self._stored = None if isinstance(attention.memory, LiveMemory) else attention.memory
        self._live = attention.memory if isinstance(attention.memory, LiveMemory) else LiveMemory()
        self._taught = 0
        self._lessons: dict[Target, Callable[..., Target]] = {}  # the last one, for another model

    def state(self) -> dict[str, Any]:
        attention = self._attention
        known = PALETTES[MODELS[attention.model].palette].colors
        return {name: getattr(attention, name) for name in ("model", *_SLIDERS)} | {
            "memory": isinstance(attention.memory, LiveMemory),
            "targets": [target.name for target in attention.target],
            "colors": {name: name in known for name in NAMES},
        }

    def set(self, name: str, value: Any) -> str | None:
        if name == "model" and value in MODELS:
            return self._change_model(value)
        if name in ("model", *_SLIDERS):
            setattr(self._attention, name, value)
        elif name == "memory":
            self._attention.memory = self._live if value else self._stored
        elif name != "target":
            raise ValueError(f"there is no control named {name!r}")
        elif value is None or value in NAMES or re.fullmatch("#[0-9a-fA-F]{6}", value):
            self._attention.target = value
        else:  # Attention would take it for a path, and the page has no business with files
            raise ValueError(f"{value!r} is not a color: use a color's name, or #rrggbb")
        return None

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
        name = f"object-{self._taught + 1}"
        lesson = partial(Target.learn, [frame.image], name=name, **where)
        self._learn(lesson, self._attention.model)
        self._taught += 1
        return f"Searching for {name}."

    def _learn(self, lesson: Callable[..., Target], model: str) -> None:
        """A lesson that is refused changes neither the target nor the model."""
        target = lesson(model=model)
        if model != self._attention.model:
            self._attention.target, self._attention.model = None, model
        self._attention.target, self._lessons = target, {target: lesson}

    def _change_model(self, model: str) -> str | None:
        """A target belongs to one model. What was taught here is taught again."""
        targets = self._attention.target
        try:
            self._attention.model = model
        except ValueError:
            if targets[0] not in self._lessons:
                self._attention.target, self._attention.model = None, model
                names = ", ".join(target.name for target in targets)
                return f"The {model} model cannot search for {names}. Click an object to teach it."
            self._learn(self._lessons[targets[0]], model)
        return None
