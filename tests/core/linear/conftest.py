import math

import numpy as np
import pytest

from wdro_viz.core.losses import CATALOGUE


def _check_law(found, X, y, loss, radius, order=1, norm=2, label_cost=math.inf, weights=None):
    """The parcels are a law in the ball, drawn from the sample, whose mean loss is the risk."""
    X, y, entry = np.reshape(X, (len(y), -1)), np.asarray(y), CATALOGUE[loss]
    weights = np.ones(len(y)) if weights is None else weights
    assert found.masses.min() > 0
    assert np.bincount(found.indices, found.masses, len(y)) == pytest.approx(weights / weights.sum())
    assert np.array_equal(found.sources, X[found.indices])
    assert np.array_equal(found.source_labels, y[found.indices])
    assert np.array_equal(found.flipped, found.source_labels != found.target_labels)

    predicted = found.targets @ found.hypothesis.coef + found.hypothesis.intercept
    if entry.kind == "margin":
        changes, scores = (
            found.flipped,
            np.where(found.target_labels == found.problem.names.classes[1], 1, -1) * predicted,
        )
    else:
        changes, scores = np.abs(found.target_labels - found.source_labels), found.target_labels - predicted
    assert label_cost < math.inf or not changes.any()
    fees = label_cost * changes if changes.any() else 0.0
    moves = np.linalg.norm(found.targets - found.sources, norm, axis=1)
    budget, extra = (found.escape.budget, found.escape.risk) if found.escape else (0.0, 0.0)
    if order == math.inf:
        spent, allowed = np.maximum(moves, fees).max(), radius
    else:
        spent, allowed = found.masses @ (moves**order + fees**order) + budget, radius**order
    assert spent <= allowed * (1 + 1e-9) + 1e-13 * np.abs(X).max()
    assert found.masses @ entry.function(scores) + extra == pytest.approx(found.risk, rel=1e-6, abs=2e-7)
    assert (found.multiplier is None) == (order == math.inf)


@pytest.fixture
def check_law():
    return _check_law
