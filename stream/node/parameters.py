"""The attention's options as ROS parameters."""

from collections.abc import Sequence
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from foveate.models.attention import Attention

DESCRIPTIONS = {
    "target": "color names, #rrggbb or target files, separated by commas; empty for none",
    "weight": "from 0, bottom-up alone, to 1, the target alone",
    "dwell": "seconds that the focus rests on one thing",
    "inhibition": "seconds until the focus may return to a thing; with 0 it holds on the winner",
}
REFRESH = 1.0  # seconds between looks for a change that was made in the live view


class Parameters:
    """Keeps a node's parameters and an attention's options the same. Those from --ros-args win."""

    def __init__(self, node: Node, attention: Attention) -> None:
        self._node, self._attention = node, attention
        self._shown = shown = self._options()
        self._refreshing = False
        # Dynamic typing, since `ros2 param set /foveate dwell 1` sends an integer.
        declared = [
            node.declare_parameter(
                name, shown[name], ParameterDescriptor(description=text, dynamic_typing=True)
            )
            for name, text in DESCRIPTIONS.items()
        ]
        outcome = self._apply([p for p in declared if p.value != shown[p.name]])
        if not outcome.successful:
            raise ValueError(outcome.reason)
        node.add_on_set_parameters_callback(self._apply)
        node.create_timer(REFRESH, self._refresh)

    def _options(self) -> dict[str, Any]:
        options = {name: getattr(self._attention, name) for name in DESCRIPTIONS}
        return options | {"target": ",".join(target.name for target in options["target"])}

    def _apply(self, parameters: Sequence[Parameter]) -> SetParametersResult:
        ours = [p for p in parameters if p.name in DESCRIPTIONS and not self._refreshing]
        before = {p.name: getattr(self._attention, p.name) for p in ours}
        try:
            for p in ours:
                setattr(self._attention, p.name, None if p.value == "" else p.value)
        except (ValueError, TypeError, OSError) as error:
            for name, value in before.items():  # a set of parameters changes whole or not at all
                setattr(self._attention, name, value)
            return SetParametersResult(successful=False, reason=str(error))
        self._shown = self._shown | {n: v for n, v in self._options().items() if n in before}
        return SetParametersResult(successful=True)

    def _refresh(self) -> None:
        shown, self._shown = self._shown, self._options()
        self._refreshing = True  # a taught target's name is not something that could be loaded
        self._node.set_parameters(
            [Parameter(name, value=v) for name, v in self._shown.items() if v != shown[name]]
        )
        self._refreshing = False
