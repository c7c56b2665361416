"""Fits of the 0-1 and ramp losses in one or two dimensions, by branch and bound.

A cell is a range of directions and a range of offsets. No boundary in it gives any point a larger
margin than a simple bound, and the risk only falls as margins grow. So the risk at those bounds is a
floor for the whole cell, and cells whose floor is no better than the best boundary yet are dropped.
"""

import math
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.convex.coordinates import make_coordinates
from wdro_viz.core.linear.attacking import risk_of
from wdro_viz.core.linear.posing import LinearModel, ModelClass, loss_of, mean_label
from wdro_viz.core.losses.mistakes import MistakeLoss
from wdro_viz.core.losses.scores import usual_size
from wdro_viz.core.problem import AmbiguitySet, Atoms, Problem
from wdro_viz.core.results import Optimality, Resolution
from wdro_viz.core.types import Array, Progress

MAX_FEATURES = 2
WIDTH_PER_SPREAD = 0.25

_FIRST_GRID = Resolution(directions=16, offsets=8)
_LEVELS = 24  # a cell still open after these is a point, such as the line through three rows
_TOLERANCE = 1e-7
_WORK = 600_000  # cells times rows, at the first level that has to leave cells out
_FEWEST_CELLS = 12
USEFUL_GAP = 0.01  # a search has converged if it is within this of the least risk
_EXTRA_WORK = 16  # times the usual work, spent on cells that could beat the best by more
_FENCE = 40
_CHUNK = 32_768  # margins at a time, to stay in the processor's cache


def _without_outliers(sample: Atoms) -> Atoms:
    """The rows within 40 usual deviations of each feature's median: all, of any ordinary data."""
    is_far = np.zeros(sample.weights.size, dtype=bool)
    for column in sample.positions.T:
        deviations = column - np.median(column)
        is_far |= np.abs(deviations) > _FENCE * usual_size(deviations)
    return sample.take(~is_far) if 0 < is_far.sum() < is_far.size - 1 else sample


def spread_of(sample: Atoms) -> float:
    """The features' root mean variance, outliers aside."""
    X, probabilities, _ = _without_outliers(sample)
    X = X - X[0]
    return math.sqrt((probabilities @ (X - probabilities @ X) ** 2).mean())


def default_width(sample: Atoms) -> float:
    """The ramp's width as a distance: a quarter of the features' spread."""
    return WIDTH_PER_SPREAD * spread_of(sample) or 1.0


