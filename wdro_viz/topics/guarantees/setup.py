"""The class, constants and sample that a scenario describes, with the controls and code that go with them."""

import math
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached
from wdro_viz.core import guarantees
from wdro_viz.core.guarantees import Constants, LossClass, Minimiser
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.problem import Atoms, Problem
from wdro_viz.core.types import Array, Progress, ignore_progress
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.views import experiment, line, line_controls, line_words, snippets, work
from wdro_viz.views.page import Action, Aside

LARGEST_ORDER = 8.0


_constants, minimisers = cached(guarantees.constants), cached(guarantees.minimisers)


@cached
def _class(problem: Problem, count: int, *, progress: Progress) -> LossClass:
    def build(_loss: str, theta: float) -> Hypothesis:
        progress(0.0)
        return line.hypothesis_at(problem, theta)

    labelled = problem.sample.labels is not None
    return guarantees.loss_class(str(problem.loss), problem.ball.interval, count, labelled, build, progress)


def class_of(s: Scenario, progress: Progress = ignore_progress) -> LossClass:
    return _class(experiment.problem_of(s).within(radius=0.0, order=1.0), s.class_size, progress=progress)


def constants_of(s: Scenario, order: float, progress: Progress = ignore_progress) -> Constants:
    return _constants(class_of(s, progress), order, progress=progress)


def sample_of(s: Scenario) -> Atoms:
    """The theorems are about draws from P, so the visitor's own points only set how many there are."""
    return line.draw(line.population_of(s), line.sample_size(s), s.seed)


def minimiser_of(s: Scenario, radius: float, order: float, progress: Progress) -> Minimiser:
    return minimisers(class_of(s), sample_of(s), (radius,), order, progress=progress)[0]


def check_work(s: Scenario, order: float, solves: int, samples: int = 0) -> None:
    """Refuse a view that needs too many solves and samples for each hypothesis of the class."""
    count = s.class_size if line.has_parameter(s) else 1
    work.check_solves(experiment.problem_of(s).within(order=order), count * solves, samples=count * samples)


def radii_of(s: Scenario, count: int) -> Array:
    """Radii across the range of the slider."""
    low, high = line.support_of(s)
    return np.geomspace((high - low) / 1000, (high - low) / 2, count)


class Priced(NamedTuple):
    """The nearest radius and order at which λ has a finite cap, and words for whatever had to change."""

    radius: float
    order: float
    remark: Markup


def finite_order(s: Scenario) -> tuple[float, Markup]:
    if s.order < math.inf:
        return s.order, Markup()
    return LARGEST_ORDER, rich(
        "<b>There is no λ at <i>p</i> = ∞, so this shows <i>p</i> = {p}.</b>", p=LARGEST_ORDER
    )


def priced(s: Scenario) -> Priced:
    (low, high), (order, remark) = line.support_of(s), finite_order(s)
    radius = min(max(s.radius, (high - low) / 10_000), high - low) if s.radius else (high - low) / 1000
    if radius != s.radius:
        why = "The proof needs ϱ > 0" if s.radius == 0 else "Your ϱ is out of range here"
        remark += rich(" <b>{why}, so this shows ϱ = {radius}.</b>", why=why, radius=radius)
    return Priced(radius, order, remark)


def _sample_story(s: Scenario) -> Markup:
    if not (s.uses_column or s.has_own_points):
        return Markup()
    source = "your column" if s.uses_column else "the population, not your own points"
    return rich(" Samples are {n} draws from {source}.", n=line.sample_size(s), source=source)


def _class_story(s: Scenario) -> Markup:
    if not line.has_parameter(s):
        return rich("The formula has no theta, so <b>F</b> holds one hypothesis.") + _sample_story(s)
    low, high = line.support_of(s)
    formula = line_words.loss_formula(s)
    words = rich(
        "{f} The class <b>F</b> is {k} values of θ from {low} to {high}.",
        f=formula,
        k=s.class_size,
        low=low,
        high=high,
    )
    if line.population_of(s).labels is not None:
        words += " Labels are frozen, so the theorems are adapted to distances within a label."
    return words + _sample_story(s)


NEW_SAMPLE = Action("new-sample", "New sample", line_controls.NEW_SAMPLE.apply)
CONTROLS = ("loss", "formula", Aside("loss", _class_story), "radius", "n", "order", line_controls.DROP_POINTS)
MORE = ("class_size", "population", "low", "high", *line_controls.OWN_TABLE)


def class_code(s: Scenario, radius: float, order: float) -> str:
    """Python that defines `radius`, `order`, `n`, `population`, the class `family` and its constants `known`."""
    problem = experiment.problem_of(s).within(radius=radius, order=order)
    labelled = problem.sample.labels is not None
    return snippets.population_code(s, problem) + (
        f'radius, order, n = ball["radius"], ball["order"], {line.sample_size(s)}\n'
        f'family = wv.guarantees.loss_class(loss, ball["support"], count={s.class_size}, labelled={labelled})\n'
        "known = wv.guarantees.constants(family, order)\n"
    )


def sample_code(s: Scenario, radius: float, order: float) -> str:
    """Python that also defines `sample`."""
    sample = (
        snippets.atoms_code(sample_of(s)) if s.uses_column else f"wv.sample(population, n, seed={s.seed})"
    )
    return class_code(s, radius, order) + f"sample = {sample}\n"


def minimiser_code(s: Scenario) -> str:
    return sample_code(s, *priced(s)[:2]) + (
        "(best,) = wv.guarantees.minimisers(family, sample, [radius], order)\n"
        "caps = wv.guarantees.multiplier_caps(known, radius)\n"
        "best_theta, best_risk, best_multiplier, cap = best.theta, best.risk, best.multiplier, caps.least\n"
        "print(best, caps)\n"
    )
