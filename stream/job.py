"""One run as plain values, which can be checked before it starts and sent to another process."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foveate.loop import Sink
from foveate.outputs import (
    PICTURE,
    RESULT_ROLES,
    Replacement,
    Role,
    check_format,
    check_outputs,
    is_numbered,
    numbered,
    open_output,
)
from foveate.outputs.paths import identity
from foveate.sources.names import local_path
from foveate.summarizing.folder import check_folder
from foveate.threads import DEPTH

if TYPE_CHECKING:
    from foveate.models.attention import Attention
    from foveate.models.frame import Frame, Size
    from foveate.sources.source import Source
    from foveate.summarizing.report import Box


@dataclass(frozen=True)
class Job:
    source: str = field(repr=False)  # a URL may hold a password
    output: str | None = None  # the overlay, as video or pictures; or an MCAP bag
    data: str | None = None  # the foci; "-" is standard output
    maps: str | None = None  # the saliency maps
    density: str | None = None  # the same as probabilities, at the frame's size
    layout: str = "overlay"
    source_options: dict[str, Any] = field(default_factory=dict)  # for `foveate.open`
    attention_options: dict[str, Any] = field(default_factory=dict)  # for `make_attention`
    force: bool = False  # whether existing outputs may be replaced
    aspect: float | None = None  # of the crops, if any are wanted
    follow: bool = False  # whether they do without looking ahead, even on a recording
    reframed: str | None = None  # the cropped frames
    crops: str | None = None  # their boxes
    summary: str | None = None  # a folder
    regions: dict[str, Box] = field(default_factory=dict)  # whose shares of attention it gives

    def __post_init__(self) -> None:
        if (self.aspect or self.summary) and self.attention_options.get("model") == "thesis":
            raise ValueError(
                "the thesis model sees each frame alone, and so no cuts or motion: "
                "use the default or the classic model"
            )

    @property
    def outputs(self) -> dict[Role, str]:
        paths: dict[Role, str | None] = {
            "output": self.output,
            "maps": self.maps,
            "density": self.density,
            "data": self.data,
            "reframed": self.reframed,
            "crops": self.crops,
            "summary": self.summary,
        }
        return {role: path for role, path in paths.items() if path is not None}

    @property
    def inputs(self) -> list[object]:
        """Everything that may name a file which the run reads."""
        options = self.attention_options
        files = [options.get(name) for name in ("memory", "calibration", "ignore")]
        return [self.source, *files, *(options.get("target") or ())]

    def check(self) -> None:
        """Refuse outputs that could not be written, or that would destroy something."""
        files: list[str | Path] = []
        folder = local_path(self.source)
        frames = identity(folder) if folder and folder.is_dir() else None
        for role, path in self.outputs.items():
            if role == "summary":
                check_folder(Path(path), self.force, self.inputs)
                continue
            check_format(role, path)
            place = Path(path).resolve()
            in_source = frames and identity(place.parent) == frames
            if in_source and place.suffix.lower() in (*PICTURE, ".mcap"):
                raise ValueError(
                    f"cannot write {path} among the input's frames: use another folder"
                )
            files.append(path)
            if is_numbered(path):
                files += ({0: Path(numbered.name(path, 0))} | numbered.existing(path)).values()
        check_outputs(files, self.force, self.inputs)

    @contextlib.contextmanager
    def writing(
        self, source: Source, roles: Iterable[Role] = RESULT_ROLES
    ) -> Iterator[list[Sink[Any]]]:
        """The sinks, to be closed within the block. Older files go only if it ends well."""
        with Replacement() as replacement:
            yield self.sinks(source, roles, replacement)

    def sinks(
        self,
        source: Source,
        roles: Iterable[Role],
        replacement: Replacement,
        size_wh: Size | None = None,
    ) -> list[Sink[Any]]:
        sinks = [
            open_output(role, path, source, replacement, layout=self.layout, size_wh=size_wh)
            for role in roles
            if (path := self.outputs.get(role))
        ]
        return [*sinks, _Trial(replacement)]


class _Trial:
    """A run that fails as it starts leaves nothing behind to block the corrected command."""

    def __init__(self, replacement: Replacement) -> None:
        self._replacement, self._count = replacement, 0
        replacement.worth_keeping = False

    def write(self, frame: Frame, result: object) -> None:
        self._count += 1
        # An encoder's thread tells of the first frame's error this many frames later.
        self._replacement.worth_keeping = self._count > DEPTH

    def close(self) -> None:
        """It holds nothing."""


def make_attention(options: dict[str, Any]) -> Attention:
    """`Attention` from plain values: its own options, `live_memory` in seconds, `fov` in degrees,
    and `calibration` and `ignore` as paths."""
    import foveate

    options = dict(options)
    if "live_memory" in options:
        options["memory"] = foveate.LiveMemory(forget=options.pop("live_memory"))
    if "fov" in options:
        options["camera"] = foveate.Camera.from_fov(options.pop("fov"))
    if "calibration" in options:
        options["camera"] = foveate.Camera.load(options.pop("calibration"))
    if "ignore" in options:
        from foveate.sources.pictures import read_mask

        options["ignore"] = read_mask(options["ignore"])
    return foveate.Attention(**options)
