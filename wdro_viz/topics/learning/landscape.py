"""Learning as one minimisation over θ and λ, for the one-parameter family of the pages on the line."""

import math

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached_apart
from wdro_viz.core.line.duality import envelope_table
from wdro_viz.core.line.family import family_of, uses_theta
from wdro_viz.core.line.hypothesis import Hypothesis, hypothesis
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.populations import tidy
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.line.worst_case import solve_again, solve_scored
from wdro_viz.core.metric import power
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, in_turn, within
from wdro_viz.scenario import Scenario
from wdro_viz.text import place, rich, told_apart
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
_PIXELS = 600


def _steps(problem: Problem) -> int:
    """The steps of θ that are drawn across the support."""
    return 20 if problem.sample.positions.size > _MANY_POINTS else 60


def _family(problem: Problem, progress: Progress) -> list[Hypothesis]:
    low, high = problem.ball.interval
    thetas = tidy(np.linspace(low, high, _steps(problem) + 1), high - low).tolist()
    return [line.hypothesis_at(problem, theta) for theta, _ in in_turn(thetas, within(progress, 0, 0))]


@cached_apart
def _profile(problem: Problem, *, progress: Progress) -> RiskProfile:
    points = Points.of(problem.sample, problem.ball.support)
    members = in_turn(_family(problem, progress), progress)
    return RiskProfile.of(solve_scored(ScoredPoints(member, points), problem.ball) for member, _ in members)


@cached_apart
def _staircases(problem: Problem, *, progress: Progress) -> tuple[Array, Array, Array | None]:
    """Values of θ a pixel apart, so that a jump stands upright, with the empirical risk at each.

    Last comes the worst-case risk, if that can jump too.
    """
    (z, weights, labels), ball = problem.sample, problem.ball
    if not ball.radius:
        thetas, family = np.linspace(*ball.interval, _PIXELS + 1), family_of(problem.loss)
        blocks = in_turn(np.array_split(thetas, 1 + z.size // 1000), progress)
        signs = 1 if labels is None else labels
        plain = np.concatenate([family.values(z, signs, block[:, None]) @ weights for block, _ in blocks])
        return thetas, plain, plain
    thetas, plain, _ = _staircases(problem.within(radius=0.0), progress=progress)  # the same at every radius
    can_jump = ball.order == math.inf and uses_theta(str(problem.loss))
    if not (can_jump and line.typical_trace(problem).has_jump) or z.size > _MANY_POINTS:
        return thetas, plain, None
    points = Points.of(problem.sample, ball.support)
    members = (hypothesis(str(problem.loss), theta) for theta, _ in in_turn(thetas.tolist(), progress))
    return (
        thetas,
        plain,
        np.array([solve_scored(ScoredPoints(member, points), ball).risk for member in members]),
    )


@cached_apart
def _envelopes(problem: Problem, multipliers: tuple[float, ...], *, progress: Progress) -> Array:
    """E φ of shape (λ, θ). Adding λϱ^p gives the objective at any radius."""
    points = Points.of(problem.sample, problem.ball.support)
    table = envelope_table(
        _family(problem, progress), points, np.array(multipliers), problem.ball.order, progress, mean=True
    )
    return table.T


def _learners(problem: Problem, progress: Progress) -> tuple[WorstCase, WorstCase]:
    """Minimax and plain ERM, each under the worst case at this radius."""
    best, plain = learned(problem, progress), learned(problem.within(radius=0.0), progress)
    return best, solve_again(plain, radius=problem.ball.radius)


def _finding(s: Scenario, best: WorstCase, plain: WorstCase) -> Markup:
    before, after = told_apart(plain.risk, best.risk)
    if not line.has_parameter(s) or plain.risk - best.risk <= 1e-7 * best.scored.scale:
        return rich("No θ has a lower worst-case risk than plain ERM's, <b>{x}</b>.", x=best.risk)
    template = (
        "Choosing θ for the worst case cuts the worst-case risk from <c-plain><b>{before}</b></c> to "
        "<c-minimax><b>{after}</b></c>."
    )
    if math.isclose(best.nominal_risk, plain.nominal_risk):  # so plain ERM could have picked either
        template = (
            "Both θ fit the sample equally well, but their worst-case risks are <c-plain><b>{before}</b></c> and "
            "<c-minimax><b>{after}</b></c>."
        )
    return rich(template, before=before, after=after)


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
            "Learning is one minimisation over θ and the price λ. For each θ it is convex in λ, and its "
            "lowest point is the worst-case risk of that θ."
        )
    search = "The picture has {count} slices; the search for the least covers the θ between them too."
    panels: Panels = {
        "headline": headline(
            _finding(s, best, plain),
            stat("Least worst-case risk", objective + " <c-psi>E ψ</c> = <b>{x}</b>", x=best.risk),
            stat("Minimax ERM", pair, theta=place(best.hypothesis.theta), price=best.multiplier),
            stat("Plain ERM", "θ = <c-plain><b>{theta}</b></c>", theta=place(plain.hypothesis.theta)),
        ),
        "valley": profile_chart(
            profile.through(best, plain), _staircases(problem, progress=within(progress, 1, 1)), best, plain
        ),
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
    best, _ = _learners(problem, progress)
    multipliers = prices.axis_prices(s, best, 2 * _steps(problem) // 3)
    envelopes = _envelopes(problem.within(radius=0.0), tuple(multipliers.tolist()), progress=progress)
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
    return story + rich(" The sample is that of the Explore page.")


SECTION = Section(
    "landscape",
    "Landscape",
    rows=(HEADLINE, Row(("landscape", "valley"), widths=(4, 3)), NOTE),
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
    more=(
        line_controls.FORMULA,
        "log_price",
        "population",
        "points",
        "negatives",
        "low",
        "high",
        *line_controls.OWN_TABLE,
    ),
    snippet=_snippet,
    stops=line_controls.STOPS,
)
