"""Learning as one minimisation over θ and λ, for the one-parameter family of the pages on the line."""

import math

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import depends_on
from wdro_viz.core.family import LATTICE_STEPS, minimax_theta
from wdro_viz.core.landscape import Family, Valley
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.populations import tidy
from wdro_viz.core.types import Array, Progress, ignore_progress, within
from wdro_viz.core.wasserstein import power
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.learning.landscape import landscape_chart, valley_chart
from wdro_viz.scenario import Scenario
from wdro_viz.scenario.line import TYPED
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
    Words,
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


def _landscape(s: Scenario, progress: Progress) -> Scene:
    theta = _best_theta(s, s.radius, s.order, progress=within(progress, 0, 0.2))
    plain_theta = _best_theta(s, 0.0, 1.0, progress=within(progress, 0.2, 0.3))
    best, plain = line.solve(s.changed(theta=theta)), line.solve(s.changed(theta=plain_theta))
    valley = _valley(s, progress=within(progress, 0.3, 0.5))
    surface: Chart | Words = prices.NO_DUAL
    objective, place = "min<sub>θ</sub>", "θ = <c-minimax><b>{theta}</b></c>"
    reading = rich("With no λ left, minimax ERM searches over θ alone.")
    if s.order < math.inf:
        stops = prices.price_stops(s.changed(theta=plain_theta))
        multipliers, envelopes = _envelopes(s, stops[1], stops[-1], progress=within(progress, 0.5, 1))
        with np.errstate(over="ignore"):
            heights = np.minimum(envelopes + multipliers[:, None] * power(s.radius, s.order), 1e300)
        surface = landscape_chart(valley, multipliers, heights, theta, best)
        objective = "min<sub>θ, λ</sub>" if s.radius else "inf<sub>θ, λ</sub>"
        place += ", λ = <c-psi><b>{price}</b></c>"
        reading = rich(
            "The supremum over distributions is gone: learning is one minimisation over θ and λ. Each upright "
            "slice is convex in λ, and its lowest point is the worst-case risk of that θ."
        )
    template = "θ is tried at {count} values and refined round the best."
    search = rich(template if line.has_parameter(s) else "Your formula has no θ.", count=valley.thetas.size)
    panels: Panels = {
        "headline": headline(
            stat(
                "least worst-case risk",
                objective + " <c-psi>E ψ</c> = <c-adversary><b>{x}</b></c>",
                x=best.risk,
            ),
            stat("minimax ERM", place, theta=theta, price=best.multiplier),
            stat(
                "plain ERM, and its worst-case risk",
                "θ = <c-plain><b>{theta}</b></c>, <c-adversary>{risk}</c>",
                theta=plain_theta,
                risk=plain.risk,
            ),
        ),
        "landscape": surface,
        "valley": valley_chart(valley, theta, best, (plain_theta, plain.nominal_risk)),
        "note": note(reading, search, line_words.data_source(s)),
    }
    facts = {
        "best_theta": theta,
        "minimax_risk": best.risk,
        "multiplier": best.multiplier,
        "plain_theta": plain_theta,
        "plain_risk": plain.risk,
    }
    return Scene(panels, facts)


def _snippet(s: Scenario) -> str:
    ball = f"{s.radius}, {line_controls.literal(s.order)}, support"
    code = line_controls.sample_code(s).rpartition("f = ")[0] + (
        f"loss = {line.loss_of(s)!r}\n"
        f"best_theta = wv.minimax_theta(loss, (points, weights, labels), {ball}, first_stride={_stride(s)})\n"
        f"found = wv.worst_case(wv.hypothesis(loss, best_theta), points, {ball}, weights, labels=labels)\n"
        "minimax_risk, multiplier = found.risk, found.multiplier\n"
        "print(best_theta, multiplier, minimax_risk)\n"
    )
    if s.order == math.inf:
        return code
    return code + f"print(wv.dual_curve(found, [0.1, 1, 10]).ceilings({s.radius}))  # the slice through it\n"


def _formula(s: Scenario) -> Markup:
    if s.loss == TYPED:
        return Markup()
    argument = "margin m = y(x − θ)" if s.is_labelled else "residual r = z − θ"
    template = "<b>f = {formula}</b>, with {argument}. The sample is that of the Explore page."
    return rich(template, formula=CATALOGUE[s.loss].formula, argument=argument)


SECTION = Section(
    "landscape",
    "The landscape",
    rows=(HEADLINE, Row(("landscape", "valley"), widths=(3, 2)), NOTE),
    parts=(_landscape,),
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
