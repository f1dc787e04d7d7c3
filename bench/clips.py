"""`reframe` and `summarize`: their time against the least it could be, and their memory."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from bench.files import decode, peak_rows, transcode
from bench.timing import Row, seconds
from foveate.answers import run_job
from foveate.job import Job

TALL = 608  # the width of a 9:16 crop of 1080p


def rows(footage: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tall, summary, data = (str(folder / part) for part in ("tall.mp4", "page", "foci.jsonl"))

        def doing(**outputs: object) -> Callable[[], object]:
            return lambda: run_job(Job(str(footage), force=True, **outputs))

        def crop_alone() -> None:
            decode(footage)
            transcode(footage, folder / "plain.mp4", TALL)

        reframe = doing(aspect=9 / 16, reframed=tall)
        yield _ratio("`reframe -o`", reframe, crop_alone, "decoding twice and encoding the crop")
        summarize = doing(summary=summary, regions={"logo": (100, 100, 300, 200)})
        yield _ratio("`summarize`", summarize, doing(data=data), "`run --data`")
        yield from peak_rows("reframe -o", footage, folder, ["-o", tall])
        yield from peak_rows("summarize", footage, folder, ["-o", summary])


def _ratio(what: str, work: Callable[[], object], peer: Callable[[], object], name: str) -> Row:
    """Whole runs in turns, on every core. The first turn leaves start-up out."""
    turns = [seconds(lambda run: run(), [work, peer]) for _ in range(4)]
    ours, theirs = np.mean(turns[1:], axis=0)
    return Row(
        f"{what}, 1080p", ours / theirs, f"× {name}", note=f"{ours:.1f} s against {theirs:.1f} s"
    )
