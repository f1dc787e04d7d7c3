"""The model under test, behind one face."""

import copy
import inspect
import os
from annotationlib import Format
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from foveate.models.attention import Attention
from foveate.models.catalog import BOTTOM_UP, MODELS, NOVELTY, OPPONENTS, TOP_DOWN
from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.scoring.folder import MapFolder
from foveate.scoring.order import usual_length
from foveate.scoring.stimuli import Stimulus, viewings

ATTENTION = "attention"  # the map that is scored; the others only get F/M ratios
SCANPATH = "scanpath"  # among a function's maps: rows of x and y


class Prediction(NamedTuple):
    maps: dict[str, np.ndarray]
    path: np.ndarray | None = None  # on a picture, the model's foci in order, as x + iy


type Predict = Callable[[Frame], Prediction]
type Predictor = BuiltIn | Function | Stored


class BuiltIn:
    """An `Attention`'s settings, started afresh for each stimulus."""

    needs_every_frame = True

    def __init__(self, attention: Attention) -> None:
        self.name = attention.model
        self._options = attention.settings

    def searching(self, target: str, foci: int) -> Attention:
        memory = copy.deepcopy(self._options["memory"])  # a live one learns from what it sees
        options = {"target": target or self._options["target"], "memory": memory, "foci": foci}
        return Attention(**self._options | options)

    def start(self, stimulus: Stimulus, gaze: np.ndarray) -> Predict:
        foci = self._options["foci"]
        if stimulus.still:
            foci = usual_length([len(rows) for rows in viewings(gaze).values()])
        attention = self.searching(gaze["target"][0], foci)
        return lambda frame: _of_result(attention.update(frame, still=stimulus.still))


class Function:
    """A user's own model. It gets `time` and `target` if it has parameters of those names."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = getattr(function, "__name__", type(function).__name__).strip("<>")
        self._function = function
        try:
            self._parameters = _parameters(function)
        except ValueError:  # a compiled function need not tell
            self._parameters = set()
        self.needs_every_frame = "time" in self._parameters

    def start(self, stimulus: Stimulus, gaze: np.ndarray) -> Predict:
        def predict(frame: Frame) -> Prediction:
            time = None if stimulus.still else frame.time
            offered = {"time": time, "target": gaze["target"][0] or None}
            image = frame.image.copy() if stimulus.still else frame.image  # another search needs it
            asked = {name: offered[name] for name in self._parameters & offered.keys()}
            return _checked(self._function(image, **asked), "the model")

        return predict


class Stored:
    """Maps that a model has saved."""

    needs_every_frame = False

    def __init__(self, path: Path) -> None:
        self.folder = MapFolder(path)
        self.name = path.resolve().name

    def start(self, stimulus: Stimulus, gaze: np.ndarray) -> Predict:
        map_of = self.folder.open(stimulus)
        return lambda frame: _checked(map_of(frame), f"the model, for {stimulus.name},")


def predictor(
    model: str | os.PathLike[str] | Attention | Callable[..., Any], options: dict[str, Any]
) -> Predictor:
    if isinstance(model, str) and (model in MODELS or not Path(model).expanduser().is_dir()):
        return BuiltIn(Attention(model=model, **options))
    if options:
        raise TypeError(f"{min(options)} applies only to a model given by name: leave it out")
    if isinstance(model, str | os.PathLike):
        return Stored(Path(model).expanduser())
    if isinstance(model, Attention):
        return BuiltIn(model)
    if not callable(model):
        raise TypeError(
            f"model must be a name, an Attention, a function or a folder, not {model!r:.40}"
        )
    return Function(model)


def _parameters(function: Callable[..., Any]) -> set[str]:
    """Annotations stay text, since they may name types that are imported only for checking."""
    return set(inspect.signature(function, annotation_format=Format.STRING).parameters)


def _of_result(result: Result) -> Prediction:
    names = (BOTTOM_UP, TOP_DOWN, NOVELTY, *OPPONENTS)
    maps = {ATTENTION: result.saliency} | {n: result.maps[n] for n in names if n in result.maps}
    return Prediction(maps, np.array([complex(focus.x, focus.y) for focus in result.foci], complex))


def _checked(output: object, who: str) -> Prediction:
    if isinstance(output, Result):
        return _of_result(output)
    named = dict(output) if isinstance(output, Mapping) else {ATTENTION: output}
    if ATTENTION not in named:
        raise ValueError(f"the model's maps must include one named {ATTENTION!r}")
    path = _path(named.pop(SCANPATH)) if SCANPATH in named else None
    maps = {}
    for name, values in named.items():
        if not (isinstance(values, np.ndarray) and values.ndim == 2 and values.size):
            got = getattr(values, "shape", type(values).__name__)
            raise TypeError(f"{who} must return a 2-D array that covers the frame, not {got}")
        maps[name] = _linear(np.array(values, np.float32, order="C"))
        if not np.isfinite(maps[name]).all():
            raise ValueError(f"{who} returned NaN or infinity: a map must be finite")
    return Prediction(maps, path)


def _linear(values: np.ndarray) -> np.ndarray:
    """A log density, as DeepGaze and pysaliency give, becomes a density. Other maps stay."""
    if values.max() < 0 and abs((chances := np.exp(values)).sum() - 1) < 0.01:
        return chances
    return values


def _path(points: Any) -> np.ndarray:
    points = np.asarray(points, float)
    if points.size and (points.shape[1:] != (2,) or not np.isfinite(points).all()):
        raise ValueError(f"the model's {SCANPATH!r} must be rows of finite x and y, in pixels")
    return points.reshape(-1, 2) @ np.array([1, 1j])
