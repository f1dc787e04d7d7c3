"""The summary's page. It runs no script, and loads only the pictures beside it."""

from collections.abc import Iterator
from importlib.resources import files
from string.templatelib import Template

import numpy as np

from foveate.models.words import counted
from foveate.summarizing import folder as names
from foveate.summarizing.lanes import clock, event_title, lanes
from foveate.summarizing.markup import Markup, each, html
from foveate.summarizing.report import Event, Report, Shot
from foveate.summarizing.timeline import Timeline

_POLICY = "default-src 'none'; img-src 'self' file: data:; style-src 'unsafe-inline'"
_DATA = names.EVENTS, names.SHOTS, names.REGIONS, names.TIMELINE, names.SUMMARY


def page(report: Report, timeline: Timeline) -> str:
    style = Markup(files(__package__).joinpath("page.css").read_text(encoding="utf-8"))
    width, height = report.size_wh
    facts = [f"{width}×{height}"]
    if report.end > report.start:
        facts += [
            f"{clock(report.start)} to {clock(report.end)}",
            counted(len(report.shots), "shot"),
        ]
    facts.append(counted(len(report.events), "event"))
    notes = [t'<p class="note">This is not all of it: {report.incomplete}.</p>']
    return html(t"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{report.source}</title>
<style>{style}</style>
<body style="--aspect: {width / height:.4f}">
<header>
<h1>{report.source}</h1>
<p>{" · ".join(facts)}</p>
{each(notes if report.incomplete else [])}
</header>
<main>
{each(_sections(report, timeline))}
</main>
<footer>
Made by foveate. The attention is predicted, not measured. The data:
{each(t'<a href="{name}">{name}</a>' for name in _DATA)}
</footer>
</body>
</html>
""")


def _sections(report: Report, timeline: Timeline) -> Iterator[Template]:
    yield t"""<section id="attention"><h2>Where attention goes</h2>
<div class="map"><img src="{report.heat}" alt="The heat map of the whole, over a typical frame">
{each(_outlines(report))}</div>
{each(_region_table(report))}</section>"""
    thumbnails = (
        _card(f"thumbnail-{number}", one.picture, clock(one.time), "")
        for number, one in enumerate(report.thumbnails, 1)
    )
    yield t'<section id="thumbnails"><h2>Thumbnails</h2><ol>{each(thumbnails)}</ol></section>'
    if report.end > report.start:
        yield t'<section id="timeline"><h2>Timeline</h2>{lanes(report, timeline)}</section>'
    events = each(
        _card(f"event-{number}", one.picture, event_title(one), _span(one), one.cause)
        for number, one in enumerate(report.events, 1)
    )
    listed = t"<ol>{events}</ol>" if events else t"<p>Nothing moved, appeared or matched.</p>"
    yield t'<section id="events"><h2>Events</h2>{html(listed)}</section>'
    if report.end > report.start:
        shots = (
            _card(f"shot-{number}", one.picture, f"Shot {number}", _span(one))
            for number, one in enumerate(report.shots, 1)
        )
        yield t'<section id="shots"><h2>Shots</h2><ol>{each(shots)}</ol></section>'


def _card(anchor: str, picture: str, title: str, detail: str, kind: str = "") -> Template:
    return t"""<li id="{anchor}" class="{kind}">
<a href="{picture}"><img src="{picture}" alt="{title} {detail}" loading="lazy"></a>
<p><b>{title}</b> <span>{detail}</span></p></li>"""


def _span(part: Event | Shot) -> str:
    return f"{clock(part.start)} – {clock(part.end)}"


def _outlines(report: Report) -> Iterator[Template]:
    for region in report.regions:
        x, y, width, height = np.divide(region.box, report.size_wh * 2)
        place = f"left: {x:.2%}; top: {y:.2%}; width: {width:.2%}; height: {height:.2%}"
        yield t'<div class="region" style="{place}"><span>{region.name}</span></div>'


def _region_table(report: Report) -> Iterator[Template]:
    rows = each(
        t"""<tr><th scope="row">{one.name}</th><td>{one.share:.1%}</td><td>{one.area:.1%}</td>
<td>{one.share / one.area:.1f}×</td></tr>"""
        for one in report.regions
    )
    if rows:
        yield t"""<table id="regions"><thead><tr><th>Region</th><th>Of attention</th>
<th>Of the frame</th><th>Against chance</th></tr></thead><tbody>{rows}</tbody></table>"""
