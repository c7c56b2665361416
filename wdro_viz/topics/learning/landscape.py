"""Learning as one minimisation over θ and λ, for the one-parameter family of the pages on the line."""

import math

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached
from wdro_viz.core.line.duality import envelope_table
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.populations import tidy
from wdro_viz.core.line.scoring import Points, ScoredPoints
from wdro_viz.core.line.wasserstein import power
from wdro_viz.core.line.worst_case import solve_again, solve_scored
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, in_turn, within
from wdro_viz.scenario import Scenario
from wdro_viz.text import place, rich
from wdro_viz.topics.learning.landscape_charts import RiskProfile, landscape_chart, profile_chart
from wdro_viz.views import line, line_controls, line_words, prices, snippets, work
from wdro_viz.views.learners import learned
from wdro_viz.views.page import (
    HEADLINE,
    NOTE,
    Aside,
    Panels,
    Row,
    Scene,
    Section,
    headline,
    note,
    stat,
)

_MANY_POINTS = 2_000


def _steps(problem: Problem) -> int:
    """The steps of θ that are drawn across the support."""
    return 20 if problem.sample.positions.size > _MANY_POINTS else 60


def _family(problem: Problem, progress: Progress) -> list[Hypothesis]:
    low, high = problem.ball.interval
    thetas = tidy(np.linspace(low, high, _steps(problem) + 1), high - low).tolist()
    return [line.hypothesis_at(problem, theta) for theta, _ in in_turn(thetas, within(progress, 0, 0))]


@cached
def _profile(problem: Problem, *, progress: Progress) -> RiskProfile:
    points = Points.of(problem.sample, problem.ball.support)
    members = in_turn(_family(problem, progress), progress)
    return RiskProfile.of(solve_scored(ScoredPoints(member, points), problem.ball) for member, _ in members)


@cached
def _envelopes(problem: Problem, least: float, most: float, *, progress: Progress) -> tuple[Array, Array]:
    """Prices, and E φ of shape (λ, θ). Adding λϱ^p gives the objective at any radius."""
    multipliers = np.geomspace(least, most, 2 * _steps(problem) // 3)
    points = Points.of(problem.sample, problem.ball.support)
    table = envelope_table(
        _family(problem, progress), points, multipliers, problem.ball.order, progress, mean=True
    )
    return multipliers, table.T


def _learners(problem: Problem, progress: Progress) -> tuple[WorstCase, WorstCase]:
    """Minimax and plain ERM, each under the worst case at this radius."""
    best, plain = learned(problem, progress), learned(problem.within(radius=0.0), progress)
    return best, solve_again(plain, radius=problem.ball.radius)


def _floor(s: Scenario, progress: Progress) -> Scene:
    problem = line.problem_of(s)
    work.check_solves(problem, 30 * _steps(problem), problem.sample.positions.size)
    best, plain = _learners(problem, within(progress, 0, 0.5))
    profile = _profile(problem, progress=within(progress, 0.5, 1))
    objective, pair = "min<sub>θ</sub>", "θ = <c-minimax><b>{theta}</b></c>"
    reading = rich("With no λ left, minimax ERM searches over θ alone.")
    if s.order < math.inf:
        objective = "min<sub>θ, λ</sub>" if s.radius else "inf<sub>θ, λ</sub>"
        pair += f", λ {'=' if s.radius else '→'} <c-psi><b>{{price}}</b></c>"
        reading = rich(
            "Learning is one minimisation over θ and the price λ. Each upright slice is convex in λ, and its "
            "lowest point is the worst-case risk of that θ."
        )
    search = "The picture has {count} slices; the search for the least covers the θ between them too."
    panels: Panels = {
        "headline": headline(
            stat(
                "least worst-case risk",
                objective + " <c-psi>E ψ</c> = <c-adversary><b>{x}</b></c>",
                x=best.risk,
            ),
            stat("minimax ERM", pair, theta=place(best.hypothesis.theta), price=best.multiplier),
            stat("plain ERM", "θ = <c-plain><b>{theta}</b></c>", theta=place(plain.hypothesis.theta)),
            stat("its worst-case risk", "<c-adversary>{risk}</c>", risk=plain.risk),
        ),
        "valley": profile_chart(profile.through(best, plain), best, plain),
        "note": note(
            reading,
            rich(search if line.has_parameter(s) else "Your formula has no θ.", count=profile.thetas.size),
            line_words.data_source(s),
        ),
    }
    facts = {
        "best_theta": best.hypothesis.theta,
        "minimax_risk": best.risk,
        "multiplier": best.multiplier,
        "plain_theta": plain.hypothesis.theta,
        "plain_risk": plain.risk,
    }
    return Scene(panels, facts)


def _surface(s: Scenario, progress: Progress) -> Scene:
    if s.order == math.inf:
        return Scene({"landscape": prices.NO_DUAL})
    problem = line.problem_of(s)
    best, plain = _learners(problem, progress)
    stops = prices.price_stops_at(s, plain.hypothesis.theta)
    multipliers, envelopes = _envelopes(problem.within(radius=0.0), stops[1], stops[-1], progress=progress)
    with np.errstate(over="ignore"):
        heights = np.minimum(envelopes + multipliers[:, None] * power(s.radius, s.order), 1e300)
    return Scene(
        {"landscape": landscape_chart(_profile(problem, progress=progress), multipliers, heights, best)}
    )


def _snippet(s: Scenario) -> str:
    through_minimum = (
        'print(wv.dual_curve(found, [0.1, 1, 10]).ceilings(ball["radius"]))  # the slice at that θ\n'
    )
    return (
        snippets.sample_code(s)
        + "best_theta = wv.minimax_theta(loss, (points, weights, labels), **ball)\n"
        + "plain_theta = wv.minimax_theta(loss, (points, weights, labels), **ball | dict(radius=0))\n"
        + snippets.solve_code("best_theta")
        + "minimax_risk = found.risk\nprint(best_theta, minimax_risk, found.multiplier)\n"
        + through_minimum * (s.order < math.inf)
    )


def _formula(s: Scenario) -> Markup:
    story = line_words.loss_story(s, theta_is_learned=True)
    return story + rich("<br>" * bool(story) + "The sample is that of the Explore page.")


SECTION = Section(
    "landscape",
    "Landscape",
    rows=(HEADLINE, Row(("landscape", "valley"), widths=(3, 2)), NOTE),
    parts=(_floor, _surface),
    controls=(
        "loss",
        "formula",
        Aside("loss", _formula),
        "radius",
        "n",
        "order",
        line_controls.NEW_SAMPLE,
        line_controls.DROP_POINTS,
    ),
    more=("population", "points", "negatives", "low", "high", *line_controls.OWN_TABLE),
    snippet=_snippet,
    stops=line_controls.STOPS,
)
