"""What the pages on the line say about a solve."""

import math
from typing import Any

from markupsafe import Markup

from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.results import WorstCase
from wdro_viz.figures.line import Story
from wdro_viz.scenario import Scenario
from wdro_viz.settings.line import TYPED
from wdro_viz.text import chart_text, place, rich, told_apart
from wdro_viz.views import line
from wdro_viz.views.page import stat

RISK = "<i>R</i><sub>ϱ</sub>(<i>P<sub>n</sub></i>, <i>f</i>)"


def budget_symbol(order: float) -> Markup:
    return Markup("ϱ" if order == 1 else "ϱ<sup><i>p</i></sup>")


def loss_story(s: Scenario, theta_is_learned: bool = False) -> Markup:
    """The one-line story of the loss, and its parameter."""
    theta = rich(
        "θ is learned." if theta_is_learned else "Here θ&nbsp;=&nbsp;{x}.", x=place(line.theta_of(s), 6)
    )
    if s.loss == TYPED:
        return theta if line.has_parameter(s) else Markup()
    return rich("{story} {theta}", story=CATALOGUE[s.loss].story, theta=theta)


def loss_formula(s: Scenario) -> Markup:
    if s.loss == TYPED:
        return Markup()
    argument = "margin m = y(x − θ)" if s.is_labelled else "residual r = z − θ"
    return rich("f = {formula}, with {argument}.", formula=CATALOGUE[s.loss].formula, argument=argument)


def story_of(s: Scenario) -> Story:
    """A column of the visitor's own keeps its name, whatever the loss's story."""
    n = line.sample_size(s)
    if s.uses_column:
        return Story(n, chart_text(s.column[:40]))
    return Story(n) if s.loss == TYPED else Story(n, CATALOGUE[s.loss].quantity, CATALOGUE[s.loss].reading)


def radius_in_words(s: Scenario) -> Markup:
    return rich(
        "How far an adversary may move " + ("each point." if s.order == math.inf else "the data, on average.")
    )


def order_in_words(s: Scenario) -> Markup:
    if s.order == math.inf:
        return rich("Only the longest move counts.")
    return rich("A move costs its length" + ("." if s.order == 1 else " to the power {p}."), p=s.order)


def moving(radius: float, order: float) -> Markup:
    """What a radius allows, as the subject of a sentence."""
    templates = {
        1: "Moving the data by <b>{radius}</b> on average",
        2: "Moving the data by <b>{radius}</b> in root mean square",
        math.inf: "Moving each point by up to <b>{radius}</b>",
    }
    return rich(
        templates.get(order, "Moving the data a Wasserstein distance of <b>{radius}</b>"), radius=radius
    )


def finding(solution: WorstCase) -> Markup:
    before, after = told_apart(solution.nominal_risk, solution.risk)
    if not solution.radius:
        template = "With no moving allowed, the risk is the data's mean loss, <c-data><b>{before}</b></c>."
    elif not solution.moved.any():
        template = "{moving} cannot raise the risk above <c-data><b>{before}</b></c>."
    else:
        template = (
            "{moving} can raise the risk from <c-data><b>{before}</b></c> to <c-adversary><b>{after}</b></c>."
        )
    return rich(template, moving=moving(solution.radius, solution.order), before=before, after=after)


def price_stat(solution: WorstCase) -> Markup:
    if solution.multiplier is None:
        return rich("There is no λ at <i>p</i> = ∞.")
    if solution.multiplier == math.inf:
        return stat("No budget to price", "λ → ∞")
    return stat("Best price", "λ* = <c-psi><b>{price}</b></c>", price=solution.multiplier)


def risk_stats(solution: WorstCase) -> list[Markup]:
    dual = (
        "<c-psi>E ψ</c>" if solution.multiplier is None else "{least}<sub>λ</sub> <c-psi>E ψ<sub>λ</sub></c>"
    )
    least = "min" if solution.radius else "inf"
    template = f"<i>R</i><sub>ϱ</sub> = {dual} = <c-adversary><b>{{risk}}</b></c>"
    return [
        stat("Worst-case risk over a Wasserstein ball", template, risk=solution.risk, least=least),
        price_stat(solution),
    ]


def facts_of(solution: WorstCase) -> dict[str, Any]:
    return {
        "risk": solution.risk,
        "nominal_risk": solution.nominal_risk,
        "multiplier": solution.multiplier,
        "added_risk": solution.risk - solution.nominal_risk,
        "moved_mass": solution.moved_mass,
        "longest_move": float(abs(solution.targets - solution.sources).max()),
        "split_share": _split_share(solution),
    }


def _split_share(solution: WorstCase) -> float:
    """The share of the split point's mass that goes the longer way, or 0 if no point splits."""
    for second in solution.splits.nonzero()[0]:
        return float(solution.masses[second] / solution.masses[second - 1 : second + 1].sum())
    return 0.0


def attack_in_words(solution: WorstCase) -> Markup:
    values = facts_of(solution) | {"radius": solution.radius}
    if solution.radius == 0:
        return rich("With ϱ = 0 nothing may move, so the worst-case risk is the empirical risk. Raise ϱ.")
    if not solution.moved.any():
        return rich("No move that ϱ = {radius} allows adds to the risk, so it stays at {risk}.", **values)
    words = "The adversary moves {moved_mass:%} of the mass and adds {added_risk} to the empirical risk."
    if solution.order == math.inf:
        words += " At <i>p</i> = ∞ there is no shared budget and no λ: each point may move up to ϱ."
    elif solution.multiplier == 0:
        words += " Every point now has the highest loss it can reach, so more budget is worth nothing."
    elif values["split_share"]:
        second = solution.splits.argmax()
        values |= {"source": solution.sources[second], "target": round(solution.targets[second], 13)}
        words += " The point at {source} splits: only {split_share:%} of it goes as far as {target}."
    return rich(words, **values)


def data_source(s: Scenario) -> Markup:
    if line.is_widened(s):
        low, high = line.support_of(s)
        template = "<b>Your points do not fit in [{a:6}, {b:6}], so the support is [{low:6}, {high:6}].</b>"
        return rich(template, a=s.low, b=s.high, low=low, high=high)
    if not s.uses_column:
        return Markup()
    _, rows, left_out = line.column_of(s)
    units = "standard deviations" if s.standardise else "the column's units"
    template = "The sample is {rows} rows of “{column}” ({left_out} left out), and ϱ is in {units}."
    return rich(template, rows=rows, column=s.column[:40], left_out=left_out, units=units)
