"""The worst case of a loss, or of any classifier, on a box in the plane."""

import math
from typing import Any, cast

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.inputs import bounded_array, read_sample
from wdro_viz.core.metric import Metric, power
from wdro_viz.core.plan import Movable, TransportPlan
from wdro_viz.core.plane.box import check_points, read_box
from wdro_viz.core.plane.hypothesis import hypothesis_of, read_loss, read_margin_loss
from wdro_viz.core.plane.moves import Sources, Toll
from wdro_viz.core.plane.search import TOLERANCE, Search
from wdro_viz.core.plane.survey import Surveys
from wdro_viz.core.problem import AmbiguitySet, Atoms, Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Function

_SEARCH_NOTE = (
    "The risk is that of a law within budget, found by climbing from a {0} × {0} grid over the box. "
    "A feature of the loss that fits between its nodes can be missed."
)
_ONE_SIDED_NOTE = (
    "The score is never negative on the grid. If it is a probability or a 0/1 label, subtract 0.5."
)
_UNSETTLED_NOTE = "The search ran out of steps while it was still rising, so the true risk may be higher."


def surveys_of(problem: Problem, hypothesis: Any) -> Surveys:
    return Surveys(hypothesis_of(problem, hypothesis), problem.ball.box)


def _labels(sample: Atoms) -> Array:
    return np.ones(len(sample.positions), dtype=int) if sample.labels is None else sample.labels


def _metric(ball: AmbiguitySet) -> Metric:
    diameter = math.hypot(*np.ptp(ball.box, axis=1))
    return Metric.of(ball.order, ball.radius or diameter, diameter)


def solve(problem: Problem, hypothesis: Any, surveys: Surveys | None = None) -> WorstCase:
    """`surveys`, of the same hypothesis and box, saves making them again."""
    (positions, weights, _), ball, labels = problem.sample, problem.ball, _labels(problem.sample)
    function, metric = hypothesis_of(problem, hypothesis), _metric(ball)
    notes: tuple[str, ...] = ()
    if not ball.radius:
        function.check_elementwise(ball.box)
        plan = TransportPlan(positions, math.inf)
        unmoved = cast(Movable, Sources(function, ball.box, positions, labels))
        law = plan.law(unmoved, weights)
    else:
        surveys = surveys or Surveys(function, ball.box)
        search = Search(surveys, positions, labels, metric)
        plan = search.at_price(0.0) if ball.order == math.inf else search.within_budget(weights)
        law = plan.law(search, weights)
        notes = (_SEARCH_NOTE.format(surveys.nodes), _UNSETTLED_NOTE)[: 2 - search.is_settled]
    if (
        function.margin_loss
        and function(positions).min() >= 0
        and (surveys or Surveys(function, ball.box)).lowest >= 0
    ):
        notes += (_ONE_SIDED_NOTE,)
    moves = law["origins"].argsort(kind="stable")
    indices, targets, masses = (law[name][moves] for name in ("origins", "targets", "masses"))
    return WorstCase(
        problem=problem,
        hypothesis=hypothesis,
        risk=law["risk"],
        nominal_risk=law["nominal_risk"],
        multiplier=None if ball.order == math.inf else plan.price / power(metric.unit, ball.order),
        gap=law["gap"] + TOLERANCE * (law["risk"] - law["nominal_risk"]),
        indices=indices,
        masses=masses,
        targets=targets,
        target_labels=problem.names.as_labels(labels[indices]),
        moved_mass=float(masses @ (targets != positions[indices]).any(axis=1)),
        notes=notes,
    )


