"""Theorem 1: a bound on the worst-case risk of every hypothesis that can be computed from the sample."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.guarantees.assumptions import ROUNDING, Constants
from wdro_viz.core.guarantees.envelopes import nonnegative
from wdro_viz.core.guarantees.finite_class import LossClass
from wdro_viz.core.guarantees.theorems import check_delta
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.line.wasserstein import moves_at
from wdro_viz.core.metric import power
from wdro_viz.core.records import Result
from wdro_viz.core.types import Array

PRICES = 300


@dataclass(frozen=True, eq=False, repr=False)
class DataBound(Result):
    """Theorem 1 for one hypothesis. Arrays have one entry a radius, and radius 0 gives the limit."""

    index: int  # of the hypothesis in its class
    radii: Array
    bounds: Array  # classical + robust + extra
    classical: float  # E_n f + 24ℭ/√n + Mt/√n
    robust: Array  # (λ + 1)ϱ^p + E_n φ_λ − E_n f
    extra: Array  # M √(log(λ + 1)) / √n
    multipliers: Array  # the λ that gives each bound


@checks_results
def theorem_1(
    family: LossClass, known: Constants, theta: float, sample: Any, n: int, radii: Any, delta: float = 0.05
) -> DataBound:
    """Theorem 1: a bound on the true worst-case risk that can be computed from the sample.

    With probability 1 − δ, for every f at once and t = √(log(2/δ)/2), R_ϱ(P, f) is at most

        min over λ of [(λ + 1)ϱ^p + E_n φ_λ + M √(log(λ + 1))/√n] + 24ℭ/√n + Mt/√n.

    Every λ gives a valid bound, so the least over a grid is one.

    Args:
        family, known: A `loss_class` and its `constants`.
        theta: f is the member of the class nearest this.
        sample, n: The frequencies of n draws, given as a law.
        radii, delta: The radii, and the chance δ that the bound fails.

    Returns:
        A `DataBound`.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> known = wv.guarantees.constants(family)
        >>> found = wv.guarantees.theorem_1(family, known, 0.5, [0.4, 0.6], n=2, radii=[0.1])
        >>> bool(found.bounds[0] > found.classical)
        True
    """
    if failing := known.failing("A2"):
        raise ValueError(f"Theorem 1 needs {' and '.join(failing)}. Choose another loss or order.")
    radii, root = nonnegative("radii", radii), math.sqrt(checks.whole_number("n", n, 1, 10**12))
    confidence = known.height * math.sqrt(math.log(2 / check_delta(delta)) / 2)
    index = int(np.abs(family.thetas - checks.number("theta", theta)).argmin())
    scored = ScoredPoints(family.members[index], family.arrange(sample))
    weights = scored.points.weights
    nominal = float(weights @ scored.losses)

    reaches = np.geomspace(1e-6, 1000 ** (1 / known.order), PRICES - 1) * known.diameter
    multipliers = np.array(
        [0.0] + [min(scored.scale / power(reach, known.order), 1e300) for reach in reaches]
    )
    gains = moves_at(scored, multipliers, 0, known.order)[1] @ weights - nominal
    gains[gains < ROUNDING * known.height] = 0
    with np.errstate(over="ignore"):
        robust = gains + np.outer([power(radius, known.order) for radius in radii], multipliers + 1)
    extra = known.height * np.sqrt(np.log1p(multipliers)) / root
    best = (robust + extra).argmin(axis=1)
    robust, extra = robust[np.arange(radii.size), best], extra[best]
    classical = nominal + (24 * known.entropy + confidence) / root
    return DataBound(index, radii, classical + robust + extra, classical, robust, extra, multipliers[best])
