"""The decision problem that a scenario describes, its controls, and the experiments on it."""

import math
from functools import partial
from typing import Any

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached_apart
from wdro_viz.core.decisions.experiment import (
    OutOfSample,
    covering_radius,
    held_out_radii,
    run_experiment,
    samples_of,
)
from wdro_viz.core.decisions.newsvendor import Newsvendor
from wdro_viz.core.decisions.portfolio import ASSETS, MeanCVaR
from wdro_viz.core.types import Array, Progress, ignore_progress
from wdro_viz.scenario import Scenario
from wdro_viz.stops import geometric_stops
from wdro_viz.text import rich
from wdro_viz.topics.decisions.settings import is_portfolio
from wdro_viz.views.line_controls import NEW_SAMPLE
from wdro_viz.views.page import Action, Aside, Control
from wdro_viz.views.snippets import keywords
from wdro_viz.views.tasks import Tasks

REPEATS = 200
SIZES = (10, 20, 30, 50, 100, 300, 1000)
MIN_SIZE = 2

_PORTFOLIO_RADII = geometric_stops(0.001, 1.5, 21)
_NEWSVENDOR_RADII = (0.0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5)


def problem_of(s: Scenario) -> MeanCVaR | Newsvendor:
    return (
        MeanCVaR(s.risk_aversion, s.tail) if is_portfolio(s) else Newsvendor(s.underage, s.overage, s.order)
    )


def size_of(s: Scenario) -> int:
    return min(max(s.n, MIN_SIZE), SIZES[-1])


def radius_stops(s: Scenario) -> tuple[float, ...]:
    return _PORTFOLIO_RADII if is_portfolio(s) else _NEWSVENDOR_RADII


_run = cached_apart(run_experiment)


@cached_apart
def _held_out_radii(
    problem: MeanCVaR | Newsvendor, radii: tuple[float, ...], n: int, seed: int, *, progress: Progress
) -> Array:
    return held_out_radii(problem, samples_of(problem, n, REPEATS, seed), np.array(radii), progress)


@cached_apart
def covering(problem: MeanCVaR | Newsvendor, n: int, seed: int, *, progress: Progress) -> float:
    return covering_radius(problem, n, seed)


def study_of(s: Scenario, n: int) -> Tasks[Any]:
    """The run at the slider's stops, each sample's held-out radius, and the radius whose ball holds P."""
    problem, radii = problem_of(s), radius_stops(s)
    return (
        partial(_run, problem, radii, n, REPEATS, s.seed),
        partial(_held_out_radii, problem, radii, n, s.seed),
        partial(covering, problem, n, s.seed),
    )


def run_at(s: Scenario, n: int, radius: float) -> OutOfSample:
    return _run(problem_of(s), (radius,), n, REPEATS, s.seed, progress=ignore_progress)


def middle(radii: Array) -> float:
    """A median that is one of them."""
    return float(np.quantile(radii, 0.5, method="lower"))


def story(s: Scenario) -> Markup:
    if is_portfolio(s):
        template = (
            "Risk here is the mean loss plus {aversion} × its CVaR over the worst {tail:%} of periods. Lower is "
            "better, and a gain is a negative loss."
        )
        return rich(template, aversion=s.risk_aversion, tail=s.tail)
    return rich("The risk is the mean cost of lost sales and unsold copies. Lower is better.")


def about_simulation(s: Scenario) -> Markup:
    if is_portfolio(s):
        return rich("{count} simulated assets, after Mohajerin Esfahani and Kuhn (2018).", count=ASSETS)
    low, high = Newsvendor().support
    return rich(
        "Order before you know the demand, which is bell-shaped from {low} to {high}.", low=low, high=high
    )


def not_your_table(s: Scenario) -> Markup:
    return rich("<b>These samples are simulated, and not from your table.</b>" * s.learns_from_table)


def arguments(s: Scenario) -> dict[str, Any]:
    """What `out_of_sample` is told of the problem."""
    return {
        name: value
        for name, value in vars(problem_of(s)).items()
        if name not in ("support", "more_quantities")
    }


def run_code(s: Scenario, radii: str, n: int | str, repeats: int = REPEATS) -> str:
    more = keywords({"repeats": repeats, "seed": s.seed} | arguments(s))
    return f"wv.out_of_sample({s.decision!r}, {radii}, n={n}, {more})"


SIMULATED: tuple[Control, ...] = ("decision", Aside("decision", about_simulation))
PRICES: tuple[Control, ...] = ("risk_aversion", "tail", "underage", "overage")
ORDER: tuple[Control, ...] = (
    "order",
    Aside("order", lambda s: rich("The portfolio always has p = 1." * is_portfolio(s))),
)
REDRAW = Action("new-sample", "New samples", NEW_SAMPLE.apply)
STOPS = {"n": lambda _: SIZES, "radius": radius_stops, "order": lambda _: (1, 2, math.inf)}
