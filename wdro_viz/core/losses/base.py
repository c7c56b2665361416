"""What a loss must define to be used on the line, and what more it needs for linear models."""

import inspect
import math
from abc import ABC, abstractmethod
from typing import Any, Literal

import numpy as np

from wdro_viz.core.convex.terms import Objective
from wdro_viz.core.losses.scores import ScorePlan, Scores, ScoreShift
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.types import Array

ORDERS = (1.0, 2.0, math.inf)
TIE = 1e-7  # a fitted model sits on a tie, such as a margin of 1, only to the solver's accuracy


class Loss(ABC):
    """A loss ℓ of one number. That is all that the pages on the line need.

    A margin loss learns a threshold from labelled points, f_θ(x, y) = ℓ(y(x − θ)), and never rises with the margin.
    A residual loss learns a location, f_θ(z) = ℓ(z − θ).
    """

    key: str  # its name in links and in Python, which never changes
    name: str
    kind: Literal["margin", "residual"]
    formula: str  # plain text in the margin m or the residual r
    story: str
    quantity: str = ""  # what z stands for in the story
    reading: str = ""  # and what the loss stands for
    breakpoints: tuple[float, ...] = ()  # jumps and kinks
    turning_points: tuple[float, ...] = ()  # one in each peak or well; between all these the loss is monotone

    def __init__(self) -> None:
        declared = {name for kind in type(self).__mro__ for name in inspect.get_annotations(kind)}
        if missing := sorted(name for name in declared if not hasattr(self, name)):
            raise TypeError(f"The loss {type(self).__name__} must define {', '.join(missing)}.")

    @abstractmethod
    def function(self, scores: Array) -> Array:
        """ℓ ≥ 0 at each entry. At a jump it takes the higher value, as the theorems assume."""

    @property
    def classifies(self) -> bool:
        return self.kind == "margin"

    @property
    def noun(self) -> str:
        """Its name within a sentence."""
        return f"{self.name.partition(' (')[0].lower()} loss"

    def __repr__(self) -> str:
        return f"<{self.noun}: {self.formula}>"


