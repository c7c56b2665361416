"""A worst law found at one θ stays in the ball at any other, where its risk is a floor."""

import math
from functools import cached_property

import numpy as np

from wdro_viz.core.line.family import Family
from wdro_viz.core.metric import Metric
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array


class CarriedAttack:
    """The floors that one attack puts under the worst-case risk at other θ."""

    def __init__(self, attack: WorstCase, family: Family, moves_mass: bool, nudge: float) -> None:
        self.attack, self._family, self._nudge = attack, family, nudge
        self._labels = attack.target_labels if attack.target_labels.min() < 0 else 1
        # Under a convex risk, the attack as it is already gives a tangent.
        self._may_follow = moves_mass and attack.radius and attack.order < math.inf and not family.is_convex

    @cached_property
    def _aims(self) -> Array:
        """Each move's target. Mass that stayed aims where the nearest of its class went, if any did."""
        attack, aims = self.attack, self.attack.targets.copy()
        sources, moved = attack.sources, attack.moved
        if attack.multiplier == 0:  # with budget to spare, it can keep its place under the loss
            return aims
        for label in (-1, 1):
            is_alike = attack.target_labels == label
            went, stayed = np.sort(aims[is_alike & moved]), is_alike & ~moved
            if went.size:
                aims[stayed] = went[((went[1:] + went[:-1]) / 2).searchsorted(sources[stayed])]
        return aims

    def risks(self, thetas: Array) -> Array:
        """For a column of θ, the higher risk of two laws: the attack as it is, and with its aims following θ."""
        attack, values = self.attack, self._family.values
        fixed = values(attack.targets, self._labels, thetas) @ attack.masses
        if not self._may_follow:
            return fixed
        (low, high), sources, aims = attack.support, attack.sources, self._aims
        # A little further, so that rounding leaves no target short of its jump.
        ahead = thetas - attack.hypothesis.theta + np.sign(aims - sources) * self._nudge
        targets = np.minimum(np.maximum(aims + ((low < aims) & (aims < high)) * ahead, low), high)
        at_home = values(sources, self._labels, thetas)
        gains = np.maximum(values(targets, self._labels, thetas) - at_home, 0.0)
        with np.errstate(over="ignore"):
            costs = Metric.of(attack.order, attack.radius, high - low).cost(targets - sources)
            return np.maximum(fixed, at_home @ attack.masses + _most_gain(gains, costs, attack.masses))


def _most_gain(gains: Array, costs: Array, masses: Array) -> Array:
    """What a budget of 1 buys in each row, in order of gain per cost."""
    useful = np.flatnonzero(gains.any(axis=0))
    gains, costs = gains[:, useful], costs[:, useful] + 1e-200
    ranks = (-gains / costs).argsort(axis=1)
    masses = masses[useful][ranks]
    ranks += useful.size * np.arange(len(gains))[:, None]
    costs = costs.take(ranks)
    left_over = np.ones(costs.shape)
    left_over[:, 1:] -= (masses * costs)[:, :-1].cumsum(axis=1)
    return (np.minimum(np.maximum(left_over, 0.0) / costs, masses) * gains.take(ranks)).sum(axis=1)
