"""Exact optimal transport between two samples, by POT's network simplex."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.inputs import in_order_of, names_of, read_features
from wdro_viz.core.records import Result
from wdro_viz.core.types import Array

MAX_POINTS = 5_000  # a side: the costs alone then take 200 MB
_MAX_PIVOTS = 10**9  # POT's default stops short of the optimum from a few thousand points on


@dataclass(frozen=True, eq=False, repr=False)
class Coupling(Result):
    """An optimal plan: parcel k takes `masses[k]` from row `source_rows[k]` to row `target_rows[k]`."""

    _SHOWN = ("distance", "masses", "notes")

    distance: float
    source: Array  # (n, d)
    target: Array  # (m, d)
    feature_names: tuple[str, ...]
    source_rows: Array
    target_rows: Array
    masses: Array
    notes: tuple[str, ...]  # one for each side that was subsampled; `distance` is then that of the subsamples


def subsample(
    name: str, size: int, most: int, generator: np.random.Generator
) -> tuple[Array, tuple[str, ...]]:
    """At most `most` rows in order, and a note if that is not all of them."""
    if size <= most:
        return np.arange(size), ()
    note = f"Uses {most:,} random {name} rows of {size:,}."
    return np.sort(generator.choice(size, most, replace=False)), (note,)


def optimal_plan(costs: Array) -> tuple[float, Array]:
    """The least mean cost between equal weights on the rows and on the columns, and its plan."""
    import ot

    rows, columns = costs.shape
    unit = costs.max() or 1.0
    scaled = costs / unit
    plan, log = ot.emd(np.full(rows, 1 / rows), np.full(columns, 1 / columns), scaled, _MAX_PIVOTS, log=True)
    # Any prices for the rows give a floor, so this proves the plan optimal whatever the solver reports.
    scaled -= log["u"][:, None]
    floor = log["u"].mean() + scaled.min(axis=0).mean()
    if not log["cost"] - floor <= 1e-7 * log["cost"] + 1e-11:
        raise ValueError(
            "The transport solver did not converge. Use fewer points, or remove extreme outliers."
        )
    return float(log["cost"] * unit), plan


def distances(source: Array, target: Array) -> Array:
    """Euclidean, of shape (n, m). POT's own `dist` expands the square, which loses half the digits."""
    from scipy.spatial.distance import cdist

    return cdist(source, target)


def couple(source: Any, target: Any, order: float = 1, max_points: int = 2_000, seed: int = 0) -> Coupling:
    """W_p between two samples in the Euclidean distance, with an optimal coupling.

    Args:
        source, target: Shapes (n, d) and (m, d).
        order: p, from 1 to 2.
        max_points, seed: A side with more rows than this, at most 5,000, is subsampled, which `notes` says.

    Returns:
        A `Coupling`.

    Example:
        >>> import wdro_viz as wv
        >>> round(wv.shift.couple([0, 1], [3, 4]).distance, 9)
        3.0
    """
    points, order = read_features(source), checks.order(order)
    names = feature_names(source, points)
    target = read_target(source, target, points.shape[1])
    source = points
    if order > 2:
        raise ValueError(f"order p is {order:g}, but couplings are computed for p from 1 to 2.")
    most, generator = checks.whole_number("max_points", max_points, 1, MAX_POINTS), checks.generator(seed, 0)
    source_rows, source_notes = subsample("source", len(source), most, generator)
    target_rows, target_notes = subsample("target", len(target), most, generator)
    cost, plan = optimal_plan(distances(source[source_rows], target[target_rows]) ** order)
    starts, ends = (plan > 1e-13).nonzero()  # smaller masses are rounding error
    return Coupling(
        cost ** (1 / order),
        source,
        target,
        names,
        source_rows[starts],
        target_rows[ends],
        plan[starts, ends],
        source_notes + target_notes,
    )


def feature_names(source: Any, points: Array) -> tuple[str, ...]:
    return tuple(map(str, getattr(source, "columns", [f"feature {at + 1}" for at in range(points.shape[1])])))


def read_target(source: Any, target: Any, columns: int) -> Array:
    """The target's features. If both are DataFrames with the same columns, they follow the source's order."""
    if hasattr(target, "columns") and set(names_of(source) or ()) == set(target.columns):
        target = in_order_of(names_of(source), target)
    features = read_features(target)
    if features.shape[1] != columns:
        raise ValueError(
            f"The source has {columns} features and the target has {features.shape[1]}. Give both the same."
        )
    return features
