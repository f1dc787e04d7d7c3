"""Lists and counts as people write them."""

from pathlib import Path


def comma_list(text: str) -> list[str]:
    """The parts between commas, or the whole if it names a file. Never empty."""
    if "," not in text or Path(text).expanduser().is_file():
        return [text.strip()]
    return [part.strip() for part in text.split(",") if part.strip()] or [""]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
