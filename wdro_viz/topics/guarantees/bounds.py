"""Theorems 2 and 3 with their real constants, over the measured excess risk."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached_apart
from wdro_viz.core import guarantees
from wdro_viz.core.guarantees import Bound, Constants
from wdro_viz.core.types import Progress
from wdro_viz.figures.chart import Chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import percent, rich
from wdro_viz.topics.guarantees import setup
from wdro_viz.topics.guarantees.bound_charts import STYLES, amount, bounds_chart, terms_chart
from wdro_viz.topics.guarantees.checklist import checklist, needs, table
from wdro_viz.views import line, line_controls
from wdro_viz.views.experiment import RERUN
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, Words, headline, note, stat

_SIZES = (10, 100, 1_000, 10_000, 100_000, 1_000_000)
_TERMS = ("complexity", "multiplier", "confidence")
_ASSUMES = {"Theorem 2": "A1, A2 and A3", "Theorem 3": "A1, A2 and A4"}
_FORMULAS = {
    "Theorem 2": "48<i>LD</i><sup><i>p</i></sup>ϱ<sup>1−<i>p</i></sup>",
    "Theorem 3": "24<i>C</i><sub>0</sub>(2<i>D</i>)<sup><i>p</i></sup>(1 + (<i>D</i>/ϱ)<sup><i>p</i></sup>)",
}


def _bounds(s: Scenario, known: Constants) -> list[Bound]:
    theorems = [theorem(known, s.radius, s.delta) for theorem in (guarantees.theorem_2, guarantees.theorem_3)]
    return [*theorems, guarantees.finite_class_bound(known, s.delta)]


def _finding(bounds: list[Bound], n: int) -> Markup:
    theorems = [bound for bound in bounds[:2] if bound.applies]
    if not theorems:
        return rich("Neither Theorem 2 nor Theorem 3 covers this loss at these settings.")
    best = min(theorems, key=lambda bound: bound.at(n))
    template = "At <i>n</i> = {n}, {name} bounds the excess risk by <c-bound><b>{x}</b></c>"
    if best.beats_trivial_at is not None and best.beats_trivial_at > n:
        template += "; it beats the trivial bound only from <i>n</i> = <b>{needed}</b>"
    return rich(
        template + ".", n=n, name=best.name, x=amount(best.at(n)), needed=amount(best.beats_trivial_at or 0)
    )


def _stat(bound: Bound, n: int) -> Markup:
    name, concept, _ = STYLES[bound.name]
    value = (
        rich(f"<c-{concept}><b>{{x}}</b></c>", x=amount(bound.at(n)))
        if bound.applies
        else needs(bound.failing)
    )
    return stat(name.capitalize() + ", not from the paper" * (bound.name == "B2"), "{x}", x=value)


def _statement(s: Scenario, known: Constants) -> Words:
    """Both theorems, over the assumptions that they need."""
    lines = Markup().join(
        rich(f"<p><b>{name}</b>, under {_ASSUMES[name]}:<br>(48ℭ + {formula} + <i>h</i>) / √<i>n</i></p>")
        for name, formula in _FORMULAS.items()
    )
    template = (
        "<p>With probability at least 1 − δ = {level:%}, the excess risk of minimax ERM is at most:</p>{lines}"
        "<p>Here <i>h</i> = 3<i>M</i>√(log(2/δ)/2).</p>{assumptions}"
    )
    assumptions = checklist(known, len(setup.class_of(s).labels) > 1).html
    return Words(rich(template, level=1 - s.delta, lines=lines, assumptions=assumptions), "sheet")


def _row(bound: Bound, n: int) -> list[Any]:
    name = rich(f"<c-{STYLES[bound.name][1]}>{{x}}</c>", x=STYLES[bound.name][0])
    if not bound.applies:
        return [name, needs(bound.failing)]
    terms = [amount(bound.terms[term] / math.sqrt(n)) if term in bound.terms else "none" for term in _TERMS]
    return [name, *terms, "–" if bound.beats_trivial_at is None else amount(bound.beats_trivial_at)]


def _terms_panel(s: Scenario, known: Constants, bounds: list[Bound]) -> Chart | Words:
    theorems = [
        theorem
        for theorem, bound in zip((guarantees.theorem_2, guarantees.theorem_3), bounds, strict=False)
        if bound.applies
    ]
    if not theorems:
        words = (
            "<b>Neither theorem applies, so neither is drawn.</b> Theorem 2 {two}, and Theorem 3 "
            "{three}. The finite-class bound holds for every bounded loss, radius and order."
        )
        return Words(rich(words, two=needs(bounds[0].failing), three=needs(bounds[1].failing)), "card")
    radii = setup.radii_of(s, 25)
    rows = [[theorem(known, radius, s.delta) for radius in radii] for theorem in theorems]
    return terms_chart(radii, rows, line.sample_size(s), s.radius)


def _promised(s: Scenario, progress: Progress) -> Scene:
    known, n = setup.constants_of(s, s.order, progress=progress), line.sample_size(s)
    bounds = _bounds(s, known)
    heads = (f"n = {n:,}", "complexity", "λ term", "confidence", rich("beats <i>M</i> at <i>n</i>"))
    panels: Panels = {
        "headline": headline(_finding(bounds, n), *(_stat(bound, n) for bound in bounds)),
        "terms": _terms_panel(s, known, bounds),
        "table": replace(table(heads, [_row(bound, n) for bound in bounds]), style="sheet"),
        "checklist": _statement(s, known),
    }
    facts: dict[str, Any] = {
        "height": known.height,
        "lipschitz": known.lipschitz,
        "growth": known.growth and known.growth.constant,
        "diameter": known.diameter,
        "entropy": known.entropy,
    }
    for key, bound in zip(("theorem_2", "theorem_3", "b2"), bounds, strict=True):
        facts |= {key: bound.at(n), f"{key}_beats_at": bound.beats_trivial_at}
    return Scene(panels, facts)


def _sizes(s: Scenario) -> tuple[int, ...]:
    """The visitor's n comes last, so that changing it leaves the other samples as they were."""
    return tuple(dict.fromkeys((*_SIZES, line.sample_size(s))))


