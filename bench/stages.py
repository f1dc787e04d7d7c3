"""Where the time of one `update` goes."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from bench.timing import Row, frames, in_sr, updating
from foveate.models import attention, runtime
from foveate.models.default import change as dynamics
from foveate.models.default import readout as gaze
from foveate.models.selection import selector as selection
from foveate.models.targets import search

STAGES = {
    "shrinking the frame": (attention, "resize"),
    "filter banks and channels": (gaze, "channels"),
    "camera motion, motion and flicker": (dynamics.Dynamics, "see"),
    "readout": (runtime.Session, "run"),
    "color search": (search, "search"),
    "fusion and regions": (attention, "fuse"),
    "tracking and inhibition": (selection.Selector, "select"),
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
        for stage, (owner, name) in STAGES.items():
            patches.enter_context(
                mock.patch.object(owner, name, timed(stage, getattr(owner, name)))
            )
        whole = in_sr("", update, images).mean
    total = spent.pop("the whole")
    spent["the rest"] = total - sum(spent.values())
    for stage, seconds in spent.items():
        yield Row(f"stage: {stage}", whole * seconds / total, "SR", note=f"{seconds / total:.0%}")
