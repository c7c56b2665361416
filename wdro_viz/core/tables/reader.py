"""From a file, an upload or pasted text to a DataFrame."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wdro_viz.core import checks
from wdro_viz.core.tables.cells import quote, tidy
from wdro_viz.core.tables.delimited import ONE_COLUMN, decode, split_text
from wdro_viz.core.tables.grid import Grid
from wdro_viz.core.tables.layout import Layout, find_layout
from wdro_viz.core.tables.limits import MAX_BYTES, MAX_ROWS, NeedsOption, check_bytes
from wdro_viz.core.tables.values import convert
from wdro_viz.core.tables.workbook import is_workbook, split_workbook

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
    separator: str | None = None,
    last_line: int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, text or xlsx file as people save it. Options are needed only where it is ambiguous.

    Args:
        path: The file.
        decimal: "." or ",", for numbers that can be read both ways.
        header, last_line: The line of the column names (0 for none) and the last line of data, counted from
            1.
        sheet: The name of a workbook's sheet.
        encoding, separator: Those of a text file.

    Returns:
        A DataFrame. Its `attrs` hold "notes", in sentences, "rows_left_out" (counts for "title", "header",
        "empty" and "footer"), "header_line", "last_line", "sheet", "sheets", "encoding" and "separator".

    Example:
        >>> import wdro_viz as wv
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = pathlib.Path(folder, "a.csv").write_text("x;y\\n1,5;2\\n2,5;3")
        ...     wv.read_table(f"{folder}/a.csv")["x"].tolist()
        [1.5, 2.5]
    """
    try:
        file = Path(path).expanduser()
        check_bytes(file.stat().st_size)
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except (OSError, TypeError, RuntimeError) as error:
        cause = getattr(error, "strerror", "not a path")
        raise ValueError(f"Cannot read {str(path)[:300]}: {cause}. Give the path of a table file.") from None
    return parse_table(
        content,
        file.name,
        decimal=decimal,
        header=header,
        sheet=sheet,
        encoding=encoding,
        separator=separator,
        last_line=last_line,
    )


def parse_table(
    content: bytes | str,
    name: str = "",
    *,
    decimal: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    last_line: int | None = None,
) -> pd.DataFrame:
    """Read a file's bytes, or text pasted from a spreadsheet. The content decides the format.

    Args:
        content: The bytes or the text.
        name: Only heads error messages.
        decimal, header, last_line, sheet, encoding, separator: As for `read_table`.

    Returns:
        A DataFrame, as from `read_table`.

    Example:
        >>> from wdro_viz.core.tables import parse_table
        >>> parse_table("x;y\\n1,5;2\\n2,5;3")["x"].tolist()
        [1.5, 2.5]
    """
    if not isinstance(content, bytes | str):
        raise ValueError(f"content must be bytes or text, not {type(content).__name__}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if not (encoding is None or isinstance(encoding, str)):
        raise ValueError(f'encoding must be a name such as "cp1250", not {encoding!r}.')
    if header is not None:
        header = checks.whole_number("The header line", header, 0, MAX_ROWS)
    if last_line is not None:
        last_line = checks.whole_number("The last line", last_line, 1, 10 * MAX_ROWS)
    if separator is not None and not (isinstance(separator, str) and re.fullmatch(r'[^\w"\r\n]', separator)):
        raise ValueError(f'separator must be one mark, such as ";", not {separator!r}.')
    heading, far_rows = f"{name}: " if name else "", 0
    try:
        check_bytes(len(content))
        source: dict[str, Any] = {"sheet": None, "sheets": [], "encoding": None}
        if isinstance(content, bytes) and is_workbook(content):
            grid, source["sheet"], source["sheets"], far_rows = split_workbook(content, sheet)
        else:
            if isinstance(content, bytes):
                content, source["encoding"] = decode(content, encoding)
            grid = split_text(content, decimal, separator)
        layout = find_layout(grid, header, last_line)
        frame = _frame(grid, layout, decimal)
        if last_line is None and _ends_in_sums(frame):
            left_out = layout.left_out | {"footer": layout.left_out["footer"] + 1}
            layout = replace(layout, body=layout.body[:-1], left_out=left_out)
            frame = _frame(grid, layout, decimal)
    except NeedsOption as error:
        raise NeedsOption(heading + error.cause, error.arguments) from None
    except ValueError as error:
        raise ValueError(f"{heading}{error}") from None
    frame.attrs = {
        **source,
        "header_line": None if layout.header is None else int(grid.lines[layout.header]),
        "last_line": int(grid.lines[layout.body[-1]]),
        "separator": None if grid.separator == ONE_COLUMN else grid.separator,
        "rows_left_out": layout.left_out,
        "notes": _notes(grid, layout, source, far_rows),
    }
    return frame


def _frame(grid: Grid, layout: Layout, decimal: str | None) -> pd.DataFrame:
    written = [""] * len(grid.columns) if layout.header is None else grid.row(layout.header)
    if layout.has_row_names:
        written = ["", *written[:-1]]
    pairs = [
        (tidy(name), column.take(layout.body)) for name, column in zip(written, grid.columns, strict=True)
    ]
    pairs = [(name, column) for name, column in pairs if name or column.filled.any()]
    names = _distinct([name for name, _ in pairs])
    columns = {name: column for name, (_, column) in zip(names, pairs, strict=True)}
    # Where the comma is the decimal mark, columns are not separated by commas or spaces.
    usual = "." if grid.separator in (",", " ", ONE_COLUMN) else None
    return convert(columns, decimal, usual, lambda row: grid.place(layout.body[row]))


def _ends_in_sums(frame: pd.DataFrame) -> bool:
    """Whether the last row holds the sums of the others, under any label or none, too surely for chance."""
    numbers = frame.select_dtypes("number")
    filled = numbers.columns[numbers.iloc[-1].notna().to_numpy()]
    terms = 0
    for name in filled:
        values = numbers[name].to_numpy(dtype=float)
        above, last = np.nan_to_num(values[:-1]), values[-1]
        with np.errstate(over="ignore", invalid="ignore"):
            if not abs(above.sum() - last) <= 1e-4 * abs(last):
                return False
        terms += np.count_nonzero(above) * (abs(last) > np.abs(above).max(initial=0))
    return bool(terms >= (2 if frame.iloc[-1].isna().any() else 5))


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


def _notes(grid: Grid, layout: Layout, source: dict[str, Any], far_rows: int) -> list[str]:
    notes = []
    if source["sheet"] is not None:
        notes.append(f"Read the sheet {quote(source['sheet'])}.")
    if far_rows:
        notes.append(f"Left out {_rows(far_rows)} lying alone, far below the data of a sheet.")
    if source["encoding"] == "cp1252":
        notes.append("Read as Western European Windows text. If letters look wrong, choose another encoding.")
    if layout.second_table is not None:
        notes.append(f"A second table starts on {grid.place(layout.second_table)}. Only the first was read.")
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
