"""A table whose rows are periods: its columns of returns, and its order in time."""

import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wdro_viz.core.arguments import checks_results
from wdro_viz.core.tables.columns import as_floats
from wdro_viz.core.tables.roles import CONSTANT, DATE, GAPS, YOUR_CHOICE, Roles, column_roles
from wdro_viz.core.tables.selection import numbers_of
from wdro_viz.core.types import Array

_CALENDAR = re.compile(r"year|quarter|month|week|(week)?day|time|period", re.I)
_TOTAL = re.compile(r"total|sum", re.I)
_HAS_YEAR = re.compile(r"\b(18|19|20)\d\d(?!\d)")
_MISSING_CODES = (-99.99, -999)  # as in the data libraries of finance
_LEAST_DATED = 0.8  # of the rows


def quantity_columns(frame: pd.DataFrame, roles: Roles) -> list[Any]:
    """The columns of numbers that do not count, date or name the rows. None of those is ever negative."""
    flaws = {name: roles.unused.get(name) for name in roles.numeric if not _CALENDAR.fullmatch(str(name))}
    return [
        name
        for name, flaw in flaws.items()
        if flaw in (None, CONSTANT, GAPS) or (flaw != YOUR_CHOICE and (as_floats(frame[name]) < 0).any())
    ]


def return_columns(frame: pd.DataFrame, roles: Roles) -> list[Any]:
    """Of the quantities, not a total, and not a level such as a price: one that always dwarfs the signed columns."""
    values = {
        name: as_floats(frame[name])
        for name in quantity_columns(frame, roles)
        if not _TOTAL.fullmatch(str(name))
    }
    sizes = [np.nanmean(np.abs(column)) for column in values.values() if (column < 0).any()]
    return [name for name, column in values.items() if not sizes or np.nanmin(column) <= 3 * max(sizes)]


def _readings(frame: pd.DataFrame, roles: Roles) -> Iterator[tuple[Any, list[pd.Series]]]:
    """Whatever may date the rows, with each way to read it."""
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        yield frame.index.name or "the index", [frame.index.to_series()]
    for name, flaw in roles.unused.items():
        if name in roles.numeric:
            yield name, [pd.Series(as_floats(frame[name]))] * (flaw == DATE)
        elif flaw == DATE or _HAS_YEAR.search(str(frame[name].iloc[0])):
            with warnings.catch_warnings(action="ignore"):
                times = [
                    pd.to_datetime(frame[name], dayfirst=way, errors="coerce", utc=True)
                    for way in (False, True)
                ]
            yield name, times


def _time_order(frame: pd.DataFrame, roles: Roles) -> tuple[Array, Any]:
    """The dated rows from earliest to latest, and what dates them; or the file's own order, and None."""
    for name, readings in _readings(frame, roles):
        # 03/04 may be either way round. The likelier reads more rows, and leaves the file in order.
        ranks = max(
            (times.rank(method="dense").to_numpy() for times in readings),
            key=_likeliness,
            default=np.empty(0),
        )
        if (dated := np.flatnonzero(np.isfinite(ranks))).size >= max(_LEAST_DATED * len(frame), 1):
            # Rows of one date, as under a column of years, run the way that the file does.
            within = dated * (-1 if ranks[dated[0]] > ranks[dated[-1]] else 1)
            return dated[np.lexsort((within, ranks[dated]))], name
    return np.arange(len(frame)), None


def _likeliness(ranks: Array) -> tuple[int, bool]:
    steps = np.diff(ranks[np.isfinite(ranks)])
    return steps.size, bool((steps >= 0).all() or (steps <= 0).all())


@checks_results
def periods(frame: pd.DataFrame, columns: Sequence[Any], roles: Roles | None = None) -> tuple[Array, Any]:
    """Some columns of a table whose rows are periods, earliest first, without the rows that have a gap.

    The codes −99.99 and −999 count as gaps.

    Args:
        frame, columns: A DataFrame, and the names of columns of numbers.
        roles: Those of `column_roles`, if they are at hand or have been corrected.

    Returns:
        An array with one row a period; and the name of the column of dates, or None if the file's order was kept.

    Example:
        >>> from wdro_viz.core.tables import periods
        >>> import pandas as pd
        >>> values, dates = periods(pd.DataFrame({"year": [2021, 2020], "sales": [7.5, 5.0]}), ["sales"])
        >>> values.tolist(), dates
        ([[5.0], [7.5]], 'year')
    """
    columns = list(columns) if pd.api.types.is_list_like(columns) else [columns]
    if not columns:
        raise ValueError("columns is empty. Name at least one column of numbers.")
    order, dates = _time_order(frame, roles or column_roles(frame))
    values = np.column_stack([numbers_of(frame, name, "used") for name in columns])[order]
    return values[(np.isfinite(values) & ~np.isin(values, _MISSING_CODES)).all(axis=1)], dates
