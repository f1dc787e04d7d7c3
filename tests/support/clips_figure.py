"""Make the picture of reframing and a summary: python -m support.clips_figure docs/clips.png."""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import foveate
from foveate.sources.demo import DemoSource
from support import videos
from support.browser import chromium

MOMENTS = 1.0, 5.5, 9.0  # seconds
PAGE_WH = 1000, 765
GAP, GROUND = 14, (19, 14, 12)


def crops(clip, height):
    """For each moment, the frame with all but its crop dimmed, beside the crop."""
    boxes, rows = [crop.box for crop in foveate.reframe(clip, target="red")], []
    for time in MOMENTS:
        image = DemoSource().picture(time)
        x, _, width, _ = boxes[round(30 * time)]
        dimmed = (image * 0.35).astype(np.uint8)
        dimmed[:, x : x + width] = image[:, x : x + width]
        cv2.rectangle(dimmed, (x, 2), (x + width, len(image) - 3), (255, 255, 255), 5)
        rows.append(cv2.copyMakeBorder(dimmed, 0, 2 * GAP, 0, 0, cv2.BORDER_CONSTANT, value=GROUND))
    column = np.vstack(rows)[: -2 * GAP]
    scale = (height - 2 * GAP) / len(column)
    column = cv2.resize(column, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(column, GAP, GAP, GAP, 0, cv2.BORDER_CONSTANT, value=GROUND)


def summary(clip):
    regions = {"flower": (900, 340, 160, 160)}
    report = foveate.summarize(clip, clip.with_name("page"), regions=regions, target="yellow")
    with chromium() as browser:
        size = dict(zip(("width", "height"), PAGE_WH, strict=True))
        page = browser.new_page(viewport=size, color_scheme="dark")
        page.goto((report.folder / "index.html").as_uri(), wait_until="networkidle")
        return cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        pond = Path(folder, "pond.mp4")
        videos.encode(pond, [frame.image for frame in DemoSource(12)], videos.H264)
        picture = np.hstack([crops(pond, PAGE_WH[1]), summary(pond)])
    Image.fromarray(picture[..., ::-1]).save(sys.argv[1], optimize=True)
