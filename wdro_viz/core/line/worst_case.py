"""The worst-case risk of one loss on an interval."""

from dataclasses import replace
from typing import Any

from wdro_viz.core import checks
from wdro_viz.core.ambiguity import find_ball
from wdro_viz.core.line.hypothesis import LossLike, hypothesis
from wdro_viz.core.line.populations import read_atoms
from wdro_viz.core.line.scoring import Points, ScoredPoints
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Support

MAX_POINTS = 5_000_000


def worst_case(
    loss: LossLike,
    points: Any,
    radius: float,
    order: float = 1,
    support: tuple[float, float] | None = None,
    weights: Any = None,
    ambiguity: str = "wasserstein",
    labels: Any = None,
) -> WorstCase:
    """The worst-case risk of a loss on an interval, and the law that attains it.

    That is sup E_Q f over the laws Q on `support` with W_p(P_n, Q) ≤ radius, found through its dual.

    Args:
        loss: A catalogue name, a formula in z, a vectorised callable, or a `hypothesis`. It must be bounded.
        points, weights: The sample P_n, up to 5,000,000 points. Weights are scaled to sum to 1.
        radius, order: ϱ ≥ 0 and p ≥ 1. The budget is ϱ^p. At p = inf, each point moves at most ϱ.
        support: (low, high), the interval within which mass may move.
        ambiguity: "wasserstein", "kl" or "chi2".
        labels: −1 or +1 for each point. The loss is then ℓ(y·z), and both classes draw on one budget.

    Returns:
        A `WorstCase`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> round(found.risk, 6), round(found.multiplier, 6)
        (0.333333, 3.333333)
    """
    chosen = hypothesis(loss)
    sample = read_atoms("points", points, weights, labels, MAX_POINTS)
    ball = read_ball(radius, order, checks.support(support, sample.positions), ambiguity)
    return solve_scored(ScoredPoints(chosen, Points.of(sample, ball.support)), ball)


def read_ball(radius: Any, order: Any, support: Support, ambiguity: str = "wasserstein") -> AmbiguitySet:
    find_ball(ambiguity)
    return AmbiguitySet(checks.radius(radius), checks.order(order), support, ambiguity)


def solve_scored(scored: ScoredPoints, ball: AmbiguitySet) -> WorstCase:
    return find_ball(ball.ambiguity).solve(scored, scored.points.weights, ball.radius, ball.order)


def solve_again(found: WorstCase, **changes: Any) -> WorstCase:
    """The same hypothesis and sample, with these fields of the ambiguity set changed."""
    return solve_scored(found.scored, replace(found.problem.ball, **changes))
