"""Text to a grid: find the separator and split the lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from bs4 import UnicodeDammit

from wdro_viz.core.numerals import WITH_COMMA, WITH_POINT
from wdro_viz.core.tables.cells import Column, classify, matches, quote
from wdro_viz.core.tables.grid import Grid, build_grid
from wdro_viz.core.tables.limits import NeedsOption, check_shape

ONE_COLUMN = "\x1f"  # a separator that text does not contain
_SEPARATORS = (ONE_COLUMN, "\t", ";", "|", ",", " ")  # the earlier wins a tie
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1_000, 100_000
_MAX_LINE = 1_000_000
_SINGLE_QUOTED = re.compile(r"(?<![^,;|\t \r\n])'([^'\r\n]*)'(?![^,;|\t \r\n])")
_QUOTED = re.compile(r'(?<![^,;|\t \r\n])"(?:[^"]|"")*+"(?![^,;|\t \r\n])')
_END = "<\0end>"
_NOT_TEXT = "This is neither text in a known encoding nor an xlsx workbook. Save it as CSV UTF-8 or as xlsx."


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and the name of its encoding."""
    if encoding is None:
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
        return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    try:
        return content.decode(encoding), encoding
    except (LookupError, ValueError):
        raise ValueError(f"The file is not text in the encoding {quote(encoding)}. Choose another.") from None


def split_text(text: str, decimal: str | None, separator: str | None) -> Grid:
    start = text[:_SAMPLE_CHARACTERS]
    if len(re.findall(r"[\0-\x08\x0e-\x19\x1c-\x1f]", start)) > len(start) / 20:
        raise ValueError(_NOT_TEXT)
    line_count = max(text.count("\n"), text.count("\r"))
    check_shape(line_count)
    declared = re.match(r'\ufeff?"?sep=([^\w"\r\n])"?[,;\t ]*(?:\r\n?|\n)', start, re.IGNORECASE)
    if '"' not in start and 2 * len(_SINGLE_QUOTED.findall(start)) > start.count("\n"):
        text = _SINGLE_QUOTED.sub(lambda cell: '"' + cell[1].replace('"', '""') + '"', text)
        start = text[:_SAMPLE_CHARACTERS]
    sample = _sample(start, len(start) < len(text))
    separator = separator or (declared[1] if declared else _find_separator(sample, decimal))
    if separator != " ":
        check_shape(line_count, cells=text.count(separator))
    grid = build_grid(islice(_rows(_lines(text), separator), bool(declared), None), separator)
    return replace(grid, starts_quoted=all(line.startswith('"') for line in sample))


def _lines(text: str) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), encoding="utf-8-sig")
    while line := stream.readline(_MAX_LINE):
        if len(line) == _MAX_LINE:
            raise ValueError(f"A line has {_MAX_LINE:,} characters or more. Put each row on its own line.")
        yield line


def _reader(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        # NumPy writes the header as a comment. In a line that is aligned by spaces, a tab is one more gap.
        lines = (line.strip().removeprefix("# ") + "\n" for line in lines)
        lines = (line.replace("\t", " ") if "  " in line else line for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    # The extra last line comes back as a row of its own unless an open quote swallows it.
    reader = _reader(chain(lines, [_END]), separator)
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            yield line, cells
            opened, line = line, reader.line_num + 1
    except csv.Error:
        opened = line
    raise ValueError(
        f'On line {opened}, a quote (") is never closed, or a cell has over {csv.field_size_limit():,} '
        "characters. Close or remove the quote, or shorten the cell."
    )


def _sample(start: str, is_cut: bool) -> list[str]:
    """The first records. A quoted cell that runs over several lines is put on one."""
    start = _QUOTED.sub(lambda cell: re.sub(r"[\r\n]+", " ", cell[0]), start)
    lines = list(islice((line for line in _lines(start) if line.strip()), _SAMPLE_LINES))
    return lines[:-1] if is_cut and len(lines) > 1 else lines


def _classify_all(cells: Iterable[str]) -> Column:
    return classify(pa.array(list(cells), pa.string()))


def _find_separator(lines: list[str], decimal: str | None) -> str:
    present = [mark for mark in _SEPARATORS if mark == ONE_COLUMN or any(mark in line for line in lines)]
    separator = max(present, key=lambda mark: _score(lines, mark))
    if separator in ", " and _is_one_column(lines, separator, decimal):
        return ONE_COLUMN
    return separator


def _score(lines: list[str], separator: str) -> tuple[int, int, int]:
    """Whether most rows split cleanly, how many agree on a width, and how much text ends up in numbers.

    A clean row has a number, and no word with another separator in it.
    """
    rows = list(_reader(lines, separator))
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0, 0, 0
    cells = _classify_all(chain.from_iterable(split))
    widths = np.array([len(row) for row in split])
    agreeing = int(np.bincount(widths).max())
    starts = np.cumsum(widths) - widths
    numbers, words = (np.add.reduceat(mask.astype(int), starts) for mask in (cells.number, cells.word))
    # A title or a note may hold any mark, and most text holds spaces.
    is_prose = separator == " " and agreeing < len(rows) and 2 * np.sum(numbers > words) < len(rows)
    if is_prose or 2 * len(split) < _classify_all(lines).number.sum():
        return -1, 0, 0
    unsplit = cells.word & matches(cells.text, r".*[\t;|,].*")
    clean = (numbers > 0) & ~np.logical_or.reduceat(unsplit, starts)
    digits = sum(map(len, cells.text.filter(cells.number).to_pylist()))
    is_clean = agreeing >= min(2, len(rows)) and clean.sum() >= max(agreeing / 2, len(rows) / 10)
    return int(is_clean), agreeing, digits


def _is_one_column(lines: list[str], separator: str, decimal: str | None) -> bool:
    """Whether the commas or spaces stand inside numbers (1,5 or 1 200) rather than between them."""
    whole = _classify_all(lines)
    if not whole.number.any():
        return False
    for row in _reader(whole.text.filter(~whole.number).to_pylist(), separator):
        if len(row) > 1 and all(re.fullmatch(WITH_POINT, cell.strip()) for cell in row):
            return False
    first = int(whole.number.argmax())
    header = lines[first - 1].strip() if first else None
    if header is not None:
        if len(next(_reader([header], separator))) == 1:
            return True
        if separator == "," and ", " not in header:  # "Weight, kg" may be one name, but not "x,y"
            return False
    numbers = whole.spelled.filter(whole.number)
    split = [number for number in numbers.to_pylist() if separator in number]
    if len(split) < len(numbers):
        return True
    if separator == "," and decimal == ",":
        return bool(matches(numbers, WITH_COMMA).all())
    if decimal == "." and not matches(numbers, WITH_POINT).all():
        return False
    if header is not None and len(split) < whole.word.sum() - first:
        return False
    cause = f"The line {quote(lines[first])} could be one number or several. Set the separator"
    if separator == "," and decimal is None:
        raise NeedsOption(
            f"{cause} or the decimal mark.", 'decimal="," for one number or decimal="." for two'
        )
    raise NeedsOption(f"{cause}.", f'separator="{separator}" for several or separator=";" for one')
