"""The part of each frame that a crop keeps, as a picture or ready for a video's encoder."""

from typing import TYPE_CHECKING

import cv2  # noqa: F401 (before av: the other way round, desktop OpenCV's windows hang)

# isort: split
import av
import numpy as np

from foveate.kernels.pixels.pictures import resize
from foveate.kernels.pixels.yuv import cropped_i420, to_i420
from foveate.models.frame import Frame, Size
from foveate.outputs.records import Crop
from foveate.sources.decoding import DecodedFrame

if TYPE_CHECKING:
    from foveate.sources.planar import Colors


class Cropper:
    """Every crop is scaled to `size_wh`, which by default is the first one's."""

    def __init__(self, size_wh: Size | None = None) -> None:
        self._size_wh = size_wh
        self._colors: Colors | None = None
        self._begun = False

    def picture(self, frame: Frame, crop: Crop) -> np.ndarray:
        return resize(np.ascontiguousarray(frame.crop(crop.box)), self._size(crop))

    def for_encoder(self, frame: Frame, crop: Crop) -> np.ndarray | av.VideoFrame:
        """In the first frame's own colors, if it has planes. That also spares two conversions."""
        size_wh = self._size(crop)
        planar = frame.planar() if isinstance(frame, DecodedFrame) else None
        if not self._begun and planar and not (size_wh[0] % 2 or size_wh[1] % 2):
            self._colors = planar.colors
        self._begun, colors = True, self._colors
        if colors is None:
            return self.picture(frame, crop)
        if planar and planar.colors == colors:
            planes = cropped_i420(planar.planes, crop.box, size_wh)
        else:
            planes = to_i420(self.picture(frame, crop), colors.luma, colors.full_range)
        stored = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
        for name, value in colors.tags.items():
            setattr(stored, name, value)
        return stored

    def _size(self, crop: Crop) -> Size:
        self._size_wh = self._size_wh or crop.box[2:]
        return self._size_wh
