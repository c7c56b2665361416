"""Minimax ERM over θ: one global search for every loss, ball and page.

The best of some first candidates is found. Then the gaps that could hide a lower risk are split, and so on.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.line.candidates import Candidates, Solver
from wdro_viz.core.line.family import family_of
from wdro_viz.core.line.hypothesis import Hypothesis, LossLike
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.populations import as_atoms, tidy
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.line.worst_case import read_ball, solve_scored
from wdro_viz.core.problem import AmbiguitySet, Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, Support, ignore_progress, in_turn, within

_LATTICE, _LONGEST_STRIDE = 6000, 50
_QUANTILES = np.linspace(0, 1, 17)
_MOST_ROUNDS = 16
_MOST_SOLVES = 40  # in a later round; only a risk that is all but flat in θ asks for more
_ENOUGH_SOLVES = 400


def _first_candidates(search: Candidates, steps: int) -> Array:
    """Even steps, the data's quantiles, and each side of a θ at which a jump meets an end of the support."""
    family, points, weights, (low, high) = search.family, search.points, search.weights, search.points.support
    ranks = points.positions.argsort()
    shares = weights[ranks].cumsum()[:-1]
    meetings = np.concatenate(
        [family.landmarks_in_theta(points.support, y, end) for y in points.classes for end in points.support]
    )
    meetings = meetings[:: meetings.size // steps + 1]
    return np.concatenate(
        [
            [low, high],
            tidy(np.linspace(low, high, steps + 1), high - low),
            points.positions[ranks[shares.searchsorted(_QUANTILES)]],
            meetings - search.nudge,
            meetings + search.nudge,
        ]
    )


def _solver(problem: Problem, points: Points) -> Solver:
    """A catalogue loss is traced once, and the points are shifted under it. Any other is traced at each θ."""
    family, (low, high), unshifted = family_of(problem.loss), points.support, Hypothesis(problem.loss, 0.0)

    def solve_at(theta: float, ball: AmbiguitySet, near: float) -> WorstCase:
        member = Hypothesis(problem.loss, theta)
        if family.is_black_box or not family.is_shift or ball.order == math.inf:
            return solve_scored(ScoredPoints(member, points), ball, near)
        scored = ScoredPoints(unshifted, points.shifted(-theta), traced_on=(low - high, high - low))
        found = solve_scored(scored, ball, near)
        sources = problem.sample.positions[found.indices]
        targets = np.where(found.moved, (found.targets + theta).clip(low, high), sources)
        return replace(found, problem=problem, hypothesis=member, targets=targets)

    return solve_at


def minimax_theta(
    loss: LossLike,
    points: Any,
    radius: float,
    order: float = 1,
    support: Support | None = None,
    ambiguity: str = "wasserstein",
    first_stride: int = _LONGEST_STRIDE,
    progress: Progress = ignore_progress,
) -> float:
    """Minimax ERM over θ: the θ within the support that has the least worst-case risk.

    Args:
        loss: A catalogue name, a formula in z and theta, or a callable ℓ that stands for ℓ(z − θ).
        points: A list of numbers, or a law as for the population of `convergence`.
        radius, order, support, ambiguity: As for `worst_case`.
        first_stride: The search's first even steps, in 6,000ths of the support. More than 50 counts as 50.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        The best θ, or if several tie, the middle of the widest run of them.

    Example:
        >>> import wdro_viz as wv
        >>> wv.minimax_theta("squared", [1, 3], radius=0, support=(0, 4))
        2.0
    """
    if isinstance(loss, Hypothesis):
        raise ValueError("A hypothesis has its θ fixed. Give its catalogue name, formula or callable.")
    sample = as_atoms(points, support)
    problem = Problem(
        loss, sample, read_ball(radius, order, checks.support(support, sample.positions), ambiguity)
    )
    stride = min(checks.whole_number("first_stride", first_stride, 1, _LATTICE), _LONGEST_STRIDE)
    return best_theta(problem, progress, _LATTICE // stride)


def best_theta(problem: Problem, progress: Progress, steps: int = _LATTICE // _LONGEST_STRIDE) -> float:
    """Minimax ERM over every θ in the support, starting from this many even steps."""
    points = Points.of(problem.sample, problem.ball.support)
    search = Candidates(family_of(problem.loss), _solver(problem, points), points, problem.ball)
    candidates = _first_candidates(search, steps)
    for round_ in range(_MOST_ROUNDS):
        search.report = within(progress, 1 - 0.7**round_, 1)
        search.add(candidates)
        chosen = search.settle(_MOST_SOLVES if round_ else candidates.size)
        candidates = search.refinements(chosen)
        if not candidates.size or len(search.attacks) > _ENOUGH_SOLVES + steps:
            break
    search.add(search.middle_of_tie(search.settle(_MOST_SOLVES)))
    return search.shortest(float(search.thetas[search.settle(_MOST_SOLVES)]))


def best_members(
    members: Sequence[ScoredPoints], radii: Array, order: float, progress: Progress
) -> dict[float, tuple[int, WorstCase]]:
    """Minimax ERM over one loss at a rising list of θ: for each radius, the place of the best and its worst case."""
    points, thetas = members[0].points, np.array([member.hypothesis.theta for member in members])
    ball, found = AmbiguitySet(0.0, order, points.support), {}

    def solve_at(theta: float, ball: AmbiguitySet, near: float) -> WorstCase:
        return solve_scored(members[np.abs(thetas - theta).argmin()], ball, near)

    search = Candidates(members[0].hypothesis.family, solve_at, points, ball)
    search.add(thetas)
    for radius, stage in in_turn(np.unique(radii).tolist(), progress):
        search.report = stage
        # A risk at one radius is a floor at any larger one.
        search.ball, search.solved = replace(ball, radius=radius), np.zeros_like(search.solved)
        index = search.settle(len(members))
        found[radius] = index, search.attacks[search.thetas[index]].attack
    return found


def thetas_around(centre: float, support: Support, count: int = 25) -> Array:
    """Values of θ that crowd round one, so that a finite class resolves the best θ at every sample size.

    Args:
        centre, support: The θ to crowd round, and the interval that holds them all.
        count: About how many there are.

    Returns:
        Rising values, which include `centre` and both ends of the support.

    Example:
        >>> import wdro_viz as wv
        >>> wv.thetas_around(0, (-3, 3), count=4).tolist()
        [-3.0, -0.001, 0.0, 0.001, 3.0]
    """
    centre, count = checks.number("centre", centre), checks.whole_number("count", count, 0, 100_000)
    low, high = checks.support(support, checks.vector("support", support))
    offsets = np.geomspace((high - low) / _LATTICE, (high - low) / 2, count // 2)
    around = tidy(centre + np.concatenate([-offsets, offsets]), high - low)
    return np.unique(np.clip([*around, centre, low, high], low, high))
