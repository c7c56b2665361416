"""Adversary: what can be done with a budget, and how the risk grows with it."""

import math

import numpy as np

from wdro_viz.cache import cached
from wdro_viz.core.line.duality import has_ties, marginal_risk, risk_curve
from wdro_viz.core.line.worst_case import solve_again
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Array, Progress, in_turn
from wdro_viz.figures.adversary import budget_chart, budget_shares, orders_chart, risk_chart
from wdro_viz.figures.line import plan_chart
from wdro_viz.scenario import Scenario
from wdro_viz.stops import round_step
from wdro_viz.topics.adversary import game
from wdro_viz.views import line, line_controls, line_words, snippets
from wdro_viz.views.page import HEADLINE, NOTE, Page, Panels, Row, Scene, Section, headline, note, stat


@cached
def _usual_reach(problem: Problem, theta: float) -> float:
    """A little past the radius at which the risk stops growing, or else the slider's end."""
    low, high = problem.ball.interval
    order = problem.ball.order
    stops = line.radius_stops_on(problem.ball.interval)
    spent = budget_shares(line.solve_at(problem.within(radius=high - low), theta))
    enough = (high - low) * (spent.max(initial=0) if order == math.inf else spent.sum() ** (1 / order))
    return min(round_step(max(1.2 * enough, 10 * stops[1])), stops[-1])


@cached
def _risks(problem: Problem, theta: float, reach: float, *, progress: Progress) -> tuple[Array, Array]:
    order = problem.ball.order
    # At p = ∞ the curve may be a staircase. The others bend most near 0.
    radii = np.linspace(0, reach, 121) if order == math.inf else reach * np.linspace(0, 1, 33) ** 1.6
    return radii, risk_curve(line.solve_at(problem, theta), radii, order, progress)


def _curve(s: Scenario, order: float, progress: Progress) -> tuple[Array, Array]:
    problem, theta = line.problem_of(s).within(radius=0.0), line.theta_of(s)
    usual = _usual_reach(problem, theta)
    reach = usual if s.radius <= usual else max(line.radius_stops(s)[-1], s.radius)
    return _risks(problem.within(order=order), theta, reach, progress=progress)


def _attack(s: Scenario, progress: Progress) -> Scene:
    solution = line.solve(s)
    slope, lipschitz = marginal_risk(solution), solution.scored.lipschitz
    ceiling = None if lipschitz is None else solution.nominal_risk + lipschitz * s.radius
    risk = (
        line_words.RISK
        + " = sup<sub><i>Q</i></sub> E<sub><i>Q</i></sub> <i>f</i> = <c-adversary><b>{x}</b></c>"
    )
    stats = [stat("Worst-case risk", risk, x=solution.risk)]
    if slope is not None:
        formula = "λ*" if s.order == 1 else "λ*<i>p</i>ϱ<sup><i>p</i>−1</sup>"
        stats.append(stat("Slope of the tangent", formula + " = <c-psi><b>{x}</b></c>", x=slope))
    if ceiling is None:
        stats.append(
            stat("Lipschitz bound", "none, as <i>f</i> " + ("jumps" if _jumps(s) else "is too steep"))
        )
    else:
        stats.append(stat("Lipschitz bound", "E <i>f</i> + <i>L</i>ϱ = <c-bound><b>{x}</b></c>", x=ceiling))
    ties = "Other plans are just as bad; among equal bargains, the shortest moves are shown."
    panels: Panels = {
        "headline": headline(line_words.finding(solution), *stats),
        "line": plan_chart(solution, line_controls.drag_group(s), story=line_words.story_of(s)),
        "budget": budget_chart(solution),
        "risk": risk_chart(solution, *_curve(s, s.order, progress)),
        "note": note(
            line_words.attack_in_words(solution),
            ties * has_ties(solution),
            line_words.data_source(s) or line_controls.how_to_drag(s),
        ),
    }
    facts = line_words.facts_of(solution) | {
        "slope": slope,
        "lipschitz": lipschitz,
        "lipschitz_ceiling": ceiling,
    }
    return Scene(panels, facts)


def _jumps(s: Scenario) -> bool:
    return any(loss.has_jump for loss in line.solve(s).scored.traces.values())


def _orders(s: Scenario, progress: Progress) -> Scene:
    orders = sorted({1.0, 2.0, math.inf, s.order})
    curves = {order: _curve(s, order, stage) for order, stage in in_turn(orders, progress)}
    facts = {
        f"risk_{name}": solve_again(line.solve(s), order=order).risk
        for name, order in (("p1", 1), ("p2", 2), ("pinf", math.inf))
    }
    return Scene({"orders": orders_chart(line.solve(s), curves)}, facts)


PAGE = Page(
    "What can be done with a budget ϱ, and how does the risk grow with it?",
    (
        Section(
            "attack",
            "The best attack",
            rows=(
                HEADLINE,
                Row(("line", "risk"), 1.4, widths=(2, 1)),
                Row(("budget",), 0, shape="slim"),
                Row(("orders",), is_detail=True),
                NOTE,
            ),
            parts=(_attack, _orders),
            controls=line_controls.CONTROLS,
            more=line_controls.MORE,
            snippet=snippets.worst_case_code,
            chart_code="wv.figures.plan_chart(found)",
            sweeps=("radius",),
            sweeps_apart=True,
            stops=line_controls.STOPS,
            values_in_effect=line_controls.VALUES_IN_EFFECT,
            on_gesture=line_controls.edit_sample,
        ),
        game.SECTION,
    ),
)
