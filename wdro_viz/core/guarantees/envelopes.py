"""The envelopes φ_{λ,f} of a whole class, and the pair (f, λ) that minimises the dual."""

import math
from dataclasses import dataclass
from typing import Any

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.guarantees.finite_class import LossClass
from wdro_viz.core.line.duality import envelope_table
from wdro_viz.core.line.minimax import best_members
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.records import Record
from wdro_viz.core.types import Array, Progress, ignore_progress

MAX_ENTRIES = 20_000_000
MAX_RADII = 1_000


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


@checks_results
def envelopes(
    family: LossClass, law: Any, multipliers: Any, order: float = 1, progress: Progress = ignore_progress
) -> Array:
    """The envelopes φ_{λ,f}(z) = sup [f(z′) − λ|z′ − z|^p] of a whole class. Add λϱ^p to get ψ.

    Args:
        family, law: A `loss_class`, and a law as for `convergence`, at whose atoms they are taken.
        multipliers, order: The prices λ, and a finite p.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        Shape (members, multipliers, atoms), with atoms sorted by label and then by position.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> wv.guarantees.envelopes(family, [0.25], [2])[:, 0, 0].tolist()
        [0.25, 0.25, 0.75]
    """
    multipliers, order = nonnegative("multipliers", multipliers), finite_order(order)
    points = family.arrange(law)
    shape = len(family.members), multipliers.size, points.positions.size
    if math.prod(shape) > MAX_ENTRIES:
        raise ValueError(
            f"That is more than {MAX_ENTRIES:,} values. Use fewer hypotheses, multipliers or atoms."
        )
    return envelope_table(family.members, points, multipliers, order, progress)


@dataclass(frozen=True, repr=False)
class Minimiser(Record):
    """The hypothesis of least worst-case risk at one radius, with its best price λ*."""

    index: int
    theta: float
    risk: float
    multiplier: float


@checks_results
def minimisers(
    family: LossClass, law: Any, radii: Any, order: float = 1, progress: Progress = ignore_progress
) -> list[Minimiser]:
    """Minimax ERM over a finite class. Of hypotheses that tie, the middle of the widest run is taken.

    Args:
        family, law: A `loss_class`, and a law as for `convergence`.
        radii, order: The radii, and a finite p.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        A `Minimiser` for each radius, with `index`, `theta`, `risk` and `multiplier`.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> wv.guarantees.minimisers(family, [0.4, 0.6], [0.1])[0].theta
        0.5
    """
    radii, order = nonnegative("radii", radii), finite_order(order)
    points = family.arrange(law)
    members = [ScoredPoints(member, points) for member in family.members]
    found = best_members(members, radii, order, progress)
    return [
        Minimiser(index, best.hypothesis.theta, best.risk, best.multiplier or 0.0)
        for index, best in map(found.__getitem__, radii)
    ]
