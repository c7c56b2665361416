"""Fits of the 0-1 and ramp losses in one or two dimensions, by branch and bound.

A cell is a range of directions and a range of offsets. No boundary in it gives any point a larger
margin than a simple bound, and the risk only falls as margins grow. So the risk at those bounds is a
floor for the whole cell, and cells whose floor is no better than the best boundary yet are dropped.
"""

import math
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.convex.coordinates import Coordinates, make_coordinates
from wdro_viz.core.linear import bounded_attacks
from wdro_viz.core.linear.attacking import risk_of
from wdro_viz.core.linear.model import Model
from wdro_viz.core.linear.results import Resolution
from wdro_viz.core.linear.sample import Sample
from wdro_viz.core.linear.settings import Settings
from wdro_viz.core.types import Array, Progress

MAX_FEATURES = 2
WIDTH_PER_SPREAD = 0.25

_FIRST_GRID = Resolution(directions=16, offsets=8)
_LEVELS = 24  # a cell still open after these is a point, such as the line through three rows
_TOLERANCE = 1e-7
_WORK = 600_000  # cells times rows, at the first level that has to leave cells out
_FEWEST_CELLS = 12
USEFUL_GAP = 0.01  # a search has converged if it is within this of the least risk
_PATIENCE = 16  # times the usual work, spent on cells that could beat the best by more
_CHUNK = 32_768  # margins at a time, to stay in the processor's cache


def default_width(sample: Sample) -> float:
    """The ramp's width as a distance: a quarter of the features' spread."""
    return WIDTH_PER_SPREAD * sample.spread() or 1.0


