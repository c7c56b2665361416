"""Dual: how a supremum over distributions becomes a minimum over one number."""

import math

import numpy as np
from markupsafe import Markup

from wdro_viz.core.line.duality import best_response, dual_curve
from wdro_viz.core.metric import power
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.dual import dual_chart
from wdro_viz.figures.line import Moves, lift_of
from wdro_viz.figures.marks import evenly
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich, told_apart
from wdro_viz.topics.dual.charts import contact_chart, response_chart, spending_chart
from wdro_viz.views import line, line_controls, line_words, prices, snippets
from wdro_viz.views.page import (
    HEADLINE,
    NOTE,
    Action,
    Page,
    Panels,
    Row,
    Scene,
    Section,
    Words,
    headline,
    note,
    stat,
)

_LIMIT = Words(
    rich("Order ∞ is the limit of large <i>p</i>: a move up to ϱ costs nothing, and a longer one is barred."),
    "card",
)


def _longest_moves(solution: WorstCase) -> np.ndarray:
    """Each point's farthest target, in the order of the scored points."""
    targets = np.empty(solution.scored.points.rows.size)
    targets[solution.indices] = solution.targets  # a split point's longer move comes second
    return targets[solution.scored.points.rows]


def _chosen_point(s: Scenario) -> int:
    """Counted from 1. Unless the user chose, the point that the best attack moves farthest."""
    solution = line.solve(s)
    positions = solution.scored.points.positions
    return min(s.point or int(np.abs(_longest_moves(solution) - positions).argmax()) + 1, positions.size)


def _verdict(s: Scenario, solution: WorstCase, is_best: bool, spent: float) -> Markup:
    budget = power(s.radius, s.order)
    if s.radius == 0:
        return rich("With ϱ = 0 a high price costs nothing, so raising λ never raises the dual bound.")
    if is_best and solution.multiplier == 0:
        return rich(
            "The budget is enough to take every point to the highest loss it can reach, so its price λ* is 0."
        )
    if is_best:
        return rich(
            "At this price the best moves can spend the budget exactly, and the <c-psi>dual bound</c> meets the "
            "<c-adversary>best attack</c>: each proves the other optimal."
        )
    if spent > budget:
        template = (
            "Too cheap: the points want to spend {spent}, and the budget is {budget}. Raise λ to "
            "lower the bound."
        )
    else:
        template = (
            "Too dear: the points want to spend only {spent} of a budget of {budget}. Lower λ to "
            "lower the bound."
        )
    return rich(template, spent=spent, budget=budget)


def _finding(multiplier: float, bound: float, risk: float, is_best: bool) -> Markup:
    template = "At the price <b>{price}</b>, no attack can pass <c-psi><b>{bound}</b></c>, "
    template += (
        "and the best attack reaches it."
        if is_best
        else "but the best reaches only <c-adversary><b>{risk}</b></c>."
    )
    return rich(
        template, price=multiplier, **dict(zip(("bound", "risk"), told_apart(bound, risk), strict=True))
    )


def _picture(s: Scenario, multiplier: float | None, moves: Moves, targets: Array) -> Chart:
    solution, story, point = line.solve(s), line_words.story_of(s), _chosen_point(s) - 1
    if not s.construction:
        return response_chart(solution, multiplier, moves, story)
    return contact_chart(solution, multiplier, moves, point, targets[point], story)


def _without_multiplier(s: Scenario, solution: WorstCase) -> Scene:
    panels: Panels = {
        "headline": headline(line_words.finding(solution), *line_words.risk_stats(solution)),
        "line": _picture(s, None, Moves.of(solution), _longest_moves(solution)),
        "dual": prices.NO_DUAL,
        "spending": _LIMIT,
        "note": note(line_words.attack_in_words(solution), line_words.data_source(s)),
    }
    return Scene(panels, line_words.facts_of(solution))


