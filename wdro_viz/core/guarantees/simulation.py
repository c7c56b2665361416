"""What is measured on repeated samples: Rademacher averages, and quantiles of the excess risk."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.guarantees.assumptions import ROUNDING, Constants
from wdro_viz.core.guarantees.envelopes import envelopes, nonnegative
from wdro_viz.core.guarantees.finite_class import LossClass
from wdro_viz.core.guarantees.theorems import check_delta, multiplier_caps
from wdro_viz.core.line.convergence import convergence
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.metric import power
from wdro_viz.core.records import Result
from wdro_viz.core.types import Array, Progress, ignore_progress, within

MAX_REPEATS = 100_000
LADDER = 16

_BATCH = 100


@dataclass(frozen=True, eq=False, repr=False)
class Rademacher(Result):
    """Estimates of E sup (1/n) Σ σ_i g(Z_i) over three classes of functions g."""

    height: float  # M
    sizes: Array
    radii: Array
    caps: Array  # Λ at each radius
    losses: Array  # F; shape (sizes,)
    envelopes: Array  # Φ = {φ_{λ,f}: λ ≤ Λ}; shape (sizes, radii)
    psi: Array  # Ψ = {φ_{λ,f} + λϱ^p: λ ≤ Λ}; shape (sizes, radii)


@checks_results
def rademacher(
    family: LossClass,
    known: Constants,
    population: Any,
    radii: Any,
    sizes: Any,
    repeats: int = 200,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> Rademacher:
    """Estimate the Rademacher averages of F, of its envelopes Φ and of Ψ, for prices up to the least cap.

    λ runs over 0, the caps and a geometric ladder below them, so the suprema can only come out low.
    Each draw of signs is also used negated, which keeps the mean and lowers the noise.

    Args:
        family, known: A `loss_class` and its `constants`.
        population, sizes, repeats, seed, progress: As for `convergence`.
        radii: The radii, all positive.

    Returns:
        A `Rademacher`.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> known = wv.guarantees.constants(family)
        >>> wv.guarantees.rademacher(family, known, [0.2, 0.9], [0.1], sizes=[10, 100]).psi.shape
        (2, 1)
    """
    radii = nonnegative("radii", radii)
    counts = [checks.whole_number("A size", n, 1, 10**12) for n in nonnegative("sizes", sizes)]
    repeats = checks.whole_number("repeats", repeats, 1, MAX_REPEATS)
    generator = checks.generator(seed)
    caps = np.array([multiplier_caps(known, radius).least for radius in radii])
    if not np.isfinite(caps).all():
        raise ValueError("λ has no finite cap here. Use a larger radius and a smaller, finite order.")
    cheapest = min(known.height / power(known.diameter, known.order), caps.min()) / 8
    ladder = np.geomspace(cheapest, caps.max(), LADDER, endpoint=False) if cheapest else np.empty(0)
    multipliers = np.unique(np.concatenate([[0.0], ladder, caps]))
    table = envelopes(family, population, multipliers, known.order, within(progress, 0, 0.5))
    points = family.arrange(population)
    weights = points.weights
    losses = np.array([ScoredPoints(member, points).losses for member in family.members])
    allowed = multipliers <= caps[:, None]
    lifts = (
        np.where(allowed, multipliers, 0)
        * np.array([power(radius, known.order) for radius in radii])[:, None]
    )

    plain, spans = np.zeros(len(counts)), np.zeros((2, len(counts), radii.size))
    for row, n in enumerate(counts):
        for start in range(0, repeats, _BATCH):
            progress(0.5 + 0.5 * (row + start / repeats) / len(counts))
            drawn = generator.counts(np.full(min(_BATCH, repeats - start), n), np.tile(weights / 2, 2))
            signed = np.subtract(*np.hsplit(drawn, 2)).T / n
            plain[row] += np.ptp(losses @ signed, axis=0).sum()
            sums = (table.reshape(-1, weights.size) @ signed).reshape(*table.shape[:2], -1)
            most, least = sums.max(axis=0), sums.min(axis=0)
            for kind, lift in enumerate(
                (np.zeros((radii.size, 1, 1)), lifts[..., None] * signed.sum(axis=0))
            ):
                top = (most + lift).max(axis=1, where=allowed[..., None], initial=-np.inf)
                bottom = (least + lift).min(axis=1, where=allowed[..., None], initial=np.inf)
                spans[kind, row] += (top - bottom).sum(axis=1)
    for total in (plain, spans):
        total[total < ROUNDING * known.height * repeats] = 0
    return Rademacher(
        known.height, np.array(counts), radii, caps, plain / (2 * repeats), *spans / (2 * repeats)
    )


@checks_results
def excess_quantiles(
    family: LossClass,
    population: Any,
    radius: float,
    order: float,
    sizes: Any,
    delta: float = 0.05,
    repeats: int = 200,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> tuple[Array, Array]:
    """What the bounds are compared with: quantiles of the measured excess risk and uniform deviation.

    Args:
        family: A `loss_class`.
        population, radius, order, sizes, repeats, seed, progress: As for `convergence`.
        delta: The quantiles are at 1 − δ, rounded up to a value that occurred.

    Returns:
        Two arrays with one entry a size: the excess, and the deviation.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> excess, deviation = wv.guarantees.excess_quantiles(family, [0.4, 0.6], 0.1, 1, sizes=[100])
        >>> excess.tolist()
        [0.0]
    """
    level = 1 - check_delta(delta)
    family.arrange(population)
    run = convergence(
        family.members, population, radius, order, family.support, sizes, repeats, seed, progress=progress
    )
    excess, deviation = np.quantile([run.excess, run.deviation], level, axis=2, method="higher")
    return excess, deviation
