"""The fits that a scenario asks for, and their scores on test rows."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from wdro_viz.cache import cached
from wdro_viz.core import checks
from wdro_viz.core.inputs import read_sample
from wdro_viz.core.linear.attacking import attack_model, risks_of
from wdro_viz.core.linear.fitting import best_model
from wdro_viz.core.linear.posing import LinearModel, ModelClass, loss_of, read_model
from wdro_viz.core.linear.search import MAX_FEATURES as MAX_SEARCHED
from wdro_viz.core.losses import SUPPORTED
from wdro_viz.core.losses.mistakes import ZeroOne
from wdro_viz.core.losses.piecewise import Hinge
from wdro_viz.core.problem import AmbiguitySet, Atoms, Problem
from wdro_viz.core.results import Optimality, WorstCase
from wdro_viz.core.types import Progress, ignore_progress, in_turn
from wdro_viz.figures.plane import drawn_rows
from wdro_viz.figures.projection import NamedModel
from wdro_viz.figures.theme import LEARNERS
from wdro_viz.scenario import Scenario
from wdro_viz.topics.learning.data import data_of
from wdro_viz.views import work

_STYLES = {key: (name, key) for key, name in LEARNERS.items()} | {"own": ("your model", "psi")}


@cached
def _check(sample: Atoms, classifies: bool, classes: tuple[int, int] | None = None) -> None:
    """Refuse rows that `wv.fit` would."""
    read_sample(sample.positions, sample.labels, classifies, classes=classes)


def problem_of(s: Scenario) -> Problem:
    """The supported problem that is nearest to the settings."""
    data = data_of(s)
    loss = SUPPORTED[s.regressor if data.class_names is None else s.classifier]
    if not loss.convex and len(data.feature_names) > MAX_SEARCHED:
        loss = SUPPORTED[Hinge.key]
    order = 1.0 if s.order < 1.5 else 2.0 if s.order <= 4 else math.inf
    order = order if order in loss.orders else loss.default_order
    radius = s.radius if s.radius >= 1 / checks.MAX_MAGNITUDE else 0.0
    label_cost = s.label_cost if order in loss.label_cost_orders else math.inf
    _check(data.sample, loss.classifies)
    return Problem(
        loss.key, data.sample, AmbiguitySet(radius, order, norm=float(s.ground_norm), label_cost=label_cost)
    )


def has_infinite_risks(problem: Problem) -> bool:
    return loss_of(problem).has_infinite_risk(problem.ball.order)


_best_model = cached(best_model)


def fitted(
    problem: Problem, key: str, progress: Progress = ignore_progress
) -> tuple[LinearModel, Optimality]:
    """What "plain" or "minimax" ERM finds."""
    if key == "plain" or not problem.ball.radius:
        problem = replace(problem, ball=AmbiguitySet(0.0, norm=problem.ball.norm))
    return _best_model(problem, ModelClass(), progress=progress)


@cached
def _drawn_attack(problem: Problem, *weights: float) -> dict[str, Any]:
    """Only the moves that are drawn, and not the sample, so that a large table does not fill the cache."""
    model, labels = LinearModel(np.array(weights[:-1]), weights[-1]), np.asarray(problem.sample.labels)
    found = attack_model(problem, model, drawn_rows(labels, loss_of(problem).classifies))
    return {name: value for name, value in vars(found).items() if name != "problem"}


def attacked(problem: Problem, model: LinearModel) -> WorstCase:
    return WorstCase(problem=problem, **_drawn_attack(problem, *model.coef.tolist(), model.intercept))


def worst_cases_of(s: Scenario, progress: Progress = ignore_progress) -> dict[str, WorstCase]:
    """Plain and minimax ERM, each under its own worst case."""
    problem = problem_of(s)
    work.check_fits(problem, 3)  # plain ERM may take two
    return {
        key: attacked(problem, fitted(problem, key, stage)[0]) for key, stage in in_turn(LEARNERS, progress)
    }


def own_model(s: Scenario) -> LinearModel:
    """All weights are 1 until the user has given the right number."""
    count = len(data_of(s).feature_names)
    *coef, intercept = s.own_model if len(s.own_model) == count + 1 else (1.0,) * count + (0.0,)
    return read_model(None, coef, intercept)


def named(key: str, model: LinearModel) -> NamedModel:
    name, concept = _STYLES[key]
    return NamedModel(name, concept, *model)


def deciding(problem: Problem, model: LinearModel) -> LinearModel:
    """A classifier that is 0 everywhere picks class −1, as in `predict`, and is not wrong on every row."""
    is_undecided = loss_of(problem).classifies and not (model.coef.any() or model.intercept)
    return model._replace(intercept=-1.0) if is_undecided else model


def on_test_rows(s: Scenario) -> Problem:
    """The problem that scores a model: by its error rate, or in regression by its mean loss."""
    problem, sample = problem_of(s), data_of(s).test_sample
    classifies = loss_of(problem).classifies
    _check(sample, classifies, (-1, 1))
    return Problem(ZeroOne.key if classifies else problem.loss, sample, problem.ball)


def scores_on_test(s: Scenario, key: str, model: LinearModel) -> dict[str, float]:
    """The score on the test rows, clean and under the worst case."""
    problem = on_test_rows(s)
    clean, worst = risks_of(problem, deciding(problem, model), [0.0, problem.ball.radius]).tolist()
    return {f"{key}_test": clean, f"{key}_attacked": worst}
