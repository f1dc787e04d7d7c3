"""The semantic cue: a small network that knows what people look at, and where heads are."""

from functools import cache

import cv2
import numpy as np

from foveate.kernels.peaks.heads import voted_boxes
from foveate.kernels.pixels.grids import resampled
from foveate.kernels.pixels.pictures import resize
from foveate.models.catalog import SEMANTIC
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.default.planes import CHROMA
from foveate.models.frame import Frame, Size
from foveate.models.geometry.region import Region
from foveate.models.geometry.sizes import working_size
from foveate.models.runtime import WEIGHTS, Session, open_session
from foveate.models.settings import Settings
from foveate.models.targets.face import FACE

NETWORK = WEIGHTS / "semantic.onnx"
MEANING = "meaning"  # the network's log density of gaze, with its highest at 0

_STRIDE = 16  # its input's sides are multiples of this
_SCALE = 2.2  # of the filter banks' working size: 320×240, where a face 4% wide has 13 pixels
_CLOSE_SCALE = 3.1  # for a picture, which has no frame budget, and to find small faces
# A cut keeps every cue busy, so its frame gets a glance, and the next one a full look.
_GLANCE_SCALE = 1.3
# The network is taught to give an even map for plain shapes. So the spread of its logits says
# whether it sees anything that it knows: not at all at the first value, and surely at the second.
_SPREADS = 0.3, 0.7
_HEAD = -0.4  # the logit from which a cell is on a head: a chance of 0.4
_MOST_HEADS = 32
_HALF_SIZE = 0.05  # a head this wide gets half the credit for size


class Semantic(Cue):
    rate = 5.0  # meaning changes slowly, but at 3 the agreement with gaze on video falls clearly
    patience = 2.0

    _glanced = False

    def size(self, size_wh: Size, settings: Settings) -> Size:
        return _input_size(size_wh, _CLOSE_SCALE if FACE in settings.target else _SCALE)

    def still_size(self, size_wh: Size, settings: Settings) -> Size:
        return _input_size(size_wh, _CLOSE_SCALE)

    def look(self, sight: Sight) -> Percept:
        image, frame, settings = sight.image, sight.frame, sight.settings
        self._glanced = sight.earlier.cut and FACE not in settings.target
        if self._glanced:
            image = resize(image, _input_size(frame.size_wh, _GLANCE_SCALE))
        gaze, heads = _answer(image)
        if sight.time is None:  # with no frame budget, a look in the mirror evens out its errors
            gaze = (gaze + _answer(cv2.flip(image, 1))[0][:, ::-1]) / 2
        meaning = resampled(gaze, sight.earlier.features[CHROMA].shape[1:])
        meaning -= meaning.max()
        shown = np.float32(trust(meaning)) * np.exp(meaning)
        return Percept({SEMANTIC: shown}, {MEANING: meaning}, faces=_faces(heads), news=True)

    def follow(self, last: Percept, frame: Frame, earlier: Percept) -> Percept | None:
        return None if self._glanced else super().follow(last, frame, earlier)


def trust(meaning: np.ndarray) -> float:
    """From 0, where the network has nothing to say about a picture, to 1."""
    none, full = _SPREADS
    return min(max((float(meaning.std()) - none) / (full - none), 0.0), 1.0)


def _answer(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The logits of gaze, and the votes for heads."""
    (gaze,), (heads,) = _net().run(None, {"images": cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)[None]})
    return gaze, heads


def _input_size(size_wh: Size, scale: float) -> Size:
    width, height = (_STRIDE * round(scale * side / _STRIDE) for side in working_size(size_wh))
    return width, height


def _faces(votes: np.ndarray) -> tuple[Region, ...]:
    """Scored from 0.5 to 1, as matches are: highest for a head that is sure and near."""
    heads = []
    for x, y, width, height, chance in voted_boxes(votes, _HEAD, _MOST_HEADS):
        x, y = min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
        score = 0.5 + 0.5 * chance * width / (width + _HALF_SIZE)
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        heads.append(Region(x, y, *box, score))
    return tuple(sorted(heads, key=lambda head: -head.score))


@cache
def _net() -> Session:
    return open_session(NETWORK.read_bytes())
