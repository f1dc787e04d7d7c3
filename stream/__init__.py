"""Real-time visual attention: where to look next, in pictures, video and live streams."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foveate.clips import reframe, summarize
    from foveate.models.attention import Attention, analyze
    from foveate.models.frame import Frame
    from foveate.models.geometry.camera import Camera
    from foveate.models.memory.memory import LiveMemory, Memory
    from foveate.models.result import Focus, Result
    from foveate.models.targets.target import Target
    from foveate.overlay import draw
    from foveate.reframing.follower import Reframer
    from foveate.scoring import score
    from foveate.sources import open
    from foveate.viewer import Viewer

# Each name loads on first use, so that `foveate --help` imports no heavy library.
_HOMES = {
    "Attention": "models.attention",
    "Camera": "models.geometry.camera",
    "Focus": "models.result",
    "Frame": "models.frame",
    "LiveMemory": "models.memory.memory",
    "Memory": "models.memory.memory",
    "Reframer": "reframing.follower",
    "Result": "models.result",
    "Target": "models.targets.target",
    "Viewer": "viewer",
    "analyze": "models.attention",
    "draw": "overlay",
    "open": "sources",
    "reframe": "clips",
    "score": "scoring",
    "summarize": "clips",
}

__all__ = [
    "Attention",
    "Camera",
    "Focus",
    "Frame",
    "LiveMemory",
    "Memory",
    "Reframer",
    "Result",
    "Target",
    "Viewer",
    "analyze",
    "draw",
    "open",
    "reframe",
    "score",
    "summarize",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'foveate' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"foveate.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
