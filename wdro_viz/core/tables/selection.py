"""From a DataFrame to the arrays of a learning problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from wdro_viz.core.arguments import checks_results
from wdro_viz.core.records import Record
from wdro_viz.core.tables.cells import quote
from wdro_viz.core.tables.columns import (
    as_floats,
    class_name,
    classes_of,
    column_named,
    first_few,
    is_numeric,
)
from wdro_viz.core.tables.roles import column_roles
from wdro_viz.core.types import Array

Task = Literal["classification", "regression"]


@dataclass(frozen=True, repr=False)
class Selection(Record):
    """In the table's own units, the features are X * scales + means and a target is
    y * label_scale + label_mean. Without standardising, the means are 0 and the scales 1.
    """

    X: Array  # (n, d)
    y: Array | None  # (n,): −1 or +1 for classification; None without a label
    feature_names: tuple[str, ...]
    label_name: str | None
    task: Task | None
    class_names: tuple[str, str] | None  # of y = −1 and of y = +1
    means: Array  # (d,)
    scales: Array  # (d,)
    label_mean: float
    label_scale: float
    rows_left_out: int


@checks_results
def numeric_columns(frame: pd.DataFrame) -> list[str]:
    """The columns in which more than half of the entries that are present are finite numbers.

    Args:
        frame: A DataFrame.

    Returns:
        Their names.

    Example:
        >>> from wdro_viz.core.tables import numeric_columns
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"size": [1.5, 2.5, 0.5, 4.0], "kind": ["a", "b", "a", "b"]})
        >>> numeric_columns(frame)
        ['size']
    """
    return [name for name, column in frame.items() if is_numeric(column, as_floats(column))]


@checks_results
def label_classes(frame: pd.DataFrame, label: str) -> list[str]:
    """The values of a column as class names: the choices for `positive`.

    Args:
        frame, label: A DataFrame, and the name of the column.

    Returns:
        The names, in order.

    Example:
        >>> from wdro_viz.core.tables import label_classes
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"size": [1.5, 2.5, 0.5, 4.0], "kind": ["a", "b", "a", "b"]})
        >>> label_classes(frame, "kind")
        ['a', 'b']
    """
    return classes_of(column_named(frame, label))[1]


@checks_results
def select_columns(
    frame: pd.DataFrame,
    features: Sequence[str] | None = None,
    label: str | None = None,
    *,
    task: Task | None = None,
    standardise: bool = False,
    positive: object = None,
) -> Selection:
    """A table's features and label as arrays, from the rows in which none of them is missing.

    Args:
        frame: A DataFrame.
        features, label: Names of columns. With no `features`, whatever is not named is chosen as on the
            pages.
        task: "classification" or "regression". By default, numbers with more than two values are regression.
        standardise: Give each feature, and a regression's label, mean 0 and variance 1 (dividing by n).
        positive: The class that becomes +1, against all the rest. Of two, it is the later in sorted order by
            default.

    Returns:
        A `Selection`.

    Example:
        >>> import wdro_viz as wv
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"size": [1.5, 2.5, 0.5, 4.0], "kind": ["a", "b", "a", "b"]})
        >>> wv.select_columns(frame).y.tolist()
        [-1.0, 1.0, -1.0, 1.0]
    """
    if features is None:
        roles = column_roles(frame)
        label = roles.label if label is None and roles.features(roles.label) else label
        features = roles.features(label)
        if (
            label is not None
            and positive is None
            and (task == "classification" or not (task or roles.is_quantity(label)))
        ):
            positive = next(reversed(label_classes(frame, label)), None)
    names = _check_choice(features, label, task)
    points = np.column_stack([numbers_of(frame, name, "a feature") for name in names])
    keep = np.isfinite(points).all(axis=1)
    if label is not None:
        column = column_named(frame, label)
        if task is None:
            values = as_floats(column)
            is_quantity = is_numeric(column, values) and np.unique(values[np.isfinite(values)]).size > 2
            task = "regression" if positive is None and is_quantity else "classification"
        targets = numbers_of(frame, label, "a regression target") if task == "regression" else None
        if targets is None:
            codes, classes = classes_of(column, spared=None if positive is None else class_name(positive))
        keep &= codes >= 0 if targets is None else np.isfinite(targets)
    if not keep.any():
        raise ValueError(
            "No row is left: each lacks a number or a label in one of the chosen columns. "
            "Choose columns with fewer gaps."
        )
    points, means, scales = _rescale(points if keep.all() else points[keep], standardise)
    y, class_names, label_mean, label_scale = None, None, 0.0, 1.0
    if label is not None and targets is None:
        y, class_names = _signs(label, codes[keep], classes, positive)
    elif label is not None and targets is not None:
        y, mean, scale = _rescale(targets[keep], standardise)
        label_mean, label_scale = float(mean), float(scale)
    left_out = int(np.sum(~keep))
    return Selection(
        points, y, names, label, task, class_names, means, scales, label_mean, label_scale, left_out
    )


def _check_choice(features: Sequence[str], label: str | None, task: Task | None) -> tuple[str, ...]:
    if task not in (None, "classification", "regression"):
        raise ValueError(f'task must be "classification", "regression" or None, not {task!r}.')
    if task is not None and label is None:
        raise ValueError(f"{task.capitalize()} needs a label. Choose the column to predict.")
    names = tuple(features) if pd.api.types.is_list_like(features) else (features,)
    if not names:
        raise ValueError("No feature is chosen. Choose at least one column of numbers.")
    for name in names:
        if [*names, label].count(name) > 1:
            raise ValueError(f"Column {quote(name)} is chosen twice. Use it once, as a feature or the label.")
    return names  # type: ignore[return-value]


def numbers_of(frame: pd.DataFrame, name: str, role: str) -> Array:
    column = column_named(frame, name)
    values = as_floats(column)
    if not is_numeric(column, values):
        others = column[~np.isfinite(values)].dropna()
        cause = (
            f"holds values that are not numbers, such as {quote(others.iloc[0])}"
            if len(others)
            else "is empty"
        )
        raise ValueError(f"Column {quote(name)} {cause}, so it cannot be {role}. Choose a column of numbers.")
    return values


def _signs(label: str, codes: Array, names: list[str], positive: object) -> tuple[Array, tuple[str, str]]:
    used, codes = np.unique(codes, return_inverse=True)
    classes = [names[code] for code in used]
    if len(classes) == 1:
        raise ValueError(
            f"The label {quote(label)} has only one class, {quote(classes[0])}, in the usable rows. "
            "Choose a column with two."
        )
    if positive is None and len(classes) > 2:
        raise ValueError(
            f"The label {quote(label)} has {len(classes):,} classes: {first_few(classes)}. "
            "Choose a positive class to set against the rest, or a column with two."
        )
    chosen = classes[1] if positive is None else class_name(positive)
    if chosen not in classes:
        raise ValueError(f"No usable row has the class {quote(chosen)}. Choose from {first_few(classes)}.")
    index = classes.index(chosen)
    other = classes[1 - index] if len(classes) == 2 else f"not {chosen}"
    return np.where(codes == index, 1.0, -1.0), (other, chosen)


def _rescale(values: Array, standardise: bool) -> tuple[Array, Array, Array]:
    """(values − means) / scales along the first axis, the means and the scales."""
    if not standardise:
        return values, np.zeros(values.shape[1:]), np.ones(values.shape[1:])
    # Dividing by a power of two is exact, and keeps the squares from overflowing or vanishing.
    unit = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0))[1])
    small = values / unit
    constant = (values == values[0]).all(axis=0)
    means = np.where(constant, small[0], small.mean(axis=0))
    spreads = np.where(constant, 1.0, small.std(axis=0))
    small -= means
    small /= spreads
    return small, means * unit, np.where(constant, 1.0, spreads * unit)
