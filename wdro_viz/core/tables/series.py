"""A table whose rows are periods: its columns of quantities, and its order in time."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wdro_viz.core.tables.columns import as_floats
from wdro_viz.core.tables.roles import CONSTANT, DATE, GAPS, Roles, column_roles
from wdro_viz.core.tables.selection import numbers_of
from wdro_viz.core.types import Array

_NAMED_MONTH = re.compile(r"(\d\d?\W)?[A-Z][a-z]{2,8}\W(\d\d?,? )?\d{4}")  # Jan 2020, 31-Jan-2020


def quantity_columns(frame: pd.DataFrame, roles: Roles | None = None) -> tuple[Any, ...]:
    """The columns of numbers that are not dates, row numbers or identifiers. A constant one may be cash."""
    roles = roles or column_roles(frame)
    return tuple(name for name in roles.numeric if roles.unused.get(name) in (None, CONSTANT, GAPS))


def _time_order(frame: pd.DataFrame, roles: Roles) -> tuple[Array, Any]:
    """The rows from earliest to latest, and the column that says so; or the file's own order, and None."""
    for name, flaw in roles.unused.items():
        if flaw != DATE and not _NAMED_MONTH.fullmatch(str(frame[name].iloc[0])):
            continue
        if name in roles.numeric:
            readings = [pd.Series(as_floats(frame[name]))]
        else:  # 03/04 may be either way round, and the way that leaves the file in order is the likelier
            with warnings.catch_warnings(action="ignore"):
                readings = [
                    pd.to_datetime(frame[name], dayfirst=each, errors="coerce", utc=True)
                    for each in (False, True)
                ]
        complete = [times for times in readings if times.notna().all()]
        in_order = [
            times for times in complete if times.is_monotonic_increasing or times.is_monotonic_decreasing
        ]
        for times in in_order or complete:
            ranks = times.rank(method="dense").to_numpy()
            # Rows of one date, as under a column of years, run the way that the file does.
            within = np.arange(len(frame)) * (-1 if ranks[0] > ranks[-1] else 1)
            return np.lexsort((within, ranks)), name
    return np.arange(len(frame)), None


def periods(frame: pd.DataFrame, columns: Sequence[Any], roles: Roles | None = None) -> tuple[Array, Any]:
    """Some columns of a table whose rows are periods, earliest first, without the rows that have a gap.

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
    order, dates = _time_order(frame, roles or column_roles(frame))
    values = np.column_stack([numbers_of(frame, name, "used") for name in columns])[order]
    return values[np.isfinite(values).all(axis=1)], dates
