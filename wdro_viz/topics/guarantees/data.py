"""Theorem 1, the data-dependent bound, as ϱ goes to 0."""

import numpy as np

from wdro_viz.cache import cached
from wdro_viz.core import guarantees
from wdro_viz.core.line.duality import risk_curve
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Array, Progress
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.topics.guarantees import setup
from wdro_viz.topics.guarantees.bound_charts import data_bound_chart, surplus_chart
from wdro_viz.topics.guarantees.checklist import checklist, needs
from wdro_viz.views import experiment, line, line_controls
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, Words, headline, note, stat


def _radii(s: Scenario) -> Array:
    low, high = line.support_of(s)
    return np.geomspace(1e-5, 0.5, 29) * (high - low)


@cached
def _true_risks(problem: Problem, theta: float, radii: tuple[float, ...], *, progress: Progress) -> Array:
    return risk_curve(line.solve_at(problem, theta), radii, problem.ball.order, progress)


def _not_applicable(s: Scenario, known: guarantees.Constants) -> Scene:
    panels: Panels = {
        "headline": headline(rich("Theorem 1 does not cover this loss: it {x}.", x=needs(["A2"]))),
        "whole": Words(
            rich(
                "<b>Theorem 1 is not drawn.</b> It {needs} (A2), which is not established here.",
                needs=needs(["A2"]),
            ),
            "card",
        ),
        "surplus": Words(checklist(known, len(setup.class_of(s).labels) > 1).html, "card"),
        "note": note(
            "Change the formula so that it is never negative and takes the higher value at each jump."
        ),
    }
    return Scene(panels, {"theorem_1": None})


def _data_bound(s: Scenario, progress: Progress) -> Scene:
    (order, remark), n = setup.finite_order(s), line.sample_size(s)
    known, family = setup.constants_of(s, order, progress=progress), setup.class_of(s)
    if known.failing("A2"):
        return _not_applicable(s, known)
    given = family, known, line.theta_of(s), setup.sample_of(s), n
    curve = guarantees.theorem_1(*given, [0, *_radii(s)], s.delta)
    yours = guarantees.theorem_1(*given, [s.radius], s.delta)
    round_population = experiment.problem_of(s).within(radius=0.0, order=order)
    truth = _true_risks(
        round_population, family.members[curve.index].theta, tuple(_radii(s)), progress=progress
    )
    facts = {
        "theorem_1": yours.bounds[0],
        "classical": curve.classical,
        "limit": curve.bounds[0],
        "limit_gap": curve.robust[0] + curve.extra[0],
        "extra_term": curve.extra[0],
    }
    formula = (
        "min<sub>λ</sub> [(λ+1)ϱ<sup><i>p</i></sup> + E<sub><i>n</i></sub> φ<sub>λ</sub> + "
        "<c-psi><i>M</i>√(log(λ+1)/<i>n</i>)</c>] "
        "+ <i>c</i> = <c-bound><b>{theorem_1}</b></c>"
    )
    words = rich(
        "Both pay <i>c</i> = (24ℭ + <i>M</i>√(log(2/δ)/2))/√<i>n</i>. As ϱ → 0 Theorem 1 comes down to the classical "
        "bound plus {gap}: the <c-psi>extra term</c>, for choosing λ from the data, and whatever φ "
        "still adds to <i>f</i> at that λ."
        + " It holds for all of F at once; this is θ = {theta}."
        * line.has_parameter(s),
        gap=facts["limit_gap"],
        theta=family.thetas[curve.index],
    )
    trivial = rich(
        "<b>Here Theorem 1 is no better than the trivial bound, <i>M</i> = {x}.</b>", x=known.height
    )
    panels: Panels = {
        "headline": headline(
            rich(
                "With probability ≥ {level:%}, the true worst-case risk is at most <c-bound><b>{theorem_1}</b></c>; "
                "as ϱ → 0 that becomes <b>{limit}</b>."
                if s.radius
                else "As ϱ → 0, Theorem 1 comes down to <c-bound><b>{theorem_1}</b></c>.",
                level=1 - s.delta,
                **facts,
            ),
            stat("Theorem 1", formula, **facts),
            stat(
                "Classical bound",
                "E<sub><i>n</i></sub> <i>f</i> + <i>c</i> = <c-plain><b>{classical}</b></c>",
                **facts,
            ),
        ),
        "whole": data_bound_chart(curve, truth, known.height, s.radius, n),
        "surplus": surplus_chart(curve, s.radius),
        "note": note(remark, words, trivial * bool(yours.bounds[0] >= known.height)),
    }
    return Scene(panels, facts)


def _snippet(s: Scenario) -> str:
    return setup.sample_code(s, s.radius, setup.finite_order(s)[0]) + (
        "theorem_1 = None\n"
        'if not known.failing("A2"):\n'
        f"    found = wv.guarantees.theorem_1(family, known, theta={line.theta_of(s)}, sample=sample, n=n, "
        f"radii=[radius, 0], delta={s.delta})\n"
        "    (theorem_1, limit), classical = found.bounds, found.classical\n"
        "    print(theorem_1, limit, classical)\n"
    )


SECTION = Section(
    "data",
    "As ϱ → 0",
    rows=(HEADLINE, Row(("whole", "surplus"), widths=(3, 2)), NOTE),
    parts=(_data_bound,),
    controls=(*setup.CONTROLS, setup.NEW_SAMPLE),
    more=("theta", "delta", *setup.MORE),
    snippet=_snippet,
    sweeps=("radius",),
    stops=line_controls.STOPS,
    values_in_effect=line_controls.VALUES_IN_EFFECT,
)
