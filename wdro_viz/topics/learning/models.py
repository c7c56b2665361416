"""The fits that a scenario asks for, and their scores on test rows."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wdro_viz.cache import depends_on
from wdro_viz.core import linear
from wdro_viz.core.linear import SUPPORTED, Attack, Fit
from wdro_viz.core.linear.datasets import Dataset
from wdro_viz.core.linear.search import MAX_FEATURES as MAX_SEARCHED
from wdro_viz.core.linear.settings import MAX_MAGNITUDE, read_settings
from wdro_viz.core.types import Array, Progress, ignore_progress, within
from wdro_viz.figures.plane import drawn_rows
from wdro_viz.figures.projection import Line
from wdro_viz.figures.theme import LEARNERS
from wdro_viz.scenario import Scenario
from wdro_viz.topics.learning.data import DATA, data_of
from wdro_viz.views import work

_LINES: dict[str, tuple[str, str]] = {key: (name, key) for key, name in LEARNERS.items()} | {
    "own": ("your model", "psi")
}
_PARCELS = ("indices", "masses", "sources", "targets", "source_labels", "target_labels", "flipped")


@dataclass(frozen=True)
class Problem:
    """A loss and a ball of any radius, named as `fit` names them."""

    loss: str
    order: float
    norm: float
    label_cost: float

    @property
    def has_infinite_risks(self) -> bool:
        return self.loss == "squared" and self.order == 1

    def steepness(self, coef: Array) -> Array:
        """‖w‖_* along the last axis."""
        return read_settings(radius=0.0, **vars(self)).steepness(coef)


def problem_of(s: Scenario) -> Problem:
    """The supported problem that is nearest to the settings."""
    data = data_of(s)
    loss = s.regressor if data.class_names is None else s.classifier
    if not SUPPORTED[loss].convex and len(data.feature_names) > MAX_SEARCHED:
        loss = "hinge"
    order = 1.0 if s.order < 1.5 else 2.0 if s.order <= 4 else math.inf
    label_cost = s.label_cost if order in SUPPORTED[loss].label_cost_orders else math.inf
    return Problem(loss, order, float(s.ground_norm), label_cost)


def check_fits(s: Scenario, problem: Problem, fits: int) -> None:
    rows, features = data_of(s).X.shape
    work.check_fits(rows, features, fits, read_settings(radius=0.0, **vars(problem)))


def radius_of(s: Scenario) -> float:
    return s.radius if s.radius >= 1 / MAX_MAGNITUDE else 0.0


@dataclass(frozen=True, eq=False)
class Learner:
    """A model under its own worst case. `worst` keeps only the parcels that are drawn, to spare the cache."""

    key: str
    worst: Attack
    moved_mass: float
    flipped_mass: float
    fit: Fit | None = None

    @property
    def line(self) -> Line:
        return Line(*_LINES[self.key], self.worst.coef, self.worst.intercept)


def _drawn(attack: Any, data: Dataset) -> Any:
    kept = np.isin(attack.indices, drawn_rows(data.y, data.class_names is not None))
    return replace(attack, **{name: getattr(attack, name)[kept] for name in _PARCELS})


def _learner(key: str, attack: Attack, data: Dataset, fit: Fit | None = None) -> Learner:
    moved = attack.masses[(attack.sources != attack.targets).any(axis=1)].sum()
    return Learner(key, _drawn(attack, data), float(moved), float(attack.masses[attack.flipped].sum()), fit)


@depends_on(*DATA)
def _plain_fit(s: Scenario, loss: str, norm: float, progress: Progress = ignore_progress) -> Fit:
    data = data_of(s)
    fit: Fit = _drawn(linear.fit(data.X, data.y, loss, 0.0, norm=norm, progress=progress), data)
    return fit


@depends_on(*DATA)
def _attacked(s: Scenario, key: str, problem: Problem, radius: float, weights: tuple[float, ...]) -> Learner:
    data = data_of(s)
    return _learner(
        key, linear.attack(data.X, data.y, weights[:-1], weights[-1], radius=radius, **vars(problem)), data
    )


@depends_on(*DATA)
def _minimax(s: Scenario, problem: Problem, radius: float, progress: Progress = ignore_progress) -> Learner:
    check_fits(s, problem, 1)
    data = data_of(s)
    fit = linear.fit(data.X, data.y, radius=radius, progress=progress, **vars(problem))
    learner = _learner("minimax", fit, data)
    assert isinstance(learner.worst, Fit)
    return replace(learner, fit=learner.worst)


def minimax_of(s: Scenario, progress: Progress = ignore_progress) -> Learner:
    return _minimax(s, problem_of(s), radius_of(s), progress=progress)


def learners_of(s: Scenario, progress: Progress = ignore_progress) -> dict[str, Learner]:
    """Plain and minimax ERM."""
    problem = problem_of(s)
    check_fits(s, problem, 3)  # plain ERM may take two
    fit = _plain_fit(s, problem.loss, problem.norm, progress=within(progress, 0, 0.45))
    plain = _attacked(s, "plain", problem, radius_of(s), (*fit.coef, fit.intercept))
    return {"plain": replace(plain, fit=fit), "minimax": minimax_of(s, within(progress, 0.5, 1))}


def own_weights(s: Scenario) -> tuple[float, ...]:
    """The weights and then the intercept; all weights 1 until the user has given the right number."""
    count = len(data_of(s).feature_names)
    return s.own_model if len(s.own_model) == count + 1 else (1.0,) * count + (0.0,)


def own_of(s: Scenario) -> Learner:
    return _attacked(s, "own", problem_of(s), radius_of(s), own_weights(s))


def deciding_intercept(line: Line) -> float:
    """A classifier that is 0 everywhere picks class −1, as in `predict`, and is not wrong on every row."""
    return line.intercept if line.coef.any() or line.intercept else -1.0


def scores_under_attack(data: Dataset, line: Line, problem: Problem, radii: Any) -> Array:
    """The worst error rate, or mean loss in regression, within each radius of the test rows."""
    if data.class_names is None:
        return linear.attack_curve(
            data.X_test, data.y_test, line.coef, line.intercept, radii, **vars(problem)
        )
    ball = vars(replace(problem, loss="zero-one"))
    intercept = deciding_intercept(line)
    return linear.attack_curve(data.X_test, data.y_test, line.coef, intercept, radii, **ball, classes=(-1, 1))
