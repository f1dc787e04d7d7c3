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
from foveate.scoring.order import Order
from foveate.scoring.predictors import ATTENTION

VERSION = 1  # of the summary and the tables
TABLES = ("stimuli.csv", "scanpaths.csv", "per-fixation.csv")
_MEASURES = ("NSS", "AUC", "shuffled AUC", "CC", "IG", "KL", "SIM")
_ORDERS = ("in common", "ScanMatch", "shape", "direction", "length", "position", "jump")
_FIRST = 4  # of the measures come before `version` in stimuli.csv, whose columns keep their places


@dataclass(frozen=True)
class Report:
    """Every mean is over `conditions`, so that each stimulus counts alike."""

    name: str  # the model's
    conditions: list[Condition] = field(repr=False)

    @cached_property
    def model(self) -> Agreement:
        return _mean([part.model for part in self.conditions])

    @cached_property
    def baseline(self) -> Agreement:
        return _mean([part.baseline for part in self.conditions])

    @cached_property
    def prior(self) -> Agreement:
        """The center bias that is fitted to the other stimuli, from which IG is measured."""
        return _mean([part.prior for part in self.conditions])

    @cached_property
    def ceiling(self) -> Agreement:
        """How well the other viewers predict each one."""
        return _mean([part.ceiling for part in self.conditions])

    @cached_property
    def order(self) -> Order:
        """The model's scanpaths against people's, on the pictures."""
        return _mean([part.order for part in self.conditions])

    @cached_property
    def order_ceiling(self) -> Order:
        """Person against person."""
        return _mean([part.order_ceiling for part in self.conditions])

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
        scores = [(self.name, self.model), (CENTER, self.baseline)]
        scores += [("fitted center bias", self.prior), ("other viewers", self.ceiling)]
        lines += _table("", _MEASURES, scores)
        lines.append("IG is in bits a fixation over the fitted center bias. Lower KL is better.")
        lines.append("Other viewers' CC, KL and SIM are from halves, and understate the ceiling.")
        orders = [(self.name, self.order), ("another viewer", self.order_ceiling)]
        if orders := [(name, row) for name, row in orders if not math.isnan(row.in_common)]:
            lines += ["", *_table("Order", _ORDERS, orders)]
            lines.append("Shape to position are MultiMatch's. The median jump is in degrees.")
        for target, report in self.by_target.items():
            title = f"F/M, {target} search" if target else "F/M"
            lines += [
                "",
                *_table(title, ("plain", "by duration", "by 1 - sigma"), [*report.fm.items()]),
            ]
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
        def named(scores: Agreement | Order | Ratios) -> dict[str, object]:
            return {name: _plain(value) for name, value in scores._asdict().items()}

        return {
            **self._counts(),
            "model": named(self.model),
            "baseline": named(self.baseline),
            "prior": named(self.prior),
            "ceiling": named(self.ceiling),
            "order": named(self.order),
            "order_ceiling": named(self.order_ceiling),
            "fm": {name: named(ratios) for name, ratios in self.fm.items()},
            "top_down_share": _plain(self.top_down_share),
        }

    def _stimulus_rows(self) -> Iterator[Iterable[object]]:
        rows = [_stimulus_row(part) for part in self.conditions]
        yield rows[0]
        yield from (row.values() for row in rows)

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


def _mean[Scores: (Agreement, Order)](rows: list[Scores]) -> Scores:
    return type(rows[0])(*known_mean(rows).tolist())


def _stimulus_row(part: Condition) -> dict[str, object]:
    def named(prefix: str, scores: Agreement | Order | Ratios, most: int | None = None) -> dict:
        return {prefix + name: value for name, value in [*scores._asdict().items()][:most]}

    return {
        **{"stimulus": part.stimulus.name, "target": part.target, "frames": part.frames},
        **named("", part.model, _FIRST),
        **named("center_", part.baseline, _FIRST),
        **named("fm_", part.fm[ATTENTION]),
        "version": VERSION,
        **named("", part.model),
        **named("center_", part.baseline),
        **named("prior_", part.prior),
        **named("ceiling_", part.ceiling),
        **named("order_", part.order),
        **named("order_ceiling_", part.order_ceiling),
    }


def _plain(value: object) -> object:
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 4) + 0.0  # with no minus on a 0
    return value


def _table(title: str, heads: tuple[str, ...], rows: Iterable[tuple[str, Any]]) -> list[str]:
    cells = [(title, *heads)]
    for name, values in rows:
        cells.append((name, *("-" if math.isnan(value) else f"{value:z.3f}" for value in values)))
    first, *widths = (2 + max(map(len, column)) for column in zip(*cells, strict=True))
    return [
        name.ljust(max(first - 2, 18)) + "".join(map(str.rjust, texts, widths, strict=True))
        for name, *texts in cells
    ]
