"""One run as plain values, which can be checked before it starts and sent to another process."""

import contextlib
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foveate import loop, sources
from foveate.loop import Sink, Summary
from foveate.outputs import (
    PICTURE,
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
from foveate.threads import DEPTH

if TYPE_CHECKING:
    from foveate.models.attention import Attention
    from foveate.models.frame import Frame
    from foveate.models.result import Result
    from foveate.sources.source import Source


@dataclass(frozen=True)
class Job:
    source: str = field(repr=False)  # a URL may hold a password
    output: str | None = None  # the overlay, as video or pictures; or an MCAP bag
    data: str | None = None  # the foci; "-" is standard output
    maps: str | None = None  # the saliency maps
    layout: str = "overlay"
    source_options: dict[str, Any] = field(default_factory=dict)  # for `foveate.open`
    attention_options: dict[str, Any] = field(default_factory=dict)  # for `make_attention`
    force: bool = False  # whether existing outputs may be replaced

    @property
    def outputs(self) -> dict[Role, str]:
        paths: dict[Role, str | None] = {
            "output": self.output,
            "maps": self.maps,
            "data": self.data,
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
    def writing(self, source: Source) -> Iterator[list[Sink]]:
        """The sinks, to be closed within the block. Older files go only if it ends well."""
        with Replacement() as replacement:
            sinks = [
                open_output(role, path, source, replacement, layout=self.layout)
                for role, path in self.outputs.items()
            ]
            yield [*sinks, _Trial(replacement)]


class _Trial:
    """A run that fails as it starts leaves nothing behind to block the corrected command."""

    def __init__(self, replacement: Replacement) -> None:
        self._replacement, self._count = replacement, 0
        replacement.worth_keeping = False

    def write(self, frame: Frame, result: Result) -> None:
        self._count += 1
        # An encoder's thread tells of the first frame's error this many frames later.
        self._replacement.worth_keeping = self._count > DEPTH

    def close(self) -> None:
        """It holds nothing."""


def run_job(
    job: Job, *, stop: threading.Event | None = None, extra_sinks: Iterable[Sink] = ()
) -> Summary:
    """No output is touched until the first frame has been analyzed."""
    job.check()
    attention = make_attention(job.attention_options)
    with sources.open(job.source, **job.source_options) as source, job.writing(source) as sinks:
        return loop.run(source, attention, [*sinks, *extra_sinks], stop=stop)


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
