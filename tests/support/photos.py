"""Real photos that come with foveate's own dependencies. None was trained on."""

import cv2
import numpy as np
from matplotlib import cbook
from sklearn.datasets import load_sample_image

HEAD = 165, 95, 190, 235  # x, y, width and height in the portrait, from brow to chin


def portrait():
    return cv2.imread(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))


def scenery(name="china.jpg"):
    """A temple by a lake, or "flower.jpg", at 640×480."""
    return cv2.resize(np.ascontiguousarray(load_sample_image(name)[..., ::-1]), (640, 480))


def with_person(ground, middle, head_width):
    """The portrait pasted in, with its head of this width at this point."""
    x, y, width, height = HEAD
    scale = head_width / width
    person = cv2.resize(portrait(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    corner = np.rint(np.subtract(middle, scale * np.array([x + width / 2, y + height / 2])))
    return cv2.warpAffine(
        person,
        np.c_[np.eye(2), corner],
        ground.shape[1::-1],
        ground.copy(),
        borderMode=cv2.BORDER_TRANSPARENT,
    )
