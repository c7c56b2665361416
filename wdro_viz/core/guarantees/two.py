"""Two hypotheses on Z = [0, 2] with P uniform on [0, 1]: f₀ = 1, and f₁ = α where z ≥ 1 and else 0."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.guarantees.envelopes import finite_order, nonnegative
from wdro_viz.core.metric import power
from wdro_viz.core.records import Result
from wdro_viz.core.types import Array, Progress, ignore_progress

MAX_SIZE = 500
MAX_REPEATS = 1_000_000

_BATCH = 1 << 18


def step_risk(height: float, radius: Any, order: float) -> Any:
    """R_ϱ(P, f₁) = α min(1, ((p + 1)ϱ^p)^(1/(p + 1))): the strip just below 1 is swept onto the step."""
    return height * np.minimum(1.0, (order + 1) ** (1 / (order + 1)) * radius ** (order / (order + 1)))


def step_chance(height: float, radius: float, order: float, n: int) -> Fraction | None:
    """The chance that minimax ERM picks f₁, or None where no formula is known: p > 1 with n > α.

    For p = 1 and c_j = (1/α − j/n)₊ it is Σ (c_j − ϱ)₊^n / Π_{l ≠ j} (c_j − c_l), over j, l from 0 to n.
    The terms cancel heavily, so they are added as fractions.
    """
    if order != 1:
        return Fraction(max(1 - radius * height ** (1 / order), 0) ** n) if n <= height else None
    share, budget = 1 / Fraction(repr(height)), Fraction(repr(round(radius, 30)))
    positive, chance = math.ceil(n * share), Fraction(0)
    for j in range(math.ceil(n * (share - budget))):
        knot = share - Fraction(j, n)
        gaps = Fraction((-1) ** j * math.factorial(j) * math.factorial(positive - 1 - j), n ** (positive - 1))
        chance += (knot - budget) ** n / (gaps * knot ** (n + 1 - positive))
    return chance


def picks_step(samples: Array, height: float, radius: float, order: float) -> Array:
    """Whether minimax ERM picks f₁ on each row: the budget cannot bring mass 1/α to the step."""
    n = samples.shape[1]
    masses = np.clip(1 / height - np.arange(n) / n, 0, 1 / n)
    return np.sort(1 - samples, axis=1) ** order @ masses > power(radius, order)


@dataclass(frozen=True, eq=False, repr=False)
class TwoHypotheses(Result):
    """How often each learner picks the hypothesis of higher worst-case risk. Arrays follow `sizes`."""

    sizes: Array
    repeats: int
    critical_radius: float  # f₀ is better above it and f₁ below
    step_risk: float  # R_ϱ(P, f₁), against R_ϱ(P, f₀) = 1
    better: int | None  # 0 or 1, or None at a tie, where no pick is wrong
    minimax_wrong: Array  # simulated
    plain_wrong: Array  # simulated
    exact_wrong: Array  # for minimax ERM; NaN where no formula is known


def two_hypotheses(
    height: float = 10,
    radius: float = 0.01,
    order: float = 1,
    sizes: Any = (5, 10, 20, 50, 100, 200),
    repeats: int = 2000,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> TwoHypotheses:
    """Let plain and minimax ERM choose between f₀ = 1 and a step f₁ at z = 1, on data uniform on [0, 1].

    Args:
        height: α, the loss of f₁ from z = 1 on.
        radius, order: ϱ, and a finite p.
        sizes, repeats, seed, progress: As for `convergence`, with sizes up to 500.

    Returns:
        A `TwoHypotheses`.

    Example:
        >>> import wdro_viz as wv
        >>> round(float(wv.guarantees.two_hypotheses(10, 0.01, sizes=[20]).exact_wrong[0]), 5)
        0.23162
    """
    height, radius, order = checks.number("height", height), checks.radius(radius), finite_order(order)
    if not 1 < height < math.inf:
        raise ValueError(f"height is {height:g}, but must be finite and above 1, the loss of f₀.")
    counts = [checks.whole_number("A size", n, 1, MAX_SIZE) for n in nonnegative("sizes", sizes)]
    repeats = checks.whole_number("repeats", repeats, 1, MAX_REPEATS)
    generator = checks.generator(seed)
    risk = float(step_risk(height, radius, order))
    better = None if math.isclose(risk, 1, rel_tol=1e-12) else int(risk < 1)

    def wrong(chance: Fraction | None) -> float:
        return 0.0 if better is None else math.nan if chance is None else float(abs(better - chance))

    rows: list[list[float]] = []
    for n in counts:
        minimax = plain = 0
        for start in range(0, repeats, _BATCH // n):
            progress((len(rows) + start / repeats) / len(counts))
            samples = generator.random((min(_BATCH // n, repeats - start), n))
            minimax += int(picks_step(samples, height, radius, order).sum())
            plain += int((height * (samples >= 1).mean(axis=1) < 1).sum())
        chances = Fraction(minimax, repeats), Fraction(plain, repeats), step_chance(height, radius, order, n)
        rows.append([wrong(chance) for chance in chances])
    critical = (order + 1) ** (-1 / order) * height ** (-(order + 1) / order)
    return TwoHypotheses(np.array(counts), repeats, critical, risk, better, *np.array(rows).T)
