"""The radius that unlabelled data suggest, and how minimax ERM then fares on the target.

The ball is W_1, in the distance ‖x − x′‖ + label_cost·1{y ≠ y′}.
"""

from dataclasses import dataclass

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.linear import Attack, attack, fit
from wdro_viz.core.linear.settings import check_magnitude
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.shift.coupling import MAX_POINTS, Coupling, couple, distances, generator_for, optimal_plan
from wdro_viz.core.shift.domains import Domains
from wdro_viz.core.types import Array, Progress, ignore_progress

LOSSES = ("hinge", "logistic")
LABEL_COST = 10.0
_HALVINGS = 3
_FLAT = 1e-3  # a constant score below this is 0, up to the solver's tolerance


@dataclass(frozen=True, eq=False)
class Radius:
    """value = coupling.distance + source_allowance + target_allowance."""

    value: float
    coupling: Coupling  # of the features alone
    source_allowance: float
    target_allowance: float


def sampling_error(
    points: Array, generator: np.random.Generator, progress: Progress = ignore_progress
) -> float:
    """The W_1 distance from a sample to a random half of itself, which is half that between its halves.

    It estimates the usual distance from the sample to its population. It is no confidence bound.
    """
    if len(points) < 2:
        return 0.0
    total = 0.0
    for halving in range(_HALVINGS):
        progress(halving / _HALVINGS)
        total += optimal_plan(distances(*np.array_split(generator.permutation(points), 2)))[0] / 2
    return total / _HALVINGS


def choose_radius(
    domains: Domains, allowance: float = 1, seed: int = 0, progress: Progress = ignore_progress
) -> Radius:
    """W_1 between the two samples' features, plus `allowance` times each one's `sampling_error`."""
    if not 0 <= (allowance := checks.number("allowance", allowance)) <= 100:
        raise ValueError(f"allowance is {allowance:g}, but must be from 0 to 100.")
    generator = generator_for(seed, 2)
    source, target = (
        allowance * sampling_error(points, generator, progress)
        for points in (domains.source, domains.unlabelled)
    )
    progress(1.0)
    coupling = couple(domains.source, domains.unlabelled, max_points=MAX_POINTS)
    return Radius(coupling.distance + source + target, coupling, source, target)


def _label_cost(value: float) -> float:
    if not 0 < (cost := checks.number("label_cost", value)) < np.inf:
        raise ValueError(
            f"label_cost is {cost:g}, but must be positive and finite: with frozen labels, "
            "no ball holds a target with other class shares."
        )
    return check_magnitude("label_cost", cost)


def labelled_distance(domains: Domains, label_cost: float = LABEL_COST) -> float | None:
    """W_1(P_n, Q), the least radius whose ball holds the target; None without the target's labels."""
    label_cost = _label_cost(label_cost)
    if domains.target_labels is None:
        return None
    flips = domains.source_labels[:, None] != domains.target_labels
    return optimal_plan(distances(domains.source, domains.target) + label_cost * flips)[0]


@dataclass(frozen=True, eq=False)
class Outcome:
    """A model and its worst case over the ball. The target's figures are None without its labels."""

    model: Attack
    ceiling: float  # target_risk is at most this once the radius reaches `labelled_distance`
    target_risk: float | None  # the mean loss
    target_error: float | None  # the share misclassified, where a score of 0 is a coin toss
    converged: bool


def train(
    source: Array,
    labels: Array,
    radius: float,
    loss: str,
    label_cost: float,
    progress: Progress = ignore_progress,
) -> tuple[Attack, bool]:
    """Minimax ERM, and whether its solver converged."""
    if loss not in LOSSES:
        raise ValueError(f"loss must be one of {', '.join(LOSSES)}, not {loss!r}.")
    model = fit(source, labels, loss, radius, label_cost=_label_cost(label_cost), progress=progress)
    if model.coef.any() or abs(model.intercept) >= _FLAT:
        return model, model.converged
    # What is left of b is the solver's noise, and would pass for a choice of class.
    return attack(source, labels, model.coef, 0.0, loss, radius, label_cost=label_cost), model.converged


def score(domains: Domains, model: Attack, converged: bool, loss: str) -> Outcome:
    if domains.target_labels is None:
        return Outcome(model, model.risk, None, None, converged)
    margins = domains.target_labels * model.decision_function(domains.target)
    risk, error = CATALOGUE[loss].function(margins).mean(), (1 - np.sign(margins).mean()) / 2
    return Outcome(model, model.risk, float(risk), float(error), converged)


def learn(domains: Domains, radius: float, loss: str = "hinge", label_cost: float = LABEL_COST) -> Outcome:
    """Fit minimax ERM to the source, and score it on the target. A radius of 0 is plain ERM."""
    return score(domains, *train(domains.source, domains.source_labels, radius, loss, label_cost), loss)
