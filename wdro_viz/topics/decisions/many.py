"""Many samples: the true risk, the certificate and the reliability, with the radii that people use."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from wdro_viz.core.decisions.experiment import OutOfSample
from wdro_viz.core.holdout import is_least
from wdro_viz.core.types import Array, Progress
from wdro_viz.figures.decisions import (
    COVERING,
    DEPENDABLE,
    HELD_OUT,
    USUAL_RADII,
    reliability_chart,
    risk_chart,
    with_landmarks,
)
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.topics.decisions import setup
from wdro_viz.topics.decisions.settings import is_portfolio
from wdro_viz.views.page import ABSENT, HEADLINE, Panels, Row, Scene, Section, Words, headline
from wdro_viz.views.tasks import results_of

_MARKED = {"none": 0, "held-out": 1, "all": 3}
_REAL_GAIN = 0.01  # of the true risk at a radius of 0


class Outcome(NamedTuple):
    """Of a way to choose the radius."""

    radius: float
    true_risk: float
    reliability: float
    is_exact: bool

    @classmethod
    def of(cls, run: OutOfSample, radii: Array | float) -> "Outcome":
        """`radii` holds each sample's own, or one for all. The radius is their median."""
        chosen = np.broadcast_to(radii, setup.REPEATS)
        picks = run.radii.searchsorted(chosen), np.arange(setup.REPEATS)
        true_risks = run.true_risk[picks]
        kept = true_risks <= run.certificate[picks]
        return cls(
            setup.middle(chosen),
            float(true_risks.mean()),
            float(kept.mean()),
            bool(run.converged[picks].all()),
        )


def _at(s: Scenario, run: OutOfSample, radius: float) -> Outcome:
    return Outcome.of(run if radius in run.radii else setup.run_at(s, run.n, radius), radius)


def _gain_in_words(run: OutOfSample) -> Markup:
    means = run.true_risk.mean(axis=1)
    if means[0] - means.min() < _REAL_GAIN * abs(means[0]):
        return rich(
            "No radius tried lowers the mean true risk by 1%. Here ϱ buys an honest promise, not a better decision."
        )
    best = run.radii[is_least(means)]
    where = "from ϱ = {radius} on" if best[0] < best[-1] == run.radii[-1] else "at ϱ = {radius}"
    template = (
        f"Of the radii tried, the mean true risk is lowest {where}: {{best}}, against {{plain}} at ϱ = 0."
    )
    return rich(template, radius=best[0], best=means.min(), plain=means[0])


def _table(s: Scenario, outcomes: dict[str, Outcome]) -> Words:
    meanings = {
        HELD_OUT: "Each sample picks its own ϱ, by its last rows. No guarantee.",
        DEPENDABLE: "The least such ϱ of those tried. Finding it takes the true law P.",
        COVERING: "On a sample whose ball holds P, every promise is kept."
        if is_portfolio(s)
        else "It holds P on 95% of samples, and those keep every promise.",
    }
    lines = [rich("<tr><td>Usual choices</td><td>ϱ</td><td>true risk</td><td>reliability</td><td></td></tr>")]
    for name, meaning in list(meanings.items())[: _MARKED[s.usual_radii]]:
        cells = rich('<td colspan="3">none of those tried</td>')
        if (outcome := outcomes.get(name)) and outcome.is_exact:
            word = {HELD_OUT: "median ", COVERING: "≥ " * is_portfolio(s)}.get(name, "")
            template = "<td>{word}{radius:2}</td><td>{true_risk}</td><td>{reliability:%}</td>"
            cells = rich(template, word=word, **outcome._asdict())
        elif outcome:
            cells = rich('<td colspan="3">not converged</td>')
        template = f"<tr><th><c-{USUAL_RADII[name]}>{name}</c></th>{{cells}}<td>{meaning}</td></tr>"
        lines.append(rich(template, cells=cells))
    return Words(rich("<table>{lines}</table>", lines=Markup().join(lines)), "sheet")


def _repeat(s: Scenario, progress: Progress) -> Scene:
    n = setup.size_of(s)
    run, held_out, covering = results_of(setup.study_of(s, n), progress)
    yours, outcomes = _at(s, run, s.radius), {HELD_OUT: Outcome.of(run, held_out)}
    if run.reliable_radius is not None:
        outcomes[DEPENDABLE] = _at(s, run, run.reliable_radius)
    outcomes[COVERING] = _at(s, run, covering)
    landmarks = {name: each.radius for name, each in list(outcomes.items())[: _MARKED[s.usual_radii]]}
    risk, reliability = risk_chart(run, s.radius), reliability_chart(run, s.radius)
    finding = rich(
        "At radius <b>{radius}</b>, the promise is kept on <c-highlight><b>{kept}</b></c> of {count} samples, "
        "and the mean true risk is <c-minimax><b>{risk}</b></c>."
        if yours.is_exact
        else "The solver did not converge at this radius, so there is no reliability to show.",
        radius=s.radius,
        kept=round(yours.reliability * setup.REPEATS),
        count=setup.REPEATS,
        risk=yours.true_risk,
    )
    reliability.layout["shapes"] = [shape | {"name": ""} for shape in reliability.layout["shapes"]]
    panels: Panels = {
        "headline": headline(finding, _gain_in_words(run), setup.not_your_table(s)),
        "risk": replace(risk, layout=with_landmarks(risk.layout, run.radii, landmarks)),
        "reliability": replace(
            reliability, layout=with_landmarks(reliability.layout, run.radii, landmarks, is_named=False)
        ),
        "radii": _table(s, outcomes) if _MARKED[s.usual_radii] else ABSENT,
    }
    means = run.true_risk.mean(axis=1)
    facts = {
        "reliability": yours.reliability,
        "true_risk": yours.true_risk,
        "plain_risk": means[0],
        "best_risk": means.min(),
        "best_radius": run.radii[is_least(means)][0],
        "reliable_radius": run.reliable_radius,
        "held_out_radius": outcomes[HELD_OUT].radius,
        "held_out_risk": outcomes[HELD_OUT].true_risk,
        "held_out_reliability": outcomes[HELD_OUT].reliability,
        "covering_radius": covering,
        "covering_risk": outcomes[COVERING].true_risk,
    }
    return Scene(panels, facts)


def _snippet(s: Scenario) -> str:
    return (
        f"import wdro_viz as wv\n\nrun = {setup.run_code(s, str(list(setup.radius_stops(s))), setup.size_of(s))}\n"
        "reliable_radius, covering_radius = run.reliable_radius, run.covering_radius()\n"
        "print(run.true_risk.mean(axis=1), run.certificate.mean(axis=1), run.reliability)\n"
        "print(run.held_out_radii(), reliable_radius, covering_radius)\n"
    )


SECTION = Section(
    "samples",
    "Many samples",
    rows=(HEADLINE, Row(("risk", "reliability"), widths=(3, 2)), Row(("radii",), height=0)),
    parts=(_repeat,),
    controls=(*setup.SIMULATED, "radius", "n", *setup.PRICES),
    more=(*setup.ORDER, setup.REDRAW, "usual_radii"),
    snippet=_snippet,
    sweeps=("radius", "n"),
    stops=setup.STOPS,
    values_in_effect={"n": setup.size_of},
)
