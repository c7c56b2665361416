"""Convergence: how fast the excess worst-case risk vanishes."""

from typing import Any

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import depends_on
from wdro_viz.core.convergence import Convergence
from wdro_viz.core.rates import NEAR_TIE_LEAN, NearTie, fitted_slope, near_tie
from wdro_viz.core.types import Progress, ignore_progress, within
from wdro_viz.figures import marks
from wdro_viz.figures.convergence import Series, rate_chart, spread_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, rich
from wdro_viz.views import experiment, line, line_controls
from wdro_viz.views.page import (
    HEADLINE,
    NOTE,
    Action,
    Page,
    Panels,
    Row,
    Scene,
    Section,
    Words,
    headline,
    note,
    stat,
)

_EXCESS = "<i>R</i><sub>ϱ</sub>(<i>P</i>, <i>f̂</i>) − min <i>R</i><sub>ϱ</sub>(<i>P</i>, <i>f</i>)"
_DEVIATION = (
    "max |<i>R</i><sub>ϱ</sub>(<i>P<sub>n</sub></i>, <i>f</i>) − <i>R</i><sub>ϱ</sub>(<i>P</i>, <i>f</i>)|"
)
_ONE_HYPOTHESIS = Words(
    rich("<b>There is nothing to learn.</b> Put <code>theta</code> in the formula to make it a family."),
    "card",
)


def _slope_stats(run: Convergence | NearTie) -> tuple[list[Markup], dict[str, Any]]:
    slopes = {
        "excess_slope": fitted_slope(run.sizes, run.excess),
        "deviation_slope": fitted_slope(run.sizes, run.deviation),
    }
    shown = [
        rich("<b>mostly 0</b>") if slope is None else rich("slope <b>{x}</b>", x=round(slope, 2))
        for slope in slopes.values()
    ]
    stats = [
        stat("excess worst-case risk", _EXCESS + ": <c-minimax>{x}</c>", x=shown[0]),
        stat("uniform deviation", _DEVIATION + ": <c-deviation>{x}</c>", x=shown[1]),
    ]
    return stats, slopes


def _design(s: Scenario) -> experiment.Design:
    return experiment.Design(s.radius, s.repeats, centres=(s.radius, 0.0))


def _experiment(s: Scenario, progress: Progress) -> Scene:
    run, n, scale = (
        experiment.run(s, _design(s), progress=progress),
        line.sample_size(s),
        experiment.loss_range(s),
    )
    stats, facts = _slope_stats(run)
    atoms = line.population_of(s)
    best = line.hypothesis_at(s, float(run.thetas[run.best]))
    labels = np.ones(atoms.positions.size) if atoms.labels is None else atoms.labels
    plain_risk = float(
        atoms.probabilities @ np.where(labels > 0, best(atoms.positions), best(atoms.positions, -1))
    )
    learners = [
        Series("minimax ERM", run.excess, "minimax", in_detail=True),
        Series("plain ERM", run.plain_excess, "plain"),
    ]
    words = rich(
        "The excess is at most twice the deviation, so 1/√<i>n</i> is its ceiling; it often "
        "falls faster, like 1/<i>n</i>. "
        "<i>P</i> has {atoms} atoms, so its risks are exact, and θ takes {count} value(s), so a "
        "run can hit the best one. "
        "Means include those zeros, and slopes use the sizes with five or more nonzero runs.",
        atoms=atoms.positions.size,
        count=run.thetas.size,
    )
    panels: Panels = {
        "headline": headline(
            *stats,
            stat("target", "min <i>R</i><sub>ϱ</sub>(<i>P</i>, <i>f</i>) = <b>{x}</b>", x=run.minimax_risk),
        ),
        "excess": rate_chart(
            f"Excess risk: mean and middle 80% of {s.repeats} runs", run.sizes, learners, n, scale
        ),
        "deviation": rate_chart(
            "Uniform deviation", run.sizes, [Series("deviation", run.deviation, "deviation", True)], n, scale
        ),
        "spread": spread_chart(run, n) if line.has_parameter(s) else _ONE_HYPOTHESIS,
        "note": note(words),
    }
    last = {
        "excess_at_most_data": run.excess[-1].mean(),
        "plain_excess_at_most_data": run.plain_excess[-1].mean(),
    }
    return Scene(panels, facts | last | {"minimax_risk": run.minimax_risk, "plain_risk_of_best": plain_risk})


