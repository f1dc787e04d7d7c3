"""Saliency maps or densities as one NumPy array of (frames, height, width)."""

import io

import cv2
import numpy as np

from foveate.models.frame import Frame, Size
from foveate.models.result import Result
from foveate.outputs.growing import GrowingFile


class ArrayOutput:
    """A `.npy` file that is valid after every frame. Its maps all take the first one's size."""

    def __init__(self, path: str) -> None:
        self._out = GrowingFile(path)
        self._count = 0
        self._size_wh: Size | None = None

    def write(self, frame: Frame, result: Result) -> None:
        values = self._map(result, self._size_wh).astype("<f4", copy=False)
        self._size_wh = values.shape[1], values.shape[0]
        data = values.tobytes()
        self._out.append(data if self._count else _header((0, *values.shape)) + data)
        self._count += 1
        self._out.rewrite_head(_header(self._shape(values)))

    def close(self) -> None:
        self._out.close()

    def _map(self, result: Result, size_wh: Size | None) -> np.ndarray:
        return cv2.resize(result.saliency, size_wh) if size_wh else result.saliency

    def _shape(self, values: np.ndarray) -> tuple[int, ...]:
        return self._count, *values.shape


class DensityOutput(ArrayOutput):
    """Densities at the frame's size. A picture's has no axis for frames."""

    def __init__(self, path: str, *, still: bool) -> None:
        super().__init__(path)
        self._still = still

    def _map(self, result: Result, size_wh: Size | None) -> np.ndarray:
        return result.density(size_wh)

    def _shape(self, values: np.ndarray) -> tuple[int, ...]:
        return values.shape if self._still else super()._shape(values)


def _header(shape: tuple[int, ...]) -> bytes:
    """NumPy pads it to 128 bytes for any shape of ours, so it can be rewritten in place."""
    header = io.BytesIO()
    fields = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()
