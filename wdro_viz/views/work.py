"""Limits on the work that one view may ask of a shared server. Work is counted first, so a refusal is instant."""

import math

from wdro_viz.core.losses import CATALOGUE, SUPPORTED
from wdro_viz.core.problem import Problem
from wdro_viz.views import line

MAX_WORK = 15_000  # in units of about a millisecond; the rates below are fitted to timings
QUICK_WORK = 500  # which need not be asked for

_REMEDY = "or use the Python interface, which has no such limit."


def check_solves(
    problem: Problem, solves: int = 0, points: int = 0, samples: int = 0, searches: int = 0
) -> None:
    """Refuse too many `solves` and `searches` over θ on `points` points, with `samples` samples scored in all."""
    traced, is_formula, order = line.typical_trace(problem), problem.loss not in CATALOGUE, problem.ball.order
    cells = len(traced.cells)
    # Orders 1, 2 and ∞ have closed forms. The rest need a search, which is longest far from 2.
    effort = 1 if order in (1, 2, math.inf) else 7 if order > 10 else min(2 + 0.2 / (order - 1), 7)
    solve = 0.3 + effort * (cells + points) / 3000
    # A formula may have a dip in θ for every few cells, and each θ tried must be traced.
    search = min(100 + is_formula * cells / 3, 600) * (solve + is_formula * (1.5 + cells / 1200))
    sample = (1 + effort * (is_formula or not traced.has_jump)) / 600
    work = solves * solve + searches * search + samples * sample
    if work > MAX_WORK:
        raise ValueError(
            f"This view needs {work / MAX_WORK:.1f} times the work that a page may do. Choose a smoother loss, "
            f"the order 1 or 2, or fewer points or repeats; {_REMEDY}"
        )


def fitting_work(problem: Problem, fits: int) -> float:
    (rows, features), loss = problem.sample.positions.shape, SUPPORTED[str(problem.loss)]
    # The ℓ1 dual norm needs a bound on each weight.
    unknowns = 2 * features if problem.ball.dual_exponent == 1 else features
    each = rows * (features + 5) / 8_000 + (rows + unknowns) * unknowns**2 / 1e6
    if not loss.convex:
        each = min(40 + rows / 20, 600) + rows / (40 if loss.holds_width else 200)
    return fits * each


def check_fits(problem: Problem, fits: int) -> None:
    """Refuse too many fits of a linear model."""
    if (work := fitting_work(problem, fits)) > MAX_WORK:
        rows, features = problem.sample.positions.shape
        raise ValueError(
            f"This view needs {fits} fits to {rows:,} rows of {features:,} features, {work / MAX_WORK:.1f} times "
            f"the work that a page may do. Choose fewer features, load fewer rows, {_REMEDY}"
        )
