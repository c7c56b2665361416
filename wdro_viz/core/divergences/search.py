"""The search for λ that all divergence balls share."""

import math
from functools import cache
from typing import Protocol

import numpy as np

from wdro_viz.core.types import Array, Function, Progress, in_turn

_LOG_LIMIT = 690.0  # of λ, either way
_SECANT_STEPS = 8  # after these, every other step bisects
MAX_STEPS = 160
_FEW_VALUES = 8


class Divergence(Protocol):
    """See `divergences.DivergenceBall`."""

    @property
    def generator(self) -> Function: ...

    def tilt(self, losses: Array, weights: Array, multipliers: Array) -> tuple[Array, Array]: ...


def row_means(weights: Array, values: Array) -> Array:
    return np.einsum("ij,ij->i", weights, values)


class TiltSearch:
    """For each row of weights, the λ whose best response spends the radius, by secants on log–log axes.

    Every λ tried gives a ceiling. Mixing the last laws under and over budget gives a floor.
    """

    def __init__(self, ball: Divergence, losses: Array, weights: Array, radius: float) -> None:
        self.ball, self.weights, self.radius = ball, weights, radius
        # Points of equal loss share one q/w, so they are pooled. That leaves two for a 0-1 loss.
        ranks = (-losses).argsort()
        is_first = np.append(True, np.diff(losses[ranks]) < 0)
        self.pools = np.empty_like(ranks)
        self.pools[ranks] = is_first.cumsum() - 1
        self.values, self.ranks, self.firsts = losses[ranks][is_first], ranks, is_first.nonzero()[0]

        rows = np.arange(len(weights))
        weights = self._pooled(rows)
        held = weights > 0
        highest = held.argmax(axis=1)
        self.tops, share = self.values[highest], weights[rows, highest]
        self.spans = self.tops - self.values[::-1][held[:, ::-1].argmax(axis=1)]
        losses = self._scaled(rows)
        mean = row_means(weights, losses)
        with np.errstate(all="ignore"):
            saturation = share * ball.generator(1 / share) + (1 - share) * ball.generator(np.zeros(1))
            saturation[np.isnan(saturation)] = np.inf
            # Near w every divergence is a quadratic, which gives the first λ.
            curvature = ball.generator(1 + np.array([-1e-4, 1e-4])).sum() / 1e-8
            variance = row_means(weights, (losses - mean[:, None]) ** 2)
            self.trial = (np.log(variance / (2 * curvature)) - np.log(radius)) / 2
        saturated = (radius >= saturation) | (self.spans == 0)
        self.open = ~saturated & (radius > 0)
        self.trial = self.trial.clip(-_LOG_LIMIT, _LOG_LIMIT)
        self.multipliers, self.steps = np.zeros(rows.size), np.zeros(rows.size, dtype=int)
        self.bracket = np.outer([-_LOG_LIMIT, _LOG_LIMIT], np.ones(rows.size))
        self.previous = np.full((2, rows.size), np.nan)  # log λ and log(spent / radius)
        self.under = np.stack([np.zeros(rows.size), mean])  # divergence and risk
        self.over = np.stack([saturation, np.zeros(rows.size)])
        self.lower = self.tops + self.spans * np.where(saturated, 0.0, mean)
        self.ceilings = np.where(self.open, self.tops, self.lower)
        self.upper = self.ceilings.copy()
        self.tighten(rows, effort=1)

    def _pooled(self, rows: Array) -> Array:
        """Made afresh for each step: a copy kept for each of many hypotheses would fill the memory."""
        if self.values.size <= _FEW_VALUES:
            return self.weights[rows] @ (self.pools[:, None] == np.arange(self.values.size))
        ranked = self.weights[rows].take(self.ranks, axis=1)
        return ranked if self.firsts.size == self.ranks.size else np.add.reduceat(ranked, self.firsts, axis=1)

    def _scaled(self, rows: Array) -> Array:
        spans = self.spans[rows, None]
        return (self.values - self.tops[rows, None]).clip(-spans, 0) / np.where(spans > 0, spans, 1)

    def response(self, multiplier: float) -> tuple[float, Array]:
        """The first row's η and each point's q/w at this λ, in the loss's own units."""
        first = np.zeros(1, dtype=int)
        losses, weights = self._scaled(first), self._pooled(first)
        top, span = float(self.tops[0]), float(self.spans[0])
        if multiplier == math.inf or not span:
            return top + span * float(row_means(weights, losses)[0]), np.ones(self.pools.size)
        if multiplier == 0:
            return top, ((self.values == top) / weights[0, self.values == top])[self.pools]
        scaled = min(max(multiplier / span, math.exp(-_LOG_LIMIT)), math.exp(_LOG_LIMIT))
        with np.errstate(all="ignore"):
            level, ratios = self.ball.tilt(losses, weights, np.array([[scaled]]))
        return top + span * level.item(), ratios[0, self.pools]

    def tighten(self, rows: Array, effort: int) -> None:
        # Convergence is so quick that a caller with many rows should look again after two steps.
        for _ in range(effort if rows.size == 1 else min(effort, 2)):
            if not (rows := rows[self.open[rows]]).size:
                return
            with np.errstate(all="ignore"):
                self._step(rows)

    def _step(self, rows: Array) -> None:
        losses, weights, radius = self._scaled(rows), self._pooled(rows), self.radius
        self.multipliers[rows] = multipliers = np.exp(self.trial[rows])
        _, ratios = self.ball.tilt(losses, weights, multipliers[:, None])
        spent = np.nan_to_num(row_means(weights, self.ball.generator(ratios)), nan=np.inf, posinf=np.inf)
        found = np.stack([spent, row_means(weights * ratios, losses)])
        fits = spent <= radius
        self.under[:, rows[fits]], self.over[:, rows[~fits]] = found[:, fits], found[:, ~fits]
        self.bracket[fits.astype(int), rows] = self.trial[rows]

        (least, low), (most, high) = self.under[:, rows], self.over[:, rows]
        floor = low + (high - low) * (radius - least) / (most - least)
        ceiling = np.where(spent < np.inf, found[1] + multipliers * (radius - spent), 0.0)
        # Below this the divergence is rounding error, and so is what it adds to the risk.
        met = np.abs(spent - radius) <= 1e-13 * radius + 1e-15 * math.sqrt(radius) + 1e-30
        floor, ceiling = np.where(met, found[1], floor), np.maximum(ceiling, low)
        self.lower[rows] = np.fmax(self.lower[rows], self.tops[rows] + self.spans[rows] * floor)
        self.ceilings[rows] = np.fmin(self.ceilings[rows], self.tops[rows] + self.spans[rows] * ceiling)
        self.steps[rows] += 1
        self.open[rows] = ~met & (np.ptp(self.bracket[:, rows], axis=0) > 2e-13)
        self.upper = np.where(self.open, np.maximum(self.ceilings, self.lower), self.lower)
        self._aim(rows, np.log(spent / radius))

    def _aim(self, rows: Array, excess: Array) -> None:
        here, steps, (low, high) = self.trial[rows], self.steps[rows], self.bracket[:, rows]
        before, excess_before = self.previous[:, rows]
        slope = np.where(steps > 1, (excess - excess_before) / (here - before), -2.0)
        secant = here + (excess / np.abs(slope)).clip(-2.0 * steps, 2.0 * steps)
        trusted = (low < secant) & (secant < high) & ((steps < _SECANT_STEPS) | (steps % 2 == 0))
        self.previous[:, rows] = here, excess
        self.trial[rows] = np.where(trusted, secant, (low + high) / 2)


class TiltSearches:
    """The `RiskBounds` of a class, whose losses have a row a member. Each starts when it is first asked for."""

    def __init__(self, ball: Divergence, losses: Array, weights: Array, radius: float) -> None:
        self._search = cache(lambda member: TiltSearch(ball, losses[member], weights, radius))
        self.lower = losses @ weights.T
        self.upper = np.full(self.lower.shape, np.inf)

    def tighten(self, is_open: Array, effort: int, progress: Progress) -> None:
        for member, _ in in_turn(np.flatnonzero(is_open.any(axis=1)).tolist(), progress):
            search = self._search(member)
            if self.upper[member, 0] < np.inf:
                search.tighten(np.flatnonzero(is_open[member]), effort)
            self.lower[member], self.upper[member] = search.lower, search.upper
