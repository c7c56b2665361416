"""The worst case of a given linear model."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.linear import bounded_attacks, convex_attacks
from wdro_viz.core.linear.plan import Plan
from wdro_viz.core.linear.results import Attack, Escape
from wdro_viz.core.linear.sample import Sample, as_labels, bounded_array, in_order_of, names_of, read_sample
from wdro_viz.core.linear.settings import SUPPORTED, Settings, check_magnitude, read_settings
from wdro_viz.core.types import Array

_ESCAPE_NOTE = (
    "The worst case is not attained: it is approached by sending an ever smaller sliver of mass "
    "ever further away."
)
_INFINITE_NOTE = (
    "The risk is infinite: at p = 1 a sliver of mass can go a distance s at a cost that grows like s, "
    "while its squared loss grows like s²."
)


def plan_attack(scores: Array, steepness: float, settings: Settings) -> Plan:
    key = settings.loss.key
    if not steepness and settings.label_cost == math.inf:
        return Plan(settings.loss.function(scores).mean(), 0.0)
    if not SUPPORTED[key].convex:
        return bounded_attacks.plan(scores, steepness, settings)
    adversary: Callable[[Array, float, Settings], Plan]
    if not settings.classifies:
        adversary = convex_attacks.absolute if key == "absolute" else convex_attacks.squared
    elif settings.order == 1:
        adversary = convex_attacks.margin_order_one
    elif settings.order == 2:
        adversary = convex_attacks.hinge_order_two if key == "hinge" else convex_attacks.logistic_order_two
    else:
        adversary = convex_attacks.margin_order_infinity
    return adversary(scores, steepness, settings)


def risk_of(sample: Sample, coef: Array, intercept: float, settings: Settings) -> float:
    """The worst-case risk alone."""
    return float(plan_attack(sample.scores(coef, intercept), float(settings.steepness(coef)), settings).risk)


def _parcels(plan: Plan, size: int) -> tuple[Array, Array, Array, Array]:
    """The row, mass, shift and flip of each parcel that has mass, in row order."""
    table = np.empty((3, size, len(plan.moves)))
    for column, move in enumerate(plan.moves):
        table[0, :, column], table[1, :, column], table[2, :, column] = move.shares, move.shifts, move.flips
    used = np.flatnonzero(table[0] > 0)
    shares, shifts, flips = table.reshape(3, -1).take(used, axis=1)
    return used // len(plan.moves), shares / size, shifts, flips > 0


def _escape(plan: Plan, sample: Sample, scores: Array, direction: Array) -> Escape | None:
    """The sliver leaves from the unflipped point with the highest loss, the way that its loss rises."""
    if not plan.escape_budget:
        return None
    if sample.classes is None:
        row = int(np.abs(scores).argmax())
        side = 1.0 if scores[row] < 0 else -1.0
    else:
        row = int(scores.argmin())
        unflipped = np.broadcast_to(plan.moves[0].shares, scores.shape)[row] > 0
        side = -sample.response[row] if unflipped else sample.response[row]
    return Escape(row, side * direction, float(plan.escape_budget), float(plan.escape_risk))


def attack_sample(sample: Sample, coef: Array, intercept: float, settings: Settings) -> Attack:
    """Plan the attack on the line of scores, and lift it to the space of features."""
    scores = sample.scores(coef, intercept)
    steepness, direction = float(settings.steepness(coef)), settings.steepest_direction(coef)
    plan = plan_attack(scores, steepness, settings)
    indices, masses, shifts, flipped = _parcels(plan, scores.size)
    sources, before = sample.features.take(indices, axis=0), sample.response[indices]
    after = np.where(flipped, -before, before)
    if plan.shifts_labels:
        after, flipped, shifts = before + shifts, shifts != 0, np.zeros_like(shifts)
    elif settings.loss.key == "zero-one":
        # A target on the boundary is an error. Step just past it, so that rounding cannot say otherwise.
        rounding = 4 * np.finfo(float).eps * (np.abs(sources) @ np.abs(coef) + abs(intercept) - shifts)
        shifts = shifts - rounding * (shifts < 0)
    steps = shifts * (after if settings.classifies else -1.0) / (steepness or 1.0)
    targets = np.multiply.outer(steps, direction)
    targets += sources
    escape = _escape(plan, sample, scores, direction)
    return Attack(
        coef=coef,
        intercept=intercept,
        classes=sample.classes,
        feature_names=sample.feature_names,
        risk=float(plan.risk),
        nominal_risk=float(settings.loss.function(scores).mean()),
        multiplier=None if settings.order == math.inf else float(plan.multiplier),
        attained=escape is None,
        escape=escape,
        indices=indices,
        masses=masses,
        sources=sources,
        targets=targets,
        source_labels=as_labels(before, sample.classes),
        target_labels=as_labels(after, sample.classes),
        flipped=flipped,
        notes=() if escape is None else (_ESCAPE_NOTE if escape.risk < math.inf else _INFINITE_NOTE,),
    )


def _read_model(X: Any, coef: Any, intercept: Any) -> tuple[Array, float]:
    if hasattr(X, "columns") and set(names_of(coef) or ()) == set(X.columns):
        coef = in_order_of(names_of(X), coef)
    offset = checks.vector("intercept", intercept)
    if offset.size != 1:
        raise ValueError(f"intercept has {offset.size} entries. Give one number.")
    check_magnitude("intercept", max(abs(offset.item()), 1.0))
    return bounded_array("coef", checks.vector("coef", coef)), offset.item()


def read_radii(radii: Any, settings: Settings) -> list[Settings]:
    """A copy of `settings` for each radius."""
    return [
        replace(settings, radius=check_magnitude("radius", checks.radius(radius)))
        for radius in checks.vector("radii", radii)
    ]


def attack(
    X: Any,
    y: Any,
    coef: Any,
    intercept: float = 0.0,
    loss: str = "hinge",
    radius: float = 0.1,
    order: float = 1,
    norm: float = 2,
    label_cost: float = math.inf,
    *,
    classes: Any = None,
) -> Attack:
    """sup of E_Q loss over the laws Q within `radius` of the sample, for the model w·x + b.

    The arguments are those of `fit`, and every loss works in any dimension. The greater of the two
    labels is the positive class. If y holds just one, 1 is positive and 0 or −1 negative.
    `classes=(negative, positive)` overrides both.
    """
    settings = read_settings(loss, radius, order, norm, label_cost)
    coef, intercept = _read_model(X, coef, intercept)
    return attack_sample(
        read_sample(X, y, settings.classifies, classes, coef.size), coef, intercept, settings
    )


def attack_curve(
    X: Any,
    y: Any,
    coef: Any,
    intercept: float,
    radii: Any,
    loss: str = "zero-one",
    order: float = 1,
    norm: float = 2,
    label_cost: float = math.inf,
    *,
    classes: Any = None,
) -> Array:
    """The risk that `attack` gives at each of `radii`, without the work of building the laws."""
    settings = read_settings(loss, 0.0, order, norm, label_cost)
    coef, intercept = _read_model(X, coef, intercept)
    # No risk depends on the order of the rows, and the adversaries rank sorted scores at once.
    scores = np.sort(read_sample(X, y, settings.classifies, classes, coef.size).scores(coef, intercept))
    steepness = float(settings.steepness(coef))
    return np.array([plan_attack(scores, steepness, each).risk for each in read_radii(radii, settings)])
