"""The convergence experiment that a scenario describes."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import depends_on
from wdro_viz.core.line.convergence import Convergence, convergence
from wdro_viz.core.line.minimax import minimax_theta, thetas_around
from wdro_viz.core.line.rates import NearTie, fitted_slope
from wdro_viz.core.types import Progress, ignore_progress, within
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.views import line, work
from wdro_viz.views.line_controls import literal
from wdro_viz.views.page import Action

SIZES = (10, 50, 200, 1_000, 5_000, 20_000, 100_000)
_SOLVES_A_HYPOTHESIS = 3  # what the prices that all samples share amount to


@dataclass(frozen=True)
class Design:
    """One run. Its class is `even` values of θ across the support, and more round the population's best."""

    radius: float
    repeats: int
    centres: tuple[float, ...]  # the radii whose best θ the class crowds round
    ambiguity: str = "wasserstein"
    sizes: tuple[int, ...] = SIZES
    even: int = 31
    crowd: int = 21  # round each centre


def check_work(s: Scenario, *designs: Design) -> None:
    solves = samples = searches = 0
    for design in designs if line.has_parameter(s) else ():
        if design.radius:  # plain risks are one product of matrices
            count = design.even + design.crowd * len(design.centres)
            solves, searches = solves + _SOLVES_A_HYPOTHESIS * count, searches + 1
            samples += count * design.repeats * len(design.sizes)
    work.check_solves(s, s.order, solves, samples=samples, searches=searches)


@depends_on(*line.POPULATION, "order")
def _best_theta(s: Scenario, radius: float, ambiguity: str, progress: Progress = ignore_progress) -> float:
    problem = line.loss_of(s), line.population_of(s), radius, s.order, line.support_of(s), ambiguity
    return minimax_theta(*problem, progress=progress)


@depends_on(*line.POPULATION, "order", "trials")
def run(s: Scenario, design: Design, progress: Progress = ignore_progress) -> Convergence:
    check_work(s, design)
    support, thetas = line.support_of(s), {0.0}
    if line.has_parameter(s):
        thetas = set(np.linspace(*support, design.even).tolist())
        for radius in design.centres:
            centre = _best_theta(s, radius, design.ambiguity, progress=within(progress, 0, 0.2))
            thetas.update(thetas_around(centre, support, design.crowd).tolist())
    family = []
    for theta in sorted(thetas):
        progress(0.2)
        family.append(line.hypothesis_at(s, theta))
    return convergence(
        family,
        line.population_of(s),
        design.radius,
        s.order,
        support,
        design.sizes,
        design.repeats,
        s.trials,
        design.ambiguity,
        within(progress, 0.2, 1),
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
    lowest, highest = line.typical_trace(s).bounds
    return highest - lowest or 1.0


def run_code(s: Scenario, design: Design) -> str:
    """Python that repeats the run as `run`, given `population` and `support`."""
    code = (
        f"\nloss, radius, order, ball = {line.loss_of(s)!r}, {design.radius}, "
        f"{literal(s.order)}, {design.ambiguity!r}\n"
    )
    if line.has_parameter(s):
        code += (
            f"thetas = set(np.linspace(*support, {design.even}))  # and more round the population's best θ\n"
        )
        for centre in design.centres:
            code += (
                f"best = wv.minimax_theta(loss, population, {'radius' if centre == design.radius else centre}, "
                "order, support, ball)\n"
                f"thetas.update(wv.thetas_around(best, support, count={design.crowd}))\n"
            )
        code += "family = [wv.hypothesis(loss, theta) for theta in sorted(thetas)]\n"
    else:
        code += "family = [loss]\n"
    return code + (
        f"sizes = {list(design.sizes)}\n"
        "run = wv.convergence(family, population, radius, order, support, sizes, "
        f"repeats={design.repeats}, seed={s.trials}, ambiguity=ball)\n"
        "excess_slope = wv.fitted_slope(run.sizes, run.excess)\n"
        "deviation_slope = wv.fitted_slope(run.sizes, run.deviation)\n"
        "minimax_risk = run.minimax_risk\n"
        "print(minimax_risk, excess_slope, deviation_slope)\n"
    )


RERUN = Action("new-trials", "New samples", lambda s, _: s.changed(trials=(s.trials + 1) % 10**9))
