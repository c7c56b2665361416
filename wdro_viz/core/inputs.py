"""Features and labels, as users give them, checked and turned into a sample."""

from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.problem import Atoms, ColumnNames
from wdro_viz.core.types import Array

MAX_FEATURES = 1_000
MAX_ROWS = 2_000_000
MAX_CELLS = 50_000_000


def bounded_array(name: str, values: Any) -> Array:
    result = checks.finite_array(name, values)
    checks.magnitude(name, max(result.max(), -result.min()))
    return result


def names_of(values: Any) -> tuple[Any, ...] | None:
    """A DataFrame's column names, or the labels of one of its rows."""
    names = getattr(values, "columns", getattr(values, "index", None) if hasattr(values, "loc") else None)
    return None if names is None else tuple(names)


def in_order_of(names: tuple[Any, ...] | None, values: Any) -> Any:
    """A DataFrame with its columns in the order of `names`. Anything without names stays as it is."""
    given = names_of(values)
    if names is None or given is None or given == names:
        return values
    if len(given) == len(names) and set(given) == set(names) and len(set(names)) == len(names):
        return values[list(names)]
    is_a_column = not hasattr(values, "columns") and (len(names) == 1 or not isinstance(given[0], str))
    if is_a_column or not any(isinstance(name, str) for name in names + given):
        return values
    raise ValueError(
        f"X has the columns {', '.join(map(str, given[:8]))}, but the model was fitted on "
        f"{', '.join(map(str, names[:8]))}. Give those, or an array in that order."
    )


def matched_to(frame: Any, values: Any) -> Any:
    """`values` in the order of a DataFrame's columns, if it has just those names."""
    is_alike = hasattr(frame, "columns") and set(names_of(values) or ()) == set(frame.columns)
    return in_order_of(names_of(frame), values) if is_alike else values


def feature_names(given: Any, count: int) -> tuple[str, ...]:
    return tuple(f"feature {at + 1}" for at in range(count)) if given is None else tuple(map(str, given))


def read_features(values: Any, columns: int | None = None, name: str = "X") -> Array:
    """X as an (n, d) array. A flat list is one feature, or one row if it is as long as `columns`."""
    features = bounded_array(name, values)
    if features.ndim > 2:
        raise ValueError(f"{name} has shape {features.shape}. Give one row a point and one column a feature.")
    if features.ndim < 2:
        features = features.reshape((1, -1) if features.size == columns else (-1, 1))
    rows, found = features.shape
    if columns not in (None, found):
        raise ValueError(
            f"X has {found} columns, but the model has {columns}. Give one for each coefficient."
        )
    if found > MAX_FEATURES or rows > MAX_ROWS or features.size > MAX_CELLS:
        raise ValueError(
            f"{name} has {rows:,} rows and {found:,} columns. The limits are {MAX_ROWS:,} rows, "
            f"{MAX_FEATURES:,} columns and {MAX_CELLS:,} cells. Use part of the data."
        )
    return features


def _flat_labels(name: str, values: Any) -> Array:
    try:
        labels = np.asarray(values)
        missing = (labels != labels).any()
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be one flat list of labels, with none missing.") from None
    if missing or (labels.dtype == object and None in labels.ravel().tolist()):
        raise ValueError(f"{name} has missing labels. Remove or fill in those rows.")
    if labels.size != max(labels.shape, default=1):
        raise ValueError(f"{name} has shape {labels.shape}. Give one flat list of labels.")
    return labels.ravel()


def _usual_pair(only: Array) -> Array:
    """The two labels that a lone 0, 1 or −1 stands among."""
    if only.dtype.kind not in "biuf" or only[0] not in (-1, 0, 1):
        raise ValueError(
            f"y has only one class, {only.tolist()[0]!r}. Say which side it is on with classes=(negative, positive)."
        )
    return np.array([0 if only[0] == 0 or only.dtype.kind in "bu" else -1, 1], dtype=only.dtype)


def _read_classes(labels: Array, classes: Any, has_model: bool) -> Array:
    if classes is not None:
        pair = _flat_labels("classes", classes)
        if pair.size != 2 or pair[0] == pair[1] or not set(labels.tolist()) <= set(pair.tolist()):
            raise ValueError("classes must be two different labels, and include every label in y.")
        return pair
    try:
        pair = np.unique(labels)
    except TypeError:
        raise ValueError("y mixes labels of different types. Use all text or all numbers.") from None
    if pair.size == 1 and has_model:
        return _usual_pair(pair)
    if pair.size == 1:
        raise ValueError(f"y has only one class, {pair.tolist()[0]!r}. A classifier needs rows of two.")
    if pair.size != 2:
        raise ValueError(
            f"y has {pair.size:,} classes, but a classifier needs exactly two. "
            "For more, use wdro_viz.estimators.WassersteinClassifier. To predict a quantity, use a residual loss."
        )
    return pair


def read_sample(
    X: Any, y: Any, classifies: bool, weights: Any = None, classes: Any = None, columns: int | None = None
) -> tuple[Atoms, ColumnNames]:
    """`columns` is the number of features of a model that is given, for which one class is enough."""
    features = read_features(X, columns)
    labels = _flat_labels("y", y) if classifies else bounded_array("y", checks.vector("y", y))
    if labels.size != len(features):
        raise ValueError(f"X has {len(features):,} rows but y has {labels.size:,}. Give one y for each row.")
    probabilities = checks.probabilities("weights", weights, labels.size)
    pair = (
        _read_classes(labels if weights is None else labels[probabilities > 0], classes, columns is not None)
        if classifies
        else None
    )
    names = ColumnNames(pair, names_of(X) if hasattr(X, "columns") else None, getattr(y, "name", None))
    return Atoms(
        features, probabilities, labels if pair is None else np.where(labels == pair[1], 1.0, -1.0)
    ), names
