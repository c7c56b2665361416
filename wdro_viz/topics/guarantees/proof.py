"""The proof in three pictures: the dual form, the joint minimum, and the class Ψ."""

import numpy as np
from markupsafe import Markup

from wdro_viz.core import guarantees
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.metric import power
from wdro_viz.core.types import Array, Progress, within
from wdro_viz.figures import marks
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, rich
from wdro_viz.topics.guarantees import setup
from wdro_viz.topics.guarantees.proof_charts import bundle_chart, dual_step_chart, joint_step_chart
from wdro_viz.views import line, line_controls, line_words
from wdro_viz.views.learners import learned
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, headline, note, stat

_SHARES = np.linspace(0, 1, 21) ** 2
_BUNDLE_SHARES = np.array([0.02, 0.08, 0.2, 0.5, 1])
_BUNDLE_MEMBERS = 7
_SOURCES = {"lemma_1": "Lemma 1", "lemma_2": "Lemma 2", "elementary": "M/ϱᵖ, not from the paper"}


def cap_source(caps: guarantees.Caps) -> str:
    return next(name for field, name in _SOURCES.items() if getattr(caps, field) == caps.least)


def _limits(known: guarantees.Constants, span: float, highest: float) -> Array:
    """An axis that holds still at `span` above the least loss, unless `highest` would leave it."""
    return known.lowest + (max(span, 1.1 * (highest - known.lowest)) or 1.0) * np.array([-0.03, 1.03])


def _beside_every_theta(s: Scenario, in_class: float, anywhere: float) -> Markup:
    """Why Learning's Landscape, which searches every θ, can show a lower risk."""
    if number(in_class) == number(anywhere) or not line.has_parameter(s):
        return Markup()
    return rich("F is finite: with any θ in the support, the least would be {x}.", x=anywhere)


def _steps(s: Scenario, progress: Progress) -> Scene:
    radius, order, remark = setup.priced(s)
    setup.check_work(s, order, solves=10)
    known = setup.constants_of(s, order, progress=within(progress, 0, 0.3))
    family, sample = setup.class_of(s), setup.sample_of(s)
    best = setup.minimiser_of(s, radius, order, progress=within(progress, 0.3, 0.6))
    caps, budget = guarantees.multiplier_caps(known, radius), power(radius, order)
    cap = caps.least
    prices = (cap or 1.0) * _SHARES  # a cap of 0 would leave no axis
    table = guarantees.envelopes(family, sample, prices, order, within(progress, 0.6, 0.9))
    points = family.arrange(sample)
    means = table @ points.weights + prices * budget
    plain = max(ScoredPoints(member, points).losses @ points.weights for member in family.members)
    risks = _limits(known, 1.6 * (plain - known.lowest), best.risk)

    z = np.linspace(*family.support, 1201 if line.typical_trace(line.problem_of(s)).has_jump else 241)
    shown = marks.evenly(len(family.members), _BUNDLE_MEMBERS + 2)
    shown = shown[1:-1] if shown.size > _BUNDLE_MEMBERS else shown
    few = guarantees.LossClass(
        family.loss, tuple(family.members[i] for i in (best.index, *shown)), family.support, family.labels
    )
    few_prices = np.append(best.multiplier, cap * _BUNDLE_SHARES)
    curves = (
        guarantees.envelopes(few, (z, None), few_prices, order, within(progress, 0.9, 1))
        + few_prices[:, None] * budget
    )
    # Without a slope to cap λ, λϱ^p reaches M at every radius.
    limits = _limits(known, known.height * (2 if known.lipschitz is None else 1.2), curves[0, 0].max())
    title = "Ψ is the class of all the curves ψ" + (" (drawn for label +1)" if len(family.labels) > 1 else "")

    panels: Panels = {
        "headline": headline(
            rich(
                "Learning is one search over hypothesis and price: here it finds a worst-case risk of "
                "<c-minimax><b>{x}</b></c>.",
                x=best.risk,
            ),
            rich(
                "min<sub><i>f</i></sub> " + line_words.RISK + " = min<sub><i>f</i>, λ ≤ Λ</sub> "
                "<c-psi>E<sub><i>n</i></sub> ψ<sub>λ,<i>f</i></sub></c>, at "
                + "θ = <b>{theta}</b> and " * line.has_parameter(s)
                + "λ* = <b>{price}</b>",
                theta=best.theta,
                price=best.multiplier,
            ),
            stat(f"Tightest cap ({cap_source(caps)})", "Λ = <b>{x}</b>", x=cap),
        ),
        "dual": dual_step_chart(prices, means, best.index, (best.multiplier, best.risk), risks),
        "joint": joint_step_chart(family.thetas, prices, means, best, family.support, risks[1]),
        "bundle": bundle_chart(
            z, curves[1:, 1:].reshape(-1, z.size), family.members[best.index](z), curves[0, 0], limits, title
        ),
        "note": note(
            remark,
            rich(
                "<c-psi>ψ<sub>λ,<i>f</i></sub></c>(<i>z</i>) = sup [<i>f</i>(<i>z</i>′) − λ(|<i>z</i>′ − <i>z</i>|"
                "<sup><i>p</i></sup> − ϱ<sup><i>p</i></sup>)] has the adversary built in. Three steps: <b>dualise</b> "
                "the worst case, <b>minimise</b> over (<i>f</i>, λ) as plain ERM over Ψ, and <b>gauge</b> Ψ. With high "
                "probability the excess risk is at most of the order of Ψ's Rademacher average plus "
                "<i>M</i>/√<i>n</i>."
            ),
            _beside_every_theta(
                s,
                best.risk,
                learned(
                    line.problem_of(s, sample).within(radius=radius, order=order), within(progress, 1, 1)
                ).risk,
            ),
        ),
    }
    facts = {"best_theta": best.theta, "best_risk": best.risk, "best_multiplier": best.multiplier, "cap": cap}
    return Scene(panels, facts)


SECTION = Section(
    "proof",
    "The proof",
    rows=(HEADLINE, Row(("joint", "dual", "bundle"), shape="stacked"), NOTE),
    parts=(_steps,),
    controls=(*setup.CONTROLS, setup.NEW_SAMPLE),
    more=setup.MORE,
    snippet=setup.minimiser_code,
    stops=line_controls.STOPS,
)
