"""The default model's cue of change over time: the scene's motion, cuts, and what moves in it."""

from collections import deque
from dataclasses import dataclass
from functools import reduce

import numpy as np

from foveate.kernels.motion import change
from foveate.kernels.motion.flow import LOST, own_flow
from foveate.kernels.motion.likeness import is_blank
from foveate.kernels.motion.parallax import at_depths
from foveate.kernels.motion.warp import GAIN, OFFSET, homography, predict, violence, warp_of
from foveate.kernels.pixels.grids import resampled
from foveate.kernels.subspace.linear import mean
from foveate.models.catalog import FLICKER, MOTION
from foveate.models.cue import Percept, Sight
from foveate.models.default.driving import Driving, Parallax
from foveate.models.default.ego import EgoMotion, Fit
from foveate.models.default.planes import CHROMA, COLORS, LUMA, OnCells
from foveate.models.default.recognition import is_commotion, recognize
from foveate.models.geometry.drift import Drift
from foveate.models.geometry.scene_motion import MIDDLE, STILL, SceneMotion
from foveate.models.selection.weighting import share_of

CHANGE_FEATURES = "change features"  # motion and flicker, for later cues

# Each frame is compared with the one this many seconds before it, at any frame rate. That is long
# enough for 45 pixels a second to rise above noise, and half a period of 5 Hz flicker.
_LAG = 0.09
_FLASH = 0.15  # seconds for which a picture that has gone blank may only be in a flash
_DOUBTFUL = 0.6  # a misfit, in samples, from which the frame may show something else
_FADED = -0.5  # a gain that only fits by fading the earlier frame out
_RELIT = 1.2  # a factor of light past which clipping leaves more change than things that move
_DEEP_BANDS = 1.9  # the same for the lightest line over the darkest, as in half a flash
_FLASH_EDGES = 6  # between lit lines and dark ones. A fence that slides past has more.
_UNVEILED = 0.3  # the share of flicker that counts on a drive, where near things uncover far ones
_DIM = 0.03  # a level that is added to both sides of that factor, so that noise makes none
# Distances are fractions of the frame.
_JERK = 0.004  # a step this far from the mean one is no error of measurement
_BRISK = 0.04  # slopes don't lead back from a step this long, so the next is expected to be alike
_FAR = 0.2  # frames further apart than this are too unlike to show what has moved


@dataclass(slots=True)
class _Past:
    time: float
    luma: np.ndarray
    chroma: np.ndarray
    blank: bool
    light: float  # the mean luma
    step: SceneMotion = STILL  # from the frame before it
    expected: SceneMotion = STILL  # the same, as it was known beforehand


