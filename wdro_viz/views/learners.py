"""Minimax ERM over every θ, for a problem on the line."""

from wdro_viz.cache import cached_apart
from wdro_viz.core.line.minimax import best_theta
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Progress
from wdro_viz.views import line, work

least_theta = cached_apart(best_theta)


def learned(problem: Problem, progress: Progress) -> WorstCase:
    """The worst case at the θ where it is least."""
    work.check_solves(problem, points=problem.sample.positions.size, searches=1)
    return line.solve_at(problem, least_theta(problem, progress=progress))