@dataclass(frozen=True)
class _Landscape:
    """The risk of the boundary (cos θ, sin θ) · x = sinh(level), in whitened coordinates x.

    Even steps of the level are fine among the data and coarse towards an outlier.
    """

    design: Array  # (3, n): y·x and y, with a second feature of 0 if there is just one
    basis: Array  # (d, 2)
    lengths: Array  # (n,): ‖x‖₂
    twins: tuple[Array, Array]  # pairs of rows at one place with opposite labels
    settings: Settings
    width: float

    def boundaries(self, cells: Array) -> tuple[Array, Array]:
        """Each cell's central boundary as (cos θ, sin θ, −offset), and the ‖w‖_* of that."""
        planes = np.column_stack([np.cos(cells[:, 0]), np.sin(cells[:, 0]), -np.sinh(cells[:, 1])])
        return planes, self.settings.steepness(planes[:, :2] @ self.basis.T)

    def risks(self, cells: Array, turn: float = 0.0, slide: float = 0.0) -> Array:
        """A floor for the risk within `turn` of each angle and `slide` of each level; exact at 0."""
        planes, steepness = self.boundaries(cells)
        planes[:, 2] *= math.cosh(slide)
        slides = np.cosh(cells[:, 1:]) * math.sinh(slide)
        normals = planes[:, 1::-1] * (-1, 1)
        if turn:
            least = steepness * math.cos(turn) - self.settings.steepness(normals @ self.basis.T) * turn
            flattest = abs(np.linalg.det(self.basis)) / np.linalg.norm(self.basis) / math.sqrt(2)
            steepness = np.maximum(least, flattest)  # no direction at all has a smaller ‖w‖_*
        scale = 1 / (steepness[:, None] * self.width)
        planes *= scale
        bend = turn**2 / 2 * self.lengths
        result = np.empty(len(cells))
        stride = max(_CHUNK // self.lengths.size, 1)
        for start in range(0, len(cells), stride):
            part = slice(start, start + stride)
            margins = planes[part] @ self.design
            if slide:
                margins += (np.abs(turn * normals[part] @ self.design[:2]) + bend + slides[part]) * scale[
                    part
                ]
                if self.twins[0].size:  # no boundary has both of a pair on the right side
                    first, second = (margins[:, rows] for rows in self.twins)
                    margins[:, self.twins[0]] = np.maximum(first, second)
                    margins[:, self.twins[1]] = np.minimum(np.minimum(first, second), 0.0)
            result[part] = bounded_attacks.risks(margins, 1 / self.width, self.settings)
        return result


def _twins(sample: Sample) -> tuple[Array, Array]:
    ranks = np.lexsort((sample.response, *sample.features.T))
    places = np.append(0, np.diff(sample.features[ranks], axis=0).any(axis=1).cumsum())
    # At each place class −1 comes first, so a row's twin is as far from the last as it is from the first.
    mirrors = (
        places.searchsorted(places) + places.searchsorted(places, side="right") - 1 - np.arange(ranks.size)
    )
    has_twin = sample.response[ranks] < sample.response[ranks[mirrors]]
    return ranks[has_twin], ranks[mirrors[has_twin]]


def _landscape(sample: Sample, coordinates: Coordinates, settings: Settings, width: float) -> _Landscape:
    missing = MAX_FEATURES - coordinates.basis.shape[1]
    basis = np.pad(coordinates.basis, ((0, 0), (0, missing)))
    design = np.vstack([((sample.features - coordinates.centre) @ basis).T, np.ones(sample.response.size)])
    design *= sample.response
    return _Landscape(design, basis, np.hypot(design[0], design[1]), _twins(sample), settings, width)


def _pairs(first: Array, second: Array) -> Array:
    return np.column_stack([first.repeat(second.size), np.tile(second, first.size)])


def search(sample: Sample, settings: Settings, ramp_width: float | None, progress: Progress) -> Model:
    """The best boundary with ‖w‖_* = 1/width, or the better constant model."""
    size, count = sample.features.shape
    if count > MAX_FEATURES:
        raise ValueError(
            f"The {settings.loss.key} loss is fitted by a search, in one or two dimensions, "
            f"and X has {count}. Keep two features, or use the hinge or logistic loss."
        )
    is_ramp = settings.loss.key == "ramp"
    width = (ramp_width or default_width(sample)) if is_ramp else 1.0
    # A boundary that misses the data gets one class all wrong, so the constant model is no worse.
    coef, intercept = np.zeros(count), 1.0 if sample.response.sum() >= 0 else -1.0
    best = risk_of(sample, coef, intercept, settings)
    coordinates = make_coordinates(sample.without_outliers(), settings.radius + width * is_ramp, whiten=True)
    if not coordinates.basis.size:
        return Model(coef, intercept)
    landscape = _landscape(sample, coordinates, settings, width)

    planar = coordinates.basis.shape[1] == 2
    directions, offsets = _FIRST_GRID.directions if planar else 2, _FIRST_GRID.offsets
    turn, slide = math.pi / directions * planar, math.asinh(landscape.lengths.max()) / offsets
    cells = _pairs(
        2 * math.pi / directions * np.arange(directions), slide * np.arange(1 - offsets, offsets, 2)
    )
    corners = _pairs(np.array([-1.0, 1.0] if planar else [0.0]), np.array([-1.0, 1.0]))
    quota = _WORK / size / len(corners) / (4 if is_ramp and settings.order == 2 else 1)
    patience = _PATIENCE * quota
    floor = math.inf  # the lowest floor of any cell that was left out unproved
    for level in range(_LEVELS):
        progress(level / _LEVELS)
        if floor == math.inf:
            resolution = Resolution(directions << level * planar, offsets << level)
        floors = landscape.risks(cells, turn, slide)
        open_cells = floors < best - _TOLERANCE
        cells, floors = cells[open_cells], floors[open_cells]
        if not cells.size:
            break
        risks = landscape.risks(cells)
        if risks.min() < best:
            best = risks.min()
            planes, steepness = landscape.boundaries(cells[risks.argmin(), None])
            coef, intercept = coordinates.model(
                planes[0, [0, 1, 2] if planar else [0, 2]] / (steepness * width)
            )
        ranking = np.argsort(risks + floors, kind="stable")
        ranking = ranking[floors[ranking] < best - _TOLERANCE]
        kept = np.arange(ranking.size) < max(quota, _FEWEST_CELLS)
        if floor > best - USEFUL_GAP:
            kept |= (floors[ranking] < best - USEFUL_GAP) & (np.arange(ranking.size) < patience)
        floor = floors[ranking[~kept]].min(initial=floor)
        if floor < math.inf:
            quota /= 2  # from here on the search only polishes
        turn, slide = turn / 2, slide / 2
        cells = (cells[ranking[kept], None] + corners * (turn, slide)).reshape(-1, 2)
    gap = float(max(best - floor, _TOLERANCE))
    return Model(coef, intercept, gap, converged=gap <= USEFUL_GAP, resolution=resolution, unique=False)
