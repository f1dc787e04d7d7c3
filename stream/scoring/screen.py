"""From a tracker's coordinates to a stimulus's own pixels."""

from typing import NamedTuple

import numpy as np

from foveate.scoring.trackers import Space

_MOSTLY_ON = 0.75  # with less of the gaze on the pictures, its coordinates are not theirs
_SPILLED = 0.01  # the share of gaze past one edge, and hardly any past the other, that is suspect
_OFF_CENTER = 0.06  # of a side: people's median gaze lies nearer than this to the middle
_UNREACHED = 0.85  # of both sides: in a study of any size, some gaze goes farther
_GIVE_SCREEN = (
    "x and y must be pixels of the file. If they are the screen's, give its size, as in "
    "--screen 1920x1080, and add --unscaled if the pictures were not scaled to fit it"
)


class Screen(NamedTuple):
    """Where the stimuli were shown: in the middle, and scaled to fit unless `unscaled`."""

    size_wh: tuple[int, int] | None
    unscaled: bool
    normalized: bool  # whether x and y are fractions of it

    def check(self, gaze: np.ndarray) -> None:
        if self.size_wh is not None and not (len(self.size_wh) == 2 and min(self.size_wh) > 0):
            raise ValueError(f"screen must be a width and a height, not {self.size_wh}")
        if self.unscaled and not self.size_wh:
            raise ValueError("--unscaled needs the screen's size: add it, as in --screen 1920x1080")
        if self.normalized:
            return
        if not self.size_wh and (gaze["space"] == Space.SCREEN).any():
            raise ValueError(
                "Gazepoint's x and y are fractions of the screen: give its size, as in "
                "--screen 1920x1080, or add --normalized if each stimulus filled it"
            )
        untold = gaze[gaze["space"] == Space.UNTOLD]
        if len(untold) and np.percentile(np.abs([untold["x"], untold["y"]]), 90) <= 1:
            raise ValueError(
                "x and y look like fractions of the picture, not pixels: add --normalized"
            )

    def into_pixels(self, gaze: np.ndarray, size_wh: tuple[int, int]) -> float:
        """Move gaze into a stimulus of this size, and give the zoom at which that was shown."""
        screen = self.size_wh or size_wh
        zoom = 1.0 if self.unscaled else min(screen[0] / size_wh[0], screen[1] / size_wh[1])
        fractions = self.normalized | (gaze["space"] == Space.SCREEN)
        for axis, shown, side in zip("xy", screen, size_wh, strict=True):
            from_edge = np.where(fractions, gaze[axis] * shown, gaze[axis] + 0.5)
            inside = (from_edge - (shown - side * zoom) / 2) / zoom
            gaze[axis] = np.where(gaze["space"] == Space.STIMULUS, gaze[axis] * side, inside) - 0.5
        return zoom

    def check_fit(self, gaze: np.ndarray, points: np.ndarray, off: np.ndarray, count: int) -> None:
        """Refuse gaze that is plainly not in the pixels of its `count` stimuli.

        `points` are fractions of the frame. `off` is −1 before an axis's start and 1 past its end.
        """
        if (outside := int(off.any(axis=1).sum())) > (1 - _MOSTLY_ON) * len(points):
            raise ValueError(
                f"{outside} of {len(points)} samples lie off their pictures: {_GIVE_SCREEN}"
            )
        if self.size_wh or self.normalized or gaze["space"].any():
            return
        # Both origins are at the top left, so a screen of another size skews gaze to one side.
        shift = np.median(points, axis=0) - 0.5
        before, past = (off < 0).sum(axis=0), (off > 0).sum(axis=0)
        spills = past >= np.maximum(max(_SPILLED * len(points), 5), 4 * before)
        if (spills & (shift > _OFF_CENTER)).any():
            found = f"{outside} samples lie off the right or the bottom of their pictures"
        elif (
            count >= 10
            and len(points) >= 200
            and (shift < -_OFF_CENTER).all()
            and (np.percentile(points, 99.5, axis=0) < _UNREACHED).all()
        ):
            found = "no gaze reaches the right or the bottom of the pictures"
        else:
            return
        raise ValueError(f"{found}: {_GIVE_SCREEN}. If they are right, give a picture's size")
