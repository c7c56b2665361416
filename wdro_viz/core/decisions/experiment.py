"""The out-of-sample experiment: decide on many samples, and compare each promise with the truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.decisions.choices import DecisionProblem
from wdro_viz.core.decisions.newsvendor import Newsvendor
from wdro_viz.core.decisions.portfolio import MeanCVaR
from wdro_viz.core.holdout import fitting_rows, least_loss_radius
from wdro_viz.core.linear.posing import read_radii
from wdro_viz.core.records import Result
from wdro_viz.core.types import Array, Progress, ignore_progress

RELIABLE = 0.95
MAX_RADII, MAX_REPEATS, MAX_DRAWS = 200, 10_000, 5_000_000


def samples_of(problem: DecisionProblem, n: int, repeats: int, seed: int) -> Array:
    return problem.draw(n, repeats, checks.generator(seed))


def covering_radius(problem: DecisionProblem, n: int, seed: int) -> float:
    return problem.covering_radius(n, checks.generator(seed, 1))


def held_out_radii(problem: DecisionProblem, samples: Array, radii: Array, progress: Progress) -> Array:
    """For each sample, the radius whose decision from its first rows does best on the rest."""
    if samples.shape[1] < 2:
        raise ValueError("No row can be held out of a sample of one. Use a larger n.")
    split = fitting_rows(samples.shape[1])
    decisions = problem.choose(samples[:, :split], radii, progress).decisions
    return least_loss_radius(radii, problem.risks_on(decisions, samples[:, split:]))


@dataclass(frozen=True, eq=False, repr=False)
class OutOfSample(Result):
    """Arrays marked * start with the shape (radii, repeats)."""

    _SHOWN = ("problem", "n", "radii", "reliability")

    problem: DecisionProblem
    n: int
    seed: int
    radii: Array
    decisions: Array  # * a portfolio's weights, or an order quantity
    certificate: Array  # * the decision's worst-case risk round its own sample
    true_risk: Array  # *
    converged: Array  # *

    @property
    def reliability(self) -> Array:
        """At each radius, the share of the samples whose certificate holds."""
        return (self.true_risk <= self.certificate).mean(axis=1)

    @property
    def reliable_radius(self) -> float | None:
        """The least of the radii that is 95% reliable, if any is."""
        return min(
            self.radii[(self.reliability >= RELIABLE) & self.converged.all(axis=1)].tolist(), default=None
        )

    @property
    def samples(self) -> Array:
        return samples_of(self.problem, self.n, self.certificate.shape[1], self.seed)

    def held_out_radii(self, progress: Progress = ignore_progress) -> Array:
        """For each sample, the radius that its last 30% of rows would choose."""
        return held_out_radii(self.problem, self.samples, self.radii, progress)

    def covering_radius(self) -> float:
        """The radius whose ball holds the true law in 95% of samples. For the market, only a lower bound on it."""
        return covering_radius(self.problem, self.n, self.seed)


def run_experiment(
    problem: DecisionProblem, radii: tuple[float, ...], n: int, repeats: int, seed: int, progress: Progress
) -> OutOfSample:
    decisions, certificates, converged = problem.choose(
        samples_of(problem, n, repeats, seed), np.array(radii), progress
    )
    return OutOfSample(
        problem, n, seed, np.array(radii), decisions, certificates, problem.true_risks(decisions), converged
    )


def out_of_sample(
    problem: str,
    radii: Any,
    n: int = 30,
    repeats: int = 200,
    seed: int = 0,
    *,
    risk_aversion: float = 10,
    tail: float = 0.2,
    underage: float = 0.8,
    overage: float = 0.2,
    order: float = 1,
    progress: Progress = ignore_progress,
) -> OutOfSample:
    """Make the robust decision on many simulated samples, and compare its certificate with its true risk.

    Args:
        problem: "portfolio", of ten assets with normal returns; or "newsvendor", with a demand from 0 to 6.
        radii: Up to 200 radii.
        n, repeats, seed: The size of a sample, the number of samples, and their seed. n × repeats is at most 5,000,000.
        risk_aversion, tail: As for `portfolio`.
        underage, overage, order: The newsvendor's loss on each unit of demand that it misses and on each unit that is
            left over, and the order p. The portfolio has p = 1.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        An `OutOfSample`.

    Example:
        >>> import wdro_viz as wv
        >>> wv.out_of_sample("portfolio", radii=[0, 1], n=30, repeats=20).reliability.round(1).tolist()
        [0.0, 1.0]
    """
    offered: dict[str, DecisionProblem] = {
        "portfolio": MeanCVaR.read(risk_aversion, tail),
        "newsvendor": Newsvendor.read(underage, overage, order),
    }
    if not isinstance(problem, str) or problem not in offered:
        raise ValueError(f"There is no problem {problem!r}. Choose one of: {', '.join(offered)}.")
    if problem == "portfolio" and checks.order(order) != 1:
        raise ValueError("The portfolio takes only order=1.")
    if len(tried := read_radii(radii)) > MAX_RADII:
        raise ValueError(f"There are {len(tried):,} radii; the limit is {MAX_RADII}.")
    repeats = checks.whole_number("repeats", repeats, 1, MAX_REPEATS)
    n = checks.whole_number("n", n, 1, MAX_DRAWS // repeats)
    return run_experiment(offered[problem], tuple(tried), n, repeats, seed, progress)
