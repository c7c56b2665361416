"""The class, constants and sample that a scenario describes, with the controls and code that go with them."""

import math
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import depends_on
from wdro_viz.core import guarantees
from wdro_viz.core.guarantees import Constants, LossClass, Minimiser
from wdro_viz.core.line import populations
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.populations import Atoms
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.types import Array, Progress, ignore_progress
from wdro_viz.scenario import Scenario
from wdro_viz.settings.line import TYPED
from wdro_viz.text import rich
from wdro_viz.views import line, line_controls, work
from wdro_viz.views.learners import least_risk
from wdro_viz.views.page import Action, Aside

CLASS = (*line.POPULATION, "class_size")
DRAWN = (*CLASS, "n", "seed", "points", "negatives")
LARGEST_ORDER = 8.0


@depends_on(*CLASS)
def class_of(s: Scenario, progress: Progress = ignore_progress) -> LossClass:
    labelled = line.population_of(s).labels is not None

    def build(_loss: str, theta: float) -> Hypothesis:
        progress(0.0)
        return line.hypothesis_at(s, theta)

    return guarantees.loss_class(line.loss_of(s), line.support_of(s), s.class_size, labelled, build, progress)


@depends_on(*CLASS)
def constants_of(s: Scenario, order: float, progress: Progress = ignore_progress) -> Constants:
    return guarantees.constants(class_of(s, progress=progress), order, progress)


@depends_on(*DRAWN)
def sample_of(s: Scenario) -> Atoms:
    """The theorems are about draws from P, so the visitor's own points only set how many there are."""
    return populations.sample(line.population_of(s), line.sample_size(s), s.seed)


@depends_on(*DRAWN)
def minimiser_of(s: Scenario, radius: float, order: float, progress: Progress = ignore_progress) -> Minimiser:
    return guarantees.minimisers(class_of(s), sample_of(s), [radius], order, progress)[0]


@depends_on(*DRAWN)
def least_risk_of(s: Scenario, radius: float, order: float, progress: Progress = ignore_progress) -> float:
    """The least worst-case risk on the sample over every θ, not only those of the class."""
    return least_risk(s, sample_of(s), radius, order, progress).risk


def check_work(s: Scenario, order: float, solves: int, samples: int = 0) -> None:
    """Refuse a view that needs too many solves and samples for each hypothesis of the class."""
    count = s.class_size if line.has_parameter(s) else 1
    work.check_solves(s, order, count * solves, samples=count * samples)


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
    argument = "m = y(x − θ)" if s.is_labelled else "r = z − θ"
    formula = (
        "" if s.loss == TYPED else rich("<b>f = {f}</b>, with {a}. ", f=CATALOGUE[s.loss].formula, a=argument)
    )
    words = rich(
        "{f}<b>F</b> is {k} values of θ from {low} to {high}.", f=formula, k=s.class_size, low=low, high=high
    )
    if line.population_of(s).labels is not None:
        words += " Labels are frozen, so the theorems are adapted to distances within a label."
    return words + _sample_story(s)


NEW_SAMPLE = Action("new-sample", "New sample", line_controls.NEW_SAMPLE.apply)
CONTROLS = ("loss", "formula", Aside("loss", _class_story), "radius", "n", "order", line_controls.DROP_POINTS)
MORE = ("class_size", "population", "low", "high", *line_controls.OWN_TABLE)


def class_code(s: Scenario, order: float) -> str:
    """Python that defines `support`, `population`, the class `family` and its constants `known`."""
    labelled = line.population_of(s).labels is not None
    return line_controls.population_code(s) + (
        f"order, n = {line_controls.literal(order)}, {line.sample_size(s)}\n"
        f"family = wv.guarantees.loss_class({line.loss_of(s)!r}, support, count={s.class_size}, labelled={labelled})\n"
        "known = wv.guarantees.constants(family, order)\n"
    )


def sample_code(s: Scenario, order: float) -> str:
    """Python that also defines `sample`."""
    if not s.uses_column:
        return class_code(s, order) + f"sample = wv.sample(population, n, seed={s.seed})\n"
    positions, masses, labels = sample_of(s)
    listed = positions.tolist(), masses.tolist(), None if labels is None else labels.tolist()
    return class_code(s, order) + f"sample = {listed}\n"


def minimiser_code(s: Scenario) -> str:
    radius, order, _ = priced(s)
    return sample_code(s, order) + (
        f"(best,) = wv.guarantees.minimisers(family, sample, radii=[{radius}], order=order)\n"
        f"caps = wv.guarantees.multiplier_caps(known, radius={radius})\n"
        "best_theta, best_risk, best_multiplier, cap = best.theta, best.risk, best.multiplier, caps.least\n"
        "print(best, caps)\n"
    )
