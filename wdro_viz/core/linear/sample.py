"""Features and labels, checked and in the form that the solvers use."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.linear.settings import check_magnitude
from wdro_viz.core.types import Array

MAX_FEATURES = 1_000
MAX_ROWS = 2_000_000
MAX_CELLS = 50_000_000

_FENCE = 40


@dataclass(frozen=True)
class Sample:
    features: Array  # (n, d)
    response: Array  # (n,): ±1 in classification, y in regression
    classes: Array | None  # the labels of −1 and +1; None in regression
    feature_names: tuple[Any, ...] | None = None  # of a DataFrame

    def scores(self, coef: Array, intercept: float) -> Array:
        """What the loss is applied to: margins y(w·x + b), or residuals y − (w·x + b)."""
        predicted = self.features @ coef + intercept
        return self.response - predicted if self.classes is None else self.response * predicted

    def take(self, rows: Array) -> "Sample":
        return Sample(self.features[rows], self.response[rows], self.classes, self.feature_names)

    def without_outliers(self) -> "Sample":
        """The rows within 40 usual deviations of each feature's median: all, of any ordinary data."""
        is_far = np.zeros(self.response.size, dtype=bool)
        for column in self.features.T:
            deviations = np.abs(column - np.median(column))
            if (off := deviations[deviations > 0]).size:  # in a column of flags, most rows are at the median
                is_far |= deviations > _FENCE * np.quantile(off, 0.5, method="lower")
        kept = ~is_far
        return self.take(kept) if 1 < kept.sum() < kept.size else self

    def spread(self) -> float:
        """The features' root mean variance, outliers aside."""
        features = self.without_outliers().features
        return float(np.sqrt((features - features[0]).var(axis=0).mean()))


def as_labels(values: Array, classes: Array | None) -> Array:
    """Values of w·x + b, or of a response, as the user's labels. Zero goes to the first class."""
    return values if classes is None else classes[(values > 0).astype(int)]


def bounded_array(name: str, values: Any) -> Array:
    result = checks.finite_array(name, values)
    check_magnitude(name, max(result.max(), -result.min()))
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


def read_features(values: Any, columns: int | None = None) -> Array:
    """X as an (n, d) array. A flat list is one feature, or one row if it is as long as `columns`."""
    features = bounded_array("X", values)
    if features.ndim > 2:
        raise ValueError(f"X has shape {features.shape}. Give one row a point and one column a feature.")
    if features.ndim < 2:
        features = features.reshape((1, -1) if features.size == columns else (-1, 1))
    rows, found = features.shape
    if columns not in (None, found):
        raise ValueError(
            f"X has {found} columns, but the model has {columns}. Give one for each coefficient."
        )
    if found > MAX_FEATURES or rows > MAX_ROWS or features.size > MAX_CELLS:
        raise ValueError(
            f"X has {rows:,} rows and {found:,} columns. The limits are {MAX_ROWS:,} rows, "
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
            "Keep two of them, or use the absolute or squared loss for regression."
        )
    return pair


def read_sample(X: Any, y: Any, classifies: bool, classes: Any = None, columns: int | None = None) -> Sample:
    features = read_features(X, columns)
    if classifies:
        labels = _flat_labels("y", y)
        classes = _read_classes(labels, classes, has_model=columns is not None)
        response = np.where(labels == classes[1], 1.0, -1.0)
    else:
        classes, response = None, checks.vector("y", y)
        check_magnitude("y", np.abs(response).max())
    if response.size != len(features):
        raise ValueError(
            f"X has {len(features):,} rows but y has {response.size:,}. Give one y for each row."
        )
    return Sample(features, response, classes, names_of(X) if hasattr(X, "columns") else None)
