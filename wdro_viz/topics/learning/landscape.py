"""Learning as one minimisation over θ and λ, for the one-parameter family of the pages on the line."""

import math

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import depends_on
from wdro_viz.core.line.populations import tidy
from wdro_viz.core.line.wasserstein import power
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, ignore_progress, within
from wdro_viz.scenario import Scenario
from wdro_viz.text import place, rich
from wdro_viz.topics.learning.landscape_charts import landscape_chart, valley_chart
from wdro_viz.topics.learning.profiles import Slices, Valley
from wdro_viz.views import line, line_controls, line_words, prices, work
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


def _columns(s: Scenario) -> int:
    """The steps of θ that are drawn across the support."""
    return 20 if line.sample_of(s).positions.size > _MANY_POINTS else 60


def _family(s: Scenario, progress: Progress) -> Slices:
    (low, high), hypotheses = line.support_of(s), []
    for theta in tidy(np.linspace(low, high, _columns(s) + 1), high - low):
        progress(0.0)
        hypotheses.append(line.hypothesis_at(s, float(theta)))
    return Slices(hypotheses, line.sample_of(s), (low, high))


@depends_on(*line.SAMPLE, "radius", "order")
def _valley(s: Scenario, progress: Progress = ignore_progress) -> Valley:
    return _family(s, progress).valley(s.radius, s.order, progress)


@depends_on(*line.SAMPLE, "order")
def _envelopes(
    s: Scenario, least: float, most: float, progress: Progress = ignore_progress
) -> tuple[Array, Array]:
    multipliers = np.geomspace(least, most, 2 * _columns(s) // 3)
    return multipliers, _family(s, progress).envelopes(multipliers, s.order, progress)


def _learners(s: Scenario, progress: Progress) -> tuple[WorstCase, WorstCase]:
    """Minimax and plain ERM, each under the worst case at this radius."""
    best, plain = (learned(s, radius, s.order, progress=progress) for radius in (s.radius, 0.0))
    return best, line.solve_for(s, line.sample_of(s), plain.theta, s.radius, s.order)


def _floor(s: Scenario, progress: Progress) -> Scene:
    work.check_solves(s, s.order, 30 * _columns(s), line.sample_of(s).positions.size)
    best, plain = _learners(s, within(progress, 0, 0.5))
    valley = _valley(s, progress=within(progress, 0.5, 1))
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
            stat("minimax ERM", pair, theta=place(best.theta), price=best.multiplier),
            stat("plain ERM", "θ = <c-plain><b>{theta}</b></c>", theta=place(plain.theta)),
            stat("its worst-case risk", "<c-adversary>{risk}</c>", risk=plain.risk),
        ),
        "valley": valley_chart(
            valley.through(best, plain), best.theta, best, (plain.theta, plain.nominal_risk)
        ),
        "note": note(
            reading,
            rich(search if line.has_parameter(s) else "Your formula has no θ.", count=valley.thetas.size),
            line_words.data_source(s),
        ),
    }
    facts = {
        "best_theta": best.theta,
        "minimax_risk": best.risk,
        "multiplier": best.multiplier,
        "plain_theta": plain.theta,
        "plain_risk": plain.risk,
    }
    return Scene(panels, facts)


def _surface(s: Scenario, progress: Progress) -> Scene:
    if s.order == math.inf:
        return Scene({"landscape": prices.NO_DUAL})
    best, plain = _learners(s, progress)
    stops = prices.price_stops_at(s, plain.theta)
    multipliers, envelopes = _envelopes(s, stops[1], stops[-1], progress=progress)
    with np.errstate(over="ignore"):
        heights = np.minimum(envelopes + multipliers[:, None] * power(s.radius, s.order), 1e300)
    return Scene({"landscape": landscape_chart(_valley(s), multipliers, heights, best.theta, best)})


def _snippet(s: Scenario) -> str:
    code = line_controls.sample_code(s).rpartition("f = ")[0] + (
        f"loss, radius, order = {line.loss_of(s)!r}, {s.radius}, {line_controls.literal(s.order)}\n"
        "sample = points, weights, labels\n"
        "best_theta, plain_theta = (wv.minimax_theta(loss, sample, r, order, support) for r in (radius, 0))\n"
        "f = wv.hypothesis(loss, best_theta)\n"
        "found = wv.worst_case(f, points, radius, order, support, weights, labels=labels)\n"
        "minimax_risk = found.risk\n"
        "print(best_theta, minimax_risk, found.multiplier)\n"
    )
    if s.order == math.inf:
        return code
    return (
        code
        + "print(wv.dual_curve(found, multipliers=[0.1, 1, 10]).ceilings(radius))  # the slice through the minimum\n"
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
