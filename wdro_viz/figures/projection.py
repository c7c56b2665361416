"""How rows with any number of features, and the models fitted to them, land on a flat chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wdro_viz.core.datasets import Dataset
from wdro_viz.core.types import Array
from wdro_viz.text import chart_text

_IN_PLANE = 1e-6
_GOLDEN = 0.6180339887


class NamedModel(NamedTuple):
    """A linear model as it is drawn."""

    name: str
    concept: str
    coef: Array
    intercept: float


def short(name: str, most: int = 28) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


@dataclass(frozen=True, eq=False)
class Projection:
    """Features go to `basis` @ x. With one row in the basis, y runs up the chart."""

    basis: Array  # (1 or 2, d), orthonormal
    classifies: bool
    titles: tuple[str, str]
    is_partial: bool  # some directions are hidden

    @property
    def has_lanes(self) -> bool:
        return self.classifies and len(self.basis) == 1

    def place(self, X: Array, y: Array, rows: Array) -> Array:
        """Places of shape (2, n). In class lanes, the row's number spreads points that would overlap."""
        if len(self.basis) == 2:
            return self.basis @ X.T
        return np.array([X @ self.basis[0], y + (rows * _GOLDEN % 1 - 0.5) * self.has_lanes])

    def equation(self, line: NamedModel) -> Array | None:
        """The normal of the line normal · place + intercept = 0; None if hidden directions matter to it."""
        seen = self.basis @ line.coef
        if np.abs(seen @ self.basis - line.coef).max() > _IN_PLANE * np.abs(line.coef).max():
            return None
        return seen if seen.size == 2 else np.append(seen, 0.0 if self.classifies else -1.0)


def _span(lines: Sequence[NamedModel], names: Sequence[str], count: int) -> tuple[Array, list[str]]:
    """`count` orthonormal directions from the models' weights, filled up with the features' own axes."""
    axes = np.eye(count, len(names))
    candidates = [(line.coef, f"the weights of {line.name}") for line in lines]
    candidates += [(axis, chart_text(short(name))) for axis, name in zip(axes, names, strict=False)]
    basis, titles = np.empty((0, len(names))), []
    for vector, words in candidates:
        rest = vector - (basis @ vector) @ basis
        if len(basis) < count and np.linalg.norm(rest) > _IN_PLANE / 2 * np.abs(vector).max():
            titles.append("at right angles to that" if len(basis) else f"position along {words}")
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return basis, titles


def project(data: Dataset, lines: Sequence[NamedModel], standardised: bool) -> Projection:
    """The features themselves if they fit, and otherwise the plane in which the first of `lines` are exact."""
    classifies, count = data.class_names is not None, len(data.feature_names)
    room, suffix = 2 if classifies else 1, " (standardised)" if standardised else ""
    if count <= room:
        basis, titles = np.eye(count), [chart_text(short(name)) + suffix for name in data.feature_names]
    else:
        basis, titles = _span(lines, data.feature_names, room)
    titles.append("" if classifies else chart_text(short(data.label_name)) + suffix)
    return Projection(basis, classifies, (titles[0], titles[1]), count > room)


def line_ends(normal: Array, intercept: float, middle: Array, units: Array, reach: float) -> Array:
    """Two places with normal · place + intercept = 0, as columns, `reach` each way from the one nearest `middle`.

    Distances are measured in `units` along each axis.
    """
    length = np.linalg.norm(normal * units)
    across = normal * units / length
    foot = -(normal @ middle + intercept) / length * across
    return middle[:, None] + units[:, None] * (
        foot[:, None] + np.outer([-across[1], across[0]], [-reach, reach])
    )
