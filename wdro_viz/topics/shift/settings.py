"""Settings of the Domain shift page. The shared `table` is the source."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from wdro_viz.core.losses import SUPPORTED
from wdro_viz.core.shift.adaptation import LABEL_COST, LOSSES
from wdro_viz.core.shift.domains import matching_names
from wdro_viz.core.shift.examples import PRESETS, TARGET_POINTS, USUAL_SIZE, YEARS
from wdro_viz.settings.columns import LearningColumns
from wdro_viz.settings.kinds import Choice, Slider, Upload, setting
from wdro_viz.settings.line import LARGEST, TABLES
from wdro_viz.settings.tables import Table
from wdro_viz.stops import even_stops

OWN, GAPMINDER = "own", "gapminder"
MOTIONS = ("right", "up", "scale", "angle")  # each is a field of a Drift, and a setting drift_…
MAX_FEATURES = 100

_EXAMPLES = {
    "helps": "Where it helps",
    "certifies": "Where it only certifies",
    "reflection": "Where it fails unseen",
    GAPMINDER: "A real drift: Gapminder",
    OWN: "Your own two tables",
}


def _is_simulated(s: Any) -> bool:
    return s.drift in PRESETS


def _is_own(s: Any) -> bool:
    return bool(s.drift_example == OWN)


def _motion(label: str, least: float, most: float, stops: tuple[float, ...]) -> Any:
    """None stands for the preset's own value."""
    return setting(
        None,
        Slider(label, least, most, optional=True, stops=stops, when=_is_simulated, belongs_to=("drift",)),
    )


def _in_target(s: Any, target: Collection[str]) -> set[str]:
    """The source's columns that are among these of the target's, however it capitalises them."""
    return {*target, *matching_names(list(target), list(s.table.frame.columns)).values()}


def target_columns(s: Any) -> dict[str, str]:
    """The target's columns that its roles leave in use, and the name by which each goes."""
    told, label = dict(s.target_table.reading.roles), COLUMNS.label(s)
    kept = (name for name in s.target_table.frame.columns if told.get(name) != "unused")
    names = {name: label if told.get(name) == "label" else name for name in kept}
    is_replaced = "label" in told.values() and told.get(label) != "label"
    return {name: new for name, new in names.items() if not (is_replaced and name == label)}


def _usual_label(s: Any) -> str:
    """The table's usual label if it holds classes, unless a column that the target lacks is likelier."""
    roles, shared = s.table.roles, _in_target(s, s.target_table.frame.columns)
    told = dict(s.table.reading.roles)

    def unlikeliness(name: str) -> tuple[bool, ...]:
        return told.get(name) != "label", not roles.holds_classes(name), name in shared, name != roles.label

    return str(min(reversed(list(s.table.frame.columns)), key=unlikeliness))


COLUMNS = LearningColumns(
    ("drift_label", "drift_positive", "drift_features"),
    TABLES,
    when=_is_own,
    usual_label=_usual_label,
    usable=lambda s: _in_target(s, target_columns(s).values()),
    usual_features=lambda s, _label: s.table.roles.inputs,
)


def unshared_features(s: Any) -> list[str]:
    shared = _in_target(s, target_columns(s).values())
    return [name for name in s.table.roles.features(COLUMNS.label(s)) if name not in shared]


@dataclass(frozen=True)
class ShiftSettings:
    drift: str = setting("helps", Choice("Drift", _EXAMPLES))
    drift_right: float | None = _motion("Shift right", -100, 100, even_stops(-3, 3, 30))
    drift_up: float | None = _motion("Shift up", -100, 100, even_stops(-2, 2, 40))
    drift_scale: float | None = _motion("Scale by", 0.01, 100, even_stops(0.2, 2, 18))
    drift_angle: float | None = _motion("Rotate, in degrees", -360, 360, even_stops(-180, 180, 36))
    drift_n: int = setting(
        USUAL_SIZE,
        Slider(
            "Points a sample",
            2,
            TARGET_POINTS,
            whole=True,
            stops=(10, 20, 30, 50, 70, 100, 150, 200, 300, 500),
            when=_is_simulated,
        ),
    )
    drift_years: int = setting(
        YEARS[-1] - YEARS[0],
        Slider(
            f"Years after {YEARS[0]}",
            0,
            YEARS[-1] - YEARS[0],
            whole=True,
            stops=tuple(year - YEARS[0] for year in YEARS),
            when=lambda s: s.drift == GAPMINDER,
        ),
    )
    drift_radius: float | None = setting(
        None,
        Slider(
            "Radius ϱ",
            0,
            LARGEST,
            optional=True,
            help="It follows the data until you move it",
            belongs_to=("drift", *TABLES),
        ),
    )
    allowance: float = setting(
        1.0,
        Slider(
            "Sampling error, times",
            0,
            100,
            stops=even_stops(0, 3, 15),
            help="At 1, each sample adds its distance from a random half of itself",
        ),
    )
    drift_loss: str = setting("hinge", Choice("Loss", {key: SUPPORTED[key].name for key in LOSSES}))
    drift_flip: float = setting(
        LABEL_COST,
        Slider(
            "Cost of a label flip",
            1e-6,
            LARGEST,
            stops=(1, 2, 3, 5, 10, 20, 50, 100),
            help="How far apart two points are that differ in their label alone",
        ),
    )
    target_table: Table | None = setting(
        None,
        Upload(
            "Your target table",
            when=lambda s: s.asks_for_tables,
            implies={"drift": OWN},
        ),
    )
    drift_label: str = COLUMNS.label_menu("Column with the classes")
    drift_positive: str = COLUMNS.class_menu("Class against the rest", _is_own)
    drift_features: tuple[str, ...] = COLUMNS.feature_menu(MAX_FEATURES)

    @property
    def asks_for_tables(self: Any) -> bool:
        return self.drift == OWN or self.table is not None

    @property
    def drift_example(self) -> str:
        """`drift`, or the first preset while a table is missing."""
        is_waiting = self.drift == OWN and None in (self.table, self.target_table)  # type: ignore[attr-defined]
        return next(iter(PRESETS)) if is_waiting else self.drift
