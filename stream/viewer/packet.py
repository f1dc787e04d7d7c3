"""A frame as the page gets it: the length of a JSON head, the head, and the pictures it lists."""

import json
import struct
import time
from typing import Any

import cv2
import numpy as np

from foveate.models.frame import Frame
from foveate.overlay import draw
from foveate.overlay.heat import fill_colored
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
        frame, result, _, steering = shot.moment
        picture = _fitted(frame)
        scale = picture.shape[1] / result.size_wh[0]
        still, map_wh = result.time is None, _fit(result.size_wh, _MAP)
        maps = channel_maps(result)
        stack = np.empty((len(maps) * map_wh[1], map_wh[0], 3), np.uint8)  # one to decode
        for values, tile in zip(maps.values(), np.split(stack, len(maps)), strict=True):
            fill_colored(values, tile)
        self._head = self._add(draw(picture, result, **layers)) | {
            "number": shot.number,
            "still": still,
            "time": frame.time,
            "found": result.found,
            "targets": [target.name for target in steering.target] if steering else None,
            "crop": shot.crop and np.divide(shot.crop, frame.size_wh * 2).tolist(),
            "rate": shot.rate,
            "maps": self._add(stack) | {"names": list(maps)},
            "foci": [
                self._add(thumbnail(picture, np.multiply(focus.box, scale)))
                | {"id": focus.id, "cause": focus.cause.replace("_", "-"), "target": focus.target}
                for focus in (result.foci if still else result.foci[:1])
            ],
        }

    def _add(self, picture: np.ndarray) -> dict[str, Any]:
        _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])
        self._jpegs.append(jpeg.tobytes())
        return {"bytes": len(jpeg)}

    def to_bytes(self, dropped: int | None, *, running: bool) -> bytes:
        """Only a frame that came in its turn has an age: a pause is no latency."""
        born = self.shot.born
        age = time.monotonic() - born if running and born is not None else None
        head = json.dumps(self._head | {"age": age, "dropped": dropped}).encode()
        return b"".join([struct.pack(">I", len(head)), head, *self._jpegs])


def _fit(size_wh: tuple[int, int], limits: tuple[int, int]) -> tuple[int, int]:
    scale = min(limits[0] / max(size_wh), limits[1] / min(size_wh))
    return max(round(size_wh[0] * scale), 1), max(round(size_wh[1] * scale), 1)


def _fitted(frame: Frame) -> np.ndarray:
    size_wh = _fit(frame.size_wh, _PICTURE)
    return cv2.resize(frame.image, size_wh) if size_wh > frame.size_wh else frame.resized(size_wh)


def thumbnail(picture: np.ndarray, box: np.ndarray) -> np.ndarray:
    """A box with some of its surroundings, in the one shape that the page's cards have."""
    x, y, width, height = box
    room = np.array(picture.shape[1::-1])
    zoom = min(max(1.6 * width / _CROP_WH[0], 1.6 * height / _CROP_WH[1], 0.5), *room / _CROP_WH)
    extent = np.maximum(zoom * np.array(_CROP_WH), 1).astype(int)
    left, top = np.clip((x + width / 2, y + height / 2) - extent / 2, 0, room - extent).astype(int)
    return cv2.resize(picture[top : top + extent[1], left : left + extent[0]], _CROP_WH)
