"""Lists and counts as people write them."""

from collections.abc import Iterable
from pathlib import Path


def comma_list(text: str) -> list[str]:
    """The parts between commas, or the whole if it names a file. Never empty."""
    if "," not in text or Path(text).expanduser().is_file():
        return [text.strip()]
    return [part.strip() for part in text.split(",") if part.strip()] or [""]


def named_numbers(pairs: Iterable[str]) -> dict[str, float]:
    """From words such as "motion=3"."""
    numbers = {}
    for pair in pairs:
        name, _, number = str(pair).partition("=")
        try:
            numbers[name.strip()] = float(number)
        except ValueError:
            raise ValueError(f"{pair!r} is not a name and a number, as in motion=3") from None
    return numbers


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
