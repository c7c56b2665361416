"""The radius that unlabelled data suggest, and how minimax ERM then fares on the target.

The ball is W_1, in the distance ‖x − x′‖ + label_cost·1{y ≠ y′}.
"""

from dataclasses import dataclass

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.draws import Draws
from wdro_viz.core.linear.fitting import as_fit, best_model
from wdro_viz.core.linear.posing import ModelClass, loss_of, pose
from wdro_viz.core.losses import SUPPORTED
from wdro_viz.core.problem import Problem
from wdro_viz.core.records import Result
from wdro_viz.core.results import Fit
from wdro_viz.core.shift.coupling import couple
from wdro_viz.core.shift.domains import Domains
from wdro_viz.core.transport import MAX_POINTS, Coupling, distances, least_mean_length, wasserstein
from wdro_viz.core.types import Array, Progress, ignore_progress, in_turn

LOSSES = tuple(key for key, loss in SUPPORTED.items() if loss.classifies and loss.convex)
LABEL_COST = 10.0
_HALVINGS = 3
_FLAT = 1e-3  # a constant score below this is 0, up to the solver's tolerance


@dataclass(frozen=True, eq=False, repr=False)
class Radius(Result):
    """value = coupling.distance + source_allowance + target_allowance."""

    value: float
    coupling: Coupling  # of the features alone
    source_allowance: float
    target_allowance: float


def sampling_error(points: Array, generator: Draws, progress: Progress = ignore_progress) -> float:
    """The W_1 distance from a sample to a random half of itself, which is half that between its halves.

    It estimates the usual distance from the sample to its population. It is no confidence bound.
    """
    if len(points) < 2:
        return 0.0
    total = 0.0
    for halving in range(_HALVINGS):
        progress(halving / _HALVINGS)
        first, second = np.array_split(generator.permutation(points), 2)
        total += wasserstein(first, second).distance / 2
    return total / _HALVINGS


@checks_results
def choose_radius(
    domains: Domains, allowance: float = 1, seed: int = 0, progress: Progress = ignore_progress
) -> Radius:
    """The radius that unlabelled target data suggest: W_1 between the features, plus an allowance for sampling.

    Args:
        domains: The source and the target.
        allowance: Each sample adds this times its distance from a random half of itself.
        seed: Of those halves.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        A `Radius`, whose `value` is the sum.

    Example:
        >>> import wdro_viz as wv
        >>> domains = wv.shift.from_arrays([0, 1], [0, 1], target_X=[2, 3], target_y=[0, 1])
        >>> wv.shift.choose_radius(domains, allowance=0).value
        2.0
    """
    if not 0 <= (allowance := checks.number("allowance", allowance)) <= 100:
        raise ValueError(f"allowance is {allowance:g}, but must be from 0 to 100.")
    generator = checks.generator(seed, 2)
    source, target = (
        allowance * sampling_error(points, generator, stage)
        for points, stage in in_turn((domains.source, domains.unlabelled), progress)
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
    return checks.magnitude("label_cost", cost)


@checks_results
def labelled_distance(domains: Domains, label_cost: float = LABEL_COST) -> float | None:
    """W_1 from the source to the target with its labels: the least radius whose ball holds the target.

    Args:
        domains: The source and the target.
        label_cost: The distance of a changed label, which must be finite.

    Returns:
        The distance, or None without the target's labels.

    Example:
        >>> import wdro_viz as wv
        >>> domains = wv.shift.from_arrays([0, 1], [0, 1], target_X=[2, 3], target_y=[0, 1])
        >>> round(wv.shift.labelled_distance(domains), 9)
        2.0
    """
    label_cost = _label_cost(label_cost)
    if domains.target_labels is None:
        return None
    flips = domains.source_labels[:, None] != domains.target_labels
    return least_mean_length(distances(domains.source, domains.target) + label_cost * flips)


@dataclass(frozen=True, eq=False, repr=False)
class TargetScore(Result):
    """How a fit to the source does on the target. The target's figures are None without its labels."""

    _SHOWN = ("ceiling", "target_risk", "target_error", "converged")

    model: Fit
    domains: Domains
    target_risk: float | None  # the mean loss
    target_error: float | None  # the share misclassified, where a score of 0 is a coin toss

    @property
    def ceiling(self) -> float:
        """`target_risk` is at most this once the radius reaches `labelled_distance`."""
        return self.model.risk

    @property
    def converged(self) -> bool:
        return self.model.converged


def source_problem(domains: Domains, radius: float, loss: str, label_cost: float) -> Problem:
    if loss not in LOSSES:
        raise ValueError(f"loss must be one of {', '.join(LOSSES)}, not {loss!r}.")
    return pose(
        domains.source, domains.source_labels, loss, radius, order=1, label_cost=_label_cost(label_cost)
    )


def train(problem: Problem, progress: Progress = ignore_progress) -> Fit:
    model, known = best_model(problem, ModelClass(), progress)
    if not model.coef.any() and abs(model.intercept) < _FLAT:
        model = model._replace(intercept=0.0)  # the solver's noise would pass for a choice of class
    return as_fit(problem, model, known)


def score(domains: Domains, model: Fit) -> TargetScore:
    if domains.target_labels is None:
        return TargetScore(model, domains, None, None)
    margins = domains.target_labels * model.decision_function(domains.target)
    risk, error = loss_of(model.problem).function(margins).mean(), (1 - np.sign(margins).mean()) / 2
    return TargetScore(model, domains, float(risk), float(error))


@checks_results
def learn(
    domains: Domains, radius: float, loss: str = "hinge", label_cost: float = LABEL_COST
) -> TargetScore:
    """Fit minimax ERM to the source, and score it on the target.

    Args:
        domains: The source and the target.
        radius, loss, label_cost: As for `fit`, with "hinge" or "logistic" and a finite cost. 0 is plain ERM.

    Returns:
        A `TargetScore`.

    Example:
        >>> import wdro_viz as wv
        >>> domains = wv.shift.from_arrays([0, 1], [0, 1], target_X=[2, 3], target_y=[0, 1])
        >>> found = wv.shift.learn(domains, radius=2)
        >>> found.target_risk <= found.ceiling
        True
    """
    return score(domains, train(source_problem(domains, radius, loss, label_cost)))
