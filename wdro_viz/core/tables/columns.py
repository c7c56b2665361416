"""One column of a DataFrame, as numbers or as classes."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from wdro_viz.core.numerals import PLAIN
from wdro_viz.core.tables.cells import NO_ANSWER, matches, quote
from wdro_viz.core.types import Array

_STRAY = 0.05  # of a label's rows


def column_named(frame: pd.DataFrame, name: str) -> pd.Series:
    count = list(frame.columns).count(name)
    if count > 1:
        raise ValueError(f"{count} columns are named {quote(name)}. Give each its own name.")
    if count == 0:
        raise ValueError(f"There is no column {quote(name)}. Choose from {first_few(list(frame.columns))}.")
    return frame[name]


def first_few(names: list[str]) -> str:
    return ", ".join(map(quote, names[:8])) + (", …" if len(names) > 8 else "")


def as_floats(column: pd.Series) -> Array:
    """NaN wherever an entry is not a number."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    text = pa.array(column.astype("string").fillna("").str.strip(), pa.large_string())
    is_number = matches(text, PLAIN)
    values = np.full(len(column), np.nan)
    values[is_number] = text.filter(is_number).cast(pa.float64()).to_numpy()
    return values


def is_numeric(column: pd.Series, values: Array) -> bool:
    """Whether more than half of the entries that are present are finite numbers."""
    return bool(2 * np.isfinite(values).sum() > column.count())


def class_name(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def classes_of(column: pd.Series, spared: str | None = None) -> tuple[Array, list[str]]:
    """The class of each row as an index, or −1 if it is missing, and the classes' names in order.

    A mark such as NA or ? is a missing label if two classes remain without it, and it is not `spared`. So is a
    rare word among two numbers.
    """
    is_text = column.dtype.kind not in "biuf"
    codes, values = pd.factorize(column.astype("string") if is_text else column, sort=True)
    names = [class_name(value) for value in values]
    if not is_text:
        return codes, names
    is_class = ~matches(pa.array(names, pa.string()), NO_ANSWER)
    is_number = np.isfinite(as_floats(pd.Series(names, dtype="string")))
    rows = np.bincount(codes[codes >= 0], minlength=len(names))
    if is_number.sum() == 2 and rows[is_class & ~is_number].sum() <= _STRAY * rows.sum():
        is_class = is_number
    # Beside EU and AS, NA is a place.
    among_codes = all(
        re.fullmatch("[A-Z]{2}", name) for name, real in zip(names, is_class, strict=True) if real
    )
    if is_class.sum() < 2:
        return codes, names
    is_class |= np.array([name == spared or (among_codes and name == "NA") for name in names])
    renumbered = np.append(np.where(is_class, is_class.cumsum() - 1, -1), -1)
    return renumbered[codes], [name for name, real in zip(names, is_class, strict=True) if real]
