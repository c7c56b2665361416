"""Learning as one minimisation over θ and λ, for the one-parameter family of the pages on the line."""

import math

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import depends_on
from wdro_viz.core.family import LATTICE_STEPS, minimax_theta
from wdro_viz.core.landscape import Family, Valley
from wdro_viz.core.populations import tidy
from wdro_viz.core.solution import WorstCase
from wdro_viz.core.types import Array, Progress, ignore_progress, within
from wdro_viz.core.wasserstein import power
from wdro_viz.figures.learning.landscape import landscape_chart, valley_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.views import line, line_controls, line_words, prices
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
    """The steps of θ across the support. They divide the lattice that `minimax_theta` searches."""
    return 20 if line.sample_of(s).positions.size > _MANY_POINTS else 60


def _stride(s: Scenario) -> int:
    return LATTICE_STEPS // _columns(s)


def _family(s: Scenario, progress: Progress) -> Family:
    (low, high), hypotheses = line.support_of(s), []
    for theta in tidy(np.linspace(low, high, _columns(s) + 1), high - low):
        progress(0.0)
        hypotheses.append(line.hypothesis_at(s, float(theta)))
    return Family(hypotheses, line.sample_of(s), (low, high))


@depends_on(*line.SAMPLE)
def _best_theta(s: Scenario, radius: float, order: float, progress: Progress = ignore_progress) -> float:
    return minimax_theta(
        line.loss_of(s),
        line.sample_of(s),
        radius,
        order,
        line.support_of(s),
        first_stride=_stride(s),
        build=lambda _loss, theta: line.hypothesis_at(s, theta),
        progress=progress,
    )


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
    """Minimax and plain ERM at this radius. Each search is local at the end, so each may take the other's find."""
    thetas = [_best_theta(s, radius, s.order, progress=progress) for radius in (s.radius, 0.0)]
    found = [line.solve(s.changed(theta=theta)) for theta in thetas]
    return min(found, key=lambda each: each.risk), min(found[::-1], key=lambda each: each.nominal_risk)


def _theta(solution: WorstCase) -> float:
    return solution.scored.hypothesis.theta


def _floor(s: Scenario, progress: Progress) -> Scene:
    best, plain = _learners(s, within(progress, 0, 0.5))
    valley = _valley(s, progress=within(progress, 0.5, 1))
    objective, place = "min<sub>θ</sub>", "θ = <c-minimax><b>{theta}</b></c>"
    reading = rich("With no λ left, minimax ERM searches over θ alone.")
    if s.order < math.inf:
        objective = "min<sub>θ, λ</sub>" if s.radius else "inf<sub>θ, λ</sub>"
        place += f", λ {'=' if s.radius else '→'} <c-psi><b>{{price}}</b></c>"
        reading = rich(
            "Learning is one minimisation over θ and the price λ. Each upright slice is convex in λ, and its "
            "lowest point is the worst-case risk of that θ."
        )
    search = "The search tries {count} values of θ, then closes in on the best."
    panels: Panels = {
        "headline": headline(
            stat(
                "least worst-case risk",
                objective + " <c-psi>E ψ</c> = <c-adversary><b>{x}</b></c>",
                x=best.risk,
            ),
            stat("minimax ERM", place, theta=_theta(best), price=best.multiplier),
            stat("plain ERM", "θ = <c-plain><b>{theta}</b></c>", theta=_theta(plain)),
            stat("its worst-case risk", "<c-adversary>{risk}</c>", risk=plain.risk),
        ),
        "valley": valley_chart(
            valley.through(best, plain), _theta(best), best, (_theta(plain), plain.nominal_risk)
        ),
        "note": note(
            reading,
            rich(search if line.has_parameter(s) else "Your formula has no θ.", count=valley.thetas.size),
            line_words.data_source(s),
        ),
    }
    facts = {
        "best_theta": _theta(best),
        "minimax_risk": best.risk,
        "multiplier": best.multiplier,
        "plain_theta": _theta(plain),
        "plain_risk": plain.risk,
    }
    return Scene(panels, facts)


def _surface(s: Scenario, progress: Progress) -> Scene:
    if s.order == math.inf:
        return Scene({"landscape": prices.NO_DUAL})
    best, _ = _learners(s, progress)
    stops = prices.price_stops(s.changed(theta=_best_theta(s, 0.0, s.order)))
    multipliers, envelopes = _envelopes(s, stops[1], stops[-1], progress=progress)
    with np.errstate(over="ignore"):
        heights = np.minimum(envelopes + multipliers[:, None] * power(s.radius, s.order), 1e300)
    return Scene({"landscape": landscape_chart(_valley(s), multipliers, heights, _theta(best), best)})


def _snippet(s: Scenario) -> str:
    code = line_controls.sample_code(s).rpartition("f = ")[0] + (
        f"loss, radius, order = {line.loss_of(s)!r}, {s.radius}, {line_controls.literal(s.order)}\n"
        "sample = points, weights, labels\n"
        f"search = dict(order=order, support=support, first_stride={_stride(s)})\n"
        "thetas = [wv.minimax_theta(loss, sample, r, **search) for r in (radius, 0)]\n"
        "family = [wv.hypothesis(loss, theta) for theta in thetas]\n"
        "solves = [wv.worst_case(f, points, radius, order, support, weights, labels=labels) for f in family]\n"
        "found = min(solves, key=lambda solve: solve.risk)\n"
        "minimax_risk = found.risk\n"
        "print(thetas, minimax_risk, found.multiplier)\n"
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
