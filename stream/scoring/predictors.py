"""The model under test, behind one face."""

import copy
import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from foveate.models.attention import Attention
from foveate.models.catalog import BOTTOM_UP, NOVELTY, OPPONENTS, TOP_DOWN
from foveate.models.frame import Frame
from foveate.models.result import Result

Maps = dict[str, np.ndarray]
Predict = Callable[[Frame, bool], Maps]  # a frame, and whether it is a still

ATTENTION = "attention"  # the map that is scored; the others only get F/M ratios


class BuiltIn:
    """An `Attention`'s settings, started afresh for each stimulus."""

    needs_every_frame = True

    def __init__(self, attention: Attention) -> None:
        self.name = attention.model
        self._options = attention.settings

    def start(self, target: str) -> Predict:
        memory = copy.deepcopy(self._options["memory"])  # a live one learns from what it sees
        options = {"target": target or self._options["target"], "memory": memory}
        attention = Attention(**self._options | options)
        return lambda frame, still: _maps(attention.update(frame, still=still))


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

    def start(self, target: str) -> Predict:
        def predict(frame: Frame, still: bool) -> Maps:
            offered = {"time": None if still else frame.time, "target": target or None}
            asked = {name: offered[name] for name in self._parameters & offered.keys()}
            return _checked(self._function(frame.image, **asked))

        return predict


def predictor(
    model: str | Attention | Callable[..., Any], options: dict[str, Any]
) -> BuiltIn | Function:
    if isinstance(model, str):
        return BuiltIn(Attention(model=model, **options))
    if options:
        raise TypeError(f"{min(options)} applies only to a model given by name: leave it out")
    if isinstance(model, Attention):
        return BuiltIn(model)
    if not callable(model):
        raise TypeError(f"model must be a name, an Attention or a function, not {model!r:.40}")
    return Function(model)


def _parameters(function: Callable[..., Any]) -> set[str]:
    """Annotations stay text, since they may name types that are imported only for checking."""
    return set(inspect.signature(function, annotation_format=Format.STRING).parameters)


def _maps(result: Result) -> Maps:
    names = (BOTTOM_UP, TOP_DOWN, NOVELTY, *OPPONENTS)
    return {ATTENTION: result.saliency} | {n: result.maps[n] for n in names if n in result.maps}


def _checked(output: object) -> Maps:
    if isinstance(output, Result):
        return _maps(output)
    named = output if isinstance(output, Mapping) else {ATTENTION: output}
    if ATTENTION not in named:
        raise ValueError(f"the model's maps must include one named {ATTENTION!r}")
    for values in named.values():
        if not (isinstance(values, np.ndarray) and values.ndim == 2 and values.size):
            got = getattr(values, "shape", type(values).__name__)
            raise TypeError(f"the model must return a 2-D array that covers the frame, not {got}")
        if not np.isfinite(values).all():
            raise ValueError("the model returned NaN or infinity: a map must be finite")
    return {name: np.array(values, np.float32, order="C") for name, values in named.items()}
