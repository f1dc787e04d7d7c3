"""What the page's controls do to the attention. Each may return a few words for the user."""

import importlib
import re
from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np

from foveate.models.attention import Attention
from foveate.models.catalog import MODELS, PALETTES
from foveate.models.frame import Frame
from foveate.models.memory.memory import LiveMemory
from foveate.models.settings import Sought
from foveate.models.targets.face import FACE
from foveate.models.targets.target import NAMES, Target, as_targets
from foveate.sources.live import in_background
from foveate.viewer.packet import thumbnail
from foveate.viewer.shelf import Shelf

type Key = str | int  # a color's name or value, "face", or a number on the shelf

_SLIDERS = ("weight", "dwell", "inhibition", "explore")  # Attention checks these itself
_TEACHING = "foveate.models.targets.teaching"  # its libraries take seconds to import
_CLICKED = 0.08  # of the frame's long side: about what a click means, for its thumbnail


class Controls:
    def __init__(self, attention: Attention) -> None:
        self._attention = attention
        # A memory from a file comes back when the live one is switched off.
        self._stored = None if isinstance(attention.memory, LiveMemory) else attention.memory
        self._live = attention.memory if isinstance(attention.memory, LiveMemory) else LiveMemory()
        self._loading: Future | None = None
        self.shelf = Shelf()
        self.shelf.adopt(attention.target)

    def load_ahead(self) -> Future:
        self._loading = self._loading or in_background(lambda: importlib.import_module(_TEACHING))
        return self._loading

    def state(self) -> dict[str, Any]:
        attention = self._attention
        model, sought = attention.model, attention.target
        known = PALETTES[MODELS[model].palette].colors
        return {name: getattr(attention, name) for name in ("model", *_SLIDERS)} | {
            "memory": isinstance(attention.memory, LiveMemory),
            "targets": [target.name for target in sought],
            "colors": {name: name in known for name in NAMES},
            "custom": MODELS[model].palette == "default",
            "faces": MODELS[model].sees_faces,
            "loaded": bool(self._loading and self._loading.done()),
            "shelf": [
                {
                    "number": entry.number,
                    "name": entry.name,
                    "pictured": entry.picture is not None,
                    "usable": entry.suits(model),
                    "sought": any(target in sought for target in entry.targets.values()),
                }
                for entry in self.shelf.entries
                if not entry.removed
            ],
        }

    def set(self, name: str, value: Any) -> str | None:
        if name == "model" and value in MODELS:
            return self._change_model(value)
        if name in ("model", *_SLIDERS):
            setattr(self._attention, name, value)
        elif name == "memory":
            self._attention.memory = self._live if value else self._stored
        elif name == "target":
            self._seek([] if value is None else [self._target(value)])
        else:
            raise ValueError(f"there is no control named {name!r}")
        return None

    def combine(self, key: Key) -> None:
        """Add a target to the search, or take it out if it is there."""
        target, sought = self._target(key), self._attention.target
        others = [other for other in sought if other != target]
        self._seek(others if target in sought else [*others, target])

    def rename(self, number: int, name: str) -> None:
        entry, attention = self.shelf[number], self._attention
        before = list(entry.targets.values())
        self.shelf.rename(entry, str(name))
        attention.target = [
            entry.target(attention.model) if target in before else target
            for target in attention.target
        ]

    def remove(self, number: int, removed: bool) -> None:
        entry = self.shelf[number]
        entry.removed = removed
        self._seek([t for t in self._attention.target if t not in entry.targets.values()])

    def teach(self, frame: Frame, box: list[float], color_only: bool = False) -> str:
        """Search for what is in `box`: left, top, right, bottom in 0..1. A click has no area."""
        if len(box) != 4 or not (0 <= box[0] <= box[2] <= 1 and 0 <= box[1] <= box[3] <= 1):
            raise ValueError("the selection must lie inside the picture")
        left, top, right, bottom = (
            min(int(share * side), side - 1)
            for share, side in zip(box, frame.pixels_wh * 2, strict=True)
        )
        where: dict[str, Any]
        if right > left and bottom > top:
            around = left, top, right - left + 1, bottom - top + 1
            where = {"boxes": [around]}
        else:
            x, y = (left + right) // 2, (top + bottom) // 2
            side = round(_CLICKED * max(frame.pixels_wh))
            where, around = {"points": [(x, y)]}, (x - side // 2, y - side // 2, side, side)
        self.load_ahead().result()
        lesson = partial(Target.learn, [frame.image], color_only=color_only, **where)
        picture = thumbnail(frame.image, np.array(around))
        target = self.shelf.teach(lesson, picture, self._attention.model)
        self._seek([target])
        return f"Searching for {target.name}."

    def _seek(self, targets: list[Sought]) -> None:
        self.shelf.adopt(self._attention.target)  # the host program may have set one
        self._attention.target = targets

    def _target(self, key: Key) -> Sought:
        if isinstance(key, int):
            return self.shelf[key].target(self._attention.model)
        if key in (*NAMES, FACE.name) or re.fullmatch("#[0-9a-fA-F]{6}", key):
            return as_targets(key, self._attention.model)[0]
        # Attention would take it for a path, and the page has no business with files.
        raise ValueError(f"{key!r} is not a color: use a color's name, or #rrggbb")

    def _change_model(self, model: str) -> str | None:
        """A lesson that the new model refuses changes neither the target nor the model."""
        self.shelf.adopt(self._attention.target)
        kept: list[Sought] = []
        dropped = []
        for target in self._attention.target:
            if (entry := self.shelf.holding(target)) and entry.suits(model):
                try:
                    kept.append(entry.target(model))
                except ValueError as error:
                    raise ValueError(
                        f"the {model} model can't learn {entry.name}, as {error}"
                    ) from None
                continue
            try:
                kept += as_targets(target, model)
            except ValueError:
                dropped.append(target.name)
        self._attention.configure(model=model, target=kept)
        return f"The {model} model can't search for {', '.join(dropped)}." if dropped else None
