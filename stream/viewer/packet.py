"""A frame as the page gets it: the length of a JSON head, the head, and the pictures it lists."""

import json
import struct
import time
from typing import Any

import cv2
import numpy as np

from foveate.models.frame import Frame
from foveate.models.result import Focus
from foveate.overlay import draw
from foveate.overlay.heat import colored
from foveate.overlay.panels import channel_maps
from foveate.viewer.stage import Shot

# Long and short side. Every frame is fitted to the first, so the marks are sharp on a small one.
_PICTURE, _MAP = (1280, 720), (224, 128)
_CROP_WH = (160, 120)
_QUALITY = 85


class Packet:
    """Drawn and compressed once, however many tabs it goes to."""

    def __init__(self, shot: Shot, layers: dict[str, Any]) -> None:
        self.shot, self.layers = shot, layers
        self._jpegs: list[bytes] = []
        result, picture = shot.result, _fitted(shot.frame)
        still, map_wh = result.time is None, _fit(result.size_wh, _MAP)
        maps = channel_maps(result)
        stack = np.vstack([colored(values, map_wh) for values in maps.values()])  # one to decode
        self._head = self._add(draw(picture, result, **layers)) | {
            "number": shot.number,
            "still": still,
            "found": result.found,
            "rate": shot.rate,
            "maps": self._add(stack) | {"names": list(maps)},
            "foci": [
                self._add(_crop(picture, focus, result.size_wh))
                | {"id": focus.id, "cause": focus.cause.replace("_", "-"), "target": focus.target}
                for focus in (result.foci if still else result.foci[:1])
            ],
        }

    def _add(self, picture: np.ndarray) -> dict[str, Any]:
        _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])
        self._jpegs.append(jpeg.tobytes())
        return {"bytes": len(jpeg)}

    def to_bytes(self, dropped: int | None) -> bytes:
        age = time.monotonic() - self.shot.born
        head = json.dumps(self._head | {"age": age, "dropped": dropped}).encode()
        return b"".join([struct.pack(">I", len(head)), head, *self._jpegs])


def _fit(size_wh: tuple[int, int], limits: tuple[int, int]) -> tuple[int, int]:
    scale = min(limits[0] / max(size_wh), limits[1] / min(size_wh))
    return max(round(size_wh[0] * scale), 1), max(round(size_wh[1] * scale), 1)


def _fitted(frame: Frame) -> np.ndarray:
    size_wh = _fit(frame.size_wh, _PICTURE)
    return cv2.resize(frame.image, size_wh) if size_wh > frame.size_wh else frame.resized(size_wh)


def _crop(picture: np.ndarray, focus: Focus, size_wh: tuple[int, int]) -> np.ndarray:
    """The focus with some of its surroundings, in the one shape that the page's cards have."""
    x, y, width, height = np.multiply(focus.box, picture.shape[1] / size_wh[0])
    room = np.array(picture.shape[1::-1])
    zoom = min(max(1.6 * width / _CROP_WH[0], 1.6 * height / _CROP_WH[1], 0.5), *room / _CROP_WH)
    extent = np.maximum(zoom * np.array(_CROP_WH), 1).astype(int)
    left, top = np.clip((x + width / 2, y + height / 2) - extent / 2, 0, room - extent).astype(int)
    return cv2.resize(picture[top : top + extent[1], left : left + extent[0]], _CROP_WH)
