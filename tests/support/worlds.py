"""Worlds for a simulated robot: a mosaic all the way round, and a corridor to drive along."""

import math

import cv2
import numpy as np

import foveate

from . import popout

SIZE_WH, FOV, RATE = (320, 240), 70, 30
CAMERA = foveate.Camera.from_fov(FOV)
FOCAL = SIZE_WH[0] / 2 / math.tan(math.radians(FOV) / 2)
_RIGHT = (np.arange(SIZE_WH[0], dtype=np.float32) - (SIZE_WH[0] - 1) / 2) / FOCAL
_BELOW = (np.arange(SIZE_WH[1], dtype=np.float32)[:, None] - (SIZE_WH[1] - 1) / 2) / FOCAL


def pictures(seed, count=32):
    """Stand-ins for photos: tinted mottle, with a few things on each."""
    random, made = np.random.default_rng([seed, 15485863]), []
    for index in range(count):
        ground = popout.texture([seed, index], (240, 180), random.uniform(80, 160), 20)
        image = (ground * random.uniform(0.85, 1.15, 3)).clip(0, 255).astype(np.uint8)
        for _ in range(5):
            shape = popout.COMPACT[random.integers(3)] * random.uniform(7, 14)
            place = complex(random.uniform(15, 225), random.uniform(15, 165))
            popout.paint(image, shape + place, popout.hue_color(random.uniform(0, 360)))
        made.append(image)
    return made


def mosaic(tiles):
    """Thirty-two pictures over 360° by 180°."""
    tiles = [cv2.resize(tile, (200, 200), interpolation=cv2.INTER_AREA) for tile in tiles]
    return np.vstack([np.hstack(tiles[start : start + 8]) for start in range(0, 32, 8)])


def photograph(world, pan, tilt):
    """What the camera sees of a mosaic, turned left by `pan` and then down by `tilt`."""
    down, ahead = math.sin(tilt) + _BELOW * math.cos(tilt), math.cos(tilt) - _BELOW * math.sin(tilt)
    west = (np.arctan2(_RIGHT, ahead) - float(pan)) % (2 * math.pi)
    south = np.arctan2(down, np.hypot(_RIGHT, ahead)) + math.pi / 2
    scale = len(world) / math.pi
    return cv2.remap(world, west * scale, south * scale, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)


def towards(pan, tilt):
    """A direction with x ahead, y left and z up."""
    level = math.cos(tilt)
    return np.array([math.cos(pan) * level, math.sin(pan) * level, -math.sin(tilt)])


def angles(ray, pan, tilt):
    """The pan and tilt that center a ray of a camera which has these."""
    right, below, ahead = ray
    down = ahead * math.sin(tilt) + below * math.cos(tilt)
    level = ahead * math.cos(tilt) - below * math.sin(tilt)
    return np.array([pan - math.atan2(right, level), math.asin(down)])


def apart(one, other):
    """Degrees between two pairs of pan and tilt."""
    return math.degrees(math.acos(min(towards(*one) @ towards(*other), 1)))


class Head:
    """A head in a mosaic. It reports its pose with `noise` in degrees, and perhaps a frame late."""

    def __init__(self, world, *, speed=math.inf, noise=0.0, late=False, posed=True, **options):
        self.world, self.pose, self.frames = world, np.zeros(2), 0
        self.attention = foveate.Attention(camera=CAMERA, explore=1, **options)
        self._stride, self._noise = math.radians(speed) / RATE, math.radians(noise)
        self._late, self._posed, self._random = late, posed, np.random.default_rng(0)

    def look(self, goal=None):
        """Turn toward a pan and tilt for one frame, and attend to what is there."""
        before = self.pose
        if goal is not None:
            way = np.array(
                [(goal[0] - before[0] + np.pi) % (2 * np.pi) - np.pi, goal[1] - before[1]]
            )
            self.pose = before + way * min(1, self._stride / max(math.hypot(*way), 1e-9))
        told = (before if self._late else self.pose) + self._random.normal(0, self._noise, 2)
        self.frames += 1
        image, time = photograph(self.world, *self.pose), self.frames / RATE
        return self.attention.update(image, time, pose=told if self._posed else None)

    def explore(self, seconds):
        """Go to each new focus. Returns how many places 5° apart it met, and the share of its
        moves that went straight back."""
        stops, goal, current = [], None, None
        for _ in range(round(seconds * RATE)):
            foci = self.look(goal).foci
            if foci and foci[0].id != current:
                current, goal = foci[0].id, angles(foci[0].ray, *self.pose)
                goal[1] = goal[1].clip(-1, 1)
                if not stops or apart(goal, stops[-1]) >= 5:
                    stops.append(goal)
        places = []
        for stop in stops:
            if all(apart(stop, place) >= 5 for place in places):
                places.append(stop)
        back = [apart(stop, earlier) < 5 for earlier, stop in zip(stops, stops[2:], strict=False)]
        return len(places), np.mean(back) if back else 1.0

    def keeps_its_id(self, home, away):
        """Whether what had the focus at home has the same id after a second of looking away."""
        self.pose = np.array(home)
        self.look()
        self.attention.reset()
        for _ in range(6):
            focus = self.look().foci[0]
        where = angles(focus.ray, *self.pose)
        for _ in range(RATE):
            self.look(away)
        ids = []
        for _ in range(3 * RATE):
            foci = self.look(home).foci
            if apart(self.pose, home) < 0.1:
                ids = ids or [f.id for f in foci if apart(angles(f.ray, *self.pose), where) < 3]
            if ids:
                break
        return focus.id in ids


