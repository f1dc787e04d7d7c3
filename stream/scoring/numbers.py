"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Iterable

_LOST = {"", ".", "-", "--", "na", "n/a", "null", "none", "missing", "lost", "-nan(ind)"}
_DIGIT = re.compile(r"\d")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")  # 1.234 reads two ways
_PLAIN = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?")
_OTHER = {".": ",", ",": "."}


def decimal_mark(columns: Iterable[set[str]], delimiter: str) -> str:
    """The one decimal mark of a table, from the cells of its numeric columns."""
    sure: dict[str, str] = {}
    doubtful: set[str] = set()
    for cells in columns:
        digits = {cell for cell in cells if _DIGIT.search(cell)}
        grouped = {cell for cell in digits if _GROUPED.fullmatch(cell)}
        if grouped != digits:  # no column of gaze is all in the thousands
            doubtful |= grouped
            digits -= grouped
        for cell in digits:
            if (place := max(cell.rfind("."), cell.rfind(","))) >= 0:
                sure[cell[place]] = min(cell, sure.get(cell[place], cell))
    if len(sure) > 1:
        raise ValueError(
            f"it mixes decimal points and commas, as in {sure['.']!r} and {sure[',']!r}: use one"
        )
    doubtful = {cell for cell in doubtful if delimiter != "," or "," in cell}
    if doubtful and not sure:
        raise ValueError(
            f"{min(doubtful)!r} could be thousands or a fraction: "
            "save it with no thousands separators, or with other than three decimals"
        )
    return next(iter(sure), ".")


def number(cell: str, mark: str) -> float:
    """A cell's value, or NaN for a lost sample. Anything else is a ValueError."""
    if mark == "." and _PLAIN.fullmatch(cell):  # as nearly all are, which saves time
        return float(cell)
    text = unicodedata.normalize("NFKC", cell).lower().replace("−", "-")
    if text in _LOST or text.startswith("#"):  # a spreadsheet's #N/A or #DIV/0!
        return math.nan
    text = re.sub(rf"(?<=\d)[{_OTHER[mark]} '](?=\d{{3}}(?!\d))", "", text)
    value = float(text.replace(mark, "."))
    return value if math.isfinite(value) else math.nan
