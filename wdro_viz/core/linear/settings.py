"""Which losses, orders, norms and label costs go together, and one validated choice of them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.losses import Loss, find_loss
from wdro_viz.core.types import Array

NORMS = (1.0, 2.0, math.inf)
_DUAL_NORMS = {1.0: math.inf, 2.0: 2.0, math.inf: 1.0}

# Squares and products of numbers within this factor of 1 stay inside floating point.
MAX_MAGNITUDE = 1e50


@dataclass(frozen=True)
class Support:
    """What `fit` and `attack` accept for one loss."""

    orders: tuple[float, ...] = (1.0, 2.0, math.inf)
    label_cost_orders: tuple[float, ...] = (1.0,)  # the orders at which label_cost may be finite
    convex: bool = True  # if not, `fit` searches, in one or two dimensions


SUPPORTED: dict[str, Support] = {
    "hinge": Support(),
    "logistic": Support(),
    "zero-one": Support(label_cost_orders=(1.0, 2.0, math.inf), convex=False),
    "ramp": Support(convex=False),
    "absolute": Support(),
    "squared": Support(label_cost_orders=()),
}


@dataclass(frozen=True)
class Settings:
    """A loss and the Wasserstein ball that the adversary plays in."""

    loss: Loss
    radius: float
    order: float
    norm: float
    label_cost: float

    @property
    def classifies(self) -> bool:
        return self.loss.kind == "margin"

    @property
    def dual_norm(self) -> float:
        return _DUAL_NORMS[self.norm]

    def steepness(self, coef: Array) -> Array:
        """‖w‖_*, the most that w·x changes over a unit distance, along the last axis."""
        return np.linalg.norm(coef, self.dual_norm, axis=-1)

    def steepest_direction(self, coef: Array) -> Array:
        """A direction of ground norm 1 along which w·x grows by ‖w‖_*; zero if w is."""
        if not coef.any():
            return np.zeros_like(coef)
        if self.norm == 2:
            return coef / self.steepness(coef)
        if self.norm == 1:
            return np.sign(coef) * (np.arange(coef.size) == np.abs(coef).argmax())
        return np.sign(coef)


def _listed(values: tuple[float, ...]) -> str:
    return ", ".join(f"{value:g}" for value in values)


def check_magnitude(name: str, size: float) -> float:
    if size and not 1 / MAX_MAGNITUDE <= size <= MAX_MAGNITUDE:
        raise ValueError(
            f"{name} has size {size:g}, outside the range {1 / MAX_MAGNITUDE:g} to {MAX_MAGNITUDE:g}. "
            "Use other units."
        )
    return size


def read_settings(loss: Any, radius: Any, order: Any, norm: Any, label_cost: Any) -> Settings:
    entry = find_loss(loss) if isinstance(loss, str) else None
    if entry is None or entry.key not in SUPPORTED:
        raise ValueError(f"Linear models have no loss {loss!r}. Choose one of: {', '.join(SUPPORTED)}.")
    support = SUPPORTED[entry.key]
    radius = check_magnitude("radius", checks.radius(radius))
    order = checks.order(order)
    if order not in support.orders:
        raise ValueError(f"Linear models support the orders {_listed(support.orders)}, not {order:g}.")
    norm = checks.number("norm", norm)
    if norm not in NORMS:
        raise ValueError(f"The ground norm must be one of {_listed(NORMS)}, not {norm:g}.")
    label_cost = checks.number("label_cost", label_cost)
    if label_cost <= 0:
        raise ValueError(f"label_cost is {label_cost:g}, but must be positive. Use inf to freeze the labels.")
    if label_cost < math.inf:
        check_magnitude("label_cost", label_cost)
        if order not in support.label_cost_orders:
            where = f"only at order {_listed(support.label_cost_orders)}"
            raise ValueError(
                f"The {entry.key} loss supports a finite label_cost "
                f"{where if support.label_cost_orders else 'at no order'}. Use inf to freeze the labels."
            )
    return Settings(entry, radius, order, norm, label_cost)
