"""Which rows of a grid are the title, the header, the data and the notes below."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from wdro_viz.core.tables.cells import quote
from wdro_viz.core.tables.grid import Grid
from wdro_viz.core.tables.limits import SPARE_ROWS, NeedsOption
from wdro_viz.core.types import Array

_SUMMARY = re.compile(
    r"((grand |overall )?totals?|totale|sum|summe|somme|gesamt\w*|insgesamt|all|overall|mean|average|avg|median"
    r"|mittelwert|moyenne|s\.?d|std|st(d|andard)?\.? ?dev\w*|variance)\W*(\(.*\))?",
    re.I,
)
_MINOR_SUMMARY = re.compile(r"(min\w*|max\w*|n|count|range|se|sem|\d+%)\W*", re.I)  # also names: Max
_PAGE = re.compile(r"\W*(page|seite)\b.*", re.I)
_NOT_A_NAME = re.compile(r"[(\[].*[)\]]|#.+|.*:|")  # a unit, a comment, a key or nothing
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Layout:
    header: int | None
    body: Array  # the rows of data, increasing
    left_out: dict[str, int]  # rows by kind
    has_row_names: bool  # the header is one name short, and the first column is the one without
    second_table: int | None  # the row at which another starts


class _Rows:
    """Counts for each row of a grid. The numeric columns tell data from the text around it."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.is_filled = np.array([column.filled for column in grid.columns])
        self.filled = self.is_filled.sum(axis=0)
        self.used = np.flatnonzero(self.filled)
        # The median over cells rather than rows, so that titles and notes count for little.
        cells_by_width = np.cumsum(np.bincount(self.filled, weights=self.filled))
        self.width = int(np.searchsorted(cells_by_width, cells_by_width[-1] / 2, side="right"))
        self.is_numeric = [self._mostly_numbers(column.number, column.word) for column in grid.columns]
        numeric = [column for column, keep in zip(grid.columns, self.is_numeric, strict=True) if keep]
        self.numbers = sum((column.number for column in numeric), np.zeros_like(self.filled))
        self.words = sum((column.word for column in numeric), np.zeros_like(self.filled))
        self.is_record = (self.numbers > 0) & (self.words == 0) & (self.filled >= self.width)
        self.after_gap = np.r_[False, self.filled[:-1] == 0]

    @staticmethod
    def _mostly_numbers(number: Array, word: Array) -> bool:
        """Judged from the first number to the last, which leaves out the text above and below."""
        found = np.flatnonzero(number)
        if not found.size:
            return False
        inside = word[found[0] : found[-1]].sum()
        return bool(found.size > inside and 4 * found.size >= word.sum())

    def is_unique(self, row: int, column: int) -> bool:
        """Labels come back in their column; names and notes do not."""
        text = self.grid.columns[column].text
        return pc.sum(pc.equal(text[: row + 10 * SPARE_ROWS], text[row])).as_py() == 1


def find_layout(grid: Grid, header: int | None, last_line: int | None) -> Layout:
    """`header` is the line of the column names, or 0 if there is none. What is None is looked for."""
    if not any(column.filled.any() for column in grid.columns):
        raise ValueError("The table is empty. Give a header and at least one row of data.")
    rows = _Rows(grid)
    if header is None:
        names, start = _find_header(rows)
    elif header == 0:
        names, start = None, _skip_title(rows, rows.used)
    elif header in grid.lines[rows.used]:
        names = int(np.searchsorted(grid.lines, header))
        start = names + 1
    else:
        raise ValueError(f"The header cannot be line {header}: no row starts there. Count lines from 1.")
    below = rows.used[rows.used >= start]
    units = 0 if names is None else _count_units(rows, below)
    below, second = below[units:], None
    if last_line is None:
        second = _second_table(rows, below, names)
        first_table = below if second is None else below[below < second]
        body = first_table[: first_table.size - _count_footer(rows, first_table)]
    else:
        body = below[grid.lines[below] <= last_line]
    footer = below.size - body.size
    repeats = body[:0] if names is None else _repeated_headers(rows, body, names)
    body = body[~np.isin(body, repeats)]
    if not body.size:
        raise NeedsOption(
            "The table has no rows of data under its header. Set the header line to 0 for none.", "header=0"
        )
    if last_line is None:
        _check_one_table(rows, body)
    has_row_names = names is not None and _has_row_names(rows, body, names)
    _check_lengths(rows, body, None if has_row_names else names)
    left_out = {
        "title": int(np.sum(rows.used < (start if names is None else names))),
        "header": units + len(repeats),
        "empty": rows.filled.size - rows.used.size,
        "footer": footer,
    }
    return Layout(names, body, left_out, has_row_names, second)


