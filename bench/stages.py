"""Where the time of one `update` goes."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from bench.timing import Row, frames, in_sr, updating
from foveate.models import attention, frame
from foveate.models.default.change import Change
from foveate.models.default.planes import Planes
from foveate.models.default.saliency import Saliency
from foveate.models.default.semantic import Semantic
from foveate.models.selection.selector import Selector
from foveate.models.targets.search import ColorSearch

STAGES = {  # each is an owner, and the names of its functions
    "shrinking the frame": (frame, "resize"),
    "planes of luma and color": (Planes, "look"),
    "camera motion, motion, flicker and flow": (Change, "look"),
    "the network": (Semantic, "look", "follow"),
    "filter banks, readout and blend": (Saliency, "look", "follow"),
    "color search": (ColorSearch, "look", "follow"),
    "fusion and regions": (attention, "fuse"),
    "tracking and inhibition": (Selector, "select"),
    "the whole": (attention.Attention, "update"),
}


def rows(footage: Path) -> Iterator[Row]:
    spent: dict[str, float] = Counter()

    def timed(stage: str, function: Callable) -> Callable:
        def call(*args: Any, **kwargs: Any) -> Any:
            start = time.perf_counter()
            result = function(*args, **kwargs)
            spent[stage] += time.perf_counter() - start
            return result

        return call

    images, update = frames(footage, (640, 480), 300), updating(target="red")
    for image in images:
        update(image)
    with contextlib.ExitStack() as patches:
        for stage, (owner, *names) in STAGES.items():
            for name in names:
                stopwatch = timed(stage, getattr(owner, name))
                patches.enter_context(mock.patch.object(owner, name, stopwatch))
        whole = in_sr("", update, images).mean
    total = spent.pop("the whole")
    spent["the rest"] = total - sum(spent.values())
    for stage, seconds in spent.items():
        yield Row(f"stage: {stage}", whole * seconds / total, "SR", note=f"{seconds / total:.0%}")
