"""The attention's options as ROS parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from foveate.job import make_attention
from foveate.models.attention import OPTIONS, Attention
from foveate.models.words import comma_list, named_numbers

# Parameters that stand in for an object, as on the command line, and the option that each sets.
STAND_INS = {
    "memory": "memory",
    "live_memory": "memory",
    "fov": "camera",
    "calibration": "camera",
    "ignore": "ignore",
}
PLAIN = tuple(name for name in OPTIONS if name not in STAND_INS.values())
UNSET = ""  # ROS has no null
REFRESH = 1.0  # seconds between looks for a change that was made in the live view


class Parameters:
    """Keeps a node's parameters and an attention's options the same. Those from --ros-args win.

    `given` has the plain values that the attention was made from.
    """

    def __init__(self, node: Node, attention: Attention, given: Mapping[str, Any]) -> None:
        self._node, self._attention = node, attention
        self._stand_ins = {name: given.get(name, UNSET) for name in STAND_INS}
        self._shown = shown = self._values()
        self._refreshing = False
        declared = [node.declare_parameter(name, shown[name], _described(name)) for name in shown]
        outcome = self._apply([p for p in declared if p.value != shown[p.name]])
        if not outcome.successful:
            raise ValueError(outcome.reason)
        node.add_on_set_parameters_callback(self._apply)
        node.create_timer(REFRESH, self._refresh)

    def _values(self) -> dict[str, Any]:
        options = self._attention.settings
        values = {name: UNSET if options[name] is None else options[name] for name in PLAIN}
        values["target"] = ",".join(target.name for target in options["target"])
        values["channels"] = ",".join(f"{name}={n:g}" for name, n in options["channels"].items())
        return values | self._stand_ins

    def _apply(self, parameters: Sequence[Parameter]) -> SetParametersResult:
        """A set of parameters changes whole or not at all."""
        asked = {p.name: p.value for p in parameters if p.name in self._shown}
        if self._refreshing or not asked:
            return SetParametersResult(successful=True)
        stand_ins, options = dict(self._stand_ins), {}
        try:
            for name, value in asked.items():
                if name not in STAND_INS:
                    options[name] = _option(name, value)
                elif value != UNSET or stand_ins[name] != UNSET:
                    option = STAND_INS[name]
                    rivals = [other for other in STAND_INS if STAND_INS[other] == option]
                    stand_ins |= dict.fromkeys(rivals, UNSET) | {name: value}
                    made = make_attention({} if value == UNSET else {name: value})
                    options[option] = getattr(made, option)
            self._attention.configure(**options)
        except (ValueError, TypeError, OSError) as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._stand_ins = stand_ins
        self._shown = self._shown | {n: v for n, v in self._values().items() if n in asked}
        return SetParametersResult(successful=True)

    def _refresh(self) -> None:
        shown, self._shown = self._shown, self._values()
        self._refreshing = True  # a taught target's name is not something that could be loaded
        self._node.set_parameters(
            [Parameter(name, value=v) for name, v in self._shown.items() if v != shown[name]]
        )
        self._refreshing = False


def _described(name: str) -> ParameterDescriptor:
    flag = "channel" if name == "channels" else name.replace("_", "-")
    # Dynamic typing, since `ros2 param set /foveate dwell 1` sends an integer.
    return ParameterDescriptor(description=f"as `foveate ros --{flag}`", dynamic_typing=True)


def _option(name: str, value: Any) -> Any:
    if value == UNSET:
        return None
    if name == "channels" and isinstance(value, str | list):
        return named_numbers(comma_list(value) if isinstance(value, str) else value)
    return value