def _find_header(rows: _Rows) -> tuple[int | None, int]:
    """The row of names, if any, and the first row that may be data."""
    top = rows.used[:SPARE_ROWS]
    # pandas numbers unnamed columns from 0, and leaves the cell above its index empty.
    opening = rows.grid.row(top[0])
    if top.size > 1 and len(opening) > 1 and opening == ["", *map(str, range(len(opening) - 1))]:
        return int(top[0]), int(top[0]) + 1
    if not rows.is_record.any():
        first = int(rows.used[np.argmax(rows.filled[rows.used] >= rows.width)])
        return (None, first) if rows.numbers[first] and not rows.words[first] else (first, first + 1)
    is_heading = (rows.words > 0) & (
        (rows.filled >= min(rows.width - rows.grid.starts_quoted, max(2, rows.width / 2)))
        | ~rows.is_filled[0]
    )
    # Export details can hold numbers too, but an empty row sets them apart from the header.
    for row in top[(is_heading & rows.after_gap & (rows.numbers == 0))[top]]:
        above = top[top < row]
        is_details = above.size and 2 * rows.is_record[above].sum() < above.size
        if is_details and rows.filled[row] >= rows.filled[above].max() and rows.is_record[row:].any():
            top = top[top >= row]
    first = int(top[0] + np.argmax(rows.is_record[top[0] :]))
    candidates = [int(row) for row in top if row < first and is_heading[row]]
    if not candidates:
        if _has_numbers_as_names(rows, first):
            return first, first + 1
        return None, _skip_title(rows, rows.used[rows.used >= top[0]])
    lengths = rows.grid.lengths
    scores = [(_count_names(rows, row), lengths[row] == lengths[first]) for row in candidates]
    best = [row for row, score in zip(candidates, scores, strict=True) if score == max(scores)]
    if len(best) > 1 and rows.width > 1:
        one, other = best[-2:]
        raise NeedsOption(
            f"The column names could be on {rows.grid.place(one)} or on {rows.grid.place(other)}. Delete "
            "one, or set the header line.",
            f"header={rows.grid.lines[one]} or header={rows.grid.lines[other]}",
        )
    return best[-1], best[-1] + 1


def _count_names(rows: _Rows, row: int) -> int:
    names = {
        cell
        for index, cell in enumerate(rows.grid.row(row))
        if rows.grid.columns[index].word[row]
        and not _NOT_A_NAME.fullmatch(cell)
        and (rows.is_numeric[index] or rows.is_unique(row, index))
        and rows.is_filled[index].sum() > 1
    }
    return len(names)


def _has_numbers_as_names(rows: _Rows, row: int) -> bool:
    """Years, or the 0, 1, 2 that pandas gives to unnamed columns, above values of another sort."""
    if row == rows.used[-1]:
        return False
    names, values = (
        [cell for cell, keep in zip(rows.grid.row(index), rows.is_numeric, strict=True) if keep]
        for index in (row, int(rows.used[rows.used > row][0]))
    )
    if len(names) > 2 and names == [str(index) for index in range(len(names))]:
        return not any(map(str.isdigit, values))
    return len(names) > 1 and all(map(_YEAR.fullmatch, names)) and not any(map(_YEAR.fullmatch, values))


def _skip_title(rows: _Rows, candidates: Array) -> int:
    is_data = (rows.filled >= rows.width) | ((rows.numbers > 0) & (rows.words == 0))
    return int(candidates[np.argmax(is_data[candidates])])


def _count_units(rows: _Rows, below: Array) -> int:
    """Rows straight under the header with words where the numbers belong, or with nothing but dashes."""
    count = 0
    for row in below[:SPARE_ROWS]:
        is_rule = not any(cell.strip("-–—") for cell in rows.grid.row(row))
        if rows.numbers[row] or not (rows.words[row] or is_rule):
            break
        count += 1
    return count


