"""Reading eye-tracking tables, as trackers and spreadsheets save them."""

import codecs
import csv
import io
import logging
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from foveate.scoring.columns import Header, find_header
from foveate.scoring.numbers import decimal_mark, number
from foveate.scoring.trackers import translated

log = logging.getLogger("foveate")

TEXTS = ("stimulus", "subject", "trial", "target")  # "" where the table has none
NUMBERS = ("x", "y", "order", "duration", "frame", "last_frame", "time")  # NaN likewise; in seconds
GAZE = np.dtype(
    [(name, object) for name in ("file", *TEXTS)]
    + [(name, float) for name in ("line", "space", *NUMBERS)]
)
_FREE_VIEWING = {"none", "free", "freeview", "free view", "-", ".", "na", "n/a"}
_INVALID = {"0", "0.0", "false", "no", "invalid"}


def find_tables(path: Path) -> list[Path]:
    """The file itself; or a folder's fixations.csv; or else all of its tables."""
    if not path.exists():
        raise FileNotFoundError(f"there is no file or folder named '{path}': check the path")
    if not path.is_dir():
        return [path]
    files = sorted(path.glob("[!.]*"))
    tables = [file for file in files if file.suffix.lower() in (".csv", ".tsv")]
    tables = tables or [file for file in files if file.suffix.lower() == ".txt"]  # Excel's name
    tables = [f for f in tables if not _is_spare(f, tables)]
    if not tables:
        raise FileNotFoundError(
            f"{path} holds no .csv file: name the gaze first, then the pictures"
        )
    return [file for file in tables if file.stem.lower() == "fixations"] or tables


def read_gaze(path: Path, columns: Mapping[str, str], encoding: str | None) -> np.ndarray:
    """A table's samples, as GAZE records. Lost ones are left out, and counted in the log."""
    try:
        data = path.read_bytes()
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # Excel's Unicode text
        text = data.decode(encoding or ("utf-16" if wide else "utf-8-sig"))
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding or 'UTF-8'} text: save it as CSV UTF-8, "
            "or name its encoding, as in --encoding cp1252"
        ) from None
    except LookupError:
        raise ValueError(f"unknown encoding {encoding!r}: try utf-16 or cp1252") from None
    try:
        lines = list(io.StringIO(text, newline=""))
        header = find_header(lines, columns)
        numbers, rows = _rows(lines, header)
        gaze, lost = _records(header, numbers, rows)

        def cells(key: str) -> list[str]:
            places = [place for place, other in enumerate(header.keys) if other == key]
            return [row[place].strip() for place in places[:1] for row in rows]

        kept = translated(gaze, lost, header, cells)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None
    if lost.all():
        raise ValueError(f"{path} has no gaze below its header: export it again")
    if lost.any():
        first = gaze["line"][lost][0]
        log.info("%s: left out %d lost samples, the first on line %d", path, lost.sum(), first)
    kept["file"] = path
    if "subject" not in header.places:  # trackers often save a file for each viewer
        kept["subject"] = path.stem
    return kept


def tidy(name: str) -> str:
    """One spelling for names that look alike, whatever their spaces and accents are made of."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def where(record: np.void) -> str:
    return f"{record['file']}, line {record['line']:.0f}"


def _is_spare(file: Path, tables: list[Path]) -> bool:
    """Beside each viewer's fixations, Gazepoint saves the same gaze as samples, and a summary."""
    viewer = file.stem.removesuffix("_all_gaze")
    twice = viewer != file.stem and file.with_stem(f"{viewer}_fixations") in tables
    return twice or file.name.startswith("Data_Summary_export")


def _rows(lines: list[str], header: Header) -> tuple[list[int], list[list[str]]]:
    """The line number and cells of each row that is not empty, nor the header once more."""
    body = lines[header.line + 1 :]
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True)
    width, x = len(header.names), header.places["x"]
    numbers, rows, line = [], [], header.line + 2
    for row in reader:
        if any(map(str.strip, row[width:])):
            raise ValueError(
                f"line {line} has more cells than the header: "
                "with decimal commas, separate the cells with semicolons"
            )
        if (last := header.line + 1 + reader.line_num) > line and header.delimiter in max(
            row, key=len
        ):
            raise ValueError(f"a quote on line {line} runs over later rows: close or remove it")
        row += [""] * (width - len(row))
        if any(map(str.strip, row)) and row[x].strip() != header.names[x]:
            numbers.append(line)
            rows.append(row)
        line = last + 1
    return numbers, rows


def _records(
    header: Header, lines: list[int], rows: list[list[str]]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows as records, and which of them are lost."""
    cells = {role: [row[i].strip() for row in rows] for role, i in header.places.items()}
    distinct = {role: dict.fromkeys(column) for role, column in cells.items()}
    mark = decimal_mark(
        [set(distinct[role]) for role in NUMBERS if role in cells], header.delimiter
    )

    def value(role: str, cell: str) -> str | float:
        try:
            return _text(role, cell) if role in TEXTS else number(cell, mark)
        except ValueError:
            fix = "delete the row" if role in ("x", "y") else f"ignore it with --column {role}="
            raise ValueError(
                f"line {lines[cells[role].index(cell)]} has {cell[:40]!r} for "
                f"{header.names[header.places[role]]}: put a bare number there, or {fix}"
            ) from None

    gaze = np.zeros(len(rows), GAZE)
    gaze["line"] = lines
    for role in (*TEXTS, *NUMBERS):
        if role in cells:
            values = {cell: value(role, cell) for cell in distinct[role]}
            gaze[role] = [values[cell] for cell in cells[role]]
        else:
            gaze[role] = "" if role in TEXTS else np.nan
    unit = header.seconds("time")
    gaze["time"] *= unit or 1
    if header.key("time") == "recordingtimestamp":  # Tobii sets its unit apart from the durations'
        unit = None
    if "duration" in cells:
        gaze["duration"] *= header.seconds("duration") or unit or _likely_unit(gaze["duration"])
        gaze["duration"][gaze["duration"] < 0] = np.nan

    x, y = gaze["x"], gaze["y"]
    lost = np.isnan(x + y) | ((x == y) & ((x == 0) | (x == -1)))  # what trackers write in a blink
    if "stimulus" in cells:
        lost |= gaze["stimulus"] == ""
    if "valid" in cells:
        lost |= np.array([cell.lower() in _INVALID for cell in cells["valid"]], bool)
    return gaze, lost


def _text(role: str, cell: str) -> str:
    if role != "target" or cell.lower().endswith(".onnx"):
        return tidy(cell)
    color = unicodedata.normalize("NFKC", cell).lower()
    return "" if color in _FREE_VIEWING else color


def _likely_unit(durations: np.ndarray) -> float:
    """A fixation lasts tenths of a second, so units a thousand apart cannot be confused."""
    known = durations[durations > 0]
    typical = np.median(known) if len(known) else 0
    return 1e-6 if typical > 20_000 else 1e-3 if typical > 20 else 1.0
