"""Many robust portfolios at once, by a simplex method that follows each sample down a list of radii.

The unknowns are the weights x, the value at risk τ and a cap t on the weights. The objective is linear, plus a hinge
for each row of returns. A bound on a weight is a hinge of infinite slope. A vertex is a set of hinges held at their
corners, and each pivot lets one go and walks downhill past as many others as pays.
"""

from typing import NamedTuple

import numpy as np

from wdro_viz.core.draws import Draws
from wdro_viz.core.types import Array, Progress

_TOLERANCE = 1e-10  # of a multiplier, with returns of size 1
_JITTER = 1e-11  # parts rows that tie, so that no pivot stands still
_REFRESH = 40  # pivots between fresh inverses
_FEW_ASSETS = 40  # up to here, holding them all is as good a start as any


class Optima(NamedTuple):
    weights: Array  # (samples, penalties, assets)
    floors: Array  # (samples, penalties): no portfolio's objective is lower


def _pick(table: Array, columns: Array) -> Array:
    return table[np.arange(len(table)), columns]


def tail_shares(rows: int, tail: float) -> Array:
    """Each row's weight in the CVaR, from the worst row to the best."""
    return np.clip(tail * rows - np.arange(rows), 0, 1) / (tail * rows)


def _first_holdings(returns: Array, penalty: float, tail_weight: float, tail: float) -> Array:
    """Which assets of one sample do well in equal shares. Each wrong guess costs a few pivots."""
    n, m = returns.shape
    shares = (1 - tail_weight) / n + tail_weight * tail_shares(n, tail)
    weights, costs, counts = np.full(m, 1 / m), np.zeros(m), np.arange(1, m + 1)
    # The adversary and the investor take turns, and each answers a running average of the other's moves.
    for turn in range(m // 3):
        costs -= (costs + shares @ returns[(returns @ weights).argsort()]) * 2 / (turn + 2)
        cheapest = costs.argsort()
        count = ((costs[cheapest].cumsum() + penalty) / counts).argmin() + 1
        weights *= 1 - (rate := 2 / (turn + 3))
        weights[cheapest[:count]] += rate / count
    favourites = (-weights).argsort()
    risks = (penalty - shares @ np.sort(returns[:, favourites].cumsum(axis=1), axis=0)) / counts
    return favourites.argsort() <= risks.argmin()


class _Vertices:
    """One vertex for each sample, which starts with equal shares of the assets `held`.

    Slot 0 of a basis holds Σx = 1 for good.
    """

    def __init__(self, returns: Array, held: Array, tail_weight: float, tail: float) -> None:
        count, n, m = returns.shape
        self.n, self.m = n, m
        self.samples, self.stage = np.arange(count), np.zeros(count, dtype=int)
        self.hinges = np.zeros((count, n + 2 * m + 1, m + 2))
        self.hinges[:, :n, :m], self.hinges[:, :n, m] = -returns, -1
        self.hinges[:, n:-1, :m], self.hinges[:, n + m : -1, -1] = np.vstack([-np.eye(m), np.eye(m)]), -1
        self.hinges[:, -1, :m] = 1
        self.corners = np.concatenate([_JITTER * Draws(0).random(n), np.zeros(2 * m), [1.0]])
        self.slopes = np.append(np.full(n, tail_weight / (tail * n)), np.full(2 * m + 1, np.inf))
        self.costs = np.column_stack(
            [-(1 - tail_weight) * returns.mean(axis=1), np.full(count, tail_weight), np.zeros(count)]
        )

        gains = (returns @ (held / held.sum(axis=1, keepdims=True))[..., None])[..., 0]
        ranks, worst = (gains + self.corners[:n]).argsort(axis=1), min(int(tail * n), n - 1)
        self.is_above = np.zeros(self.hinges.shape[:2], dtype=bool)
        np.put_along_axis(self.is_above, ranks[:, :worst], True, axis=1)
        self.basis = np.column_stack(
            [np.full(count, n + 2 * m), ranks[:, worst], n + np.arange(m) + m * held]
        )
        self.refresh()

    def refresh(self) -> None:
        self.inverse = np.linalg.inv(np.take_along_axis(self.hinges, self.basis[..., None], axis=1))
        self.heights = (self.hinges @ (self.inverse @ self.corners[self.basis, None]))[..., 0] - self.corners

    def keep(self, rows: Array) -> None:
        for name in ("samples", "stage", "hinges", "costs", "is_above", "basis", "inverse", "heights"):
            setattr(self, name, getattr(self, name)[rows])

    def gradient(self) -> Array:
        """Of all but the penalty and the hinges in the basis."""
        return (
            self.costs
            + self.slopes[0]
            * (self.is_above[:, None, : self.n].astype(float) @ self.hinges[:, : self.n])[:, 0]
        )

    def pivot(self, multipliers: Array, excess: Array, is_moving: Array) -> None:
        """Let go the hinge whose multiplier is furthest out of range, for the length of its edge."""
        rows = np.arange(len(excess))
        slot = (
            excess * (excess > _TOLERANCE) / np.sqrt(np.einsum("bij,bij->bj", self.inverse, self.inverse))
        ).argmax(axis=1)
        edge, goes_up = self.inverse[rows, :, slot], multipliers[rows, slot] > 0
        way = edge * np.where(goes_up, 1, -1)[:, None]
        weights, cap = way[:, : self.m], way[:, -1:]
        rates = np.hstack(
            [(self.hinges[:, : self.n] @ way[..., None])[..., 0], -weights, weights - cap, 0 * cap]
        )
        self.is_above[rows, self.basis[rows, slot]] = goes_up & is_moving
        closing = np.where(self.is_above, -rates, rates)
        is_closing = closing > 1e-11 * np.abs(edge).max(axis=1, keepdims=True)
        steps = np.divide(np.abs(self.heights), closing, out=np.full(rates.shape, np.inf), where=is_closing)

        few = min(4 + self.n // 30, steps.shape[1] - 1)
        nearest = steps.argpartition(few, axis=1)[:, :few]
        nearest = nearest[rows[:, None], steps[rows[:, None], nearest].argsort(axis=1)]
        is_ahead = is_closing[rows[:, None], nearest]
        rises = (self.slopes[nearest] * np.where(is_ahead, closing[rows[:, None], nearest], 1)).cumsum(axis=1)
        passed = np.minimum((rises < excess[rows, slot, None]).sum(axis=1), is_ahead.sum(axis=1) - 1)
        is_moving = is_moving & (passed >= 0)
        entering = np.where(is_moving, _pick(nearest, passed), self.basis[rows, slot])
        self.is_above[rows[:, None], nearest] ^= (np.arange(few) < passed[:, None]) & is_moving[:, None]
        self.is_above[rows, entering] = False
        self.heights += np.where(is_moving, steps[rows, entering], 0)[:, None] * rates

        self.basis[rows, slot] = entering
        change = (self.hinges[rows, entering][:, None] @ self.inverse)[:, 0]
        scale = change[rows, slot]
        change[rows, slot] -= 1
        self.inverse -= np.einsum("bi,bj->bij", edge, change / scale[:, None])


def minimise(returns: Array, penalties: Array, tail_weight: float, tail: float, progress: Progress) -> Optima:
    """Minimise (1 − tail_weight)·mean + tail_weight·CVaR + penalty·max x, for each sample's falling penalties.

    `returns` has shape (samples, rows, assets), and entries of about size 1.
    """
    (count, n, m), stages = returns.shape, penalties.shape[1]
    held = np.ones((count, m), dtype=bool)
    if m > _FEW_ASSETS:
        for sample in range(count):
            held[sample] = _first_holdings(returns[sample], penalties[sample, 0], tail_weight, tail)
    at = _Vertices(returns, held, tail_weight, tail)
    weights, tilts = np.full((count, stages, m), 1 / m), np.zeros((count, stages, m + 2))
    is_solved = np.zeros((count, stages), dtype=bool)
    for turn in range(1, 1000 + 100 * (m + stages)):
        gradient = at.gradient()
        free, highest = -(gradient[:, None] @ at.inverse)[:, 0], at.slopes[at.basis]
        multipliers, excess = np.zeros_like(free), np.zeros_like(free)
        rows = np.flatnonzero(at.stage < stages)
        while rows.size:  # one vertex may be the best at several penalties
            multipliers[rows] = found = (
                free[rows] - penalties[at.samples[rows], at.stage[rows], None] * at.inverse[rows, -1]
            )
            excess[rows, 1:] = np.maximum(-found, found - highest[rows])[:, 1:]
            rows = rows[excess[rows].max(axis=1) <= _TOLERANCE]
            place, basis = (at.samples[rows], at.stage[rows]), at.basis[rows]
            shares = multipliers[rows].clip(0, highest[rows]) * (basis < n)
            tilts[place] = gradient[rows] + (shares[:, None] @ at.hinges[rows[:, None], basis])[:, 0]
            weights[place], is_solved[place] = at.inverse[rows, :m, 0], True
            at.stage[rows] += 1
            rows = rows[at.stage[rows] < stages]
        if not (is_moving := at.stage < stages).any():
            break
        at.pivot(multipliers, excess, is_moving)
        if is_moving.mean() < 0.7:
            at.keep(is_moving)
        if turn % _REFRESH == 0:
            progress(float(is_solved.mean()))
            at.refresh()

    # Any weighting of the tail gives a floor. Under one, the best portfolio shares equally among the cheapest assets.
    counts = np.arange(1, m + 1)
    floors = ((np.sort(tilts[..., :m]).cumsum(axis=2) + penalties[..., None]) / counts).min(axis=2)
    floors -= np.abs(tilts[..., m]) * np.abs(returns).max(axis=(1, 2))[:, None]
    weights = np.where(weights > 1e-12, weights, 0)
    return Optima(weights / weights.sum(axis=2, keepdims=True), np.where(is_solved, floors, -np.inf))
