"""Independent solvers in the plane, on a grid of targets."""

import math

import cvxpy as cp
import numpy as np

from tests.oracles.line import dense_dual


def grid_over(box, nodes):
    return np.stack(np.meshgrid(*(np.linspace(*side, nodes) for side in box)), axis=-1).reshape(-1, 2)


def brute_force(loss, points, labels, radius, order, box, nodes=801):
    """The worst case over every node, and the loss's range. `loss` takes places and one label.

    A target that is further than another and no higher is dropped first, as no price could choose it.
    """
    grid = grid_over(box, nodes)
    tables, rows = {label: loss(grid, label) for label in set(labels)}, []
    for point, label in zip(points, labels, strict=True):
        own = loss(point[None], label)
        higher = tables[label] > own
        distances, values = (
            np.append(0, np.hypot(*(grid[higher] - point).T)),
            np.append(own, tables[label][higher]),
        )
        ranks = distances.argsort()
        kept = ranks[values[ranks] > np.append(-np.inf, np.maximum.accumulate(values[ranks])[:-1])]
        rows.append((values[kept], distances[kept]))
    width = max(len(values) for values, _ in rows)
    values, distances = (np.array([np.resize(row[side], width) for row in rows]) for side in (0, 1))
    span = np.ptp(list(tables.values()))
    if order == math.inf:
        return np.where(distances <= radius, values, -np.inf).max(axis=1).mean(), span
    weights = np.full(len(points), 1 / len(points))
    return dense_dual(values, (distances / radius) ** order, weights, 1.0, tolerance=1e-10), span


def kernel_program(X, y, loss, radius, order, box, bandwidth, norm_bound, nodes):
    """The least worst-case risk of a kernel model against an adversary who keeps to a grid, in CVXPY.

    Every place that matters is then a centre, so by the representer theorem the class loses nothing.
    """
    places = np.vstack([X, grid_over(box, nodes)])
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    strengths, directions = np.linalg.eigh(np.exp(-((distances / bandwidth) ** 2)))
    features = (directions * np.sqrt(strengths.clip(0)))[:, strengths > 1e-7]
    weights, price, envelope = cp.Variable(features.shape[1]), cp.Variable(nonneg=True), cp.Variable(len(y))
    scores, losses = cp.Variable(len(places)), {label: cp.Variable(len(places)) for label in (-1, 1)}
    form = cp.logistic if loss == "logistic" else lambda height: cp.pos(1 + height)
    constraints = [cp.norm(weights) <= norm_bound, scores == features @ weights]
    constraints += [losses[label] >= form(-label * scores) for label in losses]
    constraints += [
        envelope[at] >= losses[label] - price * distances[at] ** order for at, label in enumerate(y)
    ]
    return cp.Problem(cp.Minimize(price * radius**order + cp.sum(envelope) / len(y)), constraints).solve(
        cp.CLARABEL
    )