class LinearLoss(Loss):
    """A loss that knows its worst case for a linear model."""

    convex: bool
    orders: tuple[float, ...] = ORDERS
    default_order = 1.0
    label_cost_orders: tuple[float, ...] = ()  # the orders at which label_cost may be finite
    lipschitz: float  # the steepest slope, or inf
    penalty_orders: tuple[float, ...] = ()  # where, with frozen labels, the worst-case risk is `penalised`
    is_scale_free = False  # whether the length of (w, b) makes no difference
    is_likelihood = False  # whether exp(−ℓ(m)) is the chance of the true label

    @abstractmethod
    def attack(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        """The worst case, given that ‖w‖_* > 0 or that labels can change."""

    @property
    def rising_sides(self) -> tuple[float, ...]:
        """The signs of the changes in a score that can raise the loss."""
        return (-1.0,) if self.classifies else (1.0, -1.0)

    @property
    def steepest_sides(self) -> tuple[float, ...]:
        """Those of `rising_sides` on which the slope tends to `lipschitz`."""
        return self.rising_sides

    @property
    def holds_width(self) -> bool:
        """Whether a fit holds ‖w‖_* fixed, as it must if steepening would only turn this into the 0-1 loss."""
        return not (self.convex or self.is_scale_free)

    def has_infinite_risk(self, order: float) -> bool:
        """Whether any budget makes the risk of a model with w ≠ 0 infinite."""
        return self.convex and self.lipschitz == math.inf and order == 1

    def penalised(self, nominal_risk: Any, reach: Any) -> Any:
        """The empirical risk with a penalty on reach = ϱ‖w‖_*."""
        return nominal_risk + self.lipschitz * reach

    @property
    def penalised_formula(self) -> str:
        """`penalised` in plain text, with {} for the reach."""
        return "E ℓ + " + f"{self.lipschitz:g} " * (self.lipschitz != 1) + "{}"

    def _attack_at_order_infinity(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        """For a loss with no peak: each point that can raise its loss goes the whole radius."""
        losses, shifts = self.function(scores.values), np.zeros(1)
        for side in self.rising_sides:
            shift = side * ball.radius * scores.dual_norm
            moved = self.function(scores.values + shift)
            losses, shifts = np.maximum(losses, moved), np.where(moved > losses, shift, shifts)
        return ScorePlan(scores.mean(losses), 0.0, [ScoreShift(1.0, shifts)])


class ConvexLoss(LinearLoss):
    """A loss that is fitted by a convex program.

    The attacks at p = 1 and ∞ follow from convexity. For p = 2, add it to `orders` and extend `attack`. For a
    label cost, add p = 1 to `label_cost_orders`; a margin loss's `objective` must then price the flips.
    """

    convex = True
    orders: tuple[float, ...] = (1.0, math.inf)
    penalty_orders: tuple[float, ...] = (1.0,)

    @abstractmethod
    def objective(self, ball: AmbiguitySet, unit: float) -> Objective:
        """The worst-case risk in terms of scores that are measured in `unit`, which is 1 for a margin."""

    @abstractmethod
    def steepest_side(self, scores: Array) -> Array:
        """For each score, +1 or −1 if from there on the loss rises at the slope `lipschitz`, and else 0."""

    def slope(self, scores: Array) -> Array:
        """ℓ′, by a central difference. At a kink it lies between the two slopes."""
        exact = scores.astype(float)
        return (self.function(exact + 1e-6) - self.function(exact - 1e-6)) / 2e-6

    @property
    def zero_from(self) -> float:
        """For a margin loss: the least margin at which it is 0, or inf if there is none."""
        places = np.array([*self.breakpoints, *self.turning_points])
        return float(places[self.function(places) <= 1e-15].min(initial=math.inf))

    def bends_at(self, scores: Array, tolerance: float) -> Array:
        """Where the loss curves or kinks. A plain fit is unique if the rows there fix every weight."""
        return np.ones(scores.size, dtype=bool)

    def best_constant(self, y: Array, mean: float) -> tuple[float, Array] | None:
        """For a smooth loss: the best intercept for this `mean` of y, and each row's slope against the prediction.

        It is a short cut, except that a loss whose `lipschitz` is inf must define it.
        """
        return None

    def attack(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        return {1.0: self._attack_at_order_one, math.inf: self._attack_at_order_infinity}[ball.order](
            scores, ball
        )

    def _attack_at_order_one(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        """Flip the labels that pay more than moving does. Each unit of budget that is left gains the top slope."""
        values, losses, budget = scores.values, self.function(scores.values), ball.radius
        rate = scores.dual_norm if self.classifies else max(scores.dual_norm, 1 / ball.label_cost)
        risk, multiplier = scores.mean(losses), self.lipschitz * rate
        groups = [(np.ones(values.size), self.steepest_side(values), False)]
        if self.classifies and ball.label_cost < math.inf:
            gains, ranking = self.function(-values) - losses, np.argsort(-values, kind="stable")
            cumulative = np.append(0.0, scores.weights[ranking].cumsum())
            worthwhile = cumulative[np.count_nonzero(gains > multiplier * ball.label_cost * (1 - TIE))]
            affordable = scores.total_weight * budget / ball.label_cost
            flipped = scores.shares(ranking, min(worthwhile, affordable))
            if affordable < worthwhile:
                marginal = ranking[cumulative.searchsorted(affordable, side="right") - 1]
                multiplier = max(multiplier, gains[marginal] / ball.label_cost)
            risk += scores.mean(flipped * gains)
            budget = max(affordable - worthwhile, 0.0) * ball.label_cost / scores.total_weight
            groups = [(1 - flipped, groups[0][1], False), (flipped, self.steepest_side(-values), True)]

        # All the mass where the loss is steepest shares the move. If there is none, a sliver leaves for infinity.
        gain = budget * rate * self.lipschitz
        mass = sum(scores.mean(shares * np.abs(sides)) for shares, sides, _ in groups)
        shift = budget * rate / mass if mass else 0.0
        moves = [ScoreShift(shares, shift * sides, flips) for shares, sides, flips in groups]
        plan = ScorePlan(risk + gain, multiplier, moves, shifts_labels=rate > scores.dual_norm)
        return plan._replace(escape_budget=budget, escape_risk=gain) if gain and not mass else plan
