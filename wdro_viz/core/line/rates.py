"""Rates of convergence: fitted slopes, and the near tie in which the excess really falls like 1/√n."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wdro_viz.core.line.convergence import convergence
from wdro_viz.core.line.hypothesis import hypothesis
from wdro_viz.core.types import Array, Progress, ignore_progress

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
    """The least-squares slope of log mean against log n, for `values` of shape (sizes, repeats).

    A size counts if at least five of its runs are not 0. With fewer than three such sizes there is no slope.
    """
    slope = slope_with_margin(sizes, values)
    return None if slope is None else slope.value


@dataclass(frozen=True, eq=False)
class NearTie:
    """As in `Convergence`, with the exact mean excess beside the simulated one."""

    sizes: Array
    excess: Array
    deviation: Array
    exact_mean_excess: Array


def near_tie(
    radius: float = 0.1, repeats: int = 200, seed: int = 0, progress: Progress = ignore_progress
) -> NearTie:
    """f± = (1 ± z)/2 on [−1, 1] at p = 1, where P is on ±1 with mean g = 0.75/√n: a new P for each n.

    The wrong pick costs g, and is made when the sample mean is negative.
    """
    from scipy.special import bdtr

    if not 0 <= radius <= 0.5:
        raise ValueError("The near tie needs a radius from 0 to 0.5, so that neither risk reaches 1.")
    sizes = np.array(NEAR_TIE_SIZES)
    leans = NEAR_TIE_LEAN / np.sqrt(sizes)
    pair, runs = [hypothesis("(1 + z)/2"), hypothesis("(1 - z)/2")], []
    for index, (n, lean) in enumerate(zip(sizes, leans, strict=True)):
        progress(index / sizes.size)
        law = ([-1, 1], [1 - lean, 1 + lean])
        runs.append(convergence(pair, law, radius, 1, (-1, 1), [n], repeats, seed * sizes.size + index))
    return NearTie(
        sizes,
        np.concatenate([run.excess for run in runs]),
        np.concatenate([run.deviation for run in runs]),
        leans * bdtr(sizes // 2, sizes, (1 + leans) / 2),
    )
