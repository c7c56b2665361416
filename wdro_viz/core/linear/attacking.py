"""The worst case of a given linear model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wdro_viz.core.linear.posing import LinearModel, loss_of, pose, read_model, read_radii, scores_of
from wdro_viz.core.losses.base import LinearLoss
from wdro_viz.core.losses.scores import ScorePlan, Scores
from wdro_viz.core.problem import AmbiguitySet, Problem
from wdro_viz.core.results import Escape, WorstCase
from wdro_viz.core.types import Array

_ESCAPE_NOTE = (
    "The worst case is not attained: it is approached by sending an ever smaller sliver of mass "
    "ever further away."
)

_INFINITE_NOTE = (
    "The risk is infinite: at p = 1 a sliver of mass can go a distance s at a cost that grows like s, "
    "while its loss grows faster than s."
)


def _plan(loss: LinearLoss, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
    if not scores.dual_norm and ball.label_cost == math.inf:
        return ScorePlan(scores.mean(loss.function(scores.values)), 0.0)
    return loss.attack(scores, ball)


def _scores(problem: Problem, model: LinearModel) -> Scores:
    """Those of the rows that have weight."""
    values, weights = scores_of(problem, model), problem.sample.weights
    rows = slice(None) if weights.min() else weights > 0
    return Scores(values[rows], weights[rows], float(problem.ball.dual_norm(model.coef)))


def risk_of(problem: Problem, model: LinearModel) -> float:
    """The worst-case risk, without the work of building the law."""
    return float(_plan(loss_of(problem), _scores(problem, model), problem.ball).risk)


def risks_of(problem: Problem, model: LinearModel, radii: Sequence[float]) -> Array:
    """`risk_of` at each of these radii."""
    scores = _scores(problem, model)
    ranks = scores.values.argsort()  # once, so that each attack finds them in order
    scores = Scores(scores.values[ranks], scores.weights[ranks], scores.dual_norm)
    return np.array(
        [_plan(loss_of(problem), scores, replace(problem.ball, radius=radius)).risk for radius in radii]
    )


def _moves(plan: ScorePlan, size: int) -> tuple[Array, Array, Array, Array]:
    """The row, share, shift and flip of each move that has mass, in row order."""
    table = np.empty((3, size, len(plan.moves)))
    for column, move in enumerate(plan.moves):
        table[0, :, column], table[1, :, column], table[2, :, column] = move
    used = np.flatnonzero(table[0] > 0)
    shares, shifts, flips = table.reshape(3, -1).take(used, axis=1)
    return used // len(plan.moves), shares, shifts, flips > 0


def attack_model(problem: Problem, model: LinearModel, rows: Array | None = None) -> WorstCase:
    """Plan the attack among the scores, and lift it to the space of features.

    With `rows`, only those rows' moves are listed. Every total still covers the whole sample.
    """
    loss, ball, (X, probabilities, y) = loss_of(problem), problem.ball, problem.sample
    assert y is not None
    scores, direction = _scores(problem, model), ball.steepest_direction(model.coef)
    plan = _plan(loss, scores, ball)
    scored_rows, shares, shifts, flips = _moves(plan, scores.values.size)
    indices = np.flatnonzero(probabilities > 0)[scored_rows]
    masses, labels = shares * probabilities[indices], np.where(flips, -y[indices], y[indices])
    # The way along `direction` that raises each move's score.
    ways = labels if loss.classifies else np.full(labels.size, -1.0)

    escape = None
    if plan.escape_budget:  # it leaves from the row that is furthest out on a side where the loss is steepest
        values = scores.values[scored_rows]
        side = max(loss.steepest_sides, key=lambda side: (side * values).max())
        move = (side * values).argmax()
        in_x, in_y = (0.0, 1 / ball.label_cost) if plan.shifts_labels else (ways[move], 0.0)
        escape = Escape(
            int(indices[move]),
            side * in_x * direction,
            side * in_y,
            float(plan.escape_budget),
            float(plan.escape_risk),
        )

    if plan.shifts_labels:
        labels, flips, shifts = labels + shifts, shifts != 0, np.zeros_like(shifts)
    moved_mass, flipped_mass = float(masses @ (shifts != 0)), float(masses @ flips)
    if rows is not None:
        listed = np.isin(indices, rows)
        indices, masses, labels, shifts, ways = (
            each[listed] for each in (indices, masses, labels, shifts, ways)
        )
    targets = X.take(indices, axis=0)
    if plan.lands_on_jump:
        rounding = (
            4 * np.finfo(float).eps * (np.abs(targets) @ np.abs(model.coef) + abs(model.intercept) - shifts)
        )
        shifts = shifts - rounding * (shifts < 0)
    targets += np.multiply.outer(shifts * ways / (scores.dual_norm or 1.0), direction)
    return WorstCase(
        problem=problem,
        hypothesis=model,
        risk=float(plan.risk),
        nominal_risk=scores.mean(loss.function(scores.values)),
        multiplier=None if ball.order == math.inf else float(plan.multiplier),
        gap=0.0,
        indices=indices,
        masses=masses,
        targets=targets,
        target_labels=problem.names.as_labels(labels),
        moved_mass=moved_mass,
        flipped_mass=flipped_mass,
        escape=escape,
        notes=() if escape is None else (_ESCAPE_NOTE if escape.risk < math.inf else _INFINITE_NOTE,),
    )


def attack(
    X: Any,
    y: Any,
    coef: Any,
    intercept: float = 0.0,
    loss: str = "hinge",
    radius: float = 0.1,
    order: float | None = None,
    norm: float = 2,
    label_cost: float = math.inf,
    *,
    classes: Any = None,
    weights: Any = None,
) -> WorstCase:
    """The worst case of a given linear model: sup E_Q loss over the laws Q within `radius` of the sample.

    Args:
        X, y, loss, radius, order, norm, label_cost, weights: As for `fit`. Every loss works in any dimension.
        coef, intercept: w and b.
        classes: (negative, positive). By default the greater label is positive; if y holds just one, then 1
            is positive and 0 or −1 negative.

    Returns:
        A `WorstCase`.

    Example:
        >>> import wdro_viz as wv
        >>> X, y = [-2, -1, 1, 2], [0, 0, 1, 1]
        >>> wv.attack(X, y, coef=[1], loss="zero-one", radius=0.25).risk
        0.25
    """
    model = read_model(X, coef, intercept)
    problem = pose(
        X, y, loss, radius, order, norm, label_cost, weights, classes=classes, columns=model.coef.size
    )
    return attack_model(problem, model)


def attack_curve(
    X: Any,
    y: Any,
    coef: Any,
    intercept: float,
    radii: Any,
    loss: str = "zero-one",
    order: float | None = None,
    norm: float = 2,
    label_cost: float = math.inf,
    *,
    classes: Any = None,
    weights: Any = None,
) -> Array:
    """The risk that `attack` gives at each of several radii, without the work of building the laws.

    Args:
        X, y, coef, intercept, loss, order, norm, label_cost, classes, weights: As for `attack`.
        radii: The radii.

    Returns:
        One risk for each radius.

    Example:
        >>> import wdro_viz as wv
        >>> X, y = [-2, -1, 1, 2], [0, 0, 1, 1]
        >>> wv.attack_curve(X, y, [1], 0, radii=[0, 0.25, 0.5]).tolist()
        [0.0, 0.25, 0.5]
    """
    model = read_model(X, coef, intercept)
    problem = pose(X, y, loss, 0, order, norm, label_cost, weights, classes=classes, columns=model.coef.size)
    return risks_of(problem, model, read_radii(radii))
