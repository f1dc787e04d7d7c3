"""What each maker's export means by its columns, and the same gaze in our own terms."""

import enum
from collections.abc import Callable

import numpy as np

from foveate.scoring.columns import Header
from foveate.scoring.numbers import number

type Cells = Callable[[str], list[str]]  # from a column's bare name; empty if there is none

_CONFIDENT = 0.6  # Pupil Player's own threshold
_SLOWEST = 0.05  # seconds between the samples of any tracker


class Space(enum.IntEnum):
    """What x and y are measured in."""

    UNTOLD = 0  # pixels of the file, unless the options say otherwise
    STIMULUS = 1  # fractions of it, from the top left
    SCREEN = 2  # fractions of that, likewise


def translated(gaze: np.ndarray, lost: np.ndarray, header: Header, cells: Cells) -> np.ndarray:
    """The gaze that is not lost, with a row a fixation where the tracker found fixations.

    It marks further samples in `lost`.
    """
    x = header.key("x")
    if x == "fpogx":
        return _gazepoint(gaze[~lost], header)
    if x in ("normposx", "xnorm") and {"worldindex", "startframeindex"} & set(header.keys):
        return _pupil_core(gaze, lost, header, cells)
    if x in ("fixationpointx", "gazepointx"):
        return _tobii(gaze, lost, header, cells)
    return gaze[~lost]


def _gazepoint(gaze: np.ndarray, header: Header) -> np.ndarray:
    """A fixation's row comes at its end. With all samples, it grows from row to row."""
    gaze["space"] = Space.SCREEN
    if header.key("time") == "time":
        gaze["time"] -= np.nan_to_num(gaze["duration"])
    fixation = "order" if "order" in header.places else "time"
    return gaze[np.roll(_begins(gaze, fixation), -1)] if fixation in header.places else gaze


def _pupil_core(gaze: np.ndarray, lost: np.ndarray, header: Header, cells: Cells) -> np.ndarray:
    """Its y counts from the bottom. Its clock starts anywhere, so frames tell the time."""
    gaze["space"], gaze["y"] = Space.STIMULUS, 1 - gaze["y"]
    if confidence := cells("confidence"):
        lost |= np.array([number(cell.replace(",", "."), ".") for cell in confidence]) < _CONFIDENT
    if on_surface := cells("onsurf") or cells("onsrf"):
        lost |= np.array([cell.lower() in ("false", "0") for cell in on_surface])
        gaze["frame"] = gaze["last_frame"] = np.nan  # the head camera's, and not the stimulus's
        if "order" in header.places:  # a fixation has a row for each of those frames
            return gaze[~lost][_begins(gaze[~lost], "order")]
    return gaze[~lost]


def _tobii(gaze: np.ndarray, lost: np.ndarray, header: Header, cells: Cells) -> np.ndarray:
    """Pro Lab has a row a sample, with its whole fixation, timed from the recording's start."""
    if header.unit("x") == "mcsnorm":
        gaze["space"] = Space.STIMULUS
    if header.key("time") == "recordingtimestamp":
        if not header.seconds("time"):
            gaze["time"] *= _tobii_unit(gaze, ~lost)
        gaze["time"] -= _onsets(gaze, cells("event"))
    gaze = gaze[~lost]
    if header.key("x") == "fixationpointx":
        return gaze[_begins(gaze, "x", "y", *{"order"} & header.places.keys())]
    if header.key("duration") in ("gazeeventduration", "eyemovementeventduration"):
        gaze["duration"] = gaze["order"] = np.nan  # those of the event that a sample is part of
    return gaze


def _tobii_unit(gaze: np.ndarray, seen: np.ndarray) -> float:
    """Milliseconds or microseconds, as the export was set, which its header need not say."""
    fixations = gaze[seen][_begins(gaze[seen], "duration")]
    steps, lasting = np.diff(fixations["time"]), fixations["duration"][:-1]
    if (known := (steps > 0) & (lasting > 0)).any():  # one fixation begins soon after the last
        ticks = np.median(steps[known] / lasting[known])
        return 1e-6 if ticks > 1e5 else 1e-3
    steps = np.diff(gaze["time"])
    return 1e-6 if (steps > 500).sum() > ((steps > 0) & (steps <= 500)).sum() else 1e-3


def _onsets(gaze: np.ndarray, events: list[str]) -> np.ndarray:
    """When each row's stimulus appeared: at its event, or else with its first sample."""
    time, rows = gaze["time"], np.arange(len(gaze))
    begins = np.array([event.endswith("StimulusStart") for event in events], bool)
    if not begins.any():
        named, steps = gaze["stimulus"] != "", np.diff(time)
        if not named.any() or (steps < _SLOWEST).sum() < len(steps) / 2:  # no samples to go by
            return np.zeros(len(gaze))
        begins = np.zeros(len(gaze), bool)
        begins[named] = _begins(gaze[named])
    return time[np.maximum.accumulate(np.where(begins, rows, 0))]


def _begins(gaze: np.ndarray, *fields: str) -> np.ndarray:
    """Whether each row differs from the one before, in its viewing or in these fields."""
    begins = np.ones(len(gaze), bool)
    names = "subject", "trial", "stimulus", *fields
    begins[1:] = np.any([gaze[name][1:] != gaze[name][:-1] for name in names], axis=0)
    return begins