@dataclass(frozen=True)
class _Boundaries:
    """The risk of the boundary (cos θ, sin θ) · x = sinh(level), in whitened coordinates x.

    Even steps of the level are fine among the data and coarse towards an outlier.
    """

    design: Array  # (3, n): y·x and y, with a second feature of 0 if there is just one
    basis: Array  # (d, 2)
    lengths: Array  # (n,): ‖x‖₂
    twins: tuple[Array, Array]  # pairs of rows at one place with opposite labels; the heavier comes first
    weights: Array
    loss: MistakeLoss
    ball: AmbiguitySet
    width: float

    def central(self, cells: Array) -> tuple[Array, Array]:
        """Each cell's central boundary as (cos θ, sin θ, −offset), and the ‖w‖_* of that."""
        planes = np.column_stack([np.cos(cells[:, 0]), np.sin(cells[:, 0]), -np.sinh(cells[:, 1])])
        return planes, self.ball.dual_norm(planes[:, :2] @ self.basis.T)

    def risks(self, cells: Array, angle_range: float = 0.0, level_range: float = 0.0) -> Array:
        """A floor for the risk within `angle_range` of each angle and `level_range` of each level; exact at 0."""
        planes, dual_norms = self.central(cells)
        planes[:, 2] *= math.cosh(level_range)
        offset_ranges = np.cosh(cells[:, 1:]) * math.sinh(level_range)
        normals = planes[:, 1::-1] * (-1, 1)
        if angle_range:
            least = (
                dual_norms * math.cos(angle_range) - self.ball.dual_norm(normals @ self.basis.T) * angle_range
            )
            flattest = abs(np.linalg.det(self.basis)) / np.linalg.norm(self.basis) / math.sqrt(2)
            dual_norms = np.maximum(least, flattest)  # no direction at all has a smaller ‖w‖_*
        scale = 1 / (dual_norms[:, None] * self.width)
        planes *= scale
        bend = angle_range**2 / 2 * self.lengths
        result = np.empty(len(cells))
        stride = max(_CHUNK // self.lengths.size, 1)
        for start in range(0, len(cells), stride):
            part = slice(start, start + stride)
            margins = planes[part] @ self.design
            if angle_range or level_range:
                margins += (
                    np.abs(angle_range * normals[part] @ self.design[:2]) + bend + offset_ranges[part]
                ) * scale[part]
                if self.twins[0].size:  # no boundary has both of a pair on the right side
                    first, second = (margins[:, rows] for rows in self.twins)
                    margins[:, self.twins[0]] = np.maximum(first, second)
                    margins[:, self.twins[1]] = np.minimum(np.minimum(first, second), 0.0)
            result[part] = self.loss.risks(margins, self.weights, 1 / self.width, self.ball)
        return result


def _twins(X: Array, y: Array, weights: Array) -> tuple[Array, Array]:
    ranks = np.lexsort((y, *X.T))
    places = np.append(0, np.diff(X[ranks], axis=0).any(axis=1).cumsum())
    # At each place class −1 comes first, so a row's twin is as far from the last as it is from the first.
    mirrors = (
        places.searchsorted(places) + places.searchsorted(places, side="right") - 1 - np.arange(ranks.size)
    )
    has_twin = y[ranks] < y[ranks[mirrors]]
    pairs = np.array([ranks[has_twin], ranks[mirrors[has_twin]]])
    heavier, lighter = np.where(weights[pairs[0]] >= weights[pairs[1]], pairs, pairs[::-1])
    return heavier, lighter


def _pairs(first: Array, second: Array) -> Array:
    return np.column_stack([first.repeat(second.size), np.tile(second, first.size)])


def search(problem: Problem, models: ModelClass, progress: Progress) -> tuple[LinearModel, Optimality]:
    """The best boundary with ‖w‖_* = 1/width, or the better constant model."""
    loss, ball, sample = loss_of(problem), problem.ball, problem.sample
    X, probabilities, y = sample
    assert isinstance(loss, MistakeLoss) and y is not None
    (size, count), has_intercept = X.shape, models.has_intercept
    if count > MAX_FEATURES:
        raise ValueError(
            f"The {loss.noun} is fitted by a search, in one or two dimensions, "
            f"and X has {count}. Keep two features, or use the hinge or logistic loss."
        )
    width = (models.ramp_width or default_width(sample)) if loss.holds_width else 1.0

    # A boundary that misses the data gets one class all wrong, so the constant model is no worse.
    model = LinearModel(
        np.zeros(count), (1.0 if mean_label(problem) >= 0 else -1.0) if has_intercept else 0.0
    )
    best, ridge = risk_of(problem, model), ball.radius + width * loss.holds_width
    coordinates = make_coordinates(_without_outliers(sample), True, has_intercept, ridge, whiten=True)
    if not coordinates.basis.size:
        return model, Optimality()

    planar = coordinates.basis.shape[1] == 2
    basis = coordinates.basis if planar else np.pad(coordinates.basis, ((0, 0), (0, 1)))
    design = np.vstack([((X - coordinates.centre) @ basis).T, np.ones(size)]) * y
    twins = _twins(X, y, probabilities)
    space = _Boundaries(design, basis, np.hypot(*design[:2]), twins, sample.weights, loss, ball, width)
    directions, offsets = _FIRST_GRID.directions if planar else 2, _FIRST_GRID.offsets if has_intercept else 1
    angle_range = math.pi / directions * planar
    level_range = math.asinh(space.lengths.max()) / offsets * has_intercept
    cells = _pairs(
        2 * math.pi / directions * np.arange(directions), level_range * np.arange(1 - offsets, offsets, 2)
    )
    corners = _pairs(*(np.array([-1.0, 1.0] if varies else [0.0]) for varies in (planar, has_intercept)))
    quota = _WORK / size / len(corners) / (4 if loss.holds_width and ball.order == 2 else 1)
    extra_quota = _EXTRA_WORK * quota
    floor = math.inf  # the lowest floor of any cell that was left out unproved
    for level in range(_LEVELS):
        progress(level / _LEVELS)
        if floor == math.inf:
            resolution = Resolution(directions << level * planar, offsets << level * has_intercept)
        floors = space.risks(cells, angle_range, level_range)
        open_cells = floors < best - _TOLERANCE
        cells, floors = cells[open_cells], floors[open_cells]
        if not cells.size:
            break
        risks = space.risks(cells)
        if risks.min() < best:
            best = risks.min()
            planes, dual_norms = space.central(cells[risks.argmin(), None])
            unknowns = planes[0, [0, 1, 2] if planar else [0, 2]] / (dual_norms * width)
            model = LinearModel(*coordinates.model(unknowns))

        ranking = np.argsort(risks + floors, kind="stable")
        ranking = ranking[floors[ranking] < best - _TOLERANCE]
        kept = np.arange(ranking.size) < max(quota, _FEWEST_CELLS)
        if floor > best - USEFUL_GAP:
            kept |= (floors[ranking] < best - USEFUL_GAP) & (np.arange(ranking.size) < extra_quota)
        floor = floors[ranking[~kept]].min(initial=floor)
        if floor < math.inf:
            quota /= 2  # from here on the search only polishes
        angle_range, level_range = angle_range / 2, level_range / 2
        cells = (cells[ranking[kept], None] + corners * (angle_range, level_range)).reshape(-1, 2)
    gap = float(max(best - floor, _TOLERANCE))
    return model, Optimality(gap=gap, converged=gap <= USEFUL_GAP, resolution=resolution, unique=False)