_quantiles = cached_apart(guarantees.excess_quantiles)


def _measured(s: Scenario, progress: Progress) -> Scene:
    known, n, sizes = setup.constants_of(s, s.order, progress=progress), line.sample_size(s), _sizes(s)
    setup.check_work(s, s.order, solves=3, samples=s.repeats * len(sizes))
    excess, deviation = _quantiles(
        setup.class_of(s),
        line.population_of(s),
        s.radius,
        s.order,
        sizes,
        s.delta,
        s.repeats,
        s.trials,
        progress=progress,
    )
    rows, level, yours = np.argsort(sizes), percent(1 - s.delta), sizes.index(n)
    words = rich(
        "At <i>n</i> = {n}, at least {level} of {repeats} runs had an <c-minimax>excess risk</c> of at most "
        "<b>{excess}</b>. It never passes twice the <c-deviation>uniform deviation</c>, or <i>M</i> = {height}.",
        height=known.height,
        n=n,
        level=level,
        repeats=s.repeats,
        excess=excess[yours],
    )
    chart = bounds_chart(_bounds(s, known), np.array(sizes)[rows], excess[rows], deviation[rows], n, level)
    return Scene(
        {"bounds": chart, "note": note(words)},
        {"excess_quantile": excess[yours], "deviation_quantile": deviation[yours]},
    )


def _snippet(s: Scenario) -> str:
    return setup.class_code(s, s.radius, s.order) + (
        f"delta, sizes = {s.delta}, {list(_sizes(s))}\n"
        "theorem_2 = wv.guarantees.theorem_2(known, radius, delta).at(n)  # None if it does not apply\n"
        "theorem_3 = wv.guarantees.theorem_3(known, radius, delta).at(n)\n"
        "b2 = wv.guarantees.finite_class_bound(known, delta).at(n)\n"
        "excess, _ = wv.guarantees.excess_quantiles(family, population, radius, order, sizes, delta, "
        f"repeats={s.repeats}, seed={s.trials})\n"
        "excess_quantile = excess[sizes.index(n)]\n"
        "print(theorem_2, theorem_3, b2, excess_quantile)\n"
    )


SECTION = Section(
    "bounds",
    "The theorem",
    rows=(
        HEADLINE,
        Row(("bounds", "checklist"), 1.8, (6, 5)),
        Row(("terms", "table"), widths=(6, 5), is_detail=True),
        NOTE,
    ),
    parts=(_promised, _measured),
    controls=(*setup.CONTROLS, "delta"),
    more=("repeats", RERUN, *setup.MORE),
    snippet=_snippet,
    stops=line_controls.STOPS,
)