def _dual(s: Scenario, progress: Progress) -> Scene:
    solution = line.solve(s)
    if solution.multiplier is None:
        return _without_multiplier(s, solution)
    multiplier = solution.multiplier if s.multiplier is None else s.multiplier
    points, weights = solution.scored.points, solution.scored.points.weights
    lift = lift_of(solution, multiplier)
    envelope = (
        solution.risk - lift if s.multiplier is None else dual_curve(solution, [multiplier]).envelope[0]
    )
    ceiling = envelope + lift
    is_best = ceiling - solution.risk <= 1e-9 * solution.scored.local_scale
    if is_best:
        ceiling, moves, targets = solution.risk, Moves.of(solution), _longest_moves(solution)
        spent = float(moves.masses @ np.abs(moves.targets - moves.sources) ** s.order)
    else:
        targets, _, costs = best_response(solution, multiplier)
        moves, spent = Moves(points.positions, targets, weights, points.labels), float(weights @ costs)
    curve = prices.curve_of(s, progress)
    sums = (
        "<c-psi>E ψ<sub>λ</sub></c> = E φ<sub>λ</sub> + λ{budget} = {envelope} + {lift} = "
        "<c-psi><b>{ceiling}</b></c>"
    )
    shape = rich(
        "The <c-psi>envelope</c> φ<sub>λ</sub>(<i>z</i>) = sup [<i>f</i>(<i>z</i>′) − λ|<i>z</i>′ − <i>z</i>|{power}] "
        "is the best a point can do after paying for its move.",
        power=rich("" if s.order == 1 else "<sup><i>p</i></sup>"),
    )
    panels: Panels = {
        "headline": headline(
            _finding(multiplier, ceiling, solution.risk, is_best),
            stat(
                "Dual bound",
                sums,
                budget=line_words.budget_symbol(s.order),
                envelope=envelope,
                lift=lift,
                ceiling=ceiling,
            ),
            stat("Duality gap", "<b>{x}</b>", x=ceiling - solution.risk),
            line_words.price_stat(solution),
        ),
        "line": _picture(s, multiplier, moves, targets),
        "dual": dual_chart(solution, curve, (multiplier, ceiling)),
        "spending": spending_chart(solution, curve, multiplier, spent),
        "note": note(shape, _verdict(s, solution, is_best, spent), line_words.data_source(s)),
    }
    facts = {
        "price": multiplier,
        "ceiling": ceiling,
        "gap": ceiling - solution.risk,
        "lift": lift,
        "spent": spent,
    }
    return Scene(panels, line_words.facts_of(solution) | facts)


def _snippet(s: Scenario) -> str:
    if s.multiplier is None or s.order == math.inf:
        return snippets.worst_case_code(s)
    return (
        snippets.worst_case_code(s)
        + f"ceiling = wv.dual_curve(found, [{s.multiplier}]).ceilings({s.radius})[0]\nprint(ceiling)\n"
    )


SNAP = Action(
    "snap-price", "Snap to λ*", lambda s, _: s.changed(multiplier=None), when=lambda s: s.order < math.inf
)

PAGE = Page(
    "How does a supremum over distributions become a minimum over one number?",
    (
        Section(
            "price",
            "The price λ",
            rows=(HEADLINE, Row(("line",), 1.6), Row(("dual", "spending")), NOTE),
            parts=(_dual,),
            controls=("multiplier", SNAP, "point", "construction", *line_controls.LOSS, "radius", "order"),
            more=("n", line_controls.NEW_SAMPLE, line_controls.DROP_POINTS, *line_controls.MORE, "log_price"),
            snippet=_snippet,
            sweeps=("multiplier", "radius"),
            sweeps_apart=True,
            stops=line_controls.STOPS
            | {
                "multiplier": lambda s: prices.price_stops_at(s, line.theta_of(s)),
                "point": lambda s: (evenly(line.sample_of(s).positions.size, 200) + 1).tolist(),
            },
            values_in_effect=line_controls.VALUES_IN_EFFECT
            | {
                "multiplier": lambda s: (
                    (line.solve(s).multiplier or 0.0) if s.multiplier is None else s.multiplier
                ),
                "point": _chosen_point,
            },
        ),
    ),
)