def envelope(
    surveys: Surveys, sample: Atoms, ball: AmbiguitySet, multiplier: float | None
) -> tuple[Array, Array]:
    """φ_λ at each point, and the distance^p of its best move. At p = ∞, φ is the highest loss within ϱ."""
    labels, metric = _labels(sample), _metric(ball)
    if multiplier == math.inf or (multiplier is None and not ball.radius):
        return surveys.hypothesis.losses(sample.positions, labels), np.zeros(labels.size)
    search = Search(surveys, sample.positions, labels, metric)
    if multiplier is None:
        return search.losses_at(search.at_price(0.0).targets), np.zeros(labels.size)
    unit_cost = power(metric.unit, ball.order)
    price = min(multiplier * unit_cost, 1e100)
    targets = search.at_price(price).targets
    costs = Toll(1.0, metric, search.scale)(np.linalg.norm(targets - sample.positions, axis=1))
    return search.losses_at(targets) - price * costs, costs * unit_cost


def psi(found: WorstCase, z: Array, multiplier: float | None, label: int) -> Array:
    """As `WorstCase.psi`, at places of shape (..., 2)."""
    ball, places = found.problem.ball, z.reshape(-1, z.shape[-1]) if z.ndim else z
    check_points("z", places)
    read_box(ball.box, places)
    at_z = Atoms(places, np.zeros(len(places)), np.full(len(places), label))
    values, _ = envelope(surveys_of(found.problem, found.hypothesis), at_z, ball, multiplier)
    refund = multiplier * power(ball.radius, ball.order) if multiplier and ball.radius else 0.0
    return (values + refund).reshape(z.shape[:-1])[()]


def read_ball(radius: Any, order: Any, support: Any, points: Array) -> AmbiguitySet:
    return AmbiguitySet(checks.radius(radius), checks.order(order), read_box(support, points))


def pose_loss(loss: Any, points: Any, radius: Any, order: Any, support: Any, weights: Any) -> Problem:
    positions = bounded_array("points", points)
    positions = positions[None] if positions.shape == (2,) else positions
    check_points("points", positions)
    sample = Atoms(positions, checks.probabilities("weights", weights, len(positions)))
    return Problem(read_loss(loss).function, sample, read_ball(radius, order, support, positions))


def pose_classifier(
    X: Any, y: Any, loss: Any, radius: Any, order: Any, support: Any, weights: Any, **given: Any
) -> Problem:
    """`given` is what `read_sample` is told of a model that the user supplies."""
    key, features = read_margin_loss(loss), bounded_array("X", X)
    check_points("X", features[None] if features.shape == (2,) else features)
    sample, names = read_sample(X, y, True, weights, **given)
    return Problem(key, sample, read_ball(radius, order, support, sample.positions), names)


def attack_model(
    score: Function,
    X: Any,
    y: Any,
    loss: str = "logistic",
    radius: float = 0.2,
    order: float = 2,
    support: Any = None,
    *,
    classes: Any = None,
    weights: Any = None,
) -> WorstCase:
    """The worst case of any classifier of two features, by a search of the whole box. Labels are frozen.

    Args:
        score: A callable from an (m, 2) array to m scores, positive for the positive class, such as a
            scikit-learn model's `decision_function`.
        X, y, weights: Up to 100,000 rows of two features, their labels, and their weights.
        loss: "logistic", "hinge", "ramp" or "zero-one", of the margin ±score.
        radius, order: ϱ ≥ 0 and p ≥ 1, which may be inf. Distances are Euclidean.
        support: [(low, high), (low, high)], the box within which mass may move.
        classes: (negative, positive). By default the greater label is positive.

    Returns:
        A `WorstCase`. Its risk is that of a law within budget, so it never overstates.

    Example:
        >>> import wdro_viz as wv
        >>> ring = lambda X: 1 - (X**2).sum(axis=1)
        >>> X, y, box = [[0.5, 0], [2, 0]], [1, 0], [(-3, 3), (-3, 3)]
        >>> round(wv.attack_model(ring, X, y, "zero-one", radius=0.125, order=1, support=box).risk, 4)
        0.25
    """
    if not callable(score):
        raise ValueError(
            f"score must be a callable, such as a model's decision_function, not a {type(score).__name__}."
        )
    return solve(
        pose_classifier(X, y, loss, radius, order, support, weights, classes=classes, columns=2), score
    )
