"""How a taught thing looks, and how much a candidate looks like it."""

from collections.abc import Sequence
from functools import cache, cached_property

import cv2
import numpy as np

from foveate.kernels.peaks.blobs import MATCH
from foveate.kernels.pixels.colors import table_features
from foveate.kernels.pixels.portrait import SIDE, relief
from foveate.models.runtime import WEIGHTS, Session, open_session

RECOGNIZED = 0.65  # at which a vivid thing is found in about 4% of everyday photos
STILL_ITSELF = 0.35  # enough for a thing that is being followed, and to draw the eye
# A dull thing has many more rivals of its color, and must be this much more alike for the same 4%.
_DULL, _VIVID, _STRICTER = 0.03, 0.25, 0.17
_FLAT = 1.5  # levels: less than any light leaves on a solid thing


class Looks:
    """Portraits of a thing, and of things that it is not. `hue` is the one that they show as red.

    A target keeps the pictures, and not the recognizer's numbers, so it outlives any recognizer.
    """

    def __init__(
        self, hue: float, portraits: Sequence[np.ndarray], rivals: Sequence[np.ndarray] = ()
    ) -> None:
        self.hue, self.portraits, self.rivals = hue, portraits, rivals

    def likeness(self, portrait: np.ndarray) -> float:
        """Up to 1, for the very picture that was taught. It is 0 for a rival or a flat patch."""
        likenesses = self._known @ look_of(portrait)
        nearest = int(likenesses.argmax())
        if nearest >= len(self.portraits):
            return 0.0
        likeness = float(likenesses[nearest])
        return 0.0 if likeness > STILL_ITSELF and relief(portrait) < self._flat else likeness

    @cached_property
    def _flat(self) -> float:
        """The relief below which a candidate is a flat patch of color, if the thing is not."""
        return min(_FLAT, *(relief(portrait) / 3 for portrait in self.portraits))

    @cached_property
    def _known(self) -> np.ndarray:
        both_ways = np.array(
            [look_of(one) + look_of(cv2.flip(one, 1)) for one in (*self.portraits, *self.rivals)]
        )
        return both_ways / np.linalg.norm(both_ways, axis=1, keepdims=True)


def strictness(table: np.ndarray) -> float:
    """How much more likeness than usual a thing needs, by the dullest colors that its net takes."""
    saturations = np.hypot(*table_features()[table >= MATCH, 1:].T)
    dullest = np.quantile(saturations, 0.02) if len(saturations) else 0
    return float(np.interp(dullest, (_DULL, _VIVID), (_STRICTER, 0)))


def look_of(portrait: np.ndarray) -> np.ndarray:
    """A unit vector, which is close to those of other portraits of the same thing."""
    return _recognizer().run(None, {"portrait": portrait.reshape(1, SIDE, SIDE, 3)})[0][0]


@cache
def _recognizer() -> Session:
    return open_session((WEIGHTS / "recognizer.onnx").read_bytes())
