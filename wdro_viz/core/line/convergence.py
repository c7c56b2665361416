"""Minimax ERM on repeated samples from a population on finitely many atoms.

A sample is a vector of multinomial counts, so the cost does not grow with n and population risks are exact.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.ambiguity import find_ball
from wdro_viz.core.line.bounds import RiskBounds, middle_best
from wdro_viz.core.line.hypothesis import LossLike, hypothesis
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.populations import as_atoms
from wdro_viz.core.line.shifts import ScoredClass
from wdro_viz.core.plan import ORDINARY_RANGE
from wdro_viz.core.records import Result
from wdro_viz.core.types import Array, Progress, ignore_progress, in_turn, within

SIZES = (10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)
MAX_HYPOTHESES = 5_000
MAX_SAMPLES = 1_000_000

# As fractions of the loss's range: for the population's risks, for telling which of a sample's risks is
# least, and for the deviation, which is orders of magnitude larger than the excess.
POPULATION_TOLERANCE = 1e-10
SAMPLE_TOLERANCE = 1e-8
DEVIATION_TOLERANCE = 2e-7

_HEAD_START = 2  # rounds
_EFFORTS = (1, 1, 1, 2, 2, 4, 6, 12, 32, 64, 128)  # by round: low while most risks will yet be ruled out
_BATCH = 1 << 19  # samples × atoms, or samples × hypotheses, held at once


@dataclass(frozen=True, eq=False, repr=False)
class Convergence(Result):
    """What happened on each sample. Arrays of shape (sizes, repeats) are marked *."""

    _SHOWN = ("radius", "minimax_risk", "sizes", "excess", "deviation")

    sizes: Array
    risks: Array  # R_ϱ(P, f) for each hypothesis
    minimax_risk: float  # the least of `risks`
    best: int  # the hypothesis that has it
    excess: Array  # * R_ϱ(P, f̂) − minimax_risk
    deviation: Array  # * max over f of |R_ϱ(P_n, f) − R_ϱ(P, f)|
    chosen: Array  # * the index of f̂, the pick of minimax ERM
    plain_excess: Array  # * the same excess worst-case risk, for the pick of plain ERM
    plain_chosen: Array  # *
    thetas: Array  # θ of each hypothesis
    radius: float

    @property
    def is_flat(self) -> bool:
        """Whether there are several hypotheses and all tie, so that there is nothing to learn."""
        return self.risks.size > 1 and bool(np.ptp(self.risks) <= 1e-9 * np.abs(self.risks).max())


def convergence(
    hypotheses: Sequence[LossLike],
    population: Any,
    radius: float,
    order: float = 1,
    support: tuple[float, float] | None = None,
    sizes: Sequence[int] = SIZES,
    repeats: int = 200,
    seed: int = 0,
    ambiguity: str = "wasserstein",
    progress: Progress = ignore_progress,
) -> Convergence:
    """Let minimax ERM and plain ERM pick a hypothesis on many samples, and measure their true worst-case risk.

    Among hypotheses that tie, both pick the middle of the widest run: by θ if those differ, and else by place
    in the list.

    Args:
        hypotheses: The class F, as a list of up to 5,000 losses.
        population: P, as (atoms, probabilities), (atoms, probabilities, labels), or a frozen scipy.stats law,
            which is cut to the support and put on 1,000 atoms.
        radius, order, support, ambiguity: As for `worst_case`.
        sizes, repeats, seed: The sample sizes, the number of samples of each, and their seed.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        A `Convergence`.

    Example:
        >>> import wdro_viz as wv
        >>> run = wv.convergence(["abs(z)", "abs(z - 1)"], ([0, 1], [0.9, 0.1]), 0.1, 1, (0, 1), sizes=[1000])
        >>> round(run.minimax_risk, 6), float(run.excess.max())
        (0.2, 0.0)
    """
    ball, radius, order = find_ball(ambiguity), checks.radius(radius), checks.order(order)
    points = Points.of(as_atoms(population, support), support)
    probabilities = points.weights
    counts = np.array([checks.whole_number("A size", n, 1, 10**12) for n in checks.vector("sizes", sizes)])
    repeats = checks.whole_number("repeats", repeats, 1, MAX_SAMPLES // counts.size)
    generator = checks.generator(seed)
    family = [hypothesis(loss) for loss in _read_hypotheses(hypotheses)]

    scored = ScoredClass.of(family, points, within(progress, 0, 0.2))
    losses, spread = scored.losses, scored.highest.max() - scored.lowest.min()
    scales = np.maximum(scored.local_scales[:, None], min(spread, ORDINARY_RANGE))
    scales += 1e-4 * np.abs(losses) @ probabilities[:, None]  # rounding grows with the loss's size
    scale = scales.min()

    thetas = np.array([member.theta for member in family])
    places = thetas if np.ptp(thetas) else np.arange(thetas.size)
    draws = counts.repeat(repeats)
    batch = max(16, _BATCH // max(probabilities.size, len(family)))
    outcomes = []
    for start, report in in_turn(range(0, draws.size, batch), within(progress, 0.2, 1)):
        n = draws[start : start + batch]
        weights = np.vstack([probabilities, generator.counts(n, probabilities) / n[:, None]])
        bounds = ball.bounds(scored, weights, radius, order)
        _tighten_contenders(bounds, scales, report)
        lower, upper = bounds.lower, bounds.upper
        risks = lower[:, 0]
        plain = losses @ weights[1:].T
        outcomes.append(
            (
                middle_best(lower[:, 1:], upper[:, 1:], 1e-3 * SAMPLE_TOLERANCE * scale, places),
                middle_best(plain, plain, 1e-3 * SAMPLE_TOLERANCE * scale, places),
                np.maximum(lower[:, 1:] - risks[:, None], risks[:, None] - upper[:, 1:]).max(axis=0),
            )
        )

    chosen, plain_chosen, deviation = (
        np.concatenate(part).reshape(-1, repeats) for part in zip(*outcomes, strict=True)
    )
    tie = 10 * POPULATION_TOLERANCE * scale
    regret = np.where(risks - risks.min() > tie, risks - risks.min(), 0.0)
    return Convergence(
        sizes=counts,
        risks=risks.copy(),
        minimax_risk=float(risks.min()),
        best=int(middle_best(risks[:, None], risks[:, None], tie, places)[0]),
        excess=regret[chosen],
        deviation=np.where(deviation > tie, deviation, 0.0),
        chosen=chosen,
        plain_excess=regret[plain_chosen],
        plain_chosen=plain_chosen,
        thetas=thetas,
        radius=radius,
    )


def _read_hypotheses(hypotheses: Any) -> list[LossLike]:
    if (
        isinstance(hypotheses, str)
        or not hasattr(hypotheses, "__len__")
        or not 0 < len(hypotheses) <= MAX_HYPOTHESES
    ):
        raise ValueError(f"hypotheses must be a list of 1 to {MAX_HYPOTHESES:,} losses.")
    return list(hypotheses)


def _tighten_contenders(bounds: RiskBounds, scale: Array, progress: Progress) -> None:
    """Make bounds of shape (hypotheses, 1 + samples) exact wherever it matters; column 0 is the population.

    A sample's risk matters while it may still be the least, or the farthest from the population's.
    """
    lower, upper = bounds.lower, bounds.upper
    is_open = np.zeros(lower.shape, dtype=bool)
    for round_ in count():
        is_open[:, 0] = upper[:, 0] - lower[:, 0] > POPULATION_TOLERANCE * scale[:, 0]
        # The population goes first, as its prices are a guide to those of the samples.
        if round_ >= _HEAD_START or not is_open.any():
            low, high = lower[:, 1:], upper[:, 1:]
            may_be_least = low <= high.min(axis=0) + SAMPLE_TOLERANCE * scale
            may_be_least &= may_be_least.sum(axis=0) > 1
            at_most = np.maximum(high - lower[:, :1], upper[:, :1] - low)
            at_least = np.maximum(low - upper[:, :1], lower[:, :1] - high)
            may_be_farthest = at_most > at_least.max(axis=0) + DEVIATION_TOLERANCE * scale
            is_open[:, 1:] = (may_be_least | may_be_farthest) & (high - low > SAMPLE_TOLERANCE * scale)
            if not is_open.any():
                return
        effort = _EFFORTS[min(round_, len(_EFFORTS) - 1)]
        bounds.tighten(is_open, effort, within(progress, 1 - 0.8**round_, 1 - 0.8 ** (round_ + 1)))
