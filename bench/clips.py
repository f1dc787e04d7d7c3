"""`reframe` and `summarize`: their time against the least it could be, and their memory.

`python -m bench.clips SET` gives the gaze that crops keep, where SET has `clips/` and
`fixations.csv`.
"""

import csv
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import foveate
from bench.files import decode, peak_rows, transcode
from bench.timing import Row, seconds
from foveate.answers import run_job
from foveate.job import Job

TALL = 608  # the width of a 9:16 crop of 1080p
_JERK, _MOMENT = 0.15, 0.2  # a change of speed in frame widths a second, within so many seconds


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


def camera_work(clip: Path, gaze: np.ndarray) -> Iterator[float]:
    """The percent of (frame, x) rows in a central crop, then that and the jerks of each of ours."""
    with foveate.open(clip) as source:
        width = next(iter(source)).size_wh[0]
    for follow in (False, True):
        crops = foveate.reframe(clip, follow=follow)
        times, boxes = np.array([c.time for c in crops]), np.array([c.box for c in crops])
        middles, reach = boxes[:, 0] + boxes[:, 2] / 2, boxes[0, 2] / 2
        frames, x = gaze[gaze[:, 0] < len(crops)].T
        if not follow:
            yield 100 * np.mean(np.abs(x - width / 2) <= reach)
        yield 100 * np.mean(np.abs(x - middles[frames.astype(int)]) <= reach)
        places = np.interp(np.arange(times[0], times[-1], _MOMENT), times, middles / width)
        yield 60 * np.sum(np.abs(np.diff(places, 2)) > _JERK * _MOMENT) / np.ptp(times)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    looks: dict[str, list[tuple[float, float]]] = {}
    with (folder / "fixations.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            looks.setdefault(row["clip"], []).append((float(row["frame"]), float(row["x"])))
    table = {n: [*camera_work(folder / "clips" / n, np.array(gaze))] for n, gaze in looks.items()}
    table["mean"] = np.mean([*table.values()], axis=0).tolist()
    print("| Clip | Central | Planned | Jerks | Following | Jerks |\n|---|--:|--:|--:|--:|--:|")
    for name, figures in table.items():
        print(f"| {name} |", *(f"{figure:.1f} |" for figure in figures))
