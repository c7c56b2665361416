"""An upper bound on the entropy integral ℭ = ∫ √(log N(F, sup norm, u)) du of a finite class."""

import numpy as np

from wdro_viz.core.guarantees.finite_class import LossClass
from wdro_viz.core.line.tracing import TracedLoss
from wdro_viz.core.types import Array, Progress, ignore_progress

BOXES = 1024


def _extremes(loss: TracedLoss, edges: Array) -> tuple[Array, Array]:
    """The least and greatest loss between neighbouring edges. The loss is monotone between its corners."""
    at_edges = loss.function(edges)
    least, most = np.minimum(at_edges[:-1], at_edges[1:]), np.maximum(at_edges[:-1], at_edges[1:])
    boxes = edges[1:-1].searchsorted(loss.cells.corners)
    np.minimum.at(least, boxes, loss.corner_values)
    np.maximum.at(most, boxes, loss.corner_values)
    return least - loss.tolerance, most + loss.tolerance


def sup_distances(family: LossClass, progress: Progress = ignore_progress) -> Array:
    """Upper bounds on sup |f − g| for every pair, shape (members, members)."""
    edges = np.linspace(*family.support, BOXES + 1)
    least, most = np.stack(
        [np.hstack([_extremes(loss, edges) for loss in family.traces(member)]) for member in family.members],
        axis=1,
    )
    above = np.empty((len(most), len(most)))
    for index, row in enumerate(most):
        progress(index / len(most))
        above[index] = (row - least).max(axis=1)
    np.fill_diagonal(above, 0)
    return np.maximum(above, above.T)


def entropy_integral(distances: Array) -> float:
    """If k evenly spread members cover the class within r_k, then N(u) ≤ k for every u ≥ r_k."""
    count = len(distances)
    sizes = np.arange(1, count + 1)
    radii = [distances[(2 * np.arange(k) + 1) * count // (2 * k)].min(axis=0).max() for k in sizes]
    return float(-np.diff(np.minimum.accumulate(radii)) @ np.sqrt(np.log(sizes[1:]))) + 0.0
