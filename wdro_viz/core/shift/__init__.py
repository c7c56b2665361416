"""Domain shift: choose the radius from unlabelled target data, and see what it certifies."""

from wdro_viz.core.shift.adaptation import Radius, TargetScore, choose_radius, labelled_distance, learn
from wdro_viz.core.shift.coupling import couple
from wdro_viz.core.shift.domains import Domains, from_arrays, from_tables
from wdro_viz.core.shift.examples import PRESETS, Drift, gapminder, simulate
from wdro_viz.core.transport import Coupling

__all__ = [
    "PRESETS",
    "Coupling",
    "Domains",
    "Drift",
    "Radius",
    "TargetScore",
    "choose_radius",
    "couple",
    "from_arrays",
    "from_tables",
    "gapminder",
    "labelled_distance",
    "learn",
    "simulate",
]
