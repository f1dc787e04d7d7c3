"""The saliency maps as one NumPy array of (frames, height, width)."""

import io

import cv2
import numpy as np

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.outputs.growing import GrowingFile


class ArrayOutput:
    """A `.npy` file that is valid after every frame. Its maps all take the first one's size."""

    def __init__(self, path: str) -> None:
        self._out = GrowingFile(path)
        self._shape = (0, 0, 0)

    def write(self, frame: Frame, result: Result) -> None:
        count = self._shape[0]
        height, width = self._shape[1:] if count else result.saliency.shape
        data = cv2.resize(result.saliency, (width, height)).astype("<f4").tobytes()
        self._out.append(data if count else self._header() + data)
        self._shape = (count + 1, height, width)
        self._out.rewrite_head(self._header())

    def close(self) -> None:
        self._out.close()

    def _header(self) -> bytes:
        """NumPy pads it to 128 bytes for any shape of ours, so it can be rewritten in place."""
        header = io.BytesIO()
        fields = {"descr": "<f4", "fortran_order": False, "shape": self._shape}
        np.lib.format.write_array_header_1_0(header, fields)
        return header.getvalue()
