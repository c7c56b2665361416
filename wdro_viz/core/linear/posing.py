"""From the arguments of the public functions to a checked problem, and the models that may solve it."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.inputs import bounded_array, matched_to, read_sample
from wdro_viz.core.losses import SUPPORTED, find_loss
from wdro_viz.core.losses.base import LinearLoss
from wdro_viz.core.problem import AmbiguitySet, Problem
from wdro_viz.core.types import Array

NORMS = (1.0, 2.0, math.inf)


class LinearModel(NamedTuple):
    """x ↦ w·x + b."""

    coef: Array
    intercept: float

    def __call__(self, X: Array) -> Array:
        return X @ self.coef + self.intercept

    def times(self, factor: float) -> "LinearModel":
        return LinearModel(self.coef * factor, float(self.intercept * factor))


class ModelClass(NamedTuple):
    """The models that a fit chooses from."""

    has_intercept: bool = True
    ramp_width: float | None = None  # 1/‖w‖_* for a loss that holds it; None for the default


def loss_of(problem: Problem) -> LinearLoss:
    return SUPPORTED[str(problem.loss)]


def scores_of(problem: Problem, model: LinearModel) -> Array:
    """What the loss is applied to: margins y(w·x + b), or residuals y − (w·x + b)."""
    X, _, y = problem.sample
    return y * model(X) if loss_of(problem).classifies else y - model(X)


def nominal_risk(problem: Problem, model: LinearModel) -> float:
    return float(problem.sample.probabilities @ loss_of(problem).function(scores_of(problem, model)))


def mean_label(problem: Problem) -> float:
    """Exactly 0 for balanced classes of equal weights."""
    return float(problem.sample.weights @ np.asarray(problem.sample.labels) / problem.sample.weights.sum())


def without_weightless_rows(problem: Problem) -> Problem:
    has_weight = problem.sample.probabilities > 0
    return problem if has_weight.all() else replace(problem, sample=problem.sample.take(has_weight))


def _listed(values: tuple[float, ...]) -> str:
    return ", ".join(f"{value:g}" for value in values)


def read_loss(name: Any) -> LinearLoss:
    loss = find_loss(name) if isinstance(name, str) else None
    if not isinstance(loss, LinearLoss):
        raise ValueError(f"Linear models have no loss {name!r}. Choose one of: {', '.join(SUPPORTED)}.")
    return loss


def read_radii(radii: Any) -> list[float]:
    return [checks.magnitude("radius", checks.radius(radius)) for radius in checks.vector("radii", radii)]


def _read_ball(loss: LinearLoss, radius: Any, order: Any, norm: Any, label_cost: Any) -> AmbiguitySet:
    radius = checks.magnitude("radius", checks.radius(radius))
    order = loss.default_order if order is None else checks.order(order)
    if order not in loss.orders:
        raise ValueError(
            f"With the {loss.noun}, linear models take the orders {_listed(loss.orders)}, not {order:g}."
        )
    norm = checks.number("norm", norm)
    if norm not in NORMS:
        raise ValueError(f"The ground norm must be one of {_listed(NORMS)}, not {norm:g}.")
    label_cost = checks.number("label_cost", label_cost)
    if label_cost <= 0:
        raise ValueError(f"label_cost is {label_cost:g}, but must be positive. Use inf to freeze the labels.")
    if label_cost < math.inf and order not in loss.label_cost_orders:
        where = (
            f"only at order {_listed(loss.label_cost_orders)}" if loss.label_cost_orders else "at no order"
        )
        raise ValueError(
            f"The {loss.noun} supports a finite label_cost {where}. Use inf to freeze the labels."
        )
    if label_cost < math.inf:
        checks.magnitude("label_cost", label_cost)
    return AmbiguitySet(radius, order, norm=norm, label_cost=label_cost)


def pose(
    X: Any,
    y: Any,
    loss: Any,
    radius: Any,
    order: Any = None,
    norm: Any = 2,
    label_cost: Any = math.inf,
    weights: Any = None,
    **given: Any,
) -> Problem:
    """`given` is what `read_sample` is told of a model that the user supplies."""
    entry = read_loss(loss)
    ball = _read_ball(entry, radius, order, norm, label_cost)
    sample, names = read_sample(X, y, entry.classifies, weights, **given)
    return Problem(entry.key, sample, ball, names)


def read_model(X: Any, coef: Any, intercept: Any) -> LinearModel:
    offset = checks.vector("intercept", intercept)
    if offset.size != 1:
        raise ValueError(f"intercept has {offset.size} entries. Give one number.")
    checks.magnitude("intercept", max(abs(offset.item()), 1.0))
    return LinearModel(bounded_array("coef", checks.vector("coef", matched_to(X, coef))), offset.item())


def read_model_class(fit_intercept: Any, ramp_width: Any) -> ModelClass:
    if fit_intercept not in (True, False):
        raise ValueError(f"fit_intercept must be True or False, not {fit_intercept!r}.")
    width = None if ramp_width is None else checks.number("ramp_width", ramp_width)
    if width is not None and width <= 0:
        raise ValueError(
            f"ramp_width is {width:g}, but must be a positive distance. Leave it out for a default."
        )
    return ModelClass(bool(fit_intercept), width and checks.magnitude("ramp_width", width))
