"""The out-of-sample experiment and single portfolios, beside CVXPY."""

from collections.abc import Iterator
from functools import partial

import cvxpy as cp
import numpy as np

import wdro_viz as wv
from benchmarks.timing import Row, best_of
from tests.oracles.portfolio import parametrised_portfolio
from wdro_viz.core.types import Array

RADII = [0, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.2, 0.5, 1]
SOLVERS = (cp.CLARABEL, cp.HIGHS)


def _again_and_again(samples: Array, radii: list[float], solver: str) -> Array:
    solve = parametrised_portfolio(*samples.shape[1:])
    return np.array([[solve(sample, radius, solver)[0] for radius in radii] for sample in samples]).T


def _fastest_peer(samples: Array, radii: list[float], ours: Array, runs: int) -> float:
    timed = [best_of(runs, partial(_again_and_again, samples, radii, solver)) for solver in SOLVERS]
    assert all(np.abs(risks - ours).max() < 1e-6 for _, risks in timed)
    return min(seconds for seconds, _ in timed)


def rows() -> Iterator[Row]:
    """Robust portfolios beside a parametrised CVXPY problem, in the faster of Clarabel and HiGHS"""
    for n in (30, 300):
        ours, run = best_of(5, partial(wv.out_of_sample, "portfolio", RADII, n, 200, seed=11))
        yield f"200 samples × 14 radii, n = {n}", ours, _fastest_peer(run.samples, RADII, run.certificate, 1)
    for n, m in ((60, 10), (2_000, 30), (100, 300)):
        returns = np.random.default_rng(n).standard_t(4, (n, m)) * 0.04 + np.linspace(0, 0.02, m)
        ours, found = best_of(5, partial(wv.portfolio, returns, 0.002))
        yield (
            f"one portfolio, {n:,} × {m}",
            ours,
            _fastest_peer(returns[None], [0.002], np.array(found.risk), 2),
        )
