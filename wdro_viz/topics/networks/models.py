"""The page's models: trained once, and attacked at any step of their training."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.cache import cached_apart
from wdro_viz.core.plane.attacking import solve
from wdro_viz.core.plane.training import STEPS, Checkpoint, Model, Recipe, checkpoint_steps, descend
from wdro_viz.core.problem import AmbiguitySet, Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Progress, ignore_progress, within
from wdro_viz.scenario import Scenario
from wdro_viz.topics.networks.data import box_of, data_of
from wdro_viz.views.tasks import Tasks


class Run(NamedTuple):
    """One training."""

    problem: Problem
    recipe: Recipe

    @property
    def digest(self) -> tuple[Any, ...]:
        return self.problem.digest, self.recipe


def problem_of(s: Scenario) -> Problem:
    return Problem(s.margin_loss, data_of(s).sample, AmbiguitySet(s.radius, s.order, box_of(s)))


def on_test_rows(s: Scenario, loss: str) -> Problem:
    return replace(problem_of(s), loss=loss, sample=data_of(s).test_sample)


def recipe_of(s: Scenario) -> Recipe:
    if s.model == "kernel":
        return Recipe(s.model, bandwidth=s.bandwidth, norm_bound=s.norm_bound, seed=s.seed)
    return Recipe(s.model, s.width, s.depth, s.activation, seed=s.seed)


def runs_of(s: Scenario) -> dict[str, Run]:
    """Both start from the same weights."""
    problem, recipe = problem_of(s), recipe_of(s)
    plain = Run(problem.within(radius=0.0, order=2.0), recipe)
    return {"plain": plain, "minimax": Run(problem, recipe) if s.radius else plain}


def step_of(s: Scenario) -> int:
    """A link may name a step that was not kept."""
    return min(checkpoint_steps(STEPS), key=lambda step: abs(step - s.training_step))


@cached_apart
def history_of(run: Run, *, progress: Progress = ignore_progress) -> dict[int, Checkpoint]:
    return {checkpoint.step: checkpoint for checkpoint in descend(*run, progress)}


@cached_apart
def _solved(_run: Run, problem: Problem, _step: int, *, model: Model, progress: Progress) -> WorstCase:
    return solve(problem, model)


def attacked(run: Run, problem: Problem, step: int, *, progress: Progress = ignore_progress) -> WorstCase:
    """The worst case in `problem` of the run's model at this step."""
    model = history_of(run, progress=progress)[step].model
    return _solved(run, problem, step, model=model, progress=within(progress, 1, 1))


def attacks_on(s: Scenario, runs: Iterable[Run], step: int) -> Tasks[WorstCase]:
    return [partial(attacked, run, problem_of(s), step) for run in runs]


def error_on_test_rows(s: Scenario, model: Any) -> float:
    """A score of exactly 0 counts as a mistake, as it does for the adversary."""
    data = data_of(s)
    return float(np.mean(data.y_test * model(data.X_test) <= 0))


def is_clearly_below(risk: float, other: float) -> bool:
    """Small differences come and go with the first weights, so a caption makes nothing of them."""
    return risk < 0.97 * other and other - risk > 0.001


def is_undecided(s: Scenario, model: Any) -> bool:
    """Whether the model is within a few per cent of a coin on every point of the sample."""
    return bool(np.abs(model(data_of(s).X)).max() < 0.1)