def _first_cell(rows: _Rows, row: int) -> tuple[int, str]:
    column = int(rows.is_filled[:, row].argmax())
    return column, rows.grid.columns[column].text[row].as_py()


def _second_table(rows: _Rows, below: Array, names: int | None) -> int | None:
    """The title of a further table: a lone cell that is new, over a row of names, after some data."""
    if names is None or rows.width < 2 or not rows.is_record[below].any():
        return None
    below = below[below > below[rows.is_record[below].argmax()]]
    is_title = (rows.filled[below] == 1) & (rows.numbers[below] == 0)
    is_heading = (
        (rows.words > 0) & (rows.filled >= max(rows.width - 1, 2)) & (rows.numbers <= rows.numbers[names])
    )
    titles = {_first_cell(rows, row)[1] for row in rows.used[rows.used < names]}
    for at in np.flatnonzero(is_title[:-1] & is_heading[below[1:]]):
        title = _first_cell(rows, below[at])[1]
        if title not in titles and not _PAGE.fullmatch(title):
            return int(below[at])
    return None


def _count_footer(rows: _Rows, below: Array) -> int:
    gaps = below[rows.after_gap[below]]
    is_in_table = rows.is_filled.sum(axis=1) > 1
    count = 0
    for seen, row in enumerate(below[:0:-1][:SPARE_ROWS], start=1):
        column, cell = _first_cell(rows, row)
        is_apart = gaps.size > 0 and row >= gaps[-1] and not rows.is_record[gaps[-1] : below[-1] + 1].any()
        is_short = rows.filled[row] < rows.width
        is_note = (
            _SUMMARY.fullmatch(cell)
            or (rows.words[row] and not rows.numbers[row])
            or (is_short and (is_apart or rows.is_numeric[column] or rows.filled[row] == 1 or ": " in cell))
        )
        is_label = not rows.is_numeric[column] and not rows.is_unique(row, column) and cell != "```"
        is_stray = not (rows.is_filled[:, row] & is_in_table).any()
        if is_stray or (rows.grid.columns[column].word[row] and is_note and not is_label):
            count = seen
        elif is_label or not _MINOR_SUMMARY.fullmatch(cell):  # it goes only with a summary above it
            break
    return count


def _repeated_headers(rows: _Rows, body: Array, names: int) -> Array:
    repeats = body[rows.words[body] > 0]
    for column in rows.grid.columns:
        same = pc.equal(column.text.take(repeats), column.text[names])
        repeats = repeats[same.to_numpy(zero_copy_only=False)]
    return repeats


def _check_one_table(rows: _Rows, body: Array) -> None:
    headings = body[(rows.after_gap & (rows.words > 1) & (rows.numbers == 0))[body]]
    if headings.size:
        raise NeedsOption(
            f"A second table seems to start on {rows.grid.place(headings[0])}. Set the last line to read.",
            f"last_line={rows.grid.lines[headings[0]] - 1}",
        )


def _has_row_names(rows: _Rows, body: Array, names: int) -> bool:
    """R names its rows, but not that column. Between commas, an unquoted extra cell may be half of 1,5."""
    grid, length = rows.grid, rows.grid.lengths[names]
    if grid.separator is None or (grid.separator == "," and not grid.starts_quoted):
        return False
    if (grid.lengths[body] != length + 1).any() or not rows.is_filled[length, body].any():
        return False
    return pc.count_distinct(grid.columns[0].text.take(body)).as_py() == body.size


def _check_lengths(rows: _Rows, body: Array, names: int | None) -> None:
    """A row that spills past the last column has shifted, and so has a short one split at spaces."""
    grid = rows.grid
    length = int(np.bincount(grid.lengths[body]).argmax() if names is None else grid.lengths[names])
    shifted = rows.is_filled[length:].any(axis=0) | ((grid.separator == " ") & (grid.lengths < length))
    if shifted[body].any():
        row = int(body[shifted[body].argmax()])
        cells = grid.row(row)[: grid.lengths[row]]
        line = quote((grid.separator or " ").join(cells))
        raise ValueError(
            f"There are {len(cells)} cells on {grid.place(row)}, {line}, "
            f"but the table has {length} columns. Give every column a name and every row one cell for each "
            "column, and put quotes around a value that holds the separator."
        )
