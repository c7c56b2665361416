"""The range of λ worth showing for a sample. It changes in large steps, so the axis mostly holds still."""

import math

import numpy as np

from wdro_viz.cache import cached
from wdro_viz.core.line.duality import DualCurve, dual_curve
from wdro_viz.core.line.worst_case import solve_again
from wdro_viz.core.metric import power
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress
from wdro_viz.scenario import Scenario
from wdro_viz.stops import geometric_stops, round_step
from wdro_viz.text import rich
from wdro_viz.views import line
from wdro_viz.views.page import Words

NO_DUAL = Words(
    rich(
        "<b>There is no λ at <i>p</i> = ∞.</b> No budget is shared, so nothing needs a price. Each point takes "
        "the highest loss within ϱ of it, which is the usual adversarial attack."
    ),
    "card",
)


@cached
def _price_range(problem: Problem, theta: float) -> tuple[float, float]:
    radii = line.radius_stops_on(problem.ball.interval)
    tightest = line.solve_at(problem.within(radius=radii[1]), theta)
    least = tightest.scored.scale / power(radii[-1], problem.ball.order) / 20
    loosest = solve_again(tightest, radius=radii[-1]).multiplier or math.inf
    least = min(max(min(least, loosest / 2), least / 20, 1e-290), 1e280)
    return least, min(max(3 * (tightest.multiplier or 0), 100 * least), 1e290)


def axis_prices(s: Scenario, solution: WorstCase, count: int) -> Array:
    """From 0 to well past λ*, or on a log scale across the prices of every radius."""
    if solution.multiplier and s.radius and not s.log_price:
        return np.linspace(0, round_step(min(2 * solution.multiplier, 1e290)), count)
    least, most = _price_range(line.problem_of(s).within(radius=0.0), solution.hypothesis.theta)
    if s.log_price:
        return np.geomspace(least, most, count)
    return np.linspace(0, round_step(min(20 * least, 1e290) if s.radius else most), count)


@cached
def _curve(problem: Problem, theta: float, prices: tuple[float, ...], *, progress: Progress) -> DualCurve:
    return dual_curve(line.solve_at(problem, theta), prices, progress)


def curve_of(s: Scenario, progress: Progress) -> DualCurve:
    prices = tuple(axis_prices(s, line.solve(s), 121).tolist())
    return _curve(line.problem_of(s).within(radius=0.0), line.theta_of(s), prices, progress=progress)


def price_stops_at(s: Scenario, theta: float) -> tuple[float, ...]:
    return geometric_stops(*_price_range(line.problem_of(s).within(radius=0.0), theta), limit=64)
