"""An output of one picture a frame, named by a pattern such as out-%05d.png."""

import re
from pathlib import Path

_NUMBER = re.compile(r"%(0\d)?d(?=[^/\\]*$)")  # in the file's name, and not its folder's
_WIDEST_GAP = 100  # between a run's numbers, where a live source dropped frames


def is_pattern(path: str) -> bool:
    return bool(_NUMBER.search(path))


def name(pattern: str, index: int) -> str:
    return _NUMBER.sub(lambda number: number[0] % index, pattern)


def existing(pattern: str) -> dict[int, Path]:
    """The files that the pattern could name, by their numbers."""
    folder, own = Path(pattern).parent, Path(pattern).name
    shape = re.compile(r"(\d+)".join(map(re.escape, _NUMBER.split(own)[::2])))
    matches = (shape.fullmatch(path.name) for path in folder.iterdir()) if folder.is_dir() else ()
    found = {int(m[1]): folder / m[0] for m in matches if m and name(own, int(m[1])) == m[0]}
    return dict(sorted(found.items()))


def earlier_run(pattern: str) -> list[Path]:
    """Those that count up from 0, as a run's do. A stray 2024.jpg is somebody's own picture."""
    frames, reach = [], 0
    for number, path in existing(pattern).items():
        if number > reach:
            break
        frames.append(path)
        reach = number + _WIDEST_GAP
    return frames
