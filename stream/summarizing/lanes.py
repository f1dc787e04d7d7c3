"""The page's timeline: a lane for the shots, each cause, the thumbnails and each curve."""

from collections.abc import Iterable, Iterator
from string.templatelib import Template

import numpy as np

from foveate.summarizing.markup import Markup, each, html
from foveate.summarizing.report import CAUSES, Event, Report
from foveate.summarizing.timeline import Timeline

_TICKS = 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600  # s
_MOST_TICKS = 8


def clock(seconds: float) -> str:
    """As 1:05.3, or 2:01:05.3."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    head = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{head}:{tenths / 10:04.1f}"


def event_title(event: Event) -> str:
    return f"{event.cause.capitalize()} {event.target or ''}".strip()


def lanes(report: Report, timeline: Timeline) -> Markup:
    rows = (
        t'<div class="name">{name}</div><div class="lane {kind}">{each(parts)}</div>'
        for name, kind, parts in _lanes(report, timeline)
    )
    return html(t'<div class="lanes">{each(rows)}</div>')


def _lanes(report: Report, timeline: Timeline) -> Iterator[tuple[str, str, Iterable[Template]]]:
    length = report.end - report.start

    def link(anchor: str, title: str, start: float, end: float) -> Template:
        place = f"left: {(start - report.start) / length:.3%}; width: {(end - start) / length:.3%}"
        return t'<a href="#{anchor}" style="{place}" title="{title}, {clock(start)}"></a>'

    shots, events = enumerate(report.shots, 1), list(enumerate(report.events, 1))
    yield "Shots", "shots", [link(f"shot-{n}", f"Shot {n}", s.start, s.end) for n, s in shots]
    for cause in CAUSES:
        own = [(n, event) for n, event in events if event.cause == cause]
        if own:
            links = [link(f"event-{n}", event_title(e), e.start, e.end) for n, e in own]
            yield cause.capitalize(), cause, links
    moments = enumerate((thumbnail.time for thumbnail in report.thumbnails), 1)
    yield "Thumbnails", "moments", [link(f"thumbnail-{n}", "Thumbnail", t, t) for n, t in moments]

    times, (strength, *shares) = timeline.points()
    across = (times - report.start) / length
    yield "Strength", "curve", [_curve(across, strength, "1")]
    for region, values in zip(report.regions, shares, strict=True):
        top = max(values.max(), 0.001)
        yield region.name, "curve share", [_curve(across, values / top, f"{top:.1%}")]
    yield "", "ticks", _ticks(report.start, report.end)


def _curve(across: np.ndarray, heights: np.ndarray, top: str) -> Template:
    line = zip([0, *across.clip(0, 1), 1], np.pad(heights, 1, "edge"), strict=True)
    points = " ".join(f"{1000 * x:.1f},{100 - 100 * y:.1f}" for x, y in line)
    return t"""<svg viewBox="0 0 1000 100" preserveAspectRatio="none" aria-hidden="true">
<polygon points="0,100 {points} 1000,100"/><polyline points="{points}"/></svg>
<small>{top}</small>"""


def _ticks(start: float, end: float) -> Iterator[Template]:
    length = end - start
    step = next((s for s in _TICKS if length / s <= _MOST_TICKS), length / _MOST_TICKS)
    for time in np.arange(np.ceil(start / step) * step, end - step / 4, step):
        label = clock(time).removesuffix(".0")
        yield t'<span style="left: {(time - start) / length:.3%}">{label}</span>'
