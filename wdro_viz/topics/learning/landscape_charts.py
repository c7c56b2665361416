"""The joint objective over θ and λ, and the floor of its valley."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.surface import minimum_star, objective_surface
from wdro_viz.figures.theme import axis, layout
from wdro_viz.text import number

_THETA = "parameter θ"


class RiskProfile(NamedTuple):
    """For each θ, the least of the joint objective over λ, which is the worst-case risk."""

    thetas: Array
    risks: Array
    nominal_risks: Array
    multipliers: Array  # λ*, or 0 at p = ∞

    @classmethod
    def of(cls, cases: Iterable[WorstCase]) -> "RiskProfile":
        return cls(
            *np.array([(c.hypothesis.theta, c.risk, c.nominal_risk, c.multiplier or 0.0) for c in cases]).T
        )

    def through(self, *cases: WorstCase) -> "RiskProfile":
        """With the θ of each case put in its place, so that a curve passes through it."""
        table = np.hstack([RiskProfile.of(cases), self])
        return RiskProfile(*table[:, np.unique(table[0], return_index=True)[1]])


def landscape_chart(profile: RiskProfile, multipliers: Array, objective: Array, best: WorstCase) -> Chart:
    """`objective` has shape (λ, θ), for the θ of `profile`."""
    theta = best.hypothesis.theta
    top = best.risk + 1.2 * (profile.risks.max() - best.risk)
    surface = objective_surface(profile.thetas, multipliers, objective, best.risk, top)
    profile = profile.through(best)
    low, high = multipliers[0], multipliers[-1]
    price = best.multiplier or 0.0
    name = "minimum" if low <= price <= high else f"minimum: off the scale, at λ = {number(price)}"
    floor = np.where(
        (profile.multipliers >= low) & (profile.multipliers <= high), profile.multipliers, np.nan
    )
    traces = [
        surface,
        marks.curve(profile.thetas, floor, "loss", "best λ for each θ", 1.5, "dot"),
        minimum_star(theta, np.clip(price, low, high), name),
    ]
    return Chart(
        "The joint objective E ψ over θ and λ",
        f"It is least, {number(best.risk)}, at θ = {number(theta)} and λ = {number(price)}.",
        traces,
        layout(axis(_THETA, profile.thetas[[0, -1]]), axis("price λ", (low, high), log=True)),
    )


def profile_chart(profile: RiskProfile, best: WorstCase, erm: WorstCase) -> Chart:
    """With the picks of minimax ERM, `best`, and of plain ERM."""
    theta, plain = best.hypothesis.theta, (erm.hypothesis.theta, erm.nominal_risk)
    traces = [
        marks.curve(profile.thetas, profile.risks, "adversary", "worst-case risk", 2.5),
        marks.curve(profile.thetas, profile.nominal_risks, "data", "plain risk", 1.5, "dash"),
        marks.dots([theta], [best.risk], "minimax", "minimax ERM", 13),
        marks.dots(plain[:1], plain[1:], "plain", "plain ERM", 11),
    ]
    low, high = min(profile.nominal_risks.min(), plain[1]), profile.risks.max()
    room = 0.05 * (high - low) or 1.0
    return Chart(
        "The floor of the valley",
        f"The worst-case risk is least at θ = {number(theta)}, and the plain risk at {number(plain[0])}.",
        traces,
        layout(axis(_THETA, profile.thetas[[0, -1]]), axis("risk", (low - room, high + room))),
    )
