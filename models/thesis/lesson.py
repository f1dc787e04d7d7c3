"""What the thesis's color net is shown, to teach it a target."""

from collections.abc import Sequence

import numpy as np

from foveate.kernels.pixels.normalization import SIDE
from foveate.kernels.pixels.pictures import resize
from foveate.models.targets.marks import Example
from foveate.models.targets.teaching import BALANCE, EXPOSURE, SCENE, UNSEEN, Rows, draw
from foveate.models.thesis.bottom_up import CELLS, cells, luma_and_opponents
from foveate.models.thesis.top_down import net_inputs

_DECAY = 3.0  # twelve inputs, all much alike, invite overfitting


def opponent_rows(examples: Sequence[Example], rng: np.random.Generator) -> Rows:
    def inputs(picture: np.ndarray) -> np.ndarray:
        _, opponents = luma_and_opponents(resize(picture.astype(np.uint8), (SIDE, SIDE)))
        return net_inputs(opponents)

    shares = [cells(mask.astype(np.float32)) for _, mask in examples]
    masks = [(share > share.max() / 2).astype(np.uint8) for share in shares]
    thing, scene = draw(
        [inputs(image).reshape(CELLS, CELLS, -1) for image, _ in examples], masks, rng, SCENE
    )
    chart = inputs(rng.uniform(0, 255, (16, 16, 3)).repeat(16, axis=0).repeat(16, axis=1))

    def varied(rows: np.ndarray) -> np.ndarray:
        """The inputs are linear in contrast: exposure scales them all, and a cast each axis."""
        axes = rng.lognormal(0, 3 * BALANCE, (len(rows), 2)).repeat(6, axis=1)
        return rows * axes * rng.lognormal(0, EXPOSURE, (len(rows), 1))

    return Rows(varied(thing), varied(scene), rng.choice(chart, UNSEEN), scene, _DECAY)
