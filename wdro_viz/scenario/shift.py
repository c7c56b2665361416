"""Settings of the Domain shift page. The shared `table` is the source."""

from dataclasses import dataclass, replace
from typing import Any

from wdro_viz.core.shift.adaptation import LABEL_COST, LOSSES
from wdro_viz.core.shift.examples import PRESETS, TARGET_POINTS, USUAL_SIZE, YEARS
from wdro_viz.scenario.kinds import Choice, Names, Pick, Slider, Table, Upload, as_options, setting
from wdro_viz.scenario.line import LARGEST
from wdro_viz.stops import even_stops

OWN, GAPMINDER = "own", "gapminder"
MOTIONS = ("right", "up", "scale", "angle")  # each is a field of a Drift, and a setting drift_…
MAX_FEATURES = 100
_MAX_CLASSES = 200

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


def _afresh(s: Any) -> Any:
    return replace(s, drift_radius=None, **{f"drift_{motion}": None for motion in MOTIONS})


def _motion(label: str, least: float, most: float, stops: tuple[float, ...]) -> Any:
    """None stands for the preset's own value."""
    return setting(None, Slider(label, least, most, optional=True, stops=stops, when=_is_simulated))


def _picked(value: str, options: dict[str, str]) -> str:
    """What a menu shows: the value if it is on offer, and else the first entry."""
    return value if value in options else next(iter(options), "")


def label_options(s: Any) -> dict[str, str]:
    """The source's columns, likeliest label first: two classes, then absent from the target, then last."""
    source, target = s.table.frame, s.target_table.frame
    classes = source.iloc[:: len(source) // 1000 + 1].nunique()
    last_first = list(source.columns)[::-1]
    return as_options(sorted(last_first, key=lambda name: (classes[name] != 2, name in target.columns)))


def label_of(s: Any) -> str:
    return _picked(s.drift_label, label_options(s))


def feature_options(s: Any) -> dict[str, str]:
    from wdro_viz.core.tables import numeric_columns

    shared = set(s.target_table.frame.columns) - {label_of(s)}
    return as_options([name for name in numeric_columns(s.table.frame) if name in shared])


def class_options(s: Any) -> dict[str, str]:
    from wdro_viz.core.tables import label_classes

    return as_options(label_classes(s.table.frame, label_of(s))[::-1][:_MAX_CLASSES])


def positive_of(s: Any) -> str:
    return _picked(s.drift_positive, class_options(s))


@dataclass(frozen=True)
class ShiftSettings:
    drift: str = setting("helps", Choice("Drift", _EXAMPLES, then=_afresh))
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
        None, Slider("Radius ϱ", 0, LARGEST, optional=True, help="It follows the data until you move it")
    )
    allowance: float = setting(
        1.0,
        Slider(
            "Allowance for sampling, times",
            0,
            100,
            stops=even_stops(0, 3, 15),
            help="At 1, each sample adds its distance from a random half of itself",
        ),
    )
    drift_loss: str = setting("hinge", Choice("Loss", {key: key.capitalize() for key in LOSSES}))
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
            then=lambda s: _afresh(replace(s, drift=OWN)),
        ),
    )
    drift_label: str = setting("", Pick("Column with the classes", options=label_options, when=_is_own))
    drift_positive: str = setting("", Pick("Class against the rest", options=class_options, when=_is_own))
    drift_features: tuple[str, ...] = setting(
        (), Names("Features (all, if empty)", options=feature_options, most=MAX_FEATURES, when=_is_own)
    )

    @property
    def asks_for_tables(self: Any) -> bool:
        return self.drift == OWN or self.table is not None

    @property
    def drift_example(self) -> str:
        """`drift`, or the first preset while a table is missing."""
        is_waiting = self.drift == OWN and None in (self.table, self.target_table)  # type: ignore[attr-defined]
        return next(iter(PRESETS)) if is_waiting else self.drift