def _radii(s: Scenario, progress: Progress) -> Scene:
    others = {0.0, s.radius * 3 if s.radius else line.radius_stops(s)[-1] / 30, s.radius / 3} - {s.radius}
    designs = [_design(s), *(experiment.Design(radius, s.repeats, (radius,)) for radius in sorted(others))]
    series = []
    for index, (design, dash) in enumerate(
        zip(designs, ("solid", "dot", "dash", "longdashdot"), strict=False)
    ):
        run = experiment.run(
            s, design, progress=within(progress, index / len(designs), (index + 1) / len(designs))
        )
        series.append(
            (design.radius, Series(f"ϱ = {number(design.radius, 2)}", run.excess, "minimax", dash=dash))
        )
    ordered = [entry for _, entry in sorted(series, key=lambda pair: pair[0])]
    chart = rate_chart(
        "Mean excess at several radii", run.sizes, ordered, line.sample_size(s), experiment.loss_range(s)
    )
    return Scene({"radii": chart})


_TIE_RADIUS = 0.1


@depends_on("repeats", "trials")
def _tie_run(s: Scenario, progress: Progress = ignore_progress) -> NearTie:
    return near_tie(_TIE_RADIUS, s.repeats, s.trials, progress)


def _near_tie(s: Scenario, progress: Progress) -> Scene:
    run = _tie_run(s, progress=progress)
    stats, facts = _slope_stats(run)
    series = [
        Series("excess", run.excess, "minimax", in_detail=True),
        Series("deviation", run.deviation, "deviation"),
    ]
    exact = marks.curve(run.sizes, run.exact_mean_excess, "loss", "exact mean excess", width=1.2)
    words = rich(
        "Two hypotheses, (1 ± <i>z</i>)/2 on [−1, 1], with <i>p</i> = 1 and ϱ = {radius}. For "
        "each <i>n</i> the population "
        "is chosen anew, on ±1 with mean {lean}/√<i>n</i>: too slight a lean for the sample to "
        "show reliably. So 1/√<i>n</i> "
        "is the rate against the hardest population. Plain ERM chooses alike here.",
        radius=_TIE_RADIUS,
        lean=NEAR_TIE_LEAN,
    )
    chart = rate_chart(
        f"A near tie: mean and middle 80% of {s.repeats} runs", run.sizes, series, extra=[exact]
    )
    return Scene({"headline": headline(*stats), "excess": chart, "note": note(words)}, facts)


def _tie_snippet(s: Scenario) -> str:
    return (
        f"import wdro_viz as wv\n\nrun = wv.near_tie({_TIE_RADIUS}, repeats={s.repeats}, seed={s.trials})\n"
        "excess_slope = wv.fitted_slope(run.sizes, run.excess)\nprint(excess_slope, run.exact_mean_excess)\n"
    )


RERUN = Action("new-trials", "New samples", lambda s, _: s.changed(trials=(s.trials + 1) % 10**9))

PAGE = Page(
    "How fast does the excess worst-case risk vanish?",
    (
        Section(
            "experiment",
            "Your loss",
            rows=(HEADLINE, Row(("excess", "deviation")), Row(("radii", "spread")), NOTE),
            parts=(_experiment, _radii),
            controls=(*line_controls.LOSS, "radius", "n", "order", RERUN),
            more=("population", "repeats", "low", "high", *line_controls.OWN_TABLE),
            snippet=lambda s: line_controls.population_code(s) + experiment.run_code(s, _design(s)),
            stops=line_controls.STOPS,
        ),
        Section(
            "near-tie",
            "A near tie",
            rows=(HEADLINE, Row(("excess",)), NOTE),
            parts=(_near_tie,),
            controls=("repeats", RERUN),
            snippet=_tie_snippet,
        ),
    ),
)
