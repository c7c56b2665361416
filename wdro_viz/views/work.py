"""Limits on the work that one view may ask of a shared server. Work is counted first, so a refusal is instant."""

import math

from wdro_viz.core.linear.settings import SUPPORTED, Settings
from wdro_viz.scenario import Scenario
from wdro_viz.views import line

MAX_WORK = 12_000  # in units of about a millisecond
SEARCH_SOLVES = 150  # that a search over θ may need

_REMEDY = "or use the Python interface, which has no such limit."


def _solve_work(s: Scenario, order: float, points: int) -> float:
    support = line.support_of(s)
    cells = len(line.hypothesis_at(s, sum(support) / 2).traced(support).cells)
    # Orders 1, 2 and ∞ have closed forms. The rest need a search, which is longest far from 2.
    effort = 1 if order in (1, 2, math.inf) else 2 if 1.2 <= order <= 10 else 7
    return 0.3 + effort * (cells / 3000 + points / 3000)


def check_solves(s: Scenario, order: float, solves: int, points: int = 0, samples: int = 0) -> None:
    """Refuse too many `solves` of the scenario's loss on `points` points, with `samples` samples scored in all."""
    work = solves * _solve_work(s, order, points) + samples / 600
    if work > MAX_WORK:
        raise ValueError(
            f"This view needs {work / MAX_WORK:.1f} times the work that a page may do. Choose a smoother loss, "
            f"the order 1 or 2, or fewer points or repeats; {_REMEDY}"
        )


def check_fits(rows: int, features: int, fits: int, problem: Settings) -> None:
    """Refuse too many fits of a linear model to a table of this shape."""
    unknowns = 2 * features if problem.dual_norm == 1 else features  # that norm needs a bound on each weight
    each = rows * (features + 5) / 8_000 + (rows + unknowns) * unknowns**2 / 3e6
    if not SUPPORTED[problem.loss.key].convex:
        each = min(40 + rows / 20, 600) + rows / 300
    work = fits * each
    if work > MAX_WORK:
        raise ValueError(
            f"This view needs {fits} fits to {rows:,} rows of {features:,} features, {work / MAX_WORK:.1f} times "
            f"the work that a page may do. Choose fewer features, load fewer rows, {_REMEDY}"
        )
