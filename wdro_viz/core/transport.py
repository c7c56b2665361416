"""The Wasserstein distance between two samples, with an optimal transport plan."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.inputs import feature_names, matched_to, read_features
from wdro_viz.core.records import Result
from wdro_viz.core.types import Array

MAX_POINTS = 5_000  # a side, off the line: the costs alone then take 200 MB
_MAX_PIVOTS = 10**9  # POT's default stops short of the optimum from a few thousand points on
_ROUNDING = 2e-15  # of a sum of masses
_LIGHTEST = 1e-14  # a point with less of the mass is left out, as rounding would decide where it goes
_MOST_RESCALINGS = 200
_NOT_CONVERGED = (
    "The transport solver did not converge. Use fewer points, a lower order, or less extreme weights."
)


@dataclass(frozen=True, eq=False, repr=False)
class Coupling(Result):
    """An optimal plan: move k takes `masses[k]` from `sources[k]` to `targets[k]`."""

    _SHOWN = ("distance", "order", "masses", "notes")

    distance: float
    order: float
    sources: Array  # (moves, d), or (moves,) for flat lists of points
    targets: Array
    masses: Array
    source: Array  # the whole sample, of shape (n, d)
    target: Array  # (m, d)
    source_rows: Array  # each move's row in `source`
    target_rows: Array
    feature_names: tuple[str, ...]
    # One for each side that was subsampled. `distance` is then that of the subsamples.
    notes: tuple[str, ...] = ()


class Pairing(NamedTuple):
    source_rows: Array
    target_rows: Array
    masses: Array


def power_mean(lengths: Array, masses: Array, order: float) -> float:
    """(Σ mass · length^p)^(1/p), at any p without overflow."""
    longest = float(lengths.max())
    if order == math.inf or not longest:
        return longest
    return longest * float(masses @ (lengths / longest) ** order) ** (1 / order)


def _quantiles(points: Array, weights: Array) -> tuple[Array, Array]:
    """The rows in rising order, and the distribution function at each."""
    rows = points.argsort()
    if weights.min() == weights.max():
        return rows, np.arange(1, rows.size + 1) / rows.size
    rows = rows[weights[rows] >= _LIGHTEST]
    # The coarse parts add up exactly, so that rounding does not pile up.
    coarse = (weights[rows] * 2.0**44).round() / 2.0**44
    totals = coarse.cumsum() + (weights[rows] - coarse).cumsum()
    return rows, totals / totals[-1]


def monotone_pairing(a: Array, b: Array, weights_a: Array, weights_b: Array) -> Pairing:
    """Each quantile goes to the same quantile, which on the line is optimal at every order."""
    (rows_a, levels_a), (rows_b, levels_b) = _quantiles(a, weights_a), _quantiles(b, weights_b)
    levels = np.concatenate([[0], levels_a, levels_b])
    ranks = levels.argsort(kind="stable")  # which merges the two sorted runs
    masses = np.diff(levels.take(ranks))
    # Levels that differ by rounding alone are one level. A sliver between them would decide W∞.
    (moves,) = (masses > _ROUNDING).nonzero()
    used_b = (ranks > rows_a.size).cumsum().take(moves)
    return Pairing(rows_a.take(moves - used_b), rows_b.take(used_b), masses.take(moves))


def network_simplex(costs: Array, weights_a: Array, weights_b: Array) -> tuple[Pairing, Array]:
    """POT's plan, with its prices for the rows. A published site puts stored plans in its place."""
    import ot

    plan, log = ot.emd(weights_a, weights_b, costs, _MAX_PIVOTS, log=True)
    rows, columns = (plan > _ROUNDING).nonzero()
    return Pairing(rows, columns, plan[rows, columns]), log["u"]


