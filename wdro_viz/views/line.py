"""The problem on the line that a scenario describes: its support, sample, hypothesis and worst case."""

import math
from typing import Literal

import numpy as np

from wdro_viz.cache import depends_on
from wdro_viz.core.ambiguity import find_ball
from wdro_viz.core.formula.parsing import parse_formula
from wdro_viz.core.line import populations
from wdro_viz.core.line.family import Support
from wdro_viz.core.line.hypothesis import Hypothesis, hypothesis
from wdro_viz.core.line.populations import Atoms
from wdro_viz.core.line.scoring import Points, ScoredPoints
from wdro_viz.core.line.tracing import TracedLoss
from wdro_viz.core.line.wasserstein import WassersteinBall
from wdro_viz.core.results import WorstCase
from wdro_viz.scenario import Scenario
from wdro_viz.settings.line import TYPED
from wdro_viz.stops import even_stops, geometric_stops, round_step

_MAX_CELLS = 20_000  # a page holds a few hundred hypotheses at once

# The settings that each thing depends on.
COLUMN = ("loss", "table", "column", "class_column", "standardise")
FAMILY = (*COLUMN, "formula", "interval")
POPULATION = (*FAMILY, "population")
SAMPLE = (*POPULATION, "n", "seed", "points", "negatives")
SCORED = (*SAMPLE, "theta", "low", "high")
SOLVED = (*SCORED, "radius", "order")


def loss_of(s: Scenario) -> str:
    """The loss as the Python interface takes it."""
    return s.formula if s.loss == TYPED else s.loss


@depends_on("loss", "formula")
def has_parameter(s: Scenario) -> bool:
    return s.loss != TYPED or parse_formula(s.formula).uses_theta


def _pooled(values: np.ndarray, labels: np.ndarray | None) -> Atoms:
    """Equal points as one heavier point."""
    keys, counts = np.unique(values + 1j * (1 if labels is None else labels), return_counts=True)
    return Atoms(keys.real.copy(), counts / counts.sum(), None if labels is None else keys.imag.astype(int))


@depends_on(*COLUMN)
def column_of(s: Scenario) -> tuple[Atoms, int, int]:
    """The chosen column of the visitor's table, its number of rows, and the number left out."""
    from wdro_viz.core.tables import select_columns

    assert s.table is not None
    label = s.column_of_classes
    task: Literal["classification"] | None = "classification" if label else None
    chosen = select_columns(s.table.frame, [s.column], label, task=task, standardise=s.standardise)
    return _pooled(chosen.X[:, 0], chosen.y), len(chosen.X), chosen.rows_left_out


@depends_on(*FAMILY)
def support_of(s: Scenario) -> Support:
    if s.uses_column:
        values = column_of(s)[0].positions
        step = round_step((np.ptp(values) or max(abs(values[0]), 1.0)) / 8)
        return (math.floor(values.min() / step) - 1) * step, (math.ceil(values.max() / step) + 1) * step
    low, high = s.interval
    if not high - low >= max(1e-9, 1e-7 * abs(low)):
        raise ValueError(
            f"The support from {low:g} to {high:g} is empty or too narrow. Move its other end too."
        )
    return low, high


def is_widened(s: Scenario) -> bool:
    return s.has_own_points and s.interval != (s.low, s.high)


@depends_on(*POPULATION)
def population_of(s: Scenario) -> Atoms:
    """A named shape, or the visitor's column with neighbours pooled into at most 200 atoms."""
    low, high = support_of(s)
    if not s.uses_column:
        return populations.population(s.population, (low, high), s.is_labelled)
    return populations.coarsened(column_of(s)[0])


@depends_on(*SAMPLE)
def sample_of(s: Scenario) -> Atoms:
    if s.uses_column:
        return column_of(s)[0]
    if s.has_own_points:
        labels = np.repeat([1, -1], [len(s.points), len(s.negatives)]) if s.is_labelled else None
        return _pooled(np.array(s.points + s.negatives), labels)
    return populations.sample(population_of(s), s.n, s.seed)


def sample_size(s: Scenario) -> int:
    return column_of(s)[1] if s.uses_column else len(s.points + s.negatives) or s.n


def theta_of(s: Scenario) -> float:
    low, high = support_of(s)
    if is_widened(s) and not low <= s.theta <= high:
        return (low + high) / 2
    return min(max(s.theta, low), high)


@depends_on(*FAMILY)
def hypothesis_at(s: Scenario, theta: float) -> Hypothesis:
    """f_θ, traced now so that the cache knows its size."""
    made = hypothesis(loss_of(s), theta)
    for label in (-1, 1) if s.is_labelled else (1,):
        if len(made.traced(support_of(s), label).cells) > _MAX_CELLS:
            raise ValueError(
                "The loss is too detailed for the pages, which take about 50 oscillations. "
                "Smooth it, narrow the support, or use wv.worst_case from Python."
            )
    return made


def typical_trace(s: Scenario) -> TracedLoss:
    """The loss with θ in the middle of the support."""
    support = support_of(s)
    return hypothesis_at(s, sum(support) / 2).traced(support)


@depends_on(*SCORED)
def _scored(s: Scenario) -> tuple[ScoredPoints, np.ndarray]:
    points, weights = Points.of(sample_of(s), support_of(s))
    return ScoredPoints(hypothesis_at(s, theta_of(s)), points), weights


def solve_for(s: Scenario, sample: Atoms, theta: float, radius: float, order: float) -> WorstCase:
    """The scenario's loss at any θ, on any sample."""
    points, weights = Points.of(sample, support_of(s))
    return WassersteinBall().solve(ScoredPoints(hypothesis_at(s, theta), points), weights, radius, order)


def solve_at(s: Scenario, radius: float, order: float, ambiguity: str = "wasserstein") -> WorstCase:
    """The scenario's loss and sample in any ball. One solve is too quick to be worth caching."""
    return find_ball(ambiguity).solve(*_scored(s), radius, order)


@depends_on(*SOLVED)
def solve(s: Scenario) -> WorstCase:
    return solve_at(s, s.radius, s.order)


@depends_on(*FAMILY)
def radius_stops(s: Scenario) -> tuple[float, ...]:
    low, high = support_of(s)
    return geometric_stops((high - low) / 1000, (high - low) / 2)


@depends_on(*FAMILY)
def theta_stops(s: Scenario) -> tuple[float, ...]:
    return even_stops(*support_of(s))
