"""HTML from template strings, in which every value is text unless it is markup already."""

from collections.abc import Iterable
from html import escape
from string.templatelib import Template


class Markup(str):
    __slots__ = ()


def html(template: Template) -> Markup:
    parts = []
    for part in template:
        if isinstance(part, str):
            parts.append(part)
        elif isinstance(part.value, Markup):
            parts.append(part.value)
        else:
            parts.append(escape(format(part.value, part.format_spec)))
    return Markup("".join(parts))


def each(templates: Iterable[Template]) -> Markup:
    return Markup("\n".join(map(html, templates)))
