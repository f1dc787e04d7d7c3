"""The one table of what there is: the maps' names, and the cues that each model is made of.

Code is named as text and loaded on first use, so that the command line can read this at no cost.
"""

from typing import NamedTuple

# The keys of `Result.maps`.
SEMANTIC, INTENSITY, COLOR, ORIENTATION = "semantic", "intensity", "color", "orientation"
MOTION, FLICKER = "motion", "flicker"
BOTTOM_UP, TOP_DOWN, NOVELTY = "bottom_up", "top_down", "novelty"
OPPONENTS = ("R+G-", "R-G+", "B+Y-", "B-Y+")
CHANNELS = (SEMANTIC, INTENSITY, COLOR, ORIENTATION, MOTION, FLICKER)  # what `bottom_up` joins


class Palette(NamedTuple):
    """How a model sees color, and so which targets it can use."""

    colors: tuple[str, ...]  # the names that it knows
    folder: str  # of their nets, among the shipped weights
    inputs: str  # what a net takes, written into its file for whoever opens it with another tool
    lesson: str  # the function that turns marked pictures into such rows
    recognizes: bool = False  # whether a taught target also keeps how its thing looks


class Model(NamedTuple):
    summary: str
    cues: tuple[str, ...]  # in order: each may use what the earlier ones found
    palette: str
    # True: a match outranks all else. False: the two maps are summed, and a match only labels.
    pursues_matches: bool
    sees_faces: bool = False
    predicts_gaze: bool = True  # if not, a picture's foci are its peaks by height


_HUES = ("red", "green", "blue", "yellow", "orange")
PALETTES = {
    "default": Palette(
        (*_HUES, "purple", "pink", "brown", "black", "white", "gray"),
        "colors",
        "lightness and two opponent axes, from foveate.kernels.pixels.colors.features",
        "foveate.models.targets.teaching:color_rows",
        recognizes=True,
    ),
    "thesis": Palette(
        _HUES,
        "thesis",
        "R+G-, R-G+ at scales 8, 16 and 32, then B+Y-, B-Y+ likewise",
        "foveate.models.thesis.lesson:opponent_rows",
    ),
}

_NOVELTY = "foveate.models.memory.cue:Novelty"
_FILTERS = ("foveate.models.default.channels:Channels", "foveate.models.default.change:Change")
_NETWORK = (
    "foveate.models.default.semantic:Semantic",
    "foveate.models.default.semantic:Lingering",
    "foveate.models.targets.face:FaceSearch",
)
_READOUT = (
    "foveate.models.default.readout:Readout",
    "foveate.models.default.blend:Blend",
    "foveate.models.targets.search:ColorSearch",
)
MODELS = {
    "default": Model(
        "fitted to human gaze, with a network that sees faces, text and objects",
        (*_FILTERS, *_NETWORK, *_READOUT, _NOVELTY),
        palette="default",
        pursues_matches=True,
        sees_faces=True,
    ),
    "classic": Model(
        "the default without its network, for small boards",
        (*_FILTERS, *_READOUT, _NOVELTY),
        palette="default",
        pursues_matches=True,
    ),
    "thesis": Model(
        "Vaingankar's model of 2004",
        (
            "foveate.models.thesis.bottom_up:BottomUp",
            "foveate.models.thesis.top_down:TopDown",
            _NOVELTY,
        ),
        palette="thesis",
        pursues_matches=False,
        predicts_gaze=False,
    ),
}


def model_named(name: object) -> Model:
    if not isinstance(name, str) or name not in MODELS:
        raise ValueError(f"unknown model {name!r}: choose one of {', '.join(MODELS)}")
    return MODELS[name]
