"""The rows that a scenario learns from, and the sliders' ranges that follow from them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from wdro_viz.cache import cached
from wdro_viz.core import datasets
from wdro_viz.core.datasets import PRESETS, Dataset
from wdro_viz.core.problem import Atoms
from wdro_viz.scenario import Scenario
from wdro_viz.stops import geometric_stops
from wdro_viz.topics.learning.settings import COLUMNS, chosen_features
from wdro_viz.views.points import labelled_rows

MIN_DRAWN = 8  # every preset then has two rows of each class, which cross-validation needs
MAX_DRAWN = 2_000  # synthetic rows: a link must not ask a shared server for minutes of searching

_MANY_CELLS = 20_000


def is_synthetic(s: Scenario) -> bool:
    return not s.learns_from_table and not PRESETS[s.dataset].credit


def is_edited(s: Scenario) -> bool:
    return s.is_planar and bool(s.edited)


def is_standardised(s: Scenario) -> bool:
    return s.standardise if s.learns_from_table else not is_synthetic(s)


def rows_asked(s: Scenario) -> int:
    return min(max(s.n, MIN_DRAWN), MAX_DRAWN)


def selection_arguments(s: Scenario) -> dict[str, Any]:
    """What `select_columns` is given, with a default for every choice that this table does not have."""
    features = chosen_features(s)
    if not features:
        raise ValueError(
            "The table has no usable column of numbers besides the one to predict. Predict another, or choose "
            "features under More."
        )
    arguments = {"features": list(features), "label": COLUMNS.label(s), "standardise": s.standardise}
    if not s.classifies:
        return arguments | {"task": "regression"}
    return arguments | {"task": "classification", "positive": COLUMNS.positive(s) or None}


_preset = cached(datasets.load)


def source_of(s: Scenario) -> tuple[Dataset, int]:
    """The data before any edits, and the number of the table's rows that were left out."""
    if not s.learns_from_table:
        return _preset(s.dataset, rows_asked(s), s.seed), 0
    assert s.table is not None
    table, arguments = s.table, selection_arguments(s)

    def split() -> tuple[Dataset, int]:
        from wdro_viz.core.tables import select_columns

        chosen = select_columns(table.frame, **arguments)
        return datasets.split(chosen, s.seed), chosen.rows_left_out

    found: tuple[Dataset, int] = table.latest("split", (arguments, s.seed), split)
    return found


def data_of(s: Scenario) -> Dataset:
    return _edited(s.dataset, s.seed, s.edited) if is_edited(s) else source_of(s)[0]


@cached
def _edited(preset: str, seed: int, edited: tuple[float, ...]) -> Dataset:
    """Edited points replace the training rows. The test rows stay, and do not depend on n."""
    source = _preset(preset, MIN_DRAWN, seed)
    if source.class_names is None:
        return replace(source, X=np.array(edited[::3])[:, None], y=np.array(edited[1::3]))
    X, y = labelled_rows(edited)
    return replace(source, X=X, y=y)


@cached
def _spreads(sample: Atoms) -> tuple[float, ...]:
    columns = (*sample.positions.T, np.asarray(sample.labels))
    return tuple(float(np.clip(np.clip(column, -1e50, 1e50).std() or 1.0, 1e-40, 1e11)) for column in columns)


def spreads_of(s: Scenario) -> tuple[float, ...]:
    """A typical distance along each feature, and last one of the label."""
    source = source_of(s)[0]
    return (
        _spreads(source.sample)
        if s.learns_from_table and not s.standardise
        else (1.0,) * (len(source.feature_names) + 1)
    )


def spread_of(s: Scenario) -> float:
    """The features' root mean variance, which sets the range of ϱ."""
    return math.sqrt(np.square(spreads_of(s)[:-1]).mean())


def is_large(s: Scenario) -> bool:
    """Whether fits are slow enough that sliders and curves should ask for fewer."""
    return source_of(s)[0].X.size > _MANY_CELLS


def radii_of(s: Scenario, most: int) -> tuple[float, ...]:
    """0 and round radii, from where the fit is nearly plain to where it is usually constant."""
    spreads = spreads_of(s)[:-1]
    least = max(min(spreads), spread_of(s) / 1000) / 200
    return geometric_stops(least, 2 * spread_of(s), min(most, 9) if is_large(s) else most)


def radius_stops(s: Scenario) -> tuple[float, ...]:
    return radii_of(s, 48)


def label_cost_stops(s: Scenario) -> tuple[float, ...]:
    unit = float(np.clip(spread_of(s) / (1.0 if s.classifies else spreads_of(s)[-1]), 1e-10, 1e13))
    return (*geometric_stops(unit / 10, 10 * unit, 21)[1:], math.inf)
