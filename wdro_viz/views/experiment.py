"""The convergence experiment that a scenario describes."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached_apart
from wdro_viz.core.line.convergence import Convergence, convergence
from wdro_viz.core.line.family import uses_theta
from wdro_viz.core.line.hypothesis import hypothesis
from wdro_viz.core.line.minimax import thetas_around
from wdro_viz.core.line.rates import NearTie, fitted_slope
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Progress, in_turn, within
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.views import line, work
from wdro_viz.views.learners import least_theta
from wdro_viz.views.page import Action

SIZES = (10, 50, 200, 1_000, 5_000, 20_000, 100_000)
_SOLVES_A_HYPOTHESIS = 3  # what the prices that all samples share amount to


@dataclass(frozen=True)
class Design:
    """One run. Its class is `even` values of θ across the support, and more round the population's best."""

    repeats: int
    with_plain: bool = False  # whether the class also crowds round plain ERM's best θ
    sizes: tuple[int, ...] = SIZES
    even: int = 31
    crowd: int = 21  # round each best θ

    def centres(self, problem: Problem) -> list[Problem]:
        """The problems whose best θ the class crowds round."""
        return [problem, *[problem.within(radius=0.0)] * self.with_plain]


def problem_of(s: Scenario) -> Problem:
    """The problem round the population, which the experiment's samples try to solve."""
    return line.problem_of(s, line.population_of(s))


def check_work(problem: Problem, design: Design, runs: int = 1) -> None:
    # At a radius of 0 the risks are one product of matrices.
    runs *= bool(problem.ball.radius) and uses_theta(str(problem.loss))
    count = runs * (design.even + design.crowd * len(design.centres(problem)))
    work.check_solves(
        problem,
        _SOLVES_A_HYPOTHESIS * count,
        samples=count * design.repeats * len(design.sizes),
        searches=runs,
    )


@cached_apart
def run(problem: Problem, design: Design, seed: int, *, progress: Progress) -> Convergence:
    check_work(problem, design)
    support, thetas = problem.ball.interval, {0.0}
    if uses_theta(str(problem.loss)):
        thetas = set(np.linspace(*support, design.even).tolist())
        for centre, stage in in_turn(design.centres(problem), within(progress, 0, 0.15)):
            thetas.update(thetas_around(least_theta(centre, progress=stage), support, design.crowd).tolist())
    # Shifts of a catalogue loss share one trace. A formula has one at each θ, which is worth keeping.
    member = (
        partial(hypothesis, problem.loss)
        if problem.loss in CATALOGUE
        else partial(line.hypothesis_at, problem)
    )
    family = [member(theta) for theta, _ in in_turn(sorted(thetas), within(progress, 0.15, 0.2))]
    return convergence(
        family,
        problem.sample,
        sizes=design.sizes,
        repeats=design.repeats,
        seed=seed,
        progress=within(progress, 0.2, 1),
        **problem.ball.arguments,
    )


def facts_of(run: Convergence | NearTie) -> dict[str, float | None]:
    return {
        "excess_slope": fitted_slope(run.sizes, run.excess),
        "deviation_slope": fitted_slope(run.sizes, run.deviation),
    }


def whose_samples(s: Scenario) -> Markup:
    return rich("The convergence curve draws from the population, not from your points." * s.has_own_points)


def loss_range(s: Scenario) -> float:
    """A scale for the risk axis that does not depend on the radius or the sample."""
    lowest, highest = line.typical_trace(problem_of(s)).bounds
    return highest - lowest or 1.0


def run_code(problem: Problem, design: Design, seed: int) -> str:
    """Python that repeats the run as `run`, given `loss`, `ball` and `population`."""
    code = "\nfamily = [loss]\n"
    if uses_theta(str(problem.loss)):
        code = (
            f'\nthetas = set(np.linspace(*ball["support"], {design.even}))  # and more round the population\'s best θ\n'
            f"for each in {'[ball, ball | dict(radius=0)]' if design.with_plain else '[ball]'}:\n"
            "    best = wv.minimax_theta(loss, population, **each)\n"
            f'    thetas.update(wv.thetas_around(best, ball["support"], count={design.crowd}))\n'
            "family = [wv.hypothesis(loss, theta) for theta in sorted(thetas)]\n"
        )
    return code + (
        f"run = wv.convergence(family, population, sizes={list(design.sizes)}, "
        f"repeats={design.repeats}, seed={seed}, **ball)\n"
        "excess_slope = wv.fitted_slope(run.sizes, run.excess)\n"
        "deviation_slope = wv.fitted_slope(run.sizes, run.deviation)\n"
        "minimax_risk = run.minimax_risk\n"
        "print(minimax_risk, excess_slope, deviation_slope)\n"
    )


RERUN = Action("new-trials", "New samples", lambda s, _: s.changed(trials=(s.trials + 1) % 10**9))
