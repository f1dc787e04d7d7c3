"""The outcome of scoring: its means, its printed table and its tables on disk."""

import csv
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from foveate.models.catalog import BOTTOM_UP, TOP_DOWN
from foveate.outputs.data import cell
from foveate.scoring.conditions import CENTER, Condition, mean_ratios
from foveate.scoring.metrics import Agreement, Ratios, known_mean
from foveate.scoring.predictors import ATTENTION

VERSION = 1  # of the summary and the tables
TABLES = ("stimuli.csv", "scanpaths.csv", "per-fixation.csv")


@dataclass(frozen=True)
class Report:
    """Every mean is over `conditions`, so that each stimulus counts alike."""

    name: str  # the model's
    conditions: list[Condition] = field(repr=False)

    @cached_property
    def model(self) -> Agreement:
        return Agreement(*known_mean([part.model for part in self.conditions]).tolist())

    @cached_property
    def baseline(self) -> Agreement:
        return Agreement(*known_mean([part.baseline for part in self.conditions]).tolist())

    @cached_property
    def fm(self) -> dict[str, Ratios]:
        """The F/M ratios of each map."""
        return mean_ratios(part.fm for part in self.conditions)

    @cached_property
    def by_target(self) -> dict[str, Report]:
        """The same for each search target alone; "" is free viewing."""
        return {
            target: Report(self.name, [part for part in self.conditions if part.target == target])
            for target in sorted({part.target for part in self.conditions})
        }

    @cached_property
    def top_down_share(self) -> float:
        """The share of fixations in a search whose F/M is higher top-down than bottom-up."""
        wins = [
            path.by_fixation[TOP_DOWN] > np.nan_to_num(path.by_fixation[BOTTOM_UP])
            for part in self.conditions
            for path in part.scanpaths
            if {TOP_DOWN, BOTTOM_UP} <= path.by_fixation.keys()
        ]
        return float(np.concatenate(wins).mean()) if wins else math.nan

    def summary(self) -> dict[str, Any]:
        """The means as plain values for JSON, with None for what is not defined."""
        targets = {name: report._means() for name, report in self.by_target.items() if name}
        return {"version": VERSION, "name": self.name, **self._means(), "targets": targets}

    def save(self, folder: str | Path) -> None:
        """Write TABLES, with a row a condition, a row a scanpath and map, and a row a fixation."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        tables = self._stimulus_rows(), self._scanpath_rows(), self._fixation_rows()
        for name, rows in zip(TABLES, tables, strict=True):
            with Path(folder, name).open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows([cell(_plain(value)) for value in row] for row in rows)

    def __str__(self) -> str:
        counts = self._counts()
        lines = [", ".join(f"{name}: {count}" for name, count in counts.items()), ""]
        scores = {self.name: self.model, CENTER: self.baseline}
        lines += _table("", ("NSS", "AUC", "shuffled AUC", "CC"), scores)
        for target, report in self.by_target.items():
            title = f"F/M, {target} search" if target else "F/M"
            lines += ["", *_table(title, ("plain", "by duration", "by 1 - sigma"), report.fm)]
            if not math.isnan(share := report.top_down_share):
                lines.append(f"Top-down leads bottom-up at {share:.0%} of the fixations.")
        return "\n".join(lines)

    def _counts(self) -> dict[str, int]:
        paths = [path for part in self.conditions for path in part.scanpaths]
        return {
            "stimuli": len({part.stimulus.path for part in self.conditions}),
            "frames": sum(part.frames for part in self.conditions),
            "viewers": len({path.subject for path in paths}),
            "fixations": sum(len(path.gaze) for path in paths),
        }

    def _means(self) -> dict[str, Any]:
        def named(scores: Agreement | Ratios) -> dict[str, object]:
            return {name: _plain(value) for name, value in scores._asdict().items()}

        return {
            **self._counts(),
            "model": named(self.model),
            "baseline": named(self.baseline),
            "fm": {name: named(ratios) for name, ratios in self.fm.items()},
            "top_down_share": _plain(self.top_down_share),
        }

    def _stimulus_rows(self) -> Iterator[Iterable[object]]:
        scores = *Agreement._fields, *(f"center_{name}" for name in Agreement._fields)
        ratios = (f"fm_{name}" for name in Ratios._fields)
        yield "stimulus", "target", "frames", *scores, *ratios, "version"
        for part in self.conditions:
            figures = *part.model, *part.baseline, *part.fm[ATTENTION]
            yield part.stimulus.name, part.target, part.frames, *figures, VERSION

    def _scanpath_rows(self) -> Iterator[Iterable[object]]:
        yield "stimulus", "target", "subject", "trial", "map", *Ratios._fields, "version"
        for part in self.conditions:
            for path in part.scanpaths:
                who = part.stimulus.name, part.target, path.subject, path.trial
                yield from ((*who, name, *ratios, VERSION) for name, ratios in path.fm.items())

    def _fixation_rows(self) -> Iterator[Iterable[object]]:
        labels = "stimulus", "target", "subject", "trial", "number"
        yield *labels, "frame", "x", "y", "duration_s", *self.fm, "version"
        for part in self.conditions:
            for path in part.scanpaths:
                who = part.stimulus.name, part.target, path.subject, path.trial
                absent = np.full(len(path.gaze), np.nan)
                columns = [path.gaze[name] for name in ("frame", "x", "y", "duration")]
                columns += [path.by_fixation.get(name, absent) for name in self.fm]
                for number, row in enumerate(np.transpose(columns).tolist(), 1):
                    yield *who, number, *row, VERSION


def _plain(value: object) -> object:
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 4)
    return value


def _table(title: str, heads: tuple[str, ...], rows: dict[str, Any]) -> list[str]:
    cells = [(title, *heads)]
    for name, values in rows.items():
        cells.append((name, *("-" if math.isnan(value) else f"{value:.3f}" for value in values)))
    width = max(20, *(len(row[0]) for row in cells))
    return [row[0].ljust(width) + "".join(text.rjust(14) for text in row[1:]) for row in cells]
