"""From a file, an upload or pasted text to a DataFrame."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wdro_viz.core import checks
from wdro_viz.core.tables.cells import quote, tidy
from wdro_viz.core.tables.delimited import decode, split_text
from wdro_viz.core.tables.grid import Grid
from wdro_viz.core.tables.layout import Layout, find_layout
from wdro_viz.core.tables.limits import MAX_BYTES, MAX_ROWS, check_bytes
from wdro_viz.core.tables.values import convert
from wdro_viz.core.tables.workbook import split_workbook

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LEFT_OUT = {
    "title": "above the table",
    "header": "of units or repeated names",
    "empty": "with no content",
    "footer": "of notes or totals below the table",
}


def read_table(
    path: str | os.PathLike[str],
    *,
    decimal: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, text or xlsx file. The options and the result are those of `parse_table`."""
    try:
        file = Path(path).expanduser()
        check_bytes(file.stat().st_size)
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except (OSError, TypeError, RuntimeError) as error:
        cause = getattr(error, "strerror", "not a path")
        raise ValueError(f"Cannot read {str(path)[:300]}: {cause}. Give the path of a table file.") from None
    return parse_table(content, file.name, decimal=decimal, header=header, sheet=sheet, encoding=encoding)


def parse_table(
    content: bytes | str,
    name: str = "",
    *,
    decimal: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read the bytes of a CSV, TSV, text or xlsx file, or text pasted from a spreadsheet.

    The content decides the format; `name` only heads error messages. `decimal` ("." or ",") settles
    numbers that can be read both ways. `header` is the line of the column names, counted from 1, or 0
    for none. `sheet` names a sheet of a workbook, and `encoding` the encoding of a text file.

    `attrs` of the result holds "rows_left_out" (counts for "title", "header", "empty" and "footer"),
    "header_line", "sheet", "sheets", "encoding", and "notes", which says all this in sentences.
    """
    if not isinstance(content, bytes | str):
        raise ValueError(f"content must be bytes or text, not {type(content).__name__}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if not (encoding is None or isinstance(encoding, str)):
        raise ValueError(f'encoding must be a name such as "cp1250", not {encoding!r}.')
    if header is not None:
        header = checks.whole_number("header", header, 0, MAX_ROWS)
    try:
        check_bytes(len(content))
        source: dict[str, Any] = {"sheet": None, "sheets": [], "encoding": None}
        if isinstance(content, bytes) and content.startswith(_WORKBOOK_STARTS):
            grid, source["sheet"], source["sheets"] = split_workbook(content, sheet)
        else:
            if isinstance(content, bytes):
                content, source["encoding"] = decode(content, encoding)
            grid = split_text(content, decimal)
        layout = find_layout(grid, header)
        frame = _frame(grid, layout, decimal)
    except ValueError as error:
        raise ValueError(f"{name}: {error}" if name else str(error)) from None
    frame.attrs = {
        **source,
        "header_line": None if layout.header is None else int(grid.lines[layout.header]),
        "rows_left_out": layout.left_out,
        "notes": _notes(grid, layout, source),
    }
    return frame


def _frame(grid: Grid, layout: Layout, decimal: str | None) -> pd.DataFrame:
    written = [""] * len(grid.columns) if layout.header is None else grid.row(layout.header)
    pairs = [
        (tidy(name), column.take(layout.body)) for name, column in zip(written, grid.columns, strict=True)
    ]
    pairs = [(name, column) for name, column in pairs if name or column.filled.any()]
    names = _distinct([name for name, _ in pairs])
    columns = {name: column for name, (_, column) in zip(names, pairs, strict=True)}
    # Where the comma is the decimal mark, columns are not separated by commas or spaces.
    usual = "." if grid.separator in (",", " ") else None
    return convert(columns, decimal, usual, lambda row: grid.place(layout.body[row]))


def _distinct(written: list[str]) -> list[str]:
    taken, names = set(written), dict[str, None]()
    for position, given in enumerate(written, start=1):
        stem = name = given or f"column {position}"
        copy = 1
        while name in names or (name != given and name in taken):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)


def _notes(grid: Grid, layout: Layout, source: dict[str, Any]) -> list[str]:
    notes = []
    if source["sheet"] is not None:
        notes.append(f"Read the sheet {quote(source['sheet'])}.")
    if source["encoding"] == "cp1252":
        notes.append("Read as Western European Windows text. If letters look wrong, save as CSV UTF-8.")
    if layout.header is None:
        notes.append("No header was read, so the columns are numbered.")
    notes += [
        f"Left out {_rows(count)} {_LEFT_OUT[kind]}." for kind, count in layout.left_out.items() if count
    ]
    last_used = max(index for index, column in enumerate(grid.columns) if column.filled[layout.body].any())
    oddities = {
        "Too few cells, so the last columns are taken as missing": grid.lengths <= last_used,
        "A quoted cell runs over several lines": np.r_[np.diff(grid.lines) > 1, False],
    }
    for oddity, mask in oddities.items():
        if (rows := layout.body[mask[layout.body]]).size:
            notes.append(f"{oddity}: {_rows(rows.size)}, first on {grid.place(rows[0])}.")
    return notes


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
