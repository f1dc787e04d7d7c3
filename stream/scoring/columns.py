"""Finding the header of an eye-tracking table, and what its columns hold."""

import csv
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

# For each role, the names that it goes by, best first, without case, spaces or punctuation.
NAMES = {
    "stimulus": "image clip stimulus picture video movie imagename imagefile stimulusname "
    "presentedmedianame presentedstimulusname medianame media filename file img",
    "subject": "subject participant viewer observer subjectid participantid participantname "
    "subj recordingsessionlabel",
    "trial": "trial trialindex trialid recordingname",
    "target": "target targetcolor targetcolour searchcolor searchcolour color colour",
    "order": "order fixationindex fixationnumber fixationid fixation currentfixindex "
    "eyemovementtypeindex fpogid",
    "x": "x fixationx fixx fixationpointx currentfixx fpogx gazex gazepointx posx xpos "
    "normposx xnorm",
    "y": "y fixationy fixy fixationpointy currentfixy fpogy gazey gazepointy posy ypos "
    "normposy ynorm",
    "duration": "duration fixationduration fixduration dur currentfixduration "
    "gazeeventduration eyemovementeventduration fpogd",
    "frame": "frame frameindex framenumber startframeindex startframe worldindex",
    "last_frame": "lastframe endframeindex endframe",
    "time": "fpogs time start onset starttime timestamp currentfixstart recordingtimestamp",
    "valid": "valid fpogv",
}
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "msec": 1e-3, "us": 1e-6, "μs": 1e-6}
_UNIT = re.compile(rf"[\s_(\[]+({'|'.join(_SECONDS)}|px|pixels?)[)\]]?$|\s*[(\[](.*)[)\]]$")
_ON_THE_MEDIA = ("mcsnorm", "mcspx")  # Tobii's units that need no screen, best first
_PREAMBLE = 200  # lines that may come before the header


class Header(NamedTuple):
    line: int  # counts from 0
    delimiter: str
    names: list[str]
    places: dict[str, int]  # the column of each role that has one

    @property
    def keys(self) -> list[str]:
        """Each column's bare name."""
        return [_split(name)[0] for name in self.names]

    def key(self, role: str) -> str:
        """The bare name of a role's column, or "" if it has none."""
        return _split(self.names[self.places[role]])[0] if role in self.places else ""

    def unit(self, role: str) -> str:
        return _split(self.names[self.places[role]])[1] if role in self.places else ""

    def seconds(self, role: str) -> float | None:
        """The column's unit, if its name tells. EyeLink's are milliseconds."""
        return 1e-3 if self.key(role).startswith("currentfix") else _SECONDS.get(self.unit(role))


def find_header(lines: Sequence[str], chosen: Mapping[str, str]) -> Header:
    """The first line that names x and y. `chosen` names a role's column, or none with ""."""
    if unknown := chosen.keys() - NAMES.keys():
        raise ValueError(f"no column can be the {min(unknown)!r}: choose from {', '.join(NAMES)}")
    wanted = {role: names.split() for role, names in NAMES.items()}
    widest: list[str] = []
    for number, line in enumerate(lines[:_PREAMBLE]):
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [cell.strip().lstrip("#").strip() for cell in cells]
            found = {
                role: _named(names, chosen[role]) if role in chosen else _known(names, keys)
                for role, keys in wanted.items()
            }
            if found["x"] and found["y"]:
                return Header(number, delimiter, names, _places(found, names, chosen))
            widest = max(widest, names, key=len)
    if not any(widest):
        raise ValueError("it is empty: export the gaze again")
    raise ValueError(
        f"no line names an x and a y column (it has {', '.join(widest)[:150]!r}): "
        "name them with --column x=NAME --column y=NAME"
    )


def _places(
    found: dict[str, list[int]], names: list[str], chosen: Mapping[str, str]
) -> dict[str, int]:
    for role, places in found.items():
        if chosen.get(role) and not places:
            raise ValueError(f"it has no column {chosen[role]!r}: choose from {', '.join(names)}")
        if len(places) > 1:
            raise ValueError(
                f"{' and '.join(repr(names[i]) for i in places)} could each be the {role}: "
                f"rename one, or choose with --column {role}=NAME"
            )
    taken = {i for role in chosen for i in found[role]}
    return {
        role: places[0]
        for role, places in found.items()
        if places and (role in chosen or places[0] not in taken)
    }


def _named(names: list[str], name: str) -> list[int]:
    exact = [i for i, other in enumerate(names) if name and other.casefold() == name.casefold()]
    return exact or _known(names, [_split(name)[0]] if name else [])


def _known(names: list[str], wanted: list[str]) -> list[int]:
    keys = [_split(name)[0] for name in names]
    best = next((key for key in wanted if key in keys), None)
    found = [i for i, key in enumerate(keys) if key == best]
    on_media = ([i for i in found if _split(names[i])[1] == unit] for unit in _ON_THE_MEDIA)
    return next(filter(None, on_media), found)


@lru_cache(maxsize=4096)
def _split(name: str) -> tuple[str, str]:
    """A column's name, bare, and its unit: "Duration [ms]" and "durationMs" are alike."""
    name = re.sub(r"(?<=[a-z])(?=Ms$)", " ", unicodedata.normalize("NFKC", name)).casefold()
    unit = (found[1] or found[2]).replace(" ", "") if (found := _UNIT.search(name)) else ""
    return re.sub(r"[\W_]", "", _UNIT.sub("", name)), unit
