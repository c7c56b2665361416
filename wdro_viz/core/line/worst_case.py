"""The worst-case risk of one loss on an interval."""

from typing import Any

from wdro_viz.core import checks
from wdro_viz.core.ambiguity import find_ball
from wdro_viz.core.line.hypothesis import LossLike, hypothesis
from wdro_viz.core.line.populations import Atoms
from wdro_viz.core.line.scoring import Points, ScoredPoints
from wdro_viz.core.results import WorstCase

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
    """sup of E_Q f over the laws Q on `support` with W_p(P_n, Q) ≤ radius, through its dual (Proposition 4).

    loss: a catalogue name, a formula in z, a vectorised callable, or a `hypothesis`. It must be bounded.
    points, weights: the sample P_n, shape (n,). Weights are scaled to sum to 1.
    order: p ≥ 1, and the budget is radius ** order. With inf, each point moves at most `radius`.
    labels: −1 or +1 for each point. The loss is then ℓ(y·z), and both classes draw on one budget.

    >>> found = worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
    >>> round(found.risk, 6), round(found.multiplier, 6)
    (0.333333, 3.333333)
    """
    ball, radius, order = find_ball(ambiguity), checks.radius(radius), checks.order(order)
    positions = checks.vector("points", points)
    if positions.size > MAX_POINTS:
        raise ValueError(f"There are {positions.size:,} points; the limit is {MAX_POINTS:,}. Use weights.")
    masses = checks.probabilities("weights", weights, positions.size)
    arranged, masses = Points.of(Atoms(positions, masses, labels), support)
    return ball.solve(ScoredPoints(hypothesis(loss), arranged), masses, radius, order)
