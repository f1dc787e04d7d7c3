"""The shape of a crop, as people write it."""

import math
import re

type Aspect = str | float | tuple[float, float]

DEFAULT_ASPECT = "9:16"
_WIDEST = 100.0  # past this, either way, it is a mistake and not a picture


def ratio(aspect: Aspect) -> float:
    """Width over height, from "9:16", "9x16", "2.39", 2.39 or (9, 16)."""
    parts = re.split("[:x×/]", aspect.lower()) if isinstance(aspect, str) else aspect
    try:
        width, *heights = map(float, parts if isinstance(parts, list | tuple) else [parts])
        (height,) = heights or [1.0]
        value = width / height if height > 0 else math.nan
    except TypeError, ValueError:
        value = math.nan
    if not 1 / _WIDEST <= value <= _WIDEST:
        raise ValueError(
            f"{aspect!r} is not an aspect: give width:height, such as 9:16, from 1:100 to 100:1"
        )
    return value
