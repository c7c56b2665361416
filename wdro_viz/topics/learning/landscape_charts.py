"""The joint objective over θ and λ, and the floor of its valley."""

import numpy as np

from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.surface import minimum_star, objective_surface
from wdro_viz.figures.theme import axis, layout
from wdro_viz.text import number
from wdro_viz.topics.learning.profiles import Valley

_THETA = "parameter θ"


def landscape_chart(
    valley: Valley, multipliers: Array, objective: Array, theta: float, best: WorstCase
) -> Chart:
    """`objective` has shape (λ, θ), for the θ of `valley`."""
    top = best.risk + 1.2 * (valley.risks.max() - best.risk)
    surface = objective_surface(valley.thetas, multipliers, objective, best.risk, top)
    valley = valley.through(best)
    low, high = multipliers[0], multipliers[-1]
    price = best.multiplier or 0.0
    name = "minimum" if low <= price <= high else f"minimum: off the scale, at λ = {number(price)}"
    floor = np.where((valley.multipliers >= low) & (valley.multipliers <= high), valley.multipliers, np.nan)
    traces = [
        surface,
        marks.curve(valley.thetas, floor, "loss", "best λ for each θ", 1.5, "dot"),
        minimum_star(theta, np.clip(price, low, high), name),
    ]
    return Chart(
        "The joint objective E ψ over θ and λ",
        f"It is least, {number(best.risk)}, at θ = {number(theta)} and λ = {number(price)}.",
        traces,
        layout(axis(_THETA, valley.thetas[[0, -1]]), axis("price λ", (low, high), log=True)),
    )


def valley_chart(valley: Valley, theta: float, best: WorstCase, plain: tuple[float, float]) -> Chart:
    """`plain` is plain ERM's θ and its plain risk."""
    traces = [
        marks.curve(valley.thetas, valley.risks, "adversary", "worst-case risk", 2.5),
        marks.curve(valley.thetas, valley.nominal_risks, "data", "plain risk", 1.5, "dash"),
        marks.dots([theta], [best.risk], "minimax", "minimax ERM", 13),
        marks.dots(plain[:1], plain[1:], "plain", "plain ERM", 11),
    ]
    low, high = min(valley.nominal_risks.min(), plain[1]), valley.risks.max()
    room = 0.05 * (high - low) or 1.0
    return Chart(
        "The floor of the valley",
        f"The worst-case risk is least at θ = {number(theta)}, and the plain risk at {number(plain[0])}.",
        traces,
        layout(axis(_THETA, valley.thetas[[0, -1]]), axis("risk", (low - room, high + room))),
    )