def _bottleneck_pairing(lengths: Array, weights_a: Array, weights_b: Array) -> Pairing:
    """The plan whose longest move is least, by bisection on the longest that is allowed."""
    allowed = np.unique(lengths[lengths >= max(lengths.min(axis=0).max(), lengths.min(axis=1).max())])
    best = network_simplex(lengths / (allowed[-1] or 1.0), weights_a, weights_b)[0]
    while (allowed := allowed[allowed < lengths[best[:2]].max()]).size:
        limit = allowed[allowed.size // 2]
        tried = network_simplex((lengths > limit).astype(float), weights_a, weights_b)[0]
        is_within = lengths[tried[:2]] <= limit
        if (tried.masses[~is_within] < _LIGHTEST).all():
            best = Pairing(*(part[is_within] for part in tried))
        else:
            allowed = allowed[allowed > limit]
    return best


def cheapest_pairing(lengths: Array, weights_a: Array, weights_b: Array, order: float = 1) -> Pairing:
    """An optimal plan for lengths of shape (n, m) and positive weights, proved so by its dual."""
    if order == math.inf:
        return _bottleneck_pairing(lengths, weights_a, weights_b)
    # Once some plan has no cost above 1, no optimal one has a cost above the longest chain of such moves.
    unit, cap = lengths.max() or 1.0, 2.0 * min(lengths.shape)
    for _ in range(_MOST_RESCALINGS):
        with np.errstate(over="ignore"):
            costs = np.minimum((lengths / unit) ** order, cap)
        pairing, prices = network_simplex(costs, weights_a, weights_b)
        # Any prices for the rows give a floor on the cost of every plan.
        floor = weights_a @ prices + weights_b @ (costs - prices[:, None]).min(axis=0)
        used, longest = costs[pairing[:2]], lengths[pairing[:2]].max()
        cost = pairing.masses @ used
        # Where little mass moves, the gap cannot be smaller than the solver's own rounding.
        rounding = _ROUNDING * sum(costs.shape) * costs.max()
        is_tight = cost - floor <= 1e-9 * cost + rounding and (cost > 1e7 * rounding or used.max() > 0.5)
        if not longest or (is_tight and used.max() < cap):
            return pairing
        # Beside far longer moves, the costs that matter were lost in rounding.
        if unit == (unit := longest):
            break
    raise ValueError(_NOT_CONVERGED)


def least_mean_length(lengths: Array) -> float:
    """W₁ between equal weights on the rows and on the columns."""
    n, m = lengths.shape
    pairing = cheapest_pairing(lengths, np.full(n, 1 / n), np.full(m, 1 / m))
    return float(pairing.masses @ lengths[pairing[:2]])


def distances(source: Array, target: Array) -> Array:
    """Euclidean, of shape (n, m). POT's own `dist` expands the square, which loses half the digits."""
    if source.shape[1] == 2:  # NumPy is as quick here, and a browser has no SciPy
        return np.sqrt(sum(np.subtract.outer(a, b) ** 2 for a, b in zip(source.T, target.T, strict=True)))
    from scipy.spatial.distance import cdist

    return cdist(source, target)


def read_target(source: Any, target: Any, columns: int, name: str) -> Array:
    """The target's features. If both are DataFrames with the same columns, they follow the source's order."""
    features = read_features(matched_to(source, target) if hasattr(target, "columns") else target, name=name)
    if features.shape[1] != columns:
        raise ValueError(
            f"The source has {columns} features and the target has {features.shape[1]}. Give both the same."
        )
    return features


def _pairing_in_space(a: Array, b: Array, weights_a: Array, weights_b: Array, order: float) -> Pairing:
    if len(a) * len(b) > MAX_POINTS**2:
        raise ValueError(
            f"There are {len(a):,} and {len(b):,} points. Off the line the limit is {MAX_POINTS**2:,} pairs. "
            "Use part of the data."
        )
    rows_a, rows_b = (np.flatnonzero(weights >= _LIGHTEST) for weights in (weights_a, weights_b))
    found = cheapest_pairing(distances(a[rows_a], b[rows_b]), weights_a[rows_a], weights_b[rows_b], order)
    return Pairing(rows_a[found.source_rows], rows_b[found.target_rows], found.masses)


def wasserstein(a: Any, b: Any, order: float = 1, weights_a: Any = None, weights_b: Any = None) -> Coupling:
    """The Wasserstein distance W_p between two samples, with a cheapest transport plan.

    W_p is the least (Σ mass · length^p)^(1/p) over all plans that move `a` onto `b`, with Euclidean lengths.
    On the line the plan is the monotone one, and needs only NumPy. In more dimensions it comes from POT.

    Args:
        a, b: Points of shapes (n,) and (m,), or (n, k) and (m, k). For k > 1, n · m is at most 25 million.
        order: p ≥ 1. At `inf` the distance is the longest move.
        weights_a, weights_b: The points' masses, each scaled to sum to 1. Equal by default. A mass under 10⁻¹⁴
            counts as none.

    Returns:
        A `Coupling`, with the `distance`, and the plan as `sources`, `targets` and `masses`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.wasserstein([0, 1], [3, 6])
        >>> found.distance, found.targets.tolist()
        (4.0, [3.0, 6.0])
    """
    source, order = read_features(a, name="a"), checks.order(order)
    target = read_target(a, b, source.shape[1], "b")
    weights = (
        checks.probabilities("weights_a", weights_a, len(source)),
        checks.probabilities("weights_b", weights_b, len(target)),
    )
    is_line = source.shape[1] == 1
    rows, columns, masses = (
        monotone_pairing(source[:, 0], target[:, 0], *weights)
        if is_line
        else _pairing_in_space(source, target, *weights, order)
    )
    starts, ends = source.take(rows, axis=0), target.take(columns, axis=0)
    lengths = np.abs(ends - starts)[:, 0] if is_line else np.linalg.norm(ends - starts, axis=1)
    if np.ndim(a) < 2:
        starts, ends = starts[:, 0], ends[:, 0]
    names = feature_names(getattr(a, "columns", None), source.shape[1])
    return Coupling(
        power_mean(lengths, masses, order), order, starts, ends, masses, source, target, rows, columns, names
    )


def is_inside(radius: float, distance: float | None) -> bool | None:
    """Whether a ball holds a law at `distance`, if that is known. One on the rim is inside, despite rounding."""
    return None if distance is None else distance <= radius * (1 + 1e-9)
