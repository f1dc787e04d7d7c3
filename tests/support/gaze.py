"""Small studies whose viewers look at a known place."""

import csv

import av
import cv2
import numpy as np

SIZE = 320, 240
PLACES = {"a.png": (60, 50), "b.png": (250, 190), "c.png": (240, 60)}  # of a red disc


def write_table(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def picture(place):
    """A red disc, and a blue one opposite, on black."""
    image = np.zeros((*SIZE[::-1], 3), np.uint8)
    cv2.circle(image, (SIZE[0] - place[0], SIZE[1] - place[1]), 14, (255, 60, 0), -1)
    return cv2.circle(image, place, 14, (0, 0, 255), -1)


def redness(image):
    return image[..., 2] / 255


def write_pictures(folder):
    """Two viewers, who each look at the red disc three times."""
    (folder / "images").mkdir(parents=True)
    rows = []
    for name, (x, y) in PLACES.items():
        cv2.imwrite(str(folder / "images" / name), picture((x, y)))
        rows += [(name, who, i, x + 2 * i, y - i, 200) for who in "pq" for i in range(3)]
    write_table(folder / "fixations.csv", "image,subject,order,x,y,duration_ms", rows)
    return rows


def place_in_clip(frame):
    """The red disc leaps with each frame, so that gaze on the wrong frame misses it."""
    return 40 + 40 * (frame % 3), 50


def write_clip(path, frames=31, fps=10):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, width=SIZE[0], height=SIZE[1])
        for index in range(frames):
            frame = av.VideoFrame.from_ndarray(picture(place_in_clip(index)), "bgr24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
