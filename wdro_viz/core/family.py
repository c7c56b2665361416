"""The one-parameter family f_θ of a loss, with θ anywhere on a fine lattice across the support."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.ambiguity import find_ball
from wdro_viz.core.bounds import middle_best
from wdro_viz.core.hypothesis import Hypothesis, LossLike, Support, hypothesis
from wdro_viz.core.line.scoring import Points, ScoredPoints
from wdro_viz.core.populations import as_atoms, tidy
from wdro_viz.core.types import Array, Progress, ignore_progress

LATTICE_STEPS = 6000

_TIE = 1e-10


def _on_lattice(steps: Array, support: Support) -> Array:
    low, high = support
    return tidy(low + steps * ((high - low) / LATTICE_STEPS), high - low)


def thetas_around(centre: float, support: Support, count: int = 25) -> Array:
    """About `count` values of θ across the support, closest together near `centre`.

    Round the population's best θ, two dozen stand in for the whole family at every sample size.
    """
    low, high = support
    middle = round((centre - low) / (high - low) * LATTICE_STEPS)
    offsets = np.geomspace(1, LATTICE_STEPS / 2, count // 2).round()
    steps = np.concatenate([middle - offsets, [middle], middle + offsets]).clip(0, LATTICE_STEPS)
    return _on_lattice(np.unique(steps), support)


def minimax_theta(
    loss: LossLike,
    points: Any,
    radius: float,
    order: float = 1,
    support: Support | None = None,
    ambiguity: str = "wasserstein",
    first_stride: int = 50,
    build: Callable[[Any, float], Hypothesis] = hypothesis,
    progress: Progress = ignore_progress,
) -> float:
    """The θ of least worst-case risk on `points`, given as for the population of `convergence`.

    Every `first_stride`-th of the 6,000 lattice steps is tried, and the search then closes in on the best.
    `build` makes the hypotheses, for callers that keep them between calls.
    """
    ball, radius, order = find_ball(ambiguity), checks.radius(radius), checks.order(order)
    atoms = as_atoms(points, support)
    arranged = Points.arrange(atoms.positions, atoms.labels, checks.support(support, atoms.positions))
    weights = atoms.probabilities[arranged.rows]
    stride = checks.whole_number("first_stride", first_stride, 1, LATTICE_STEPS // 2)
    half = np.arange(0, LATTICE_STEPS // 2 + 1, stride)
    steps = LATTICE_STEPS // 2 + np.concatenate([-half[:0:-1], half])
    expected, tie = steps.size + 2 * stride.bit_length(), 0.0
    risks: dict[int, float] = {}

    def risk(step: int) -> float:
        """The worst-case risk, or the plain risk where that alone rules the step out."""
        nonlocal tie
        if step not in risks:
            progress(len(risks) / expected)
            scored = ScoredPoints(build(loss, float(_on_lattice(np.array(step), arranged.support))), arranged)
            tie = max(tie, _TIE * abs(scored.lowest), _TIE * abs(scored.highest))
            plain = float(weights @ scored.losses)
            is_out = plain > min(risks.values(), default=np.inf) + tie
            risks[step] = plain if is_out else ball.solve(scored, weights, radius, order).risk
        return risks[step]

    # From the middle outward, so that a good θ is known early.
    for step in steps[np.abs(steps - LATTICE_STEPS // 2).argsort()]:
        risk(step)
    column = np.array([[risks[step]] for step in steps])
    best = int(steps[middle_best(column, column, tie, steps)[0]])
    while stride > 1:
        stride = (stride + 1) // 2
        neighbours = (step for step in (best - stride, best + stride) if 0 <= step <= LATTICE_STEPS)
        best = next((step for step in neighbours if risk(step) < risks[best] - tie), best)
    return float(_on_lattice(np.array(best), arranged.support))
