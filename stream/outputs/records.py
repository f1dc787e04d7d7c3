"""A frame's result as plain data: the line of a JSON Lines file."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from foveate.models.frame import Frame
    from foveate.models.result import Focus, Result

VERSION = 1  # goes up when a field changes its meaning or leaves, but not when one is added


class Crop(NamedTuple):
    """What to keep of one frame."""

    frame: int
    time: float
    box: tuple[int, int, int, int]  # x, y, width, height


def record(frame: Frame, result: Result) -> dict[str, Any]:
    return {
        "frame": frame.index,
        "time": round(frame.time, 6),
        "found": result.found,
        "cut": result.cut,
        "strength": round(result.strength, 4),
        "foci": [_focus(focus) for focus in result.foci],
        "size": list(result.size_wh),
        "version": VERSION,
    }


def _focus(focus: Focus) -> dict[str, Any]:
    fields = {
        "x": round(focus.x, 2),
        "y": round(focus.y, 2),
        "box": list(focus.box),
        "score": round(focus.score, 4),
        "cause": focus.cause,
        "id": focus.id,
        "target": focus.target,
    }
    if focus.ray is not None and focus.pan is not None and focus.tilt is not None:
        fields["ray"] = [round(part, 6) for part in focus.ray]
        fields["pan"], fields["tilt"] = round(focus.pan, 6), round(focus.tilt, 6)
    if focus.world_ray and focus.world_pan is not None and focus.world_tilt is not None:
        fields["world_ray"] = [round(part, 6) for part in focus.world_ray]
        fields["world_pan"] = round(focus.world_pan, 6)
        fields["world_tilt"] = round(focus.world_tilt, 6)
    return fields
