"""The worst-case risk of one loss on an interval. Given a box, it passes the problem to the plane."""

from dataclasses import replace
from typing import Any

from wdro_viz.core import checks
from wdro_viz.core.ambiguity import find_ball
from wdro_viz.core.line.hypothesis import LossLike, hypothesis
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.populations import read_atoms
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.plane import attacking
from wdro_viz.core.plane.box import is_in_the_plane
from wdro_viz.core.plane.hypothesis import PlaneHypothesis
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Support

MAX_POINTS = 5_000_000


def worst_case(
    loss: LossLike,
    points: Any,
    radius: float,
    order: float = 1,
    support: Any = None,
    weights: Any = None,
    ambiguity: str = "wasserstein",
    labels: Any = None,
) -> WorstCase:
    """The worst-case risk of a loss on an interval or a box, and the law that attains it.

    That is sup E_Q f over the laws Q on `support` with W_p(P_n, Q) ≤ radius, found through its dual.

    Args:
        loss: A catalogue name, a formula in z, a vectorised callable, or a `hypothesis`. It must be bounded.
            On a box: a formula in z1 and z2, or a callable from an (m, 2) array to m numbers.
        points, weights: The sample P_n, up to 5,000,000 points, or 100,000 rows of two on a box.
            Weights are scaled to sum to 1.
        radius, order: ϱ ≥ 0 and p ≥ 1. The budget is ϱ^p. At p = inf, each point moves at most ϱ.
        support: (low, high), the interval within which mass may move; or the box [(low, high), (low, high)].
        ambiguity: "wasserstein", or on an interval "kl" or "chi2".
        labels: On an interval, −1 or +1 for each point. The loss is then ℓ(y·z), and both classes share the budget.

    Returns:
        A `WorstCase`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> round(found.risk, 6), round(found.multiplier, 6)
        (0.333333, 3.333333)
    """
    if is_in_the_plane(points, support):
        if labels is not None or ambiguity != "wasserstein":
            raise ValueError(
                "On a box, the ball is Wasserstein's and points have no labels. For a classifier, use attack_model."
            )
        problem = attacking.pose_loss(loss, points, radius, order, support, weights)
        return attacking.solve(problem, PlaneHypothesis(problem.loss))
    chosen = hypothesis(loss)
    sample = read_atoms("points", points, weights, labels, MAX_POINTS)
    ball = read_ball(radius, order, checks.support(support, sample.positions), ambiguity)
    return solve_scored(ScoredPoints(chosen, Points.of(sample, ball.support)), ball)


def read_ball(radius: Any, order: Any, support: Support, ambiguity: str = "wasserstein") -> AmbiguitySet:
    find_ball(ambiguity)
    return AmbiguitySet(checks.radius(radius), checks.order(order), support, ambiguity)


def solve_scored(scored: ScoredPoints, ball: AmbiguitySet, near: float = 0.0) -> WorstCase:
    """`near` is a guess at λ, which saves time."""
    return find_ball(ball.ambiguity).solve(scored, scored.points.weights, ball.radius, ball.order, near)


def solve_again(found: WorstCase, **changes: Any) -> WorstCase:
    """The same hypothesis and sample, with these fields of the ambiguity set changed."""
    return solve_scored(found.scored, replace(found.problem.ball, **changes))
