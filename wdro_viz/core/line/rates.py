"""Rates of convergence: fitted slopes, and the near tie in which the excess really falls like 1/√n."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.line.convergence import convergence
from wdro_viz.core.line.hypothesis import hypothesis
from wdro_viz.core.records import Result
from wdro_viz.core.types import Array, Progress, ignore_progress, in_turn

FEWEST_NONZERO = 5
NEAR_TIE_SIZES = (11, 31, 101, 301, 1_001, 3_001, 10_001, 30_001, 100_001)  # odd, so no sample is a draw
NEAR_TIE_LEAN = 0.75  # times 1/√n: the lean at which the mean excess peaks


class Slope(NamedTuple):
    value: float
    margin: float  # two standard errors


def slope_with_margin(sizes: Array, values: Array) -> Slope | None:
    """As `fitted_slope`. The margin is that of the simulation or, if larger, of the scatter about the line."""
    usable = (values > 0).sum(axis=1) >= min(FEWEST_NONZERO, values.shape[1])
    if np.unique(sizes[usable]).size < 3:
        return None
    values, x = values[usable], np.log(sizes[usable])
    x, y = x - x.mean(), np.log(values.mean(axis=1))
    slope = x @ y / (x @ x)
    noise = (values / values.mean(axis=1, keepdims=True)).var(axis=1) / values.shape[1]
    scatter = np.square(y - y.mean() - slope * x).sum() / (x.size - 2)
    return Slope(float(slope), float(2 * np.sqrt(x**2 @ np.maximum(noise, scatter)) / (x @ x)))


def fitted_slope(sizes: Array, values: Array) -> float | None:
    """A rate of convergence: the least-squares slope of log mean against log n.

    A size counts if at least five of its runs are not 0.

    Args:
        sizes, values: Arrays of shapes (sizes,) and (sizes, repeats), such as `run.sizes` and `run.excess`.

    Returns:
        The slope, or None if fewer than three sizes count.

    Example:
        >>> import numpy as np
        >>> import wdro_viz as wv
        >>> sizes = np.array([10, 100, 1000])
        >>> round(wv.fitted_slope(sizes, 1 / sizes[:, None]), 6)
        -1.0
    """
    sizes, values = checks.vector("sizes", sizes), checks.finite_array("values", values)
    if values.ndim != 2 or len(values) != sizes.size:
        raise ValueError(f"values has shape {values.shape}. Give one row for each of the {sizes.size} sizes.")
    slope = slope_with_margin(sizes, values)
    return None if slope is None else slope.value


@dataclass(frozen=True, eq=False, repr=False)
class NearTie(Result):
    """As in `Convergence`, with the exact mean excess beside the simulated one."""

    sizes: Array
    excess: Array
    deviation: Array
    exact_mean_excess: Array


def _chance_of_minority(n: int, chance: float) -> float:
    """That at most half of n trials succeed."""
    successes = np.arange(1, n + 1)
    logs = np.append(0, np.log((n + 1 - successes) / successes * (chance / (1 - chance))).cumsum())
    masses = np.exp(logs - logs.max())
    return float(masses[: n // 2 + 1].sum() / masses.sum())


def near_tie(
    radius: float = 0.1, repeats: int = 200, seed: int = 0, progress: Progress = ignore_progress
) -> NearTie:
    """The experiment in which the excess risk really falls like 1/√n.

    The class is (1 ± z)/2 on [−1, 1], at p = 1. For each n, P is on ±1 with mean 0.75/√n. The wrong pick costs
    that mean, and is made when the sample's mean is negative.

    Args:
        radius: ϱ, from 0 to 0.5.
        repeats, seed: The number of samples of each size, and their seed.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        A `NearTie`.

    Example:
        >>> import wdro_viz as wv
        >>> run = wv.near_tie(repeats=20)
        >>> round(float(run.exact_mean_excess[-1] * run.sizes[-1] ** 0.5), 2)
        0.17
    """
    seed = checks.whole_number("seed", seed, 0, 2**53)
    if not 0 <= checks.number("radius", radius) <= 0.5:
        raise ValueError("The near tie needs a radius from 0 to 0.5, so that neither risk reaches 1.")
    sizes = np.array(NEAR_TIE_SIZES)
    leans = NEAR_TIE_LEAN / np.sqrt(sizes)
    pair, runs = [hypothesis("(1 + z)/2"), hypothesis("(1 - z)/2")], []
    for index, _ in in_turn(range(sizes.size), progress):
        law = ([-1, 1], [1 - leans[index], 1 + leans[index]])
        runs.append(
            convergence(pair, law, radius, 1, (-1, 1), [sizes[index]], repeats, seed * sizes.size + index)
        )
    return NearTie(
        sizes,
        np.concatenate([run.excess for run in runs]),
        np.concatenate([run.deviation for run in runs]),
        leans * [_chance_of_minority(n, (1 + lean) / 2) for n, lean in zip(sizes, leans, strict=True)],
    )
