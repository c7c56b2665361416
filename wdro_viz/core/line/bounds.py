"""Two-sided bounds on many worst-case risks, tightened only where an answer depends on them."""

from typing import Protocol

import numpy as np

from wdro_viz.core.types import Array, Progress

CLEARLY = 1000  # times a tie: a risk so much higher ends a run of ties, as the solvers' noise never would


class RiskBounds(Protocol):
    """Bounds on worst-case risks, with a row a hypothesis and a column for each weighting of the same points."""

    lower: Array
    upper: Array

    def tighten(self, is_open: Array, effort: int, progress: Progress) -> None:
        """Narrow the open bounds in place, each row's first above all. Repeated calls close every gap."""


class ExactRisks:
    """Risks that are already exact."""

    def __init__(self, risks: Array) -> None:
        self.lower = self.upper = risks

    def tighten(self, is_open: Array, effort: int, progress: Progress) -> None:
        """There is no gap to narrow."""


def middle_best(lower: Array, upper: Array, tie: float, places: Array) -> Array:
    """For each column, a row that may be least: by place, the middle of the widest run of such rows."""
    ranks = places.argsort(kind="stable")
    excess, places = (lower - upper.min(axis=0))[ranks], places[ranks, None]
    is_tied = excess <= tie
    chosen, (shared,) = is_tied.argmax(axis=0), (is_tied.sum(axis=0) > 1).nonzero()
    tied, is_between = np.where(is_tied[:, shared], places, np.nan), excess[:, shared] > CLEARLY * tie
    # The first tied place of each row's run: the next one after the last row that ends a run.
    starts = np.maximum.accumulate(is_between * np.arange(ranks.size)[:, None])
    firsts = np.take_along_axis(np.fmin.accumulate(tied[::-1])[::-1], starts, axis=0)
    middles, centre = (firsts + tied) / 2, (firsts[0] + np.fmax.reduce(tied)) / 2
    # Of equally wide runs, the one nearest the centre of them all.
    ends = np.nanargmax(tied - firsts - 1e-6 * np.abs(middles - centre), axis=0)
    chosen[shared] = np.nanargmin(np.abs(tied - middles[ends, np.arange(shared.size)]), axis=0)
    return ranks[chosen]
