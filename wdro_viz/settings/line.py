"""Settings of the problem on the line, which most pages share."""

import math
from dataclasses import dataclass
from typing import Any

from wdro_viz.core.formula.operations import FUNCTIONS
from wdro_viz.core.formula.parsing import MAX_LENGTH
from wdro_viz.core.line.populations import SHAPES
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.settings.columns import column_menu, named_or_usual
from wdro_viz.settings.kinds import (
    Choice,
    Flag,
    Number,
    Numbers,
    Slider,
    Text,
    Upload,
    as_options,
    setting,
)
from wdro_viz.settings.tables import Table

TYPED = "typed"
LARGEST = 1e12

_SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 300, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5)


TABLES = ("table", "target_table")


def _samples(s: Any) -> dict[str, str]:
    roles = s.table.roles
    return {"": "None: use a population"} | as_options([*roles.inputs, *roles.numeric])


def _two_class_columns(s: Any) -> dict[str, str]:
    names = (name for name, count in s.table.roles.class_counts.items() if count == 2 and name != s.column)
    return {"": "None: all are class +1"} | as_options(names)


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
            help=f"Numbers, z, theta, + - * / ^, comparisons such as z >= 0.8, and {', '.join(FUNCTIONS)}.",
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
            belongs_to=("table",),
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
    theta: float = setting(0.0, Slider("Parameter θ", -LARGEST, LARGEST, belongs_to=("table",)))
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
        ),
    )
    negatives: tuple[float, ...] = setting(
        (),
        Numbers(
            "Your own points of class −1",
            when=lambda s: (s.is_labelled or bool(s.negatives)) and not s.uses_column,
        ),
    )
    table: Table | None = setting(None, Upload("Your own table"))
    column: str = column_menu(
        "Column to use as the sample",
        _samples,
        lambda s: s.column * s.uses_column,
        lambda s: s.table is not None,
        "sample",
    )
    class_column: str = column_menu(
        "Column with the two classes",
        _two_class_columns,
        lambda s: s.column_of_classes or "",
        lambda s: s.uses_column and s.is_labelled,
    )
    standardise: bool = setting(
        True,
        Flag(
            "Standardise",
            help="Subtract the mean and divide by the standard deviation, which becomes the unit of ϱ.",
            when=lambda s: s.table is not None,
            belongs_to=("table",),
        ),
    )

    log_price: bool = setting(False, Flag("λ on a log scale", when=lambda s: s.order < math.inf))

    repeats: int = setting(
        200, Slider("Repeats", 20, 2000, whole=True, stops=(20, 50, 100, 200, 500, 1000, 2000))
    )
    # A seed, though its name in links does not say so.
    trials: int = setting(0, Number("Seed of the repeated samples", 0, 10**9, whole=True))

    @property
    def is_labelled(self) -> bool:
        return self.loss != TYPED and CATALOGUE[self.loss].classifies

    @property
    def uses_column(self) -> bool:
        return self.table is not None and self.column in self.table.roles.numeric

    @property
    def column_of_classes(self) -> str | None:
        offered = _two_class_columns(self) if self.table is not None and self.is_labelled else {}
        return named_or_usual(self.class_column, offered) or None

    @property
    def has_own_points(self) -> bool:
        return bool(self.points or self.negatives) and not self.uses_column

    @property
    def interval(self) -> tuple[float, float]:
        """The support. If the visitor's own points leave it, it follows them for as long as that lasts."""
        values = self.points + self.negatives
        if not values or self.low <= min(values) <= max(values) <= self.high:
            return self.low, self.high
        margin = (max(values) - min(values) or abs(values[0]) or 1.0) / 4
        low, high = math.floor(min(values) - margin), math.ceil(max(values) + margin)
        return max(float(low), -LARGEST), min(float(high), LARGEST)