class Change(OnCells):
    """Follows frames of one size, whose times never go back unless they come anew."""

    _began: float
    _ego: EgoMotion
    _driving: Driving
    _recent: np.ndarray  # motion, flicker and habituation
    _shown: _Past | None  # the last frame that was not blank

    def __init__(self) -> None:
        self._past: deque[_Past] = deque(maxlen=64)

    def look(self, sight: Sight) -> Percept:
        if sight.time is None:
            return Percept()
        camera = sight.settings.camera or sight.frame.camera
        lens = camera.pinhole(sight.frame.size_wh) if camera else None
        percept = self.take(sight.earlier, sight.time, anew=sight.anew, turn=sight.turn, lens=lens)
        if weights := sight.settings.channels:
            shares = [share_of(name, weights) for name in (MOTION, FLICKER)]
            percept.features[CHANGE_FEATURES] *= np.reshape(shares, (2, 1, 1))
            percept.onset = percept.onset if min(shares) > 0 else None
        return percept

    def take(
        self,
        planes: Percept,
        time: float,
        *,
        anew: bool,
        turn: SceneMotion = STILL,
        lens: np.ndarray | None = None,
    ) -> Percept:
        """Take in the planes of the next frame. `turn` is what a pose says of its step."""
        luma, chroma, colors = (planes.features[name] for name in (LUMA, CHROMA, COLORS))
        now = _Past(time, luma, chroma, is_blank(luma), float(mean(luma.ravel())))
        if anew:
            self._shown = None
            percept = self._start(now)
        else:
            last = self._past[-1].step
            now.expected = turn or (last if _BRISK < last.travel < _FAR else STILL)
            percept = self._advance(now, colors, turn, lens)
        if not now.blank:
            self._shown = now
        return percept

    def _advance(
        self, now: _Past, colors: np.ndarray, turn: SceneMotion, lens: np.ndarray | None
    ) -> Percept:
        if now.expected.travel > _FAR:
            return self._leap(now, lens)
        earlier, shape = self._look_back(now), now.luma.shape
        then, *between = self._past
        span = max(now.time - then.time, 1e-3)
        known = None
        if now.expected or any(past.expected for past in between):
            known = warp_of(earlier.then(now.expected).inverse().matrix, shape)
        fit = self._ego.fit(then.luma, now.luma, now.time, span, known)
        if known is not None and not violence(fit.warp - known):
            now.step = now.expected
        elif violence(fit.warp):
            now.step = _step(fit.warp, (now.time - self._past[-1].time) / span, earlier, shape)
        if percept := self._break(now, fit, turn, lens):
            return percept
        self._ego.keep(fit, span)
        return self._compare(now, fit, colors)

    def _break(
        self, now: _Past, fit: Fit, turn: SceneMotion, lens: np.ndarray | None
    ) -> Percept | None:
        """The evidence after a cut, a change of light or a far turn. None for any other frame."""
        usual, shown = self._ego.misfit, self._shown
        relit = _is_relit(self._past[0], now, fit)
        if shown is None or now.blank:  # there is no telling until the light is back
            flashing = shown and shown.time < self._began and now.time - shown.time < _FLASH
            return self._resume(now, STILL, relit=True) if relit or flashing else None
        if not (relit or fit.warp[GAIN] < _FADED or fit.misfit > max(_DOUBTFUL, 1.3 * usual)):
            return None
        sudden = fit.misfit > 2 * usual
        if seen := recognize(shown.luma, now.luma, (STILL, now.step), lens):
            if not (relit or (seen.intact and sudden) or seen.step not in (STILL, now.step)):
                return None
            self._ego.doubt(fit)
            return self._resume(now, seen.step, relit=relit or seen.step.travel < _BRISK)
        if is_commotion(shown, now, sudden=sudden):
            return None
        # A brisk turn can blur a picture past recognition.
        return self._resume(now, turn) if turn.travel > _BRISK else self._start(now, cut=True)

    def _look_back(self, now: _Past) -> SceneMotion:
        """Drop the frames before the one to compare with. Returns its motion to the last."""
        past, goal = self._past, now.time - _LAG
        while len(past) > 1 and abs(past[1].time - goal) <= abs(past[0].time - goal):
            past.popleft()
        while True:
            _, *steps = (frame.step for frame in past)
            earlier = reduce(SceneMotion.then, steps, STILL)
            if len(past) == 1 or earlier.then(now.expected).travel < _FAR:
                return earlier
            past.popleft()

    def _leap(self, now: _Past, lens: np.ndarray | None) -> Percept:
        """The pose says that the camera has jumped. The pictures say how far, if they overlap."""
        seen = recognize(self._past[-1].luma, now.luma, (now.expected, STILL), lens)
        return self._resume(now, seen.step if seen else now.expected)

    def _compare(self, now: _Past, fit: Fit, colors: np.ndarray) -> Percept:
        then, last = self._past[0], self._past[-1]
        elapsed, span = now.time - last.time, max(now.time - then.time, 1e-3)
        self._past.append(now)
        self._recent = Drift(now.step).maps(self._recent)
        tint = change.for_chroma(fit.warp)
        parallax = self._driving.parallax(now.luma, fit, span, elapsed)
        luma = _expected(then.luma, now.luma, fit.warp, fit, parallax)
        chroma = np.empty_like(now.chroma)
        for k in range(len(chroma)):
            chroma[k] = _expected(then.chroma[k], now.chroma[k], tint, fit, parallax)
        parts = change.motion_and_flicker(now.luma, luma, fit.slopes, now.chroma, chroma, fit.warp)
        if parallax:
            total = parts.sum(axis=0)
            parts *= (total - parallax.stray).clip(0) / (total + 1e-9)
            parts[change.FLICKER] *= _UNVEILED
        cell = change.onset_cell(self._recent[change.HABITUATION], parts, colors)
        change.accumulate_into(self._recent, parts, elapsed, cell)
        if now.step or parts.any():
            step = warp_of(now.step.inverse().matrix, luma.shape) if now.step else 0 * tint
            step[GAIN:] = elapsed / span * fit.warp[GAIN:]
            drift = Drift(now.step, own_flow(now.luma, predict(last.luma, now.luma, step), parts))
        else:
            drift = Drift(STILL, np.zeros((LOST + 1, *parts.shape[1:]), np.float32), calm=True)
        percept = self._evidence(now, drift)
        if cell >= 0 and now.time - self._began > 2 * _LAG:  # at first, all motion has just begun
            _, rows, columns = colors.shape
            percept.onset = complex(
                (cell % columns + 0.5) / columns, (cell // columns + 0.5) / rows
            )
        return percept

    def _start(self, now: _Past, *, cut: bool = False) -> Percept:
        self._ego, self._driving = EgoMotion(), Driving()
        self._recent = np.zeros((change.HABITUATION + 1, *now.chroma.shape[1:]), np.float32)
        percept = self._resume(now, STILL)
        percept.cut = cut
        return percept

    def _resume(self, now: _Past, step: SceneMotion, *, relit: bool = False) -> Percept:
        """Go on with the same scene, from a frame that can't be compared with the earlier ones."""
        self._began, now.step = now.time, step
        self._ego.halt()
        self._past.clear()
        self._past.append(now)
        self._recent = (drift := Drift(step)).maps(self._recent)
        if step.travel > _FAR:  # most of it would be its own smeared edge
            self._recent = np.zeros_like(self._recent)
        percept = self._evidence(now, drift)
        percept.relit = relit
        return percept

    def _evidence(self, now: _Past, drift: Drift) -> Percept:
        features, (motion, flicker) = change.normalized(self._recent)
        maps = {MOTION: motion, FLICKER: flicker}
        return Percept(maps, {CHANGE_FEATURES: features}, motion=now.step, drift=drift)


def _expected(
    then: np.ndarray, now: np.ndarray, warp: np.ndarray, fit: Fit, parallax: Parallax | None
) -> np.ndarray:
    """The nearest to a plane of luma or chroma that a still world could look."""
    is_luma = now.shape == fit.predicted.shape
    predicted = fit.predicted if is_luma else predict(then, now, warp)
    if parallax:
        depths = at_depths(then, now, warp, parallax.heading, parallax.growths)
        predicted = change.nearest_within(now, np.concatenate([predicted[None], depths]))
    if fit.bands is not None:
        depth = resampled(np.broadcast_to(fit.bands - 1, fit.predicted.shape), now.shape)
        # Highlights don't follow the bands, and a color with one clipped channel may go either way.
        bounds = (0 * depth, 1.3 * depth * predicted) if is_luma else (-0.7 * depth, 0.7 * depth)
        predicted = change.nearest_within(now, predicted + bounds)
    return predicted


def _is_relit(then: _Past, now: _Past, fit: Fit) -> bool:
    """By the fit's exposure, which can go astray, and by the means, which a turn changes too."""
    if fit.bands is not None and fit.bands.max() > _DEEP_BANDS * fit.bands.min():
        lit = fit.bands.ravel() > (fit.bands.max() * fit.bands.min()) ** 0.5
        if np.count_nonzero(np.diff(lit)) <= _FLASH_EDGES:
            return True
    before, after = then.light + _DIM, now.light + _DIM
    fitted = before + fit.warp.item(GAIN) * then.light + fit.warp.item(OFFSET)
    if then.blank:
        fitted = after
    return min(after, fitted) > _RELIT * before or max(after, fitted) < before / _RELIT


def _step(
    warp: np.ndarray, share: float, earlier: SceneMotion, shape: tuple[int, ...]
) -> SceneMotion:
    """The part of a warp that came since the last frame, which is this share of its time.

    Taking out the `earlier` steps is exact, but hands their errors on without end. So the even
    share serves unless the camera has jerked.
    """
    even = SceneMotion(homography(share * warp, shape)).inverse()
    exact = SceneMotion(homography(warp, shape)).then(earlier).inverse()
    return even if abs(exact.point(MIDDLE) - even.point(MIDDLE)) < _JERK else exact
