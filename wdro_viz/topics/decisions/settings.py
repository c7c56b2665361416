"""Settings of the Decisions page."""

import re
from dataclasses import dataclass
from typing import Any

from wdro_viz.settings.columns import column_menu, named_or_usual
from wdro_viz.settings.kinds import Choice, Names, Slider, as_options, setting

MAX_ASSETS = 100

_DEMAND = re.compile("demand|sales|sold|units|quantity|qty", re.I)
_PRICES = (0.1, 0.2, 0.3, 0.5, 0.8, 1, 2, 5)


def is_portfolio(s: Any) -> bool:
    return bool(s.decision == "portfolio")


def _is_newsvendor(s: Any) -> bool:
    return not is_portfolio(s)


def _has_returns(s: Any) -> bool:
    return is_portfolio(s) and s.learns_from_table


def _columns(s: Any, kind: str) -> list[str]:
    from wdro_viz.core.tables import series

    find = series.return_columns if kind == "returns" else series.quantity_columns
    return list(s.table.latest(kind, (), lambda: find(s.table.frame, s.table.roles)))


def chosen_assets(s: Any) -> tuple[str, ...]:
    """By default all that look like returns, but for those whose gaps would cost many rows."""
    from wdro_viz.core.tables.roles import GAPS

    named = tuple(name for name in s.table.roles.numeric if name in s.assets)
    return named or tuple(name for name in _columns(s, "returns") if s.table.roles.unused.get(name) != GAPS)


def demand_column(s: Any) -> str:
    usual = sorted(
        _columns(s, "quantities"), key=lambda name: (not _DEMAND.search(name), name in s.table.roles.unused)
    )
    return named_or_usual(s.demand_column, s.table.roles.numeric, *usual[:1])


@dataclass(frozen=True)
class DecisionSettings:
    decision: str = setting(
        "portfolio", Choice("Decision", {"portfolio": "A portfolio", "newsvendor": "A newsvendor's order"})
    )
    risk_aversion: float = setting(
        10.0,
        Slider(
            "Risk aversion",
            0,
            100,
            stops=(0, 1, 2, 5, 10, 20, 50),
            help="The weight of the CVaR beside the mean loss.",
            when=is_portfolio,
        ),
    )
    tail: float = setting(
        0.2,
        Slider(
            "Tail",
            0.01,
            1,
            stops=(0.05, 0.1, 0.2, 0.3, 0.5),
            help="The share of the worst periods that the CVaR averages.",
            when=is_portfolio,
        ),
    )
    underage: float = setting(
        0.8, Slider("Cost of a lost sale", 0.01, 1000, stops=_PRICES, when=_is_newsvendor)
    )
    overage: float = setting(
        0.2, Slider("Cost of an unsold copy", 0.01, 1000, stops=_PRICES, when=_is_newsvendor)
    )
    usual_radii: str = setting(
        "all",
        Choice("Usual radii to mark", {"all": "All three", "held-out": "The held-out one", "none": "None"}),
    )
    assets: tuple[str, ...] = setting(
        (),
        Names(
            "Assets",
            lambda s: as_options(s.table.roles.numeric),
            chosen_assets,
            when=_has_returns,
            belongs_to=("table",),
        ),
    )
    return_units: str = setting(
        "auto",
        Choice(
            "The table's returns are",
            {"auto": "Work it out", "fractions": "Fractions: 0.02", "percent": "Per cent: 2"},
            when=_has_returns,
            belongs_to=("table",),
        ),
    )
    demand_column: str = column_menu(
        "Column of demands",
        lambda s: as_options(s.table.roles.numeric),
        demand_column,
        lambda s: _is_newsvendor(s) and s.learns_from_table,
    )
