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

_STRIDES = (250, 50, 10, 3, 1)
_TIE = 1e-10


def _on_lattice(steps: Array, support: Support) -> Array:
    low, high = support
    return tidy(low + steps * ((high - low) / LATTICE_STEPS), high - low)


def thetas_around(centre: float, support: Support, count: int = 41) -> Array:
    """About `count` values of θ across the support, closest together near `centre`.

    Round the population's best θ, a few dozen stand in for the whole family at every sample size.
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
    first_stride: int = 10,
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
    weights, only_row = atoms.probabilities[None, arranged.rows], np.zeros(1, dtype=int)
    strides = [first_stride, *(stride for stride in _STRIDES if stride < first_stride)]
    best, reach, tried, scale = LATTICE_STEPS // 2, LATTICE_STEPS // 2 + 1, {}, 0.0
    for level, stride in enumerate(strides):
        steps = best + stride * np.arange(-((reach - 1) // stride), (reach - 1) // stride + 1)
        steps = steps[(steps >= 0) & (steps <= LATTICE_STEPS)]
        for done, (step, theta) in enumerate(zip(steps, _on_lattice(steps, arranged.support), strict=True)):
            progress((level + done / steps.size) / len(strides))
            if step not in tried:
                scored = ScoredPoints(build(loss, float(theta)), arranged)
                scale = max(scale, abs(scored.lowest), abs(scored.highest))
                tried[step] = ball.bounds(scored, weights, radius, order)
        bounds = [tried[step] for step in steps]
        while True:
            lower, upper = np.array([b.lower for b in bounds]), np.array([b.upper for b in bounds])
            contending = lower <= upper.min()
            (open_,) = np.nonzero((contending & (upper - lower > _TIE * scale))[:, 0])
            if contending.sum() == 1 or not open_.size:
                break
            for index in open_:
                progress((level + 1) / len(strides))
                bounds[index].tighten(only_row, effort=3)
        best, reach = steps[middle_best(lower, upper, _TIE * scale, steps)[0]], stride
    return float(_on_lattice(np.array(best), arranged.support))
