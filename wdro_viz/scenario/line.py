"""Settings of the problem on the line, which most pages share."""

import math
from dataclasses import dataclass, replace
from typing import Any

from wdro_viz.core.formula import FUNCTIONS, MAX_LENGTH
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.populations import SHAPES
from wdro_viz.scenario.kinds import (
    Choice,
    Flag,
    Number,
    Numbers,
    Pick,
    Slider,
    Table,
    Text,
    Upload,
    as_options,
    setting,
)

TYPED = "typed"
LARGEST = 1e12

_SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 300, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5)


def _support_holds_points(s: "LineSettings") -> "LineSettings":
    values = s.points + s.negatives
    if not values or (s.low <= min(values) and max(values) <= s.high):
        return s
    margin = (max(values) - min(values) or abs(values[0]) or 1.0) / 4
    low, high = float(math.floor(min(values) - margin)), float(math.ceil(max(values) + margin))
    theta = s.theta if low <= s.theta <= high else (low + high) / 2
    return replace(s, low=max(low, -LARGEST), high=min(high, LARGEST), theta=theta)


def _columns(s: "LineSettings", numeric: bool, none: str) -> dict[str, str]:
    from wdro_viz.core.tables import numeric_columns

    assert s.table is not None
    names = numeric_columns(s.table.frame) if numeric else s.table.frame.columns
    return {"": none} | as_options(names)


def _is_drawn(s: Any) -> bool:
    return not (s.uses_column or s.has_own_points)


@dataclass(frozen=True)
class LineSettings:
    loss: str = setting(
        "band",
        Choice("Loss", {key: loss.name for key, loss in CATALOGUE.items()} | {TYPED: "Type your own…"}),
    )
    formula: str = setting(
        "min(1, (z - theta)^2)",
        Text(
            "Your loss, in z and theta",
            longest=MAX_LENGTH,
            help=f"Numbers, z, theta, `+ - * / ^`, comparisons such as `z >= 0.8`, and {', '.join(FUNCTIONS)}.",
            when=lambda s: s.loss == TYPED,
        ),
    )
    radius: float = setting(
        0.1,
        Slider(
            "Radius ϱ",
            0,
            LARGEST,
            help="How far the data may move on average. Unless p = ∞, one point may go further.",
        ),
    )
    n: int = setting(20, Slider("Sample size n", 1, 100_000, whole=True, stops=_SIZES, when=_is_drawn))
    order: float = setting(
        1.0,
        Slider(
            "Order p",
            1,
            20,
            stops=(1, 1.25, 1.5, 2, 3, 4, 8, math.inf),
            or_infinite=True,
            help="Moving mass a distance d costs d to the power p. At ∞, each point may move ϱ.",
        ),
    )
    seed: int = setting(0, Number("Seed", 0, 10**9, whole=True))
    theta: float = setting(0.0, Slider("Parameter θ", -LARGEST, LARGEST))
    population: str = setting(
        "bell",
        Choice(
            "Population", {key: shape.name for key, shape in SHAPES.items()}, when=lambda s: not s.uses_column
        ),
    )
    low: float = setting(-3.0, Number("Support: from", -LARGEST, LARGEST, when=lambda s: not s.uses_column))
    high: float = setting(3.0, Number("Support: to", -LARGEST, LARGEST, when=lambda s: not s.uses_column))
    points: tuple[float, ...] = setting(
        (),
        Numbers(
            "Your own points",
            help="Type or paste numbers. With a margin loss these are class +1.",
            when=lambda s: not s.uses_column,
            then=_support_holds_points,
        ),
    )
    negatives: tuple[float, ...] = setting(
        (),
        Numbers(
            "Your own points of class −1",
            when=lambda s: (s.is_labelled or bool(s.negatives)) and not s.uses_column,
            then=_support_holds_points,
        ),
    )
    table: Table | None = setting(None, Upload("Your own table"))
    column: str = setting(
        "",
        Pick(
            "Column to use as the sample",
            options=lambda s: _columns(s, numeric=True, none="None: use a population"),
            when=lambda s: s.table is not None,
        ),
    )
    class_column: str = setting(
        "",
        Pick(
            "Column with the two classes",
            options=lambda s: _columns(s, numeric=False, none="None: all are class +1"),
            when=lambda s: s.uses_column and s.is_labelled,
        ),
    )
    standardise: bool = setting(
        True,
        Flag(
            "Standardise",
            help="Subtract the mean and divide by the standard deviation, which becomes the unit of ϱ.",
            when=lambda s: s.table is not None,
        ),
    )

    multiplier: float | None = setting(
        None,
        Slider(
            "Price λ",
            0,
            1e290,
            optional=True,
            help="What one unit of budget costs",
            when=lambda s: s.order < math.inf,
        ),
    )
    point: int | None = setting(
        None, Slider("Chosen point", 1, 10**7, whole=True, optional=True, help="Counted from the left")
    )
    moves: tuple[float, ...] = setting(
        (), Numbers("Your moves, as point number and target", most=400, columns=2)
    )
    solved: bool = setting(False, Flag("Reveal the best attack"))
    repeats: int = setting(
        200, Slider("Repeats", 20, 2000, whole=True, stops=(20, 50, 100, 200, 500, 1000, 2000))
    )
    trials: int = setting(0, Number("Seed of the repeated samples", 0, 10**9, whole=True))

    @property
    def is_labelled(self) -> bool:
        return self.loss != TYPED and CATALOGUE[self.loss].kind == "margin"

    @property
    def uses_column(self) -> bool:
        return self.table is not None and self.column in self.table.frame.columns

    @property
    def column_of_classes(self) -> str | None:
        is_usable = (
            self.table is not None and self.is_labelled and self.class_column in self.table.frame.columns
        )
        return self.class_column if is_usable else None

    @property
    def has_own_points(self) -> bool:
        return bool(self.points or self.negatives) and not self.uses_column
