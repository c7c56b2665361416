"""The search for every point's best move in the plane, by turns with the search for the price.

The price is set among the moves found so far. Climbers then look for better ones at that price, starting from
wherever the survey leaves room for one. It ends when the price holds still and no climber can rise.
"""

import math
from collections.abc import Callable

import numpy as np

from wdro_viz.core.metric import Metric
from wdro_viz.core.plan import FREE, BestMoves, TransportPlan, local_scale, optimal_plan
from wdro_viz.core.plane.climbing import Climbers
from wdro_viz.core.plane.frontier import Frontier
from wdro_viz.core.plane.moves import Moves, Sources, Toll, joined, spiral
from wdro_viz.core.plane.survey import FINE_NODES, Surveys
from wdro_viz.core.types import Array

TOLERANCE = 4e-6  # of what the adversary gains

_MAX_STAGES = 60
_STEPS = 4  # of the climbers, between two prices
_MOST_STARTS = 6  # for each point, at one price
_PROBES = 16
_BATCH = 256
_OPENING_PRICES = np.geomspace(1e-5, 1, 10)  # as shares of the loss's range
_TOWERING = 1e4  # times the surveyed range
_HAIR = 1e-6  # of the grid's spacing


class Search(Sources):
    """Points with the moves found for them so far, among which they are `Movable`."""

    def __init__(self, surveys: Surveys, positions: Array, labels: Array, metric: Metric) -> None:
        super().__init__(surveys.hypothesis, surveys.box, positions, labels)
        self._metric, self._reach = metric, 1.5 * surveys.spacing
        self._classes = [(surveys.of(label), np.flatnonzero(labels == label)) for label in np.unique(labels)]
        ends = np.concatenate([self.losses, *(survey.bounds for survey, _ in self._classes)])
        self._lowest, self._surveyed = float(ends.min()), float(np.ptp(ends))
        self.scale = self._surveyed or 1.0
        self.local_scale = local_scale(self.scale, self.losses)
        self._noise = surveys.precision * (np.abs(self.losses).max() + self.local_scale)
        self._frontier = Frontier(Moves(np.arange(labels.size), positions, 0 * self.losses), 0 * self.losses)
        self._probes, self._started = self._probe(), np.empty(0, dtype=int)
        self.is_settled = False

    @property
    def peaks(self) -> Array:
        return self.losses + self._frontier.best_moves(np.zeros(1)).gains[0]

    def best_moves(self, prices: Array, _metric: Metric) -> BestMoves:
        return self._frontier.best_moves(prices)

    def within_budget(self, weights: Array) -> TransportPlan:
        self._open(self.scale * _OPENING_PRICES)
        return self._climb(lambda near: optimal_plan(self, weights, self._metric, near), weights)

    def at_price(self, price: float) -> TransportPlan:
        """Each point's best move when the budget is not rationed."""
        prices = np.array([max(price, FREE * self.local_scale)])
        self._open(prices)
        weights = np.full(self.losses.size, 1 / self.losses.size)
        return self._climb(
            lambda _: TransportPlan(self._frontier.best_moves(prices).targets[0], price), weights
        )

    def _climb(self, replan: Callable[[float], TransportPlan], weights: Array) -> TransportPlan:
        """`replan` is told the last price, or 0."""
        nowhere = self._probes.take(np.arange(0))
        climbers = Climbers.at(nowhere, nowhere.gains, self._reach, nowhere.gains)
        started_at, plan = math.inf, replan(0.0)
        for stage in range(_MAX_STAGES):
            toll = Toll(max(plan.price, FREE * self.local_scale), self._metric, self.scale)
            _, (gains,), (costs,) = self._frontier.best_moves(np.array([toll.price]))
            surpluses = gains - toll.price * costs
            gained = weights @ gains if plan.ceiling is None else plan.ceiling - weights @ self.losses
            # λ* is an average over the points, so few points must each be found more closely.
            tolerance = TOLERANCE * min(1, weights.size / 200) * gained + self._noise
            climbers.reprice(toll)
            active = climbers.unfinished(surpluses, tolerance, self.diameter)
            if abs(started_at / toll.price - 1) > (0.2 if active.size else 0.003):
                fresh, started_at = self._start(toll, surpluses + tolerance), toll.price
                fresh.reprice(toll)
                climbers = Climbers(
                    *(np.concatenate(pair, axis=-1) for pair in zip(climbers, fresh, strict=True))
                )
                active = climbers.unfinished(surpluses, tolerance, self.diameter)
            if not active.size:
                self.is_settled = True
                return plan
            stepped = active
            for turn in range(_STEPS * stage, _STEPS * (stage + 1)):
                moved = climbers.take(active).step(self, toll, turn)
                climbers.best[..., active], climbers.ellipses[:, active] = moved.best, moved.ellipses
                if not (active := active[moved.unfinished(surpluses, tolerance, self.diameter)]).size:
                    break
            self._offer(climbers.take(stepped).moves)
            plan = replan(plan.price)
        return plan

    def _offer(self, *moves: Moves) -> None:
        new = joined(*moves)
        every = joined(self._frontier.moves, new.take(np.flatnonzero(new.gains > 0)))
        reached = every.gains + self.losses[every.points]
        if (top := float(reached.max()) - self._lowest) > self.scale:
            self.scale, self.local_scale = top, local_scale(top, self.losses)
            if top > _TOWERING * self._surveyed:
                self._refuse_a_pole(every.points[[reached.argmax()]], every.targets[reached.argmax()], top)
        costs = Toll(1.0, self._metric, self.scale)(self.lengths(every))
        allowed = np.flatnonzero(costs < math.inf)
        self._frontier = Frontier(every.take(allowed), costs[allowed])

    def _refuse_a_pole(self, points: Array, place: Array, height: float) -> None:
        """A narrow peak is flat on top. Round a pole, the loss falls by half within a hair's breadth on every side."""
        across, up = place[:, None] + _HAIR * self._reach[:, None] * spiral(np.ones(5))
        _, _, gains, _ = self.assess(points, across[:, None], up[:, None])
        if (gains + self.losses[points] - self._lowest).max() < height / 2:
            raise self.hypothesis.refusal(place.round(4), "unbounded")

    def _probe(self) -> Moves:
        """A spiral round each point, for moves that are too short for the grid to show."""
        points, longest = np.arange(self.losses.size), self._reach.max()
        offsets = spiral(np.geomspace(min(longest, self._metric.unit) / 20, longest, _PROBES))
        offsets = offsets.clip(-self._reach[:, None], self._reach[:, None])
        if self._metric.order == math.inf:  # round numbers can leave a set just one place within reach
            offsets = np.hstack([offsets, self._metric.unit * np.eye(2), -self._metric.unit * np.eye(2)])
        across, up = offsets[..., None]
        probes = Moves.of(points, *self.assess(points, self.x + across, self.y + up)[:3])
        return probes.take(np.flatnonzero(probes.gains > 0))

    def _open(self, prices: Array) -> None:
        """First moves: the probes, and the best of a coarse grid at each of these prices."""
        moves = [self._probes]
        for survey, members in self._classes:
            places, losses = survey.opening()
            for points in np.array_split(members, math.ceil(members.size / _BATCH)):
                costs = Toll(1.0, self._metric, self.scale)(self.distances(points[:, None], *places.T))
                for price in prices:
                    best = (losses - price * costs).argmax(axis=1)
                    moves.append(Moves(points, places[best], losses[best] - self.losses[points]))
        self._offer(*moves)

    def _start(self, toll: Toll, to_beat: Array) -> Climbers:
        """Climbers at each point's best few peaks of the grid and at its best probe, unless one has been there."""
        probes = self._best(self._probes, toll, 1)
        # A probe that is well out, and would pay at twice the distance, is on a slope that the grid shows.
        lengths = self.lengths(probes)
        probes = probes.take(
            np.flatnonzero((lengths < self._reach.max() / 2) | (probes.gains < toll(2 * lengths)))
        )
        starts, leeways = [probes], [np.full(probes.points.size, np.inf)]
        for survey, members in self._classes:
            starts.append(self._best(survey.peaks(self, members, to_beat, toll), toll, _MOST_STARTS))
            leeways.append(survey.leeway(starts[-1].targets))
        every = joined(*starts)

        across, up = np.rint((every.targets - np.min(self.box, axis=1)) / self._reach).astype(int).T
        is_probe = np.arange(across.size) < probes.points.size
        squares, rows = np.unique(
            ((2 * every.points + is_probe) * FINE_NODES + across) * FINE_NODES + up, return_index=True
        )
        is_new = ~np.isin(squares, self._started)
        self._started, fresh = np.append(self._started, squares[is_new]), every.take(rows[is_new])
        return Climbers.at(fresh, self.lengths(fresh), self._reach, np.concatenate(leeways)[rows[is_new]])

    def _best(self, moves: Moves, toll: Toll, count: int) -> Moves:
        ranked = moves.ranked(-toll.merit(moves.gains, self.lengths(moves)))
        points = moves.points[ranked]
        return moves.take(ranked[np.arange(points.size) - points.searchsorted(points) < count])