class Street:
    """Pictures on the ground, on walls or a far backdrop, and on boards beside the path.

    Lengths are meters, with x to the right, y down from the camera and z along the path.
    """

    def __init__(self, tiles, seed, *, indoors):
        random, half = np.random.default_rng(seed), 1.5 if indoors else 9
        self._tiles = [cv2.resize(t, (128, 128), interpolation=cv2.INTER_AREA) for t in tiles]
        end = 15 if indoors else 30
        self._behind = [((x, -15, end), (15, 0, 0), (0, 16, 0)) for x in range(-30, 30, 15)]
        for z in range(end - 3, -3, -3):
            self._behind += [((x, 0.8, z), (3, 0, 0), (0, 0, 3)) for x in np.arange(-half, half, 3)]
            if indoors:
                self._behind += [((x, -1.7, z), (0, 0, 3), (0, 2.5, 0)) for x in (-half, half)]
                self._behind += [((-half, -1.7, z), (3, 0, 0), (0, 0, 3))]
        self._boards = []
        for z in random.uniform(2.5, 14, 8):
            x = random.choice([-1, 1]) * random.uniform(0.8, 1.2 if indoors else 4)
            height = random.uniform(0.5, 1.6)
            self._boards.append(((x - 0.25, 0.8 - height, z), (0.5, 0, 0), (0, height, 0)))

    def photograph(self, z, pan=0.0, tilt=0.0, walker=None):
        """From this far along. Returns the picture, and the pixel of a walker at (x, z)."""
        turn = (
            cv2.Rodrigues(np.array([tilt, 0.0, 0]))[0] @ cv2.Rodrigues(np.array([0.0, pan, 0]))[0]
        )
        lens = np.array([[FOCAL, 0, 159.5], [0, FOCAL, 119.5], [0, 0, 1]]) @ turn
        boards = list(enumerate(self._boards))
        if walker:
            boards.append((9, ((walker[0] - 0.2, -0.5, walker[1]), (0.4, 0, 0), (0, 1.3, 0))))
        boards.sort(key=lambda board: -board[1][0][2])
        image = np.full((*SIZE_WH[::-1], 3), 150, np.uint8)
        for index, (corner, across, down) in [*enumerate(self._behind, 10), *boards]:
            self._paint(image, index, lens @ np.c_[across, down, np.subtract(corner, (0, 0, z))])
        middle = lens @ (walker[0], 0.1, walker[1] - z) if walker else np.ones(3)
        return image, middle[:2] / middle[2]

    def _paint(self, image, index, plane):
        """`plane` takes a unit square to the picture."""
        corners = plane @ [[0, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]]
        if corners[2].max() < 0.3:
            return
        low, high = np.zeros(2, int), np.array(SIZE_WH)
        if corners[2].min() > 0.05:
            pixels = corners[:2] / corners[2]
            low = np.floor(pixels.min(axis=1) - 1).clip(0, high).astype(int)
            high = np.ceil(pixels.max(axis=1) + 2).clip(0, high).astype(int)
        if (high <= low).any():
            return
        x, y = np.meshgrid(
            *(np.arange(a, b, dtype=np.float32) for a, b in zip(low, high, strict=True))
        )
        u, v, w = (a * x + b * y + c for a, b, c in np.linalg.inv(plane).tolist())
        u, v = (np.where(w > 1e-6, part / np.maximum(w, 1e-6), -9).clip(-9, 9) for part in (u, v))
        # A lens does not alias, so the tile is first made about as small as it will appear.
        sides = self._sides(plane)
        tile = cv2.resize(
            self._tiles[index % len(self._tiles)], sides, interpolation=cv2.INTER_AREA
        )
        at = (u * sides[0] - 0.5, v * sides[1] - 0.5)
        seen = cv2.remap(tile, *at, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        cover = cv2.remap(np.ones(sides[::-1], np.float32), *at, cv2.INTER_LINEAR)
        part = image[low[1] : high[1], low[0] : high[0]]
        part[:] = cv2.blendLinear(seen, np.ascontiguousarray(part), cover, 1 - cover)

    @staticmethod
    def _sides(plane):
        """About how many pixels a tile's sides would span at the scale of its middle."""
        x, y, depth = plane @ (0.5, 0.5, 1)
        depth = max(depth, 0.5)
        slopes = (plane[:2, :2] - np.outer((x / depth, y / depth), plane[2, :2])) / depth
        return tuple(np.hypot(*slopes).clip(2, 128).astype(int).tolist())
