"""The two-hypothesis example."""

import numpy as np

from wdro_viz.core.guarantees.two import TwoHypotheses, step_risk
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import axis, layout, marked_axis
from wdro_viz.text import number


def setup_chart(height: float, risk: float) -> Chart:
    """f₀ and f₁, the population, and the strip that the adversary sweeps onto the step."""
    inner, lane = np.array([1 - risk / height, 1.0]), np.full(2, -0.16 * height)
    traces = [
        marks.band(np.array([0.0, 1.0]), lane, lane / 4, "data", "data", 0.3),
        marks.band(inner, lane, lane / 4, "adversary", "moved onto the step", 0.9),
        marks.curve([0, 2], [1, 1], "loss", "f₀", dash="dash"),
        marks.curve([0, 1, 1, 2], [0, 0, height, height], "psi", "f₁", 2.5),
    ]
    description = f"f₀ is 1 everywhere. f₁ is 0 on the data and {number(height)} from z = 1 on."
    frame = layout(axis("z", (0, 2)), axis("loss", (-0.2 * height, 1.08 * height)))
    return Chart("A flat loss, and a step just past the data", description, traces, frame)


def risks_chart(run: TwoHypotheses, height: float, radius: float, order: float) -> Chart:
    """Both worst-case risks against ϱ."""
    radii = np.geomspace(min(5e-4, run.critical_radius / 2), 1, 80)
    traces = [
        marks.curve(radii[[0, -1]], [1, 1], "loss", "f₀", dash="dash"),
        marks.curve(radii, step_risk(height, radii, order), "psi", "f₁", 2.5),
        marks.dots([run.critical_radius], [1], "bound", "critical radius", 11),
    ]
    xaxis, shapes = marked_axis("radius ϱ", radii, radius)
    frame = layout(xaxis, axis("worst-case risk", (0, 3)), shapes=shapes)
    description = f"The worst-case risk of f₁ passes that of f₀ at ϱ = {number(run.critical_radius)}."
    return Chart("Which is better depends on ϱ", description, traces, frame)
