"""`foveate.reframe` and `foveate.summarize`."""

import logging
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from foveate import sources
from foveate.answers import Answers, answer
from foveate.job import Job
from foveate.models.attention import OPTIONS, Attention
from foveate.models.files import StrPath
from foveate.outputs.records import Crop
from foveate.reframing.aspect import DEFAULT_ASPECT, Aspect, ratio
from foveate.summarizing.regions import checked
from foveate.summarizing.report import Report

log = logging.getLogger("foveate")


def reframe(
    source: int | StrPath,
    output: StrPath | None = None,
    *,
    aspect: Aspect = DEFAULT_ASPECT,
    data: StrPath | None = None,
    follow: bool = False,
    force: bool = False,
    stop: threading.Event | None = None,
    **options: Any,
) -> list[Crop]:
    """Crop to another aspect as a camera operator would, and give each frame's crop.

    Args:
        source: Whatever `foveate.open` takes.
        output: A video or picture to write.
        aspect: The crop's width and height, as "9:16", (9, 16) or one number.
        data: A .jsonl or .csv file for the crops.
        follow: Do without looking ahead, as on a live source.
        force: Replace outputs that exist.
        stop: Ends the work when another thread sets it.
        options: Those of `foveate.open` and of `Attention`, such as `start` and `target`.
    """
    crops: list[Crop] = []
    wanted = {"reframed": _name(output), "crops": _name(data), "aspect": ratio(aspect)}
    _ask(source, options, stop, crops.append, follow=follow, force=force, **wanted)
    return crops


def summarize(
    source: int | StrPath,
    folder: StrPath,
    *,
    regions: Mapping[str, Sequence[float]] | None = None,
    force: bool = False,
    stop: threading.Event | None = None,
    **options: Any,
) -> Report:
    """Write a page of shots, events, thumbnails and heat maps, and give what it shows.

    Args:
        source: Whatever `foveate.open` takes.
        folder: Where the page, its pictures and its data go.
        regions: Boxes by name, as x, y, width and height, whose shares of attention are wanted.
        force: Replace an earlier summary in the folder.
        stop: Ends the work when another thread sets it.
        options: Those of `foveate.open` and of `Attention`, such as `start` and `target`.
    """
    wanted = {"summary": _name(folder), "regions": checked(regions or {})}
    report = _ask(source, options, stop, None, force=force, **wanted).report
    if report is None:
        raise InterruptedError("it was stopped before the first frame")
    return report


def _ask(
    source: int | StrPath,
    options: dict[str, Any],
    stop: threading.Event | None,
    take_crop: Callable[[Crop], None] | None,
    **wanted: Any,
) -> Answers:
    reading = {name: value for name, value in options.items() if name not in OPTIONS}
    settings = {name: value for name, value in options.items() if name in OPTIONS}
    attention = Attention(**settings)
    targets = settings.get("target")
    files = [*(targets if isinstance(targets, list | tuple) else [targets]), settings.get("memory")]
    job = Job(
        str(source) if isinstance(source, int) else _source_name(source),
        source_options=reading,
        # `attention` is made already: these only tell the job what it must not write over.
        attention_options={
            "model": attention.model,
            "target": [file for file in files if isinstance(file, str | os.PathLike)],
        },
        **wanted,
    )
    job.check()
    with sources.open(job.source, **reading) as opened:
        answers = answer(job, opened, attention, stop=stop, take_crop=take_crop)
    if answers.summary.ended_early:
        log.warning("%s ended early: %s", opened.name, answers.summary.ended_early)
    return answers


def _source_name(source: StrPath) -> str:
    """A `Path` is always a file, even if its name is 0 or a dash."""
    return str(source.expanduser().absolute()) if isinstance(source, Path) else os.fspath(source)


def _name(path: StrPath | None) -> str | None:
    if path == "":
        raise ValueError("an output has no name: give a path")
    return None if path is None else str(Path(path).expanduser())
