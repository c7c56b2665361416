"""The visitor's own returns or demands: earlier rows to decide on, and later ones to be judged on."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from wdro_viz.core import checks
from wdro_viz.core.decisions.portfolio import looks_like_prices
from wdro_viz.core.holdout import fitting_rows
from wdro_viz.core.types import Array
from wdro_viz.scenario import Scenario
from wdro_viz.text import counted, listing, rich
from wdro_viz.topics.decisions.settings import MAX_ASSETS, chosen_assets, demand_column, is_portfolio

MIN_ROWS, MAX_ROWS = 5, 5_000

_WAY_OUT = "For simulated data, clear “Learn from your table” under More."


class History(NamedTuple):
    columns: tuple[str, ...]
    rows: Array  # earliest first: (n, assets) of fractions, or (n,) of demands
    dates: str | None  # the column that gave the order
    unit: float  # of the table's numbers: 0.01 for per cent

    @property
    def earlier(self) -> Array:
        return self.rows[: fitting_rows(len(self.rows))]

    @property
    def later(self) -> Array:
        return self.rows[fitting_rows(len(self.rows)) :]


def _unit_of_returns(s: Scenario, returns: Array) -> float:
    """Hardly any fraction is below −1, and few periods gain or lose a quarter."""
    if s.return_units != "auto":
        return 0.01 if s.return_units == "percent" else 1.0
    if looks_like_prices(returns):
        raise ValueError(
            "The numbers are all large and positive, so each looks like a price and not a return. Give each "
            "period's change, or say under More which unit the returns are in."
        )
    return 0.01 if (returns < -1).mean() > 0.02 or np.median(np.abs(returns)) > 0.25 else 1.0


def history_of(s: Scenario) -> History:
    from wdro_viz.core.tables import periods

    assert s.table is not None
    table, columns = s.table, chosen_assets(s) if is_portfolio(s) else tuple(filter(None, [demand_column(s)]))
    if len(columns) < 1 + is_portfolio(s):
        wanted = "two columns of returns" if is_portfolio(s) else "a column of demands"
        raise ValueError(f"This needs {wanted}, besides any dates, prices and row numbers. {_WAY_OUT}")
    if len(columns) > MAX_ASSETS:
        raise ValueError(
            f"The page takes at most {MAX_ASSETS} assets. Choose fewer under More, or use wv.portfolio."
        )
    rows, dates = table.latest("periods", columns, lambda: periods(table.frame, columns, table.roles))
    if len(rows) < MIN_ROWS:
        raise ValueError(
            f"The table has {counted(len(rows), 'complete row')}, and this needs {MIN_ROWS}. {_WAY_OUT}"
        )
    rows = rows[-MAX_ROWS:]
    checks.magnitude("The table's largest number", np.abs(rows).max())
    if is_portfolio(s):
        unit = _unit_of_returns(s, rows)
        return History(columns, rows * unit, dates, unit)
    if rows.min() < 0:
        raise ValueError(
            f"{listing(columns)} has negative entries, so it cannot be a demand. Choose another column. {_WAY_OUT}"
        )
    return History(columns, rows[:, 0], dates, 1.0)


def about_history(s: Scenario) -> Markup:
    """How the table was read."""
    if not s.learns_from_table:
        return rich("")
    assert s.table is not None
    history, frame = history_of(s), s.table.frame
    unused = [name for name in frame.columns if name not in (*history.columns, history.dates)]
    template = "Of {all} rows, {earlier} decide and the next {later} judge, in "
    template += "the file's order." if history.dates is None else "order of {dates}."
    if is_portfolio(s):
        template += " {assets}, read as " + (
            "written, so 0.02 is 2%." if history.unit == 1 else "per cent and shown as fractions."
        )
        template += " Not used: {unused}." * bool(unused)
    counts = {"all": len(frame), "earlier": len(history.earlier), "later": len(history.later)}
    return rich(
        template,
        dates=listing([history.dates or ""]),
        assets=counted(len(history.columns), "asset"),
        unused=listing(unused),
        **counts,
    )
