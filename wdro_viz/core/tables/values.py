"""Columns of cells to columns of values: settle the decimal mark, then convert."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wdro_viz.core.numerals import WITH_COMMA, WITH_POINT
from wdro_viz.core.tables.cells import SHEET_ERROR, Column, matches, quote, tidy
from wdro_viz.core.tables.limits import NeedsOption
from wdro_viz.core.types import Array

_EITHER_MARK = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_MARKS = 'decimal="." or decimal=","'
_LIST = r"\d,\d"  # between commas, "1,2" is as likely two answers as one number


class _Marks:
    """What the written numbers of one column show about the decimal mark. Masks have shape (n,)."""

    def __init__(self, column: Column) -> None:
        written = column.number & ~column.stored
        self.point, self.comma = (_holds(column.spelled, mark) & written for mark in ".,")
        # Only numbers as short as -123,456 can be read both ways.
        self.unsure = (self.point ^ self.comma) & (pc.binary_length(column.spelled).to_numpy() <= 8)
        self.unsure[self.unsure] = matches(column.spelled.filter(self.unsure), _EITHER_MARK)
        marked = (self.point | self.comma) & ~self.unsure
        self.needs_comma = marked & self.comma
        # One comma alone is a decimal comma, and one point alone a decimal point. The rest is grouped.
        self.grouped = marked & (self.point & self.comma)
        for mark, holds in ((".", self.point), (",", self.comma)):
            if holds.any():
                self.grouped |= marked & (pc.count_substring(column.spelled, mark).to_numpy() > 1)
        grouped = column.spelled.filter(self.grouped)
        self.needs_comma[self.grouped] = matches(grouped, WITH_COMMA) & ~matches(grouped, WITH_POINT)
        self.needs_point = marked & ~self.needs_comma
        self.shown = {mark for mark, rows in ((".", self.needs_point), (",", self.needs_comma)) if rows.any()}


def _holds(text: pa.Array, character: str) -> Array:
    if not _anywhere(text, character):
        return np.zeros(len(text), dtype=bool)
    return pc.match_substring(text, character).to_numpy(zero_copy_only=False)


def _anywhere(text: pa.Array, character: str) -> bool:
    """A quick test on the raw bytes. It may say yes for a character in a row that was left out."""
    return character.encode() in text.buffers()[2].to_pybytes()


def _replace(text: pa.Array, changes: dict[str, str]) -> pa.Array:
    for old, new in changes.items():
        if _anywhere(text, old):
            text = pc.replace_substring(text, old, new)
    return text


def convert(
    columns: dict[str, Column], decimal: str | None, usual: str | None, place: Callable[[int], str]
) -> pd.DataFrame:
    """A number such as 1,234 follows its own column, else `decimal`, else the other columns.

    With no sign anywhere, 1.234 is a fraction and $1,234 is not, if `usual` is the point.
    `place` names a row for messages.
    """
    marks = {name: _Marks(column) for name, column in columns.items() if column.is_numeric}
    shown = {
        mark
        for name, found in marks.items()
        for mark in found.shown
        if not (usual and mark == "," and matches(columns[name].spelled.filter(found.comma), _LIST).all())
    }
    result = {}
    for name, column in columns.items():
        if name not in marks:
            result[name] = _words(column.text)
            continue
        found = marks[name]

        def cell(rows: Array, column: Column = column) -> str:
            row = int(rows.argmax())
            return f"{quote(column.text[row].as_py())} on {place(row)}"

        if len(found.shown) == 2 and decimal is None:
            raise NeedsOption(
                f"Column {quote(name)} mixes decimal marks: {cell(found.needs_point)} and "
                f"{cell(found.needs_comma)}. Write them alike, or set the decimal mark.",
                _MARKS,
            )
        mark = _only(found.shown) or decimal or _only(shown)
        if mark is None and found.unsure.any():
            unsure_commas = column.text.filter(found.unsure & found.comma)
            mark = usual if not shown and matches(unsure_commas, ".*[$£¥₹].*").all() else None
            if mark is None:
                raise NeedsOption(
                    f"In column {quote(name)}, {cell(found.unsure)} could be a fraction or a number "
                    "in the thousands. To say which, set the decimal mark.",
                    _MARKS,
                )
        result[name] = _numbers(column, found.needs_comma | (found.unsure & (mark == ",")))
    return pd.DataFrame(result, copy=False)


def _only(marks: set[str]) -> str | None:
    return next(iter(marks)) if len(marks) == 1 else None


def _numbers(column: Column, decimal_comma: Array) -> pd.Series:
    text = _replace(column.spelled, {" ": "", "'": ""})
    plain = _replace(text, {",": ""})
    if decimal_comma.any():
        plain = pc.if_else(decimal_comma, _replace(text, {".": "", ",": "."}), plain)
    if column.word.any():
        # Stray words may be labels, so the column stays text, with its numbers in plain form.
        return _words(pc.if_else(column.number, plain, pc.if_else(column.word, column.text, "")))
    values = np.full(len(text), np.nan)
    values[column.number] = plain.filter(column.number).cast(pa.float64()).to_numpy()
    is_whole = np.all((np.abs(values) < 2**53) & (values == np.round(values)))
    return pd.Series(values.astype(np.int64) if is_whole else values)


def _words(text: pa.Array) -> pd.Series:
    """Marks such as NA and None stay text here: they are also a region and a dose."""
    encoded = text.dictionary_encode()
    missing = matches(encoded.dictionary, f"|{SHEET_ERROR}")
    if missing.all():
        return pd.Series(np.full(len(text), np.nan))
    words = pa.array(list(map(tidy, encoded.dictionary.to_pylist())), pa.string(), mask=missing)
    return words.take(encoded.indices).to_pandas()
