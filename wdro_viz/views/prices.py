"""The range of λ worth showing for a sample. It serves every radius, so the axis holds still."""

import math

import numpy as np

from wdro_viz.cache import depends_on
from wdro_viz.core.line.duality import DualCurve, dual_curve
from wdro_viz.core.line.wasserstein import power
from wdro_viz.core.types import Progress, ignore_progress
from wdro_viz.scenario import Scenario
from wdro_viz.stops import geometric_stops
from wdro_viz.text import rich
from wdro_viz.views import line
from wdro_viz.views.page import Words

NO_DUAL = Words(
    rich(
        "<b>There is no λ at <i>p</i> = ∞.</b> No budget is shared, so nothing needs a price. Each point takes "
        "the highest loss within ϱ of it, which is the usual adversarial attack."
    ),
    "card",
)


@depends_on(*line.SAMPLE, "order")
def _price_range(s: Scenario, theta: float) -> tuple[float, float]:
    radii, sample = line.radius_stops(s), line.sample_of(s)
    tightest = line.solve_for(s, sample, theta, radii[1], s.order)
    least = tightest.scored.scale / power(radii[-1], s.order) / 20
    loosest = line.solve_for(s, sample, theta, radii[-1], s.order).multiplier or math.inf
    least = min(max(min(least, loosest / 2), least / 20, 1e-290), 1e280)
    return least, min(max(3 * (tightest.multiplier or 0), 100 * least), 1e290)


@depends_on(*line.SCORED, "order")
def curve_of(s: Scenario, progress: Progress = ignore_progress) -> DualCurve:
    anchor = line.solve_at(s, 0.0, s.order)
    return dual_curve(anchor, np.geomspace(*_price_range(s, line.theta_of(s)), 120), progress)


def price_stops_at(s: Scenario, theta: float) -> tuple[float, ...]:
    return geometric_stops(*_price_range(s, theta), limit=64)
