"""The rows that the Networks page learns from, the box round them, and edits to them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from wdro_viz.cache import cached
from wdro_viz.core import datasets
from wdro_viz.core.datasets import Dataset
from wdro_viz.core.plane.box import read_box
from wdro_viz.core.plane.shapes import BOX
from wdro_viz.core.types import Array, Box
from wdro_viz.figures.marks import evenly
from wdro_viz.scenario import Scenario
from wdro_viz.settings.points import MAX_EDITED
from wdro_viz.topics.networks.settings import COLUMNS, across_column, up_column
from wdro_viz.views.page import Gesture
from wdro_viz.views.points import edited, labelled_rows

MIN_ROWS, MAX_ROWS = 4, 1000  # to train on; the test rows have the same limit

_WAY_OUT = "For the built-in shapes, clear “Learn from your table” under More."


def is_edited(s: Scenario) -> bool:
    return bool(s.placed) and not s.learns_from_table


def rows_asked(s: Scenario) -> int:
    return min(max(s.n, MIN_ROWS), MAX_ROWS)


def selection_arguments(s: Scenario) -> dict[str, Any]:
    assert s.table is not None
    label, features = COLUMNS.label(s), [across_column(s), up_column(s)]
    if not all(features):
        raise ValueError(f"This page needs two columns of numbers besides the one to predict. {_WAY_OUT}")
    if s.table.roles.class_counts.get(label, math.inf) > 20 and label in s.table.roles.numeric:
        raise ValueError(
            f"“{label[:30]}” is a quantity, and this page classifies. Predict a column of classes. {_WAY_OUT}"
        )
    return {
        "features": features,
        "label": label,
        "standardise": True,
        "task": "classification",
        "positive": COLUMNS.positive(s) or None,
    }


def kept_rows(y: Array, most: int = MAX_ROWS) -> Array:
    """Rows that are evenly spread within each class, so that a table's order and balance do no harm."""
    return np.argsort(y, kind="stable")[evenly(y.size, most)] if y.size >= most else np.arange(y.size)


@cached
def _preset(shape: str, n: int, seed: int) -> Dataset:
    data = datasets.load(shape, n, seed)
    return replace(data, X_test=data.X_test[:MAX_ROWS], y_test=data.y_test[:MAX_ROWS])


def table_rows(s: Scenario) -> tuple[Dataset, int, int]:
    """The rows in use, and how many of the table's are complete and how many are not."""
    assert s.table is not None
    table, arguments = s.table, selection_arguments(s)

    def split() -> tuple[Dataset, int, int]:
        from wdro_viz.core.tables import select_columns

        chosen = select_columns(table.frame, **arguments)
        data = datasets.split(chosen, s.seed)
        rows, tested = kept_rows(data.y), kept_rows(data.y_test)
        data = replace(
            data, X=data.X[rows], y=data.y[rows], X_test=data.X_test[tested], y_test=data.y_test[tested]
        )
        return data, len(chosen.X), chosen.rows_left_out

    found: tuple[Dataset, int, int] = table.latest("plane", (arguments, s.seed), split)
    return found


def data_of(s: Scenario) -> Dataset:
    if s.learns_from_table:
        return table_rows(s)[0]
    if not s.placed:
        return _preset(s.shape, rows_asked(s), s.seed)
    X, y = labelled_rows(s.placed)
    try:
        read_box(BOX, X)
    except ValueError as error:
        raise ValueError(
            str(error).replace("Widen the support or remove the point", "Move it under More")
        ) from None
    return replace(_preset(s.shape, MIN_ROWS, s.seed), X=X, y=y)


def box_of(s: Scenario) -> Box:
    """For a table: round numbers at least half a standard deviation beyond every row."""
    if not s.learns_from_table:
        return BOX
    data = data_of(s)
    across, up = (
        (math.floor(2 * column.min() - 1) / 2, math.ceil(2 * column.max() + 1) / 2)
        for column in np.vstack([data.X, data.X_test]).T
    )
    return across, up


def is_editable(s: Scenario) -> bool:
    return not s.learns_from_table and data_of(s).y.size <= MAX_EDITED


def on_gesture(s: Scenario, gesture: Gesture) -> Scenario:
    """A point that is dropped outside the box stops at its side."""
    if not is_editable(s):
        return s
    x, y = np.clip((gesture.x, gesture.y), *np.transpose(BOX))
    data = data_of(s)
    return s.changed(
        placed=edited(np.column_stack([data.X, data.y]), replace(gesture, x=x, y=y), s.placed_class)
    )
