"""`target="face"`: the heads that the semantic network has found, as matches."""

from typing import NamedTuple

import numpy as np

from foveate.kernels.pixels.grids import centers
from foveate.models.catalog import MODELS, TOP_DOWN
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Size
from foveate.models.geometry.sizes import working_size
from foveate.models.settings import Settings


class Face(NamedTuple):
    name: str = "face"

    def for_model(self, model: str) -> Face:
        if not MODELS[model].sees_faces:
            raise ValueError(f"the {model} model does not see faces: use the default model")
        return self


FACE = Face()


class FaceSearch(Cue):
    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        return working_size(size_wh) if FACE in settings.target else None

    def look(self, sight: Sight) -> Percept:
        heads = sight.earlier.faces
        rows, columns, _ = sight.image.shape
        top_down = np.zeros((rows // 2, columns // 2), np.float32)
        y, x = (centers(side) + 0.5 for side in top_down.shape)
        for head in heads:  # a dome that fills its box
            across = (2 * (x - head.x) / (head.right - head.left)) ** 2
            down = (2 * (y - head.y) / (head.bottom - head.top)) ** 2
            np.maximum(top_down, head.score * (1 - across - down[:, None]), out=top_down)
        matches = tuple(head._replace(target=FACE.name) for head in heads)
        return Percept({TOP_DOWN: top_down}, matches=matches)
