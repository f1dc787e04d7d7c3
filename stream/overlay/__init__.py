"""Drawing a result on its frame."""

import numpy as np

from foveate.kernels.pixels.pictures import as_bgr
from foveate.models.result import Result
from foveate.overlay.heat import draw_heat
from foveate.overlay.marks import draw_foci, draw_trail
from foveate.overlay.panels import with_panels

LAYOUTS = ("overlay", "panels")


def draw(
    image: np.ndarray,
    result: Result,
    *,
    layout: str = "overlay",
    heat: bool = True,
    boxes: bool = True,
    trail: bool = True,
) -> np.ndarray:
    """A new BGR picture of `image` with the attention map, the foci and the path between them.

    `image` is the frame that gave `result`, or a resized copy of it, and is never changed.
    `layout="panels"` adds each channel's map on the right, which makes the picture half as wide
    again. `heat`, `boxes` and `trail` switch the layers.
    """
    if layout not in LAYOUTS:
        raise ValueError(f"unknown layout {layout!r}: use {' or '.join(LAYOUTS)}")
    image = as_bgr(image)
    if not isinstance(result, Result):
        raise TypeError(
            f"the result must come from analyze() or Attention.update(), "
            f"not be a {type(result).__name__}"
        )
    whole = with_panels(image, result) if layout == "panels" else image.copy()
    picture = whole[:, : image.shape[1]]
    if heat:
        draw_heat(whole, result.saliency, picture.shape[1])
    if trail:
        draw_trail(picture, result)
    if boxes:
        draw_foci(picture, result)
    return whole
