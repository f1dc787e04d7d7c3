"""From what the user asked for to a task for each file."""

import contextlib
import shutil
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from foveate.batch.inputs import absolute, find
from foveate.batch.receipts import FOLDER, fingerprint
from foveate.batch.task import Task
from foveate.job import Job
from foveate.outputs import VIDEO
from foveate.outputs.paths import identity
from foveate.sources.bag import is_bag
from foveate.sources.pictures import is_still
from foveate.span import Span

_FOR_RECORDINGS = "start", "end"  # the source options that apply
_FOR_BAGS = *_FOR_RECORDINGS, "topic", "fixed_frame"


@dataclass(frozen=True)
class Settings:
    """What every file gets. The outputs are given by their extensions, such as "mp4"."""

    data: str = "jsonl"
    overlay: str | None = None
    maps: str | None = None
    density: bool = False
    layout: str = "overlay"
    source_options: dict[str, Any] = field(default_factory=dict)
    attention_options: dict[str, Any] = field(default_factory=dict)
    force: bool = False
    reframe: float | None = None  # an aspect
    summarize: bool = False
    regions: dict[str, tuple[int, int, int, int]] = field(default_factory=dict)


@contextlib.contextmanager
def plan(words: Sequence[str], folder: str, settings: Settings) -> Iterator[list[Task]]:
    """The tasks, which hold the output folder for themselves, and are called off on leaving."""
    out = absolute(folder)
    Span(settings.source_options.get("start"), settings.source_options.get("end"))  # checks it
    inputs = find(words, out)
    options = _with_paths(settings.attention_options)
    mark = fingerprint({**options, **settings.source_options, "layout": settings.layout})
    places = {identity(source) for source in inputs.values()} - {None}
    with _workspace(out) as running:
        tasks = []
        for number, (name, source) in enumerate(inputs.items()):
            job = _job(source, out / name, settings, options)
            outputs = (Path(path) for path in job.outputs.values())
            clashes = tuple(path for path in outputs if identity(path) in places)
            tasks.append(Task(str(name), job, mark, running.parent / str(number), running, clashes))
        yield tasks


def _job(source: Path, stem: Path, settings: Settings, options: dict[str, Any]) -> Job:
    """Outputs keep the input's whole name, so that those of a.mp4 and a.mkv differ."""
    still = is_still(source)

    def drawn(role: str, extension: str | None) -> str | None:
        if still and f".{extension}" in VIDEO:
            extension = "png"
        return extension and f"{stem}.{role}.{extension}"

    apply = () if still else _FOR_BAGS if is_bag(source) else _FOR_RECORDINGS
    return Job(
        str(source),
        output=drawn("overlay", settings.overlay),
        data=f"{stem}.{settings.data}",
        maps=drawn("maps", settings.maps),
        density=f"{stem}.density.npy" if settings.density else None,
        layout=settings.layout,
        source_options={k: v for k, v in settings.source_options.items() if k in apply},
        attention_options=options,
        force=settings.force,
        aspect=settings.reframe,
        reframed=drawn("reframed", "mp4") if settings.reframe else None,
        crops=f"{stem}.crops.{settings.data}" if settings.reframe else None,
        summary=f"{stem}.summary" if settings.summarize else None,
        regions=settings.regions,
    )


def _with_paths(options: dict[str, Any]) -> dict[str, Any]:
    """Files as absolute paths, since a cluster's workers stand in another folder."""
    options = dict(options)
    for name in options.keys() & {"memory", "calibration", "ignore"}:
        options[name] = absolute(options[name])
    if "target" in options:
        files = {word: absolute(word) for word in options["target"]}
        options["target"] = [file if file.is_file() else word for word, file in files.items()]
    return options


@contextlib.contextmanager
def _workspace(out: Path) -> Iterator[Path]:
    """Lock the output folder, clear what a killed batch left, and give the `running` file."""
    if out.exists() and not out.is_dir():
        raise NotADirectoryError(f"{out} is a file: give a folder for the outputs")
    drafts = out / FOLDER / "drafts"
    drafts.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / FOLDER / "lock").acquire(timeout=0)
    except Timeout:
        raise OSError(f"another batch is writing to {out}: wait, or use another folder") from None
    with lock:
        for left in drafts.iterdir():
            shutil.rmtree(left, ignore_errors=True)
        running = drafts / uuid.uuid4().hex / "running"
        running.parent.mkdir()
        running.touch()
        try:
            yield running
        finally:
            running.unlink(missing_ok=True)
            shutil.rmtree(running.parent, ignore_errors=True)
