"""Another model's maps, read from a folder."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from foveate import sources
from foveate.models.frame import Frame
from foveate.scoring.stimuli import Stimulus, plain
from foveate.sources.pictures import is_still, open_picture, reading

_NOT_MAPS = (".csv", ".tsv", ".txt", ".json", ".jsonl")
_TINT = 8  # levels by which a gray map's channels may differ, as after JPEG


class MapFolder:
    """A map for each stimulus, named after it. It covers the whole frame, at any size."""

    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise FileNotFoundError(f"there is no folder of maps named '{path}': check the path")
        self.path = path
        self._files = defaultdict(list)
        for file in sorted([*path.glob("[!.]*"), *path.glob("[!.]*/[!.]*")]):
            if file.suffix.lower() not in _NOT_MAPS:
                self._files[plain(file.name if file.is_dir() else file.stem)].append(file)

    def find(self, stimulus: Stimulus) -> Path:
        """As `foveate batch` names it, or with the stimulus's name and any extension."""
        name, stem = stimulus.path.name, stimulus.path.stem
        for key in f"{name}.density", f"{name}.maps", name, stem:
            found = [f for f in self._files.get(plain(key), []) if not f.samefile(stimulus.path)]
            if len(found) > 1:  # then the folder may mirror the stimuli's
                found = [f for f in found if f.parent.name == stimulus.path.parent.name] or found
            if len(found) > 1:
                raise ValueError(
                    f"{' and '.join(map(str, found))} could each be the map of {name}: keep one"
                )
            if found:
                return found[0]
        raise FileNotFoundError(f"{self.path} has no map of {name}: add {stem}.npy or {stem}.png")

    def open(self, stimulus: Stimulus) -> Callable[[Frame], np.ndarray]:
        """A function from each of its frames, in order, to that frame's map."""
        path = self.find(stimulus)
        maps = enumerate(_maps(path))

        def map_of(frame: Frame) -> np.ndarray:
            for index, values in maps:
                if index == frame.index:
                    return values
            raise ValueError(
                f"{path} has no map for frame {frame.index} of {stimulus.name}: "
                "it needs one for every frame"
            )

        return map_of


def _maps(path: Path) -> Iterator[np.ndarray]:
    if path.suffix.lower() == ".npy":
        yield from _arrays(path)
    elif is_still(path):
        with open_picture(path) as picture, reading(path):
            deep = picture.mode.startswith(("I", "F", "L")) and picture.mode != "LA"
            levels = np.asarray(picture if deep else picture.convert("RGB"))
        yield _gray(levels, path)
    else:
        with sources.open(path) as source:
            yield from (_gray(frame.image, path) for frame in source)


def _arrays(path: Path) -> np.ndarray:
    try:
        stored = np.lib.format.open_memmap(path, "r")
    except ValueError:
        raise ValueError(f"{path} is not an array of numbers: save it with numpy.save") from None
    array = stored.squeeze()
    if array.ndim not in (2, 3) or array.dtype.kind not in "buif" or min(array.shape[-2:]) <= 4:
        raise ValueError(
            f"{path} holds {array.dtype} of shape {stored.shape}: "
            "a map is numbers of (height, width), or for a clip (frames, height, width)"
        )
    return array.reshape(-1, *array.shape[-2:])


def _gray(levels: np.ndarray, path: Path) -> np.ndarray:
    if levels.ndim == 2:
        return levels
    if np.ptp(levels[::4, ::4], axis=2).max() > _TINT:
        raise ValueError(f"{path} is in color, as a heat map or a photo is: save the map in gray")
    return levels[..., 1]
