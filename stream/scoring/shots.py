"""Showing a stimulus to a model, and picking the frames to score with the gaze that is theirs."""

import logging
import math
from collections.abc import Iterator

import numpy as np

from foveate import sources
from foveate.models.frame import Frame
from foveate.scoring.predictors import Prediction, Predictor
from foveate.scoring.stimuli import Stimulus

log = logging.getLogger("foveate")

_EVERY = 0.5  # seconds: frames nearer than this repeat each other's map and gaze
_QUORUM = 5  # a frame with less gaze is mostly noise; for few viewers, half of them will do
_EARLY = 1e-3  # seconds by which a time may have been rounded down from its frame's


def picture_of(stimulus: Stimulus) -> Frame | None:
    """A still's one frame, which serves every target that it was searched for."""
    if not stimulus.still:
        return None
    with sources.open(stimulus.path) as source:
        frame = next(iter(source))
    if frame.size_wh != stimulus.size_wh:
        raise ValueError(f"{stimulus.path} tells its rotation too late: save it upright")
    return frame


def shots(
    stimulus: Stimulus,
    picture: Frame | None,
    gaze: np.ndarray,
    model: Predictor,
    every: float | None,
) -> Iterator[tuple[Prediction, np.ndarray]]:
    """The model's prediction for each scored frame, and its part of one target's `gaze`."""
    predict = model.start(stimulus, gaze)
    if picture:
        yield predict(picture), gaze
        return
    with sources.open(stimulus.path) as source:
        schedule = _Schedule(gaze, source.rate or 30, every)
        for frame, end in _with_ends(iter(source), 1 / schedule.rate):
            own = schedule.gaze_to_score(frame, end)
            if len(own):
                yield predict(frame), own
            elif model.needs_every_frame:
                predict(frame)
            if schedule.is_over(frame, end):
                return
    late = schedule.count_after(frame, end)
    if late > len(gaze) / 2:
        raise ValueError(
            f"most of the gaze on {stimulus.name} comes after its end ({frame.index + 1} frames, "
            f"{end:.1f} s): count from the clip's start, and name milliseconds as in time_ms"
        )
    if source.ended_early:
        log.warning("%s ended early: %s", stimulus.name, source.ended_early)
    if late:
        log.info("%s: left out %d samples that come after its end", stimulus.name, late)


class _Schedule:
    """When each sample holds: on its frames, or from its time through its duration."""

    def __init__(self, gaze: np.ndarray, rate: float, every: float | None) -> None:
        self.rate, self._by_frame = rate, not np.isnan(gaze["frame"]).all()
        self._gaze = gaze
        self._start = np.floor(gaze["frame"]) if self._by_frame else gaze["time"] + _EARLY
        lasting = gaze["duration"] - 2 * _EARLY
        if self._by_frame:
            lasting = gaze["last_frame"] - self._start
        self._end = self._start + np.fmax(lasting, 0)
        self._last = self._end.max()
        self._viewers = np.unique(gaze["subject"], return_inverse=True)[1]

        # Sparse gaze would be wasted by skipping frames, or by waiting for viewers to coincide.
        scale = 1 if self._by_frame else rate
        frames = (self._last - self._start.min()) * scale + 1
        held = np.maximum((self._end - self._start) * scale, 1).sum()
        viewers = self._viewers.max() + 1
        dense = held >= viewers * frames / 2 and frames > 2 * _EVERY * rate
        self._quorum = min(_QUORUM, math.ceil(viewers / 2)) if dense else 1
        self._stride = max(round((_EVERY * dense if every is None else every) * rate), 1)

    def gaze_to_score(self, frame: Frame, end: float) -> np.ndarray:
        # The first frame comes before any eye, and any motion, could respond.
        if frame.index % self._stride or (self._stride > 1 and not frame.index):
            return self._gaze[:0]
        begin, end = self._span(frame, end)
        own = (self._start < end) & (self._end >= begin)
        if len(set(self._viewers[own])) < self._quorum:
            return self._gaze[:0]
        gaze = self._gaze[own]
        gaze["frame"] = frame.index
        return gaze

    def is_over(self, frame: Frame, end: float) -> bool:
        return self._last < self._span(frame, end)[1]

    def count_after(self, frame: Frame, end: float) -> int:
        return int((self._start >= self._span(frame, end)[1]).sum())

    def _span(self, frame: Frame, end: float) -> tuple[float, float]:
        return (frame.index, frame.index + 1) if self._by_frame else (frame.time, end)


def _with_ends(frames: Iterator[Frame], step: float) -> Iterator[tuple[Frame, float]]:
    """Each frame, and the time at which the next one replaces it."""
    frame = next(frames)
    for following in frames:
        yield frame, following.time
        frame = following
    yield frame, frame.time + step
