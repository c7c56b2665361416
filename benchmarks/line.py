"""The worst case on the line and the convergence curve, with nothing cached, beside their peers."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import cvxpy as cp
import numpy as np

import wdro_viz as wv
from benchmarks.timing import Row, best_of
from tests.oracles.line import dense_dual, transport_lp
from wdro_viz.core.types import Array

SUPPORT, RADIUS = (-3.0, 3.0), 0.1
LOSSES = {
    "0-1": "zero-one",
    "hinge": "hinge",
    "Welsch": "welsch",
    "typed step": "z >= 0.8",
    "callable, jump and wave": lambda z: (z >= 0.8) + 0.3 * np.sin(3 * z),
    "callable, soft step": lambda z: np.tanh(2 * z) + 0.1 * z**2,
    "callable, wave": lambda z: np.sin(2 * z) * np.exp(-(z**2) / 8),
}
SIZES, REPEATS = [10, 50, 200, 1_000, 5_000, 20_000, 100_000], 100


def _on_a_grid(peer: object, loss: object, points: Array, targets: int, order: float) -> float:
    grid = np.concatenate([np.linspace(*SUPPORT, targets - points.size), points])
    costs = np.abs(points[:, None] - grid) ** order
    return peer(wv.hypothesis(loss)(grid), costs, np.full(points.size, 1 / points.size), RADIUS**order)


def _against(peer: object, size: int, targets: int, runs: int) -> Iterator[Row]:
    points = np.random.default_rng(size).uniform(-2, 2, size)
    for (name, loss), order in product(LOSSES.items(), (1, 2)):
        ours, found = best_of(30, partial(wv.worst_case, loss, points, RADIUS, order, SUPPORT))
        theirs, risk = best_of(runs, partial(_on_a_grid, peer, loss, points, targets, order))
        assert -1e-6 < found.risk - risk < 0.01, "a grid can only fall short, and by little"
        yield f"{name}, p = {order}", ours, theirs


def against_the_lp() -> Iterator[Row]:
    """Worst case on the line beside the transport LP in HiGHS: 100 points, 1,000 targets"""
    return _against(transport_lp, 100, 1000, runs=2)


def against_the_dense_dual() -> Iterator[Row]:
    """Worst case on the line beside the dense NumPy dual with Brent's method: 1,000 points, 2,000 targets"""
    return _against(dense_dual, 1000, 2000, runs=5)


def _cvxpy_curve(key: str, order: float, atoms: tuple) -> None:
    """Minimax ERM over θ as one convex program a sample, on the sample's distinct atoms."""
    positions, probabilities, labels = atoms
    for counts in np.random.default_rng(0).multinomial(np.repeat(SIZES, REPEATS), probabilities):
        z, weights = positions[counts > 0], counts[counts > 0] / counts.sum()
        theta, price = cp.Variable(), cp.Variable(nonneg=True)
        if order == 2:
            objective = cp.norm(cp.multiply(np.sqrt(weights), z - theta)) + RADIUS
        else:
            signs = 1 if labels is None else labels[counts > 0]
            loss = cp.abs if key == "absolute" else lambda margin: cp.pos(1 - margin)
            stops = [z, *(np.full(z.size, end) for end in SUPPORT)]
            options = [loss(cp.multiply(signs, stop - theta)) - price * np.abs(stop - z) for stop in stops]
            objective = price * RADIUS + weights @ cp.maximum(*options)
        cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)


def _our_curve(loss: object, order: float, atoms: tuple) -> None:
    family = [wv.hypothesis(loss, theta) for theta in np.linspace(-1, 1, 101)]
    wv.convergence(family, atoms, RADIUS, order, SUPPORT, SIZES, REPEATS)


def convergence_curves() -> Iterator[Row]:
    """A convergence curve beside one CVXPY solve a sample: 7 sizes, 100 repeats, 101 hypotheses, 200 atoms"""
    callables = {"hinge": lambda margin: np.maximum(1 - margin, 0), "absolute": np.abs, "squared": np.square}
    for shape, (key, order) in product(("bell", "skewed"), (("hinge", 1), ("absolute", 1), ("squared", 2))):
        atoms = wv.population(shape, SUPPORT, labelled=key == "hinge")
        theirs = best_of(1, partial(_cvxpy_curve, key, order, atoms))[0]
        for name, loss in ((key, key), (f"{key} as a callable", callables[key])):
            yield (
                f"{name}, p = {order}, {shape}",
                best_of(5, partial(_our_curve, loss, order, atoms))[0],
                theirs,
            )
