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
        "Learning is one search, over θ and the price λ",
        f"It is least, {number(best.risk)}, at θ = {number(theta)} and λ = {number(price)}.",
        traces,
        layout(axis(_THETA, profile.thetas[[0, -1]]), axis("price λ", (low, high), log=bool(low))),
        "Stronger colour is a lower mean of ψ.",
    )


def profile_chart(
    profile: RiskProfile, fine: tuple[Array, Array, Array | None], best: WorstCase, erm: WorstCase
) -> Chart:
    """With the picks of minimax ERM, `best`, and of plain ERM. `fine` has more θ, for the curves that can jump."""
    picks, (thetas, empirical, jumping) = RiskProfile.of([best, erm]), fine
    order = np.argsort(thetas := np.append(thetas, picks.thetas))
    empirical = np.append(empirical, picks.nominal_risks)[order]
    worst = (
        (profile.thetas, profile.risks)
        if jumping is None
        else (thetas[order], np.append(jumping, picks.risks)[order])
    )
    theta, plain = picks.thetas
    traces = [
        marks.given(marks.curve(thetas[order], empirical, "data", "empirical risk", 1.8)),
        marks.curve(*worst, "adversary", "worst-case risk", 3),
        marks.curve([plain] * 2, [erm.nominal_risk, erm.risk], "plain", width=1.2, dash="dot", marked=True),
        marks.given(marks.dots([plain], [erm.nominal_risk], "plain", "plain ERM", 11)),
        marks.dots([theta], [best.risk], "minimax", "minimax ERM", 15),
    ]
    if any(trace.has_jump for trace in best.scored.traces.values()):
        for trace in traces[: 1 if jumping is None else 2]:
            trace["line"]["shape"] = "hvh"
    low, high = empirical.min(), worst[1].max()
    room = 0.1 * (high - low) or 1.0
    return Chart(
        "Each learner picks the lowest point of its own curve",
        f"The worst-case risk is least at θ = {number(theta)}, and the empirical risk at {number(plain)}.",
        traces,
        layout(axis(_THETA, profile.thetas[[0, -1]]), axis("risk", (low - room, high + room))),
    )
