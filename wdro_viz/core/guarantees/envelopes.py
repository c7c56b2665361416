"""The envelopes φ_{λ,f} of a whole class, and the pair (f, λ) that minimises the dual."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.guarantees.finite_class import LossClass
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.line.wasserstein import WassersteinBall, moves_at, power
from wdro_viz.core.types import Array, Progress, ignore_progress, within

MAX_ENTRIES = 20_000_000
MAX_RADII = 1_000

_TIE = 1e-9  # of the loss's range


def finite_order(value: Any) -> float:
    if (order := checks.order(value)) == math.inf:
        raise ValueError("There is no multiplier λ at order p = ∞. Give a finite order.")
    return order


def nonnegative(name: str, values: Any) -> Array:
    """A short list of finite numbers, none below 0."""
    checked = checks.vector(name, values)
    if checked.min() < 0 or checked.size > MAX_RADII:
        raise ValueError(f"{name} must be at most {MAX_RADII:,} numbers, none of them negative.")
    return checked


def envelopes(
    family: LossClass, law: Any, multipliers: Any, order: float = 1, progress: Progress = ignore_progress
) -> Array:
    """φ_{λ,f}(z) = sup [f(z′) − λ|z′ − z|^p] at the atoms of `law`, shape (members, multipliers, atoms).

    Atoms are sorted by label and then by position, as in `family.arrange`. Add λϱ^p to get ψ.
    """
    multipliers, order = nonnegative("multipliers", multipliers), finite_order(order)
    points, _ = family.arrange(law)
    shape = len(family.members), multipliers.size, points.positions.size
    if math.prod(shape) > MAX_ENTRIES:
        raise ValueError(
            f"That is more than {MAX_ENTRIES:,} values. Use fewer hypotheses, multipliers or atoms."
        )
    table = np.empty(shape)
    for index, member in enumerate(family.members):
        progress(index / len(table))
        table[index] = moves_at(ScoredPoints(member, points), multipliers, 0, order)[1]
    return table


@dataclass(frozen=True)
class Minimiser:
    """The hypothesis of least worst-case risk at one radius, with its best price λ*."""

    index: int
    theta: float
    risk: float
    multiplier: float


def _floors(scored: ScoredPoints, weights: Array, radii: Array, order: float) -> Array:
    """Risks that some attack reaches at each radius: mixtures of the best moves at a few prices."""
    low, high = scored.points.support
    nearest = np.clip(radii.min() / 2, 1e-6 * (high - low), high - low)
    reaches = np.geomspace(nearest, 2000 ** (1 / order) * (high - low), 32)
    prices = np.array([min(scored.scale / power(reach, order), 1e300) for reach in reaches] + [0.0])
    (_, gains, costs), _ = moves_at(scored, prices, 0, order)
    spent, gained = np.append(0, costs @ weights), np.append(0, gains @ weights)
    budgets = [power(radius, order) for radius in radii]
    return weights @ scored.losses + np.interp(budgets, np.maximum.accumulate(spent), gained)


def minimisers(
    family: LossClass, law: Any, radii: Any, order: float = 1, progress: Progress = ignore_progress
) -> list[Minimiser]:
    """Minimax ERM on `law` at each radius, solved exactly. Only hypotheses that may be best are solved."""
    radii, order = nonnegative("radii", radii), finite_order(order)
    points, weights = family.arrange(law)
    scored, floors = [], np.empty((len(family.members), radii.size))
    for index, member in enumerate(family.members):
        progress(0.5 * index / len(floors))
        scored.append(ScoredPoints(member, points))
        floors[index] = _floors(scored[-1], weights, radii, order)
    tie = _TIE * max(member.scale for member in scored)
    off_centre = np.abs(np.arange(len(scored)) - (len(scored) - 1) / 2)
    found: list[Minimiser] = []
    for radius, floor in zip(radii.tolist(), floors.T, strict=True):
        best = Minimiser(-1, math.nan, math.inf, math.nan)
        for index in np.lexsort((off_centre, ((floor - floor.min()) / tie).round())).tolist():
            if floor[index] < best.risk - tie:
                within(progress, 0.5, 1)(len(found) / radii.size)
                solution = WassersteinBall().solve(scored[index], weights, radius, order)
                if solution.risk < best.risk - tie:
                    best = Minimiser(
                        index, family.members[index].theta, solution.risk, solution.multiplier or 0.0
                    )
        found.append(best)
    return found
