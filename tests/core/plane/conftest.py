import numpy as np
import pytest


@pytest.fixture
def check_law():
    """The result is a law within the box and the budget, and its risk is that law's."""

    def check(found, loss):
        (points, weights, labels), (low, high) = found.problem.sample, np.transpose(found.support)
        lengths = np.linalg.norm(found.targets - found.sources, axis=1)
        size = (
            lengths.max()
            if found.order == np.inf
            else (found.masses @ lengths**found.order) ** (1 / found.order)
        )
        assert size <= found.radius * (1 + 1e-9)
        assert np.bincount(found.indices, found.masses) == pytest.approx(weights)
        assert found.masses.size <= len(points) + 1 and (found.masses >= 0).all()
        assert ((low <= found.targets) & (found.targets <= high)).all()
        signs = 1 if labels is None else labels[found.indices]
        assert found.risk == pytest.approx(found.masses @ loss(found.targets, signs), rel=1e-9, abs=1e-12)

    return check
