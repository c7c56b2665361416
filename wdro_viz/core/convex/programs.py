"""An `Objective` as a program for the interior-point method.

The unknowns are v and c of `Coordinates`, then u, q and x, then any that the norm needs. q stands for
t²/(4u) at order 2, where 4uq ≥ t², and for a root mean square. x pays for the part of u past its saturation,
so that the rows' terms are only met where they are smooth.
"""

import math

import numpy as np

from wdro_viz.core.convex.cones import Constraint, Inequalities, SecondOrderCone
from wdro_viz.core.convex.coordinates import Coordinates
from wdro_viz.core.convex.interior import Program
from wdro_viz.core.convex.matrices import factorise
from wdro_viz.core.convex.rows import KinkedRows, RowTerms, SmoothRows
from wdro_viz.core.convex.terms import Objective
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.types import Array

_ROOM = 0.1  # between the start and the bounds on its norm


def least_squares(coordinates: Coordinates) -> tuple[Array, Array, float]:
    """(root, fitted, rest) such that the mean squared residual of v is ‖root @ v − fitted‖² + rest²."""
    features = coordinates.design[: len(coordinates.gram)]
    probabilities = coordinates.weights / coordinates.weights.sum()
    variances, axes = np.linalg.eigh(coordinates.gram)
    real = variances > 1e-14
    inverse = axes[:, real] / np.sqrt(variances[real])
    fitted = -(features @ (probabilities * coordinates.base)) @ inverse
    residuals = (inverse @ fitted) @ features + coordinates.base
    return (inverse * variances[real]).T, fitted, math.sqrt(probabilities @ residuals**2)


def penalty_matrix(coordinates: Coordinates, radius: float) -> Array:
    """The matrix M with zᵀMz = (ϱ‖w‖₂)², for z = (v, c)."""
    rank, metric = len(coordinates.gram), np.zeros((len(coordinates.design),) * 2)
    reach = radius * coordinates.basis
    metric[:rank, :rank] = reach.T.dot(reach)
    return metric


def ridge_fit(coordinates: Coordinates, radius: float) -> Array:
    """A start for any solver: least squares with the penalty (ϱ‖w‖₂)², for margins of 2 or residuals of 0."""
    rank, moments = len(coordinates.gram), np.eye(len(coordinates.design))
    moments[:rank, :rank] = coordinates.gram
    wanted = coordinates.weights * (2.0 * coordinates.classifies - coordinates.base)
    solve = factorise(moments + penalty_matrix(coordinates, radius))
    return solve(coordinates.design.dot(wanted) / coordinates.weights.sum())


def _rows(coordinates: Coordinates, objective: Objective, start: Array, cost: Array) -> RowTerms:
    """The rows' terms. Adds their linear part to `cost`."""
    design, weights = coordinates.design, coordinates.weights
    if start.size > len(design) and (
        objective.shift or objective.surface or any(u for _, u, _ in objective.pieces)
    ):
        design = np.vstack([design, np.full(weights.size, objective.shift)])
    if objective.slope:
        cost[: len(design)] += objective.slope * (design @ weights)
    return (KinkedRows if objective.pieces else SmoothRows)(
        design, coordinates.base, weights, objective, start
    )


def make_program(coordinates: Coordinates, objective: Objective, ball: AmbiguitySet) -> Program:
    (count, rank), size, u = coordinates.basis.shape, coordinates.weights.sum(), len(coordinates.design)
    guess = ridge_fit(coordinates, objective.scale * ball.radius)
    if not ball.radius:
        cost = np.zeros(u)
        return Program(cost, _rows(coordinates, objective, guess, cost), [], guess, size)

    euclidean, rotated, q = ball.norm == 2, objective.order == 2, u + 1
    x = q + (rotated or objective.is_root_mean_square)
    first_bound = x + bool(objective.saturation)
    # A polyhedral norm is at most a sum of bounds on |ϱw_j|: one for each j (ℓ1), or one for all (ℓ∞).
    bounds = count if ball.dual_exponent == 1 else int(rotated and not euclidean)
    unknown = np.eye(first_bound + bounds)
    reach = objective.scale * ball.radius * coordinates.basis @ unknown[:rank]
    # Moving y instead of x puts a floor under u. It counts from there, so as not to swamp the rest.
    floor = (
        0.0 if coordinates.classifies else objective.scale * ball.radius / ball.label_cost / coordinates.unit
    )
    start = np.zeros(len(unknown))
    start[:u] = guess
    sizes = np.abs(reach @ start)
    start[first_bound:] = (sizes if bounds == count else sizes.max()) + _ROOM / (bounds + 1)
    start[u:first_bound] = max(float(ball.dual_norm(sizes)) - floor, 0.0) + _ROOM
    weight = size / 10  # of each constraint's barrier, against 1 for a row

    constraints: list[Constraint] = []
    whole_u, cost = unknown[u], size * (unknown[q] if rotated else unknown[u] * (objective.order == 1))
    if objective.saturation:
        limit, rate = objective.saturation
        start[u], start[q], start[x] = limit - 1, 1 + start[q] ** 2, 1.0  # whole_u ≥ 1, so 4uq > t²
        whole_u, cost = whole_u + unknown[x] / rate, cost + size * unknown[x]
        constraints.append(
            Inequalities(np.array([-unknown[u], unknown[x]]), np.array([limit, 0.0]), start, size)
        )
    inequalities = [unknown[u, None]] if floor else []
    if not euclidean:
        bound = unknown[first_bound:] if bounds else unknown[u]
        inequalities += [bound - reach, bound + reach]
        reach = unknown[first_bound:].sum(axis=0, keepdims=True)
        if bounds and not rotated:
            inequalities.append(unknown[u] - reach)
    if inequalities:
        matrix = np.vstack(inequalities)
        constraints.append(
            Inequalities(matrix, floor * matrix[:, u] * (np.arange(len(matrix)) > 0), start, weight)
        )
    if rotated or euclidean:
        matrix = np.vstack(
            [whole_u + unknown[q], whole_u - unknown[q], reach] if rotated else [unknown[u], reach]
        )
        constraints.append(SecondOrderCone(matrix, floor * matrix[:, u], start, weight))

    if objective.is_root_mean_square:
        root, fitted, rest = least_squares(coordinates)
        start[q] = 2.0
        # The features are centred, so c only adds c² to the mean squared residual.
        matrix = np.vstack([unknown[q], root @ unknown[:rank], unknown[rank:u], 0 * unknown[q]])
        constraints.append(
            SecondOrderCone(matrix, np.hstack([0.0, -fitted, np.zeros(u - rank), rest]), start, weight)
        )
        return Program(size * (unknown[u] + unknown[q]), None, constraints, start, size)
    return Program(cost, _rows(coordinates, objective, start, cost), constraints, start, size)
