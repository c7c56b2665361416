"""The problem on the line that a scenario describes: its support, sample, hypothesis and worst case."""

import math
from dataclasses import replace

import numpy as np

from wdro_viz.cache import cached
from wdro_viz.core.line import populations
from wdro_viz.core.line.family import uses_theta
from wdro_viz.core.line.hypothesis import Hypothesis, hypothesis
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.line.tracing import TracedLoss
from wdro_viz.core.line.worst_case import solve_scored
from wdro_viz.core.problem import AmbiguitySet, Atoms, Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Support
from wdro_viz.scenario import Scenario
from wdro_viz.settings.line import TYPED
from wdro_viz.settings.tables import Table
from wdro_viz.stops import even_stops, geometric_stops, round_step

_MAX_CELLS = 20_000  # a page holds a few hundred hypotheses at once

_population = cached(populations.population)
_coarsened = cached(populations.coarsened)
draw = cached(populations.sample)
_geometric_stops, _even_stops = cached(geometric_stops), cached(even_stops)


def loss_text(s: Scenario) -> str:
    """The loss as the Python interface takes it."""
    return s.formula if s.loss == TYPED else s.loss


def has_parameter(s: Scenario) -> bool:
    return uses_theta(loss_text(s))


def _pooled(values: np.ndarray, labels: np.ndarray | None) -> Atoms:
    """Equal points as one heavier point."""
    keys, counts = np.unique(values + 1j * (1 if labels is None else labels), return_counts=True)
    return Atoms(keys.real.copy(), counts / counts.sum(), None if labels is None else keys.imag.astype(int))


@cached
def _column(table: Table, column: str, label: str | None, standardise: bool) -> tuple[Atoms, int, int]:
    from wdro_viz.core.tables import select_columns

    chosen = select_columns(
        table.frame, [column], label, task="classification" if label else None, standardise=standardise
    )
    return _pooled(chosen.X[:, 0], chosen.y), len(chosen.X), chosen.rows_left_out


def column_of(s: Scenario) -> tuple[Atoms, int, int]:
    """The chosen column of the visitor's table, its number of rows, and the number left out."""
    assert s.table is not None
    return _column(s.table, s.column, s.column_of_classes, s.standardise)


@cached
def _own_points(points: tuple[float, ...], negatives: tuple[float, ...], is_labelled: bool) -> Atoms:
    return _pooled(
        np.array(points + negatives),
        np.repeat([1, -1], [len(points), len(negatives)]) if is_labelled else None,
    )


def support_of(s: Scenario) -> Support:
    if s.uses_column:
        values = column_of(s)[0].positions[[0, -1]]  # pooling has sorted them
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


def population_of(s: Scenario) -> Atoms:
    """A named shape, or the visitor's column with neighbours pooled into at most 200 atoms."""
    low, high = support_of(s)
    if not s.uses_column:
        return _population(s.population, (low, high), s.is_labelled)
    return _coarsened(column_of(s)[0])


def sample_of(s: Scenario) -> Atoms:
    if s.uses_column:
        return column_of(s)[0]
    if s.has_own_points:
        return _own_points(s.points, s.negatives, s.is_labelled)
    return draw(population_of(s), s.n, s.seed)


def sample_size(s: Scenario) -> int:
    return column_of(s)[1] if s.uses_column else len(s.points + s.negatives) or s.n


def theta_of(s: Scenario) -> float:
    low, high = support_of(s)
    if is_widened(s) and not low <= s.theta <= high:
        return (low + high) / 2
    return min(max(s.theta, low), high)


def problem_of(s: Scenario, sample: Atoms | None = None) -> Problem:
    """On the scenario's own sample, unless another law is given."""
    return Problem(loss_text(s), sample or sample_of(s), AmbiguitySet(s.radius, s.order, support_of(s)))


@cached
def _traced(loss: str, theta: float, support: Support, is_labelled: bool) -> Hypothesis:
    """Traced now, so that the cache knows its size."""
    made = hypothesis(loss, theta)
    for label in (-1, 1) if is_labelled else (1,):
        if len(made.traced(support, label).cells) > _MAX_CELLS:
            raise ValueError(
                "The loss is too detailed for the pages, which take about 50 oscillations. "
                "Smooth it, narrow the support, or use wv.worst_case from Python."
            )
    return made


def hypothesis_at(problem: Problem, theta: float) -> Hypothesis:
    return _traced(str(problem.loss), theta, problem.ball.interval, problem.sample.labels is not None)


def typical_trace(problem: Problem) -> TracedLoss:
    """The loss with θ in the middle of the support."""
    return hypothesis_at(problem, sum(problem.ball.interval) / 2).traced(problem.ball.interval)


@cached
def _scored(problem: Problem, theta: float) -> ScoredPoints:
    return ScoredPoints(hypothesis_at(problem, theta), Points.of(problem.sample, problem.ball.support))


def solve_at(problem: Problem, theta: float) -> WorstCase:
    """The sorted and scored points are cached, and serve every ball."""
    return solve_scored(
        _scored(replace(problem, ball=AmbiguitySet(0.0, support=problem.ball.support)), theta), problem.ball
    )


_solved = cached(solve_at)  # several parts of a page ask for the visitor's own solve


def solve(s: Scenario) -> WorstCase:
    return _solved(problem_of(s), theta_of(s))


def radius_stops_on(support: Support) -> tuple[float, ...]:
    return _geometric_stops((support[1] - support[0]) / 1000, (support[1] - support[0]) / 2)


def radius_stops(s: Scenario) -> tuple[float, ...]:
    return radius_stops_on(support_of(s))


def theta_stops(s: Scenario) -> tuple[float, ...]:
    return _even_stops(*support_of(s))


def values_by_class(s: Scenario) -> dict[int, Array]:
    """The sample as the visitor would type it: for each label, its rising values with their repeats."""
    positions, shares, labels = sample_of(s)
    counts = (shares * sample_size(s)).round().astype(int)
    signs = np.ones(shares.size) if labels is None else labels
    return {sign: np.sort(positions[signs == sign].repeat(counts[signs == sign])) for sign in (1, -1)}
