"""Minimax and plain ERM over every θ, for the sample on the line."""

from wdro_viz.cache import depends_on
from wdro_viz.core.line.minimax import minimax_theta
from wdro_viz.core.line.populations import Atoms
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Progress, ignore_progress
from wdro_viz.scenario import Scenario
from wdro_viz.views import line, work


def least_risk(s: Scenario, sample: Atoms, radius: float, order: float, progress: Progress) -> WorstCase:
    """The worst case at the θ where it is least."""
    work.check_solves(s, order, points=sample.positions.size, searches=1)
    theta = minimax_theta(line.loss_of(s), sample, radius, order, line.support_of(s), progress=progress)
    return line.solve_for(s, sample, theta, radius, order)


@depends_on(*line.SAMPLE)
def learned(s: Scenario, radius: float, order: float, progress: Progress = ignore_progress) -> WorstCase:
    return least_risk(s, line.sample_of(s), radius, order, progress)
