"""Convergence: how fast the excess worst-case risk vanishes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached
from wdro_viz.core.line.convergence import Convergence
from wdro_viz.core.line.rates import NEAR_TIE_LEAN, NearTie, near_tie
from wdro_viz.core.types import Array, Progress, in_turn
from wdro_viz.figures.convergence import (
    Series,
    near_tie_chart,
    rate_chart,
    slope_in_words,
    spread_chart,
    target_chart,
)
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, place, rich
from wdro_viz.views import experiment, line, line_controls, snippets
from wdro_viz.views.experiment import RERUN
from wdro_viz.views.page import (
    HEADLINE,
    NOTE,
    Page,
    Panels,
    Part,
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


def _slope_stats(run: Convergence | NearTie) -> list[Markup]:
    def slope(values: Array) -> Markup:
        words = slope_in_words(run.sizes, values) or ("mostly 0" if values.any() else "always 0")
        return rich("<b>{words}</b>", words=words)

    return [
        stat("excess worst-case risk", _EXCESS + ": <c-minimax>{x}</c>", x=slope(run.excess)),
        stat("uniform deviation", _DEVIATION + ": <c-deviation>{x}</c>", x=slope(run.deviation)),
    ]


def _design(s: Scenario) -> experiment.Design:
    """Where the loss jumps, the plain risk is a staircase in θ, and a coarser class would flatter plain ERM."""
    even, crowd = (301, 13) if line.typical_trace(experiment.problem_of(s)).has_jump else (101, 21)
    return experiment.Design(s.repeats, with_plain=True, even=even, crowd=crowd)


def _class_in_words(s: Scenario, run: Convergence) -> Markup:
    if not line.has_parameter(s):
        return rich("The formula has no <code>theta</code>, so there is nothing to learn.")
    if run.is_flat:
        return rich(
            "<b>At this ϱ every θ has the worst-case risk {risk}, so there is nothing to learn.</b>",
            risk=run.minimax_risk,
        )
    return rich(
        "Both learners pick from {even} even steps of θ and {more} more round the best, and take the middle of a tie.",
        even=_design(s).even,
        more=run.thetas.size - _design(s).even,
    )


def _facts(run: Convergence) -> dict[str, Any]:
    return experiment.facts_of(run) | {
        "minimax_risk": run.minimax_risk,
        "excess_at_most_data": run.excess[-1].mean(),
        "plain_excess_at_most_data": run.plain_excess[-1].mean(),
    }


def _rates(s: Scenario, progress: Progress) -> Scene:
    run = experiment.run(experiment.problem_of(s), _design(s), s.trials, progress=progress)
    frame = line.sample_size(s), experiment.loss_range(s)
    learners = [
        Series("minimax ERM", run.excess, "minimax", True),
        Series("plain ERM", run.plain_excess, "plain"),
    ]
    words = rich(
        "<c-minimax>Minimax ERM</c>'s excess is at most twice the deviation, and often falls faster than its "
        "1/√<i>n</i>. <c-plain>Plain ERM</c> has no such bound: it levels off if it aims at another θ. "
        "Means include runs that hit the best θ; slopes skip sizes with under five misses."
    )
    panels: Panels = {
        "headline": headline(*_slope_stats(run)),
        "excess": rate_chart(
            f"Excess risk: mean and middle 80% of {s.repeats} runs", run.sizes, learners, *frame
        ),
        "deviation": rate_chart(
            "Uniform deviation", run.sizes, [Series("deviation", run.deviation, "deviation", True)], *frame
        ),
        "note": note(_class_in_words(s, run), words, experiment.whose_samples(s)),
    }
    return Scene(panels, _facts(run))


def _target(s: Scenario, progress: Progress) -> Scene:
    run = experiment.run(experiment.problem_of(s), _design(s), s.trials, progress=progress)
    n = line.sample_size(s)
    theta, (positions, probabilities, labels) = float(run.thetas[run.best]), line.population_of(s)
    best = line.hypothesis_at(experiment.problem_of(s), theta)
    plain_risk = float(
        probabilities
        @ (best(positions) if labels is None else np.where(labels > 0, best(positions), best(positions, -1)))
    )
    stats = [
        stat(
            "target: the least worst-case risk",
            "min <i>R</i><sub>ϱ</sub>(<i>P</i>, <i>f</i>) = <c-adversary><b>{x}</b></c>",
            x=run.minimax_risk,
        ),
        stat("its plain risk", "E <i>f</i> = <c-data><b>{x}</b></c>", x=plain_risk),
        *[stat("best θ", "<b>{x}</b>", x="any" if run.is_flat else place(theta))] * line.has_parameter(s),
    ]
    words = rich(
        "More data removes the sampling error, not the adversary: <c-minimax>minimax ERM</c> tends to the "
        "<c-adversary>target</c>. <c-plain>Plain ERM</c> gets there too only if the θ that it "
        "aims at is also a minimax one."
    )
    panels: Panels = {
        "headline": headline(*stats),
        "target": target_chart(run, plain_risk, n),
        "spread": spread_chart(run, n) if line.has_parameter(s) else _ONE_HYPOTHESIS,
        "note": note(_class_in_words(s, run), words, experiment.whose_samples(s)),
    }
    return Scene(panels, _facts(run) | {"plain_risk_of_best": plain_risk})


_RADIUS_STYLES = (
    ("dot", "circle-open"),
    ("dash", "square"),
    ("solid", "triangle-up"),
    ("dashdot", "diamond-open"),
)


def _radii(s: Scenario, progress: Progress) -> Scene:
    middle = s.radius or line.radius_stops(s)[-1] / 30
    radii, series, stats = (0.0, middle / 3, middle, middle * 3), [], []
    facts: dict[str, Any] = {}
    problem, design = experiment.problem_of(s), experiment.Design(s.repeats)
    experiment.check_work(problem.within(radius=middle), design, runs=3)
    for (radius, stage), style in zip(in_turn(radii, progress), _RADIUS_STYLES, strict=True):
        run = experiment.run(problem.within(radius=radius), design, s.trials, progress=stage)
        series.append(Series(f"ϱ = {number(radius)}", run.excess, "minimax", False, *style))
        stats.append(
            stat(
                f"target at ϱ = {number(radius)}" + ": every θ ties" * run.is_flat,
                "min <i>R</i><sub>ϱ</sub> = <b>{x}</b>",
                x=run.minimax_risk,
            )
        )
        facts |= _facts(run) if radius == s.radius else {}
    chart = rate_chart(
        "Mean excess of minimax ERM", run.sizes, series, line.sample_size(s), experiment.loss_range(s)
    )
    words = rich(
        "Each radius has its own target. The paper's bound for losses that are not Lipschitz grows without limit as ϱ "
        "shrinks; the measured excess does not. A size at which every run had an excess of 0 has no marker."
    )
    return Scene(
        {"headline": headline(*stats), "radii": chart, "note": note(words, experiment.whose_samples(s))},
        facts,
    )


_TIE_RADIUS = 0.1


_tie_run = cached(near_tie)


def _near_tie(s: Scenario, progress: Progress) -> Scene:
    run = _tie_run(_TIE_RADIUS, s.repeats, s.trials, progress=progress)
    words = rich(
        "Two hypotheses, (1 ± <i>z</i>)/2 on [−1, 1], with <i>p</i> = 1 and ϱ = {radius}. For "
        "each <i>n</i> the population "
        "is chosen anew, on ±1 with mean {lean}/√<i>n</i>: too slight a lean for the sample to "
        "show reliably. So 1/√<i>n</i> "
        "is the rate against the hardest population. Plain ERM chooses alike here.",
        radius=_TIE_RADIUS,
        lean=NEAR_TIE_LEAN,
    )
    return Scene(
        {"headline": headline(*_slope_stats(run)), "excess": near_tie_chart(run), "note": note(words)},
        experiment.facts_of(run),
    )


def _tie_snippet(s: Scenario) -> str:
    return (
        f"import wdro_viz as wv\n\nrun = wv.near_tie({_TIE_RADIUS}, repeats={s.repeats}, seed={s.trials})\n"
        "excess_slope = wv.fitted_slope(run.sizes, run.excess)\nprint(excess_slope, run.exact_mean_excess)\n"
    )


def _section(
    key: str,
    title: str,
    panels: tuple[str, ...],
    part: Part,
    design: Callable[[Scenario], experiment.Design] = _design,
) -> Section:
    return Section(
        key,
        title,
        rows=(HEADLINE, Row(panels), NOTE),
        parts=(part,),
        controls=(*line_controls.LOSS_FAMILY, "radius", "n", "order", RERUN),
        more=("population", "repeats", "low", "high", *line_controls.OWN_TABLE),
        snippet=lambda s: (
            snippets.population_code(s, experiment.problem_of(s))
            + experiment.run_code(experiment.problem_of(s), design(s), s.trials)
        ),
        stops=line_controls.STOPS,
    )


PAGE = Page(
    "How fast does the excess worst-case risk vanish?",
    (
        _section("experiment", "The rate", ("excess", "deviation"), _rates),
        _section("target", "What is learned", ("target", "spread"), _target),
        _section("radii", "Several radii", ("radii",), _radii, lambda s: experiment.Design(s.repeats)),
        Section(
            "near-tie",
            "A near tie",
            rows=(HEADLINE, Row(("excess",)), NOTE),
            parts=(_near_tie,),
            controls=("repeats", RERUN),
            snippet=_tie_snippet,
            chart_code="run.plot()",
        ),
    ),
)
