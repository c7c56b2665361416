"""A learner's own attack: a list of moves, made in order for as long as the budget lasts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.metric import SMALLEST_UNIT, Metric
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array


@dataclass(frozen=True, eq=False)
class Attempt:
    """Each point sends `shares` of its mass to `targets`. Arrays follow `best.scored.points`."""

    targets: Array
    shares: Array
    spent: float  # as a share of the budget; at p = ∞, the longest move as a share of the radius
    risk: float
    score: float | None  # the risk added, as a share of the most that can be; None if none can


def attempt(best: WorstCase, moves: Sequence[tuple[int, float]]) -> Attempt:
    """Move each (point, target) in turn: whole if the budget allows, else in part, or at p = ∞ part way."""
    scored, weights = best.scored, best.scored.points.weights
    sources = scored.points.positions
    targets, shares, spent = sources.copy(), np.zeros(sources.size), 0.0
    for point, wanted in dict(moves).items() if best.radius > 0 else ():
        if not 0 <= point < sources.size:
            continue
        target = min(max(wanted, best.support[0]), best.support[1])
        if best.order == math.inf:
            if abs(target - sources[point]) > best.radius * (1 + 1e-12):
                target = sources[point] + math.copysign(best.radius, target - sources[point])
            share, spent = 1.0, max(spent, abs(target - sources[point]) / best.radius)
        else:
            with np.errstate(over="ignore"):
                cost = float(
                    weights[point]
                    * Metric(best.order, max(best.radius, SMALLEST_UNIT)).cost(target - sources[point])
                )
            left = 1 - spent if spent < 1 - 1e-12 else 0.0
            share = 1.0 if cost <= left + 1e-12 else left / cost
            spent += share * cost
        if share > 0 and target != sources[point]:
            targets[point], shares[point] = target, share
    added = float((weights * shares) @ (scored.losses_at(targets) - scored.losses))
    most = best.risk - best.nominal_risk
    score = min(added / most, 1.0) if most > 1e-12 * scored.local_scale else None
    return Attempt(targets, shares, spent, best.nominal_risk + added, score)


def snap(best: WorstCase, point: int, wanted: float, aim: float, is_away: bool) -> float:
    """A hand cannot hit a place exactly: land on the nearest jump within `aim`, or back home."""
    points = best.scored.points
    cells = best.scored.traces[points.labels[point]].cells
    places = np.append(cells.left[cells.width == 0], points.positions[point : point + is_away])
    nearest = float(places[np.abs(places - wanted).argmin()])
    return nearest if abs(nearest - wanted) <= aim else wanted
