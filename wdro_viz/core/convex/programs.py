"""Each convex fit as a program for the interior-point method.

The unknowns are v and c of `Coordinates`, then u, then any that the norm needs. With t = ϱ‖w‖_*:

    hinge, logistic   p = 1   u + mean max(ℓ(m), ℓ(−m) − uκ/ϱ)          u ≥ t
                      p = 2   q + mean sup_s [ℓ(m − s) − s²/(4u)]       4uq ≥ t²
                      p = ∞   mean ℓ(m − u)                             u ≥ t
    absolute          any p   u + mean |r|                              u ≥ t, u ≥ ϱ/κ
    squared           p = 2   u + q, the root of the risk               u ≥ t, q ≥ √mean r²
                      p = ∞   mean (|r| + u)²                           u ≥ t
"""

import math

import numpy as np

from wdro_viz.core.convex import terms
from wdro_viz.core.convex.cones import Block, Linear, SecondOrder
from wdro_viz.core.convex.coordinates import Coordinates
from wdro_viz.core.convex.interior import Program
from wdro_viz.core.convex.rows import KinkedRows, Rows, SmoothRows
from wdro_viz.core.linear.settings import Settings
from wdro_viz.core.types import Array

_HINGE = [(0.0, 0.0, 0.0), (-1.0, 0.0, 1.0)]
_ABSOLUTE = [(1.0, 0.0, 0.0), (-1.0, 0.0, 0.0)]


def least_squares(coordinates: Coordinates) -> tuple[Array, Array, float]:
    """(root, fitted, rest) such that the mean squared residual of v is ‖root @ v − fitted‖² + rest²."""
    features, size = coordinates.design[:-1], coordinates.design.shape[1]
    variances, axes = np.linalg.eigh(coordinates.gram)
    real = variances > 1e-14
    inverse = axes[:, real] / np.sqrt(variances[real])
    fitted = -(features @ np.asarray(coordinates.base)) @ inverse / size
    residuals = (inverse @ fitted) @ features + coordinates.base
    return (inverse * variances[real]).T, fitted, math.sqrt(residuals @ residuals / size)


def _rows(coordinates: Coordinates, settings: Settings, start: Array, cost: Array) -> Rows:
    """The loss's terms. Adds their linear part to `cost`."""
    design, key, size = coordinates.design, settings.loss.key, coordinates.design.shape[1]
    flips = settings.radius > 0 and settings.label_cost < math.inf
    if key == "absolute":
        return KinkedRows(design, coordinates.base, _ABSOLUTE, start)
    if settings.radius and (flips or settings.order > 1):
        shifted = settings.classifies and settings.order > 1
        design = np.vstack([design, np.full(size, -1.0 if shifted else 0.0)])
    if key == "squared":
        return KinkedRows(design, coordinates.base, _ABSOLUTE, start, surface=terms.shifted_square)
    fee = settings.label_cost / settings.radius if flips else 0.0
    if key == "hinge":
        return KinkedRows(design, 0.0, [*_HINGE, (1.0, -fee, 1.0)] if flips else _HINGE, start)
    if flips:  # ℓ(−m) = ℓ(m) + m
        return KinkedRows(design, 0.0, [(0.0, 0.0, 0.0), (1.0, -fee, 0.0)], start, curve=terms.logistic)
    if settings.order == 2:
        cost[: len(design)] -= design.sum(axis=1) / 2
        return KinkedRows(design, 0.0, _ABSOLUTE, start, surface=terms.logistic_envelope)
    return SmoothRows(design, terms.logistic, start)


def make_program(coordinates: Coordinates, settings: Settings) -> Program:
    (count, rank), size = coordinates.basis.shape, coordinates.design.shape[1]
    if not settings.radius:
        start, cost = np.zeros((2, rank + 1))
        return Program(cost, _rows(coordinates, settings, start, cost), [], start, size)

    key, euclidean = settings.loss.key, settings.norm == 2
    rotated = settings.classifies and settings.order == 2
    root_risk = key == "squared" and settings.order == 2
    u, q = rank + 1, rank + 2
    first_bound = q + (rotated or root_risk)
    # A polyhedral norm is at most a sum of bounds on |ϱw_j|: one for each j (ℓ1), or one for all (ℓ∞).
    bounds = count if settings.dual_norm == 1 else int(rotated and not euclidean)
    unit = np.eye(first_bound + bounds)
    reach = settings.radius * coordinates.basis @ unit[:rank]
    # u counts from ϱ/κ up, so that a large floor does not swamp the rest of the objective.
    floor = settings.radius / settings.label_cost / coordinates.unit if key == "absolute" else 0.0
    start = np.zeros(len(unit))
    start[u:first_bound] = 1.0
    start[first_bound:] = 1 / (bounds + 1)
    weight = max(size / 30, 1.0)

    constraints: list[Block] = []
    inequalities = [unit[u, None]] if floor else []
    if not euclidean:
        bound = unit[first_bound:] if bounds else unit[u]
        inequalities += [bound - reach, bound + reach]
        reach = unit[first_bound:].sum(axis=0, keepdims=True)
        if bounds and not rotated:
            inequalities.append(unit[u] - reach)
    if inequalities:
        matrix = np.vstack(inequalities)
        constraints.append(Linear(matrix, floor * matrix[:, u] * (np.arange(len(matrix)) > 0), start, weight))
    if rotated or euclidean:
        matrix = np.vstack([unit[u] + unit[q], unit[u] - unit[q], reach] if rotated else [unit[u], reach])
        constraints.append(SecondOrder(matrix, floor * matrix[:, u], start, weight))

    if root_risk:
        root, fitted, rest = least_squares(coordinates)
        start[q] = 2.0
        # The features are centred, so c only adds c² to the mean squared residual.
        matrix = np.vstack([unit[q], root @ unit[:rank], unit[rank], 0 * unit[q]])
        constraints.append(SecondOrder(matrix, np.hstack([0.0, -fitted, 0.0, rest]), start, weight))
        return Program(size * (unit[u] + unit[q]), None, constraints, start, size)
    paid = settings.order == 1 or key == "absolute"
    cost = size * (unit[q] if rotated else unit[u] * paid)
    return Program(cost, _rows(coordinates, settings, start, cost), constraints, start, size)
