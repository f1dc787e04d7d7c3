"""One run as plain values, which can be checked before it starts and sent to another process."""

import contextlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foveate import loop, sources
from foveate.loop import Sink, Summary
from foveate.outputs import PICTURE, Role, check_format, check_output, open_output

if TYPE_CHECKING:
    from foveate.models.attention import Attention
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
        # The data comes last, since it alone empties its file as soon as it is opened.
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
        taken: set[Path] = set()
        for role, path in self.outputs.items():
            check_format(role, path)
            if path == "-":
                continue
            check_output(path, self.force, self.inputs)
            place = Path(path).resolve()
            if place in taken:
                raise ValueError(f"{path} is named for two outputs: give each its own file")
            in_source = place.parent == Path(self.source).expanduser().resolve()
            if in_source and place.suffix.lower() in (*PICTURE, ".mcap"):
                raise ValueError(
                    f"cannot write {path} among the input's frames: use another folder"
                )
            taken.add(place)

    def open_outputs(self, source: Source) -> list[Sink]:
        sinks = []
        with contextlib.ExitStack() as on_failure:
            for role, path in self.outputs.items():
                sink = open_output(
                    role, path, source, layout=self.layout, force=self.force, inputs=self.inputs
                )
                sinks.append(on_failure.enter_context(contextlib.closing(sink)))
            on_failure.pop_all()
        return sinks


def run_job(
    job: Job, *, stop: threading.Event | None = None, extra_sinks: Iterable[Sink] = ()
) -> Summary:
    """No output is touched until the options are accepted and the source is open."""
    job.check()
    attention = make_attention(job.attention_options)
    with sources.open(job.source, **job.source_options) as source:
        return loop.run(source, attention, [*job.open_outputs(source), *extra_sinks], stop=stop)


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
