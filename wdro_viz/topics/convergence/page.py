"""Convergence: how fast the excess worst-case risk vanishes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached_apart, if_known
from wdro_viz.core.line.convergence import Convergence
from wdro_viz.core.line.populations import ATOMS
from wdro_viz.core.line.rates import NEAR_TIE_LEAN, near_tie
from wdro_viz.core.types import Array, Progress, ignore_progress, within
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.convergence import (
    Series,
    falls,
    learning_title,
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
from wdro_viz.views.learners import least_theta
from wdro_viz.views.page import (
    HEADLINE,
    NOTE,
    Action,
    Gradual,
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
from wdro_viz.views.tasks import Tasks, results_of, results_so_far

_FIRST_REPEATS = 20
_EXCESS = "<i>R</i><sub>ϱ</sub>(<i>P</i>, <i>f̂</i>) − min <i>R</i><sub>ϱ</sub>(<i>P</i>, <i>f</i>)"
_DEVIATION = (
    "max |<i>R</i><sub>ϱ</sub>(<i>P<sub>n</sub></i>, <i>f</i>) − <i>R</i><sub>ϱ</sub>(<i>P</i>, <i>f</i>)|"
)
_ONE_HYPOTHESIS = Words(
    rich("<b>There is nothing to learn.</b> Put <code>theta</code> in the formula to make it a family."),
    "card",
)


_FORMULAS = stat("Excess risk", _EXCESS), stat("Uniform deviation", _DEVIATION)


def _trend(sizes: Array, excess: Array) -> Markup:
    """The predicate of a sentence about an excess risk."""
    if not excess.any():
        return rich("is 0 in every run")
    template = " from <b>{first:2}</b> at <i>n</i> = {least} to <c-minimax><b>{last:2}</b></c> at {most}"
    ends = {"first": excess[0].mean(), "last": excess[-1].mean(), "least": sizes[0], "most": sizes[-1]}
    return rich(("falls" if falls(sizes, excess) else "goes") + template, **ends)


def _plain_aim(s: Scenario, run: Convergence, progress: Progress) -> int:
    """The member of the class that plain ERM tends to."""
    if not line.has_parameter(s):
        return run.best
    aim = least_theta(experiment.problem_of(s).within(radius=0.0), progress=progress)
    return int(np.abs(run.thetas - aim).argmin())


def _finding(s: Scenario, run: Convergence, aim: int) -> Markup:
    if run.is_flat or not line.has_parameter(s):
        return _class_in_words(s, run)
    apart = abs(run.thetas[aim] - run.thetas[run.best]) / np.ptp(line.support_of(s))
    excess = run.risks[aim] - run.minimax_risk
    # The population's atoms are 1/200 of the support apart, which alone can part the two aims.
    if apart <= 1 / ATOMS and excess > 1e-3 * experiment.loss_range(s):
        plain = "Plain ERM aims at a slightly different θ, whose excess is <c-plain><b>{excess:2}</b></c>."
    elif apart <= 1 / ATOMS:
        plain = f"Here plain ERM aims at {'almost ' * bool(apart > 1e-6)}the same θ."
    elif excess <= 1e-7 * experiment.loss_range(s):
        plain = "Here plain ERM aims at a θ that is just as good."
    else:
        plain = "Plain ERM aims at another θ, whose excess is <c-plain><b>{excess:2}</b></c>."
    return rich(
        "Minimax ERM's excess risk {trend}. " + plain, trend=_trend(run.sizes, run.excess), excess=excess
    )


def _design(s: Scenario) -> experiment.Design:
    """Where the loss jumps, the empirical risk is a staircase in θ, and a coarser class would flatter plain ERM."""
    even, crowd = (301, 13) if line.typical_trace(experiment.problem_of(s)).has_jump else (101, 21)
    return experiment.Design(s.repeats, with_plain=True, even=even, crowd=crowd)


def _class_in_words(s: Scenario, run: Convergence) -> Markup:
    if not line.has_parameter(s):
        return rich("The formula has no <code>theta</code>, so there is nothing to learn.")
    if run.is_flat:
        return rich(
            "At this ϱ every θ has the worst-case risk <b>{risk}</b>, so there is nothing to learn.",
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


def _rates(s: Scenario, run: Convergence, progress: Progress) -> Scene:
    frame = line.sample_size(s), experiment.loss_range(s)
    learners = [
        Series("minimax ERM", run.excess, "minimax", True),
        Series("plain ERM", run.plain_excess, "plain"),
    ]
    words = rich(
        "Minimax ERM's excess is at most twice the deviation, and often falls faster. A run that hits the best θ has "
        "an excess of exactly 0; slopes skip sizes with under five misses."
    )
    deviation = [Series("deviation", run.deviation, "deviation", True)]
    does_fall = falls(run.sizes, run.deviation)
    panels: Panels = {
        "headline": headline(_finding(s, run, _plain_aim(s, run, progress)), *_FORMULAS),
        "excess": rate_chart(learning_title(run), run.sizes, learners, *frame),
        "deviation": rate_chart(
            "More data judges every θ better" if does_fall else "How far a sample misjudges the risks",
            run.sizes,
            deviation,
            *frame,
        ),
        "note": note(words, "" if run.is_flat else _class_in_words(s, run), experiment.whose_samples(s)),
    }
    return Scene(panels, _facts(run))


def _target(s: Scenario, run: Convergence, _progress: Progress) -> Scene:
    n = line.sample_size(s)
    theta, (positions, probabilities, labels) = float(run.thetas[run.best]), line.population_of(s)
    best = line.hypothesis_at(experiment.problem_of(s), theta)
    plain_risk = float(
        probabilities
        @ (best(positions) if labels is None else np.where(labels > 0, best(positions), best(positions, -1)))
    )
    finding = rich(
        "However much data there is, the worst-case risk cannot fall below <c-adversary><b>{x}</b></c>.",
        x=run.minimax_risk,
    )
    stats = [
        stat(
            "Target",
            "min <i>R</i><sub>ϱ</sub>(<i>P</i>, <i>f</i>) = <c-adversary><b>{x}</b></c>",
            x=run.minimax_risk,
        ),
        stat("With no adversary", "E<sub><i>P</i></sub> <i>f</i> = <c-data><b>{x}</b></c>", x=plain_risk),
        *[stat("Best θ", "<b>{x}</b>", x="any" if run.is_flat else place(theta))] * line.has_parameter(s),
    ]
    words = rich(
        "<c-minimax>Minimax ERM</c> tends to the "
        "<c-adversary>target</c>. <c-plain>Plain ERM</c> gets there too only if the θ that it "
        "aims at is also a minimax one."
    )
    panels: Panels = {
        "headline": headline(finding, *stats),
        "target": target_chart(run, plain_risk, n),
        "spread": spread_chart(run, n) if line.has_parameter(s) else _ONE_HYPOTHESIS,
        "note": note(_class_in_words(s, run), words * line.has_parameter(s), experiment.whose_samples(s)),
    }
    return Scene(panels, _facts(run) | {"plain_risk_of_best": plain_risk})


def _of_the_run(draw: Callable[[Scenario, Convergence, Progress], Scene]) -> Gradual:
    """The draft has the whole class, as a coarser one would flatter plain ERM, but only a few samples."""

    def run_of(s: Scenario, repeats: int) -> Callable[..., Convergence]:
        design = replace(_design(s), repeats=repeats)
        experiment.check_work(experiment.problem_of(s), design)
        return partial(experiment.run, experiment.problem_of(s), design, s.trials)

    def drafts(s: Scenario, progress: Progress) -> Iterator[Panels]:
        if if_known(lambda: run_of(s, s.repeats)(progress=ignore_progress)):  # from the other tab
            return
        counts = [_FIRST_REPEATS] * (s.repeats >= 5 * _FIRST_REPEATS) + [s.repeats]
        for (run,) in results_so_far([run_of(s, repeats) for repeats in counts], progress):
            gloss = f"A first look, at {_FIRST_REPEATS} runs of {s.repeats:,}…"
            panels = draw(s, run, ignore_progress).panels.items()
            yield {name: replace(chart, gloss=gloss) for name, chart in panels if isinstance(chart, Chart)}

    def finished(s: Scenario, progress: Progress) -> Scene:
        return draw(s, run_of(s, s.repeats)(progress=progress), within(progress, 1, 1))

    return Gradual(finished, drafts)


_SHADES = (0.3, 0.5, 0.75, 1.0)


def _at_four_radii(s: Scenario) -> Tasks[Convergence]:
    middle = s.radius or line.radius_stops(s)[-1] / 30
    problem, design = experiment.problem_of(s), experiment.Design(s.repeats)
    experiment.check_work(problem.within(radius=middle), design, runs=3)
    radii = 0.0, middle / 3, middle, middle * 3
    return [partial(experiment.run, problem.within(radius=radius), design, s.trials) for radius in radii]


def _radii_chart(s: Scenario, runs: Sequence[Convergence]) -> Chart:
    series = [
        Series(f"ϱ = {number(run.radius)}", run.excess, "minimax", shade=shade)
        for run, shade in zip(runs, _SHADES, strict=False)
    ]
    all_fall = all(falls(run.sizes, run.excess) for run in runs)
    title = "More data helps at every radius" if all_fall else "The excess risk at four radii"
    chart = rate_chart(title, runs[0].sizes, series, line.sample_size(s), experiment.loss_range(s))
    return replace(chart, gloss="Mean excess risk of minimax ERM; darker for a larger ϱ.")


def _smaller_radii(s: Scenario, progress: Progress) -> Iterator[Panels]:
    for runs in results_so_far(_at_four_radii(s), progress):
        yield {
            "radii": replace(
                _radii_chart(s, runs), title=f"The excess risk at {len(runs)} of {len(_SHADES)} radii so far…"
            )
        }


def _radii(s: Scenario, progress: Progress) -> Scene:
    runs = [*results_of(_at_four_radii(s), progress)]
    stats = [
        rich("{x} at ϱ = {radius}" + " (every θ ties)" * run.is_flat, x=run.minimax_risk, radius=run.radius)
        for run in runs
    ]
    finding = rich(
        "At all four radii, {most} points leave a mean excess risk of at most <c-minimax><b>{x:2}</b></c>.",
        most=runs[0].sizes[-1],
        x=max(run.excess[-1].mean() for run in runs),
    )
    words = rich(
        "The paper's bound for losses that are not Lipschitz grows without limit as ϱ shrinks; the measured excess "
        "does not. A hollow marker stands where every run had an excess of exactly 0."
    )
    panels: Panels = {
        "headline": headline(finding, stat("Least worst-case risk", "{all}", all=Markup(", ").join(stats))),
        "radii": _radii_chart(s, runs),
        "note": note(words, experiment.whose_samples(s)),
    }
    return Scene(panels, _facts(next(run for run in runs if run.radius == s.radius)))


_TIE_RADIUS = 0.1


_tie_run = cached_apart(near_tie)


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
    finding = rich(
        "Against the hardest population for each <i>n</i>, the excess risk has {slope} on log scales.",
        slope=rich("<c-minimax><b>{x}</b></c>", x=slope_in_words(run.sizes, run.excess) or "no clear slope"),
    )
    return Scene(
        {"headline": headline(finding, *_FORMULAS), "excess": near_tie_chart(run), "note": note(words)},
        experiment.facts_of(run),
    )


def _tie_snippet(s: Scenario) -> str:
    return (
        f"import wdro_viz as wv\n\nrun = wv.near_tie({_TIE_RADIUS}, repeats={s.repeats}, seed={s.trials})\n"
        "excess_slope = wv.fitted_slope(run.sizes, run.excess)\nprint(excess_slope, run.exact_mean_excess)\n"
    )


_DIFFERING: dict[str, Any] = {
    "loss": "pinball",
    "order": 2,
    "radius": 0.5,
    "population": "bell",
    "low": -3,
    "high": 3,
    "column": "",
}
SHOW_DIFFERENCE = Action(
    "differ",
    "Show a case where the learners differ",
    lambda s, _: s.changed(**_DIFFERING, points=(), negatives=()),
    when=lambda s: any(getattr(s, name) != value for name, value in _DIFFERING.items()),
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
        rows=(HEADLINE, Row(panels, widths=(3, 2)), NOTE),
        parts=(part,),
        controls=(*line_controls.LOSS_FAMILY, "radius", "n", "order", RERUN, SHOW_DIFFERENCE),
        more=(line_controls.FORMULA, "population", "repeats", "low", "high", *line_controls.OWN_TABLE),
        snippet=lambda s: (
            snippets.population_code(s, experiment.problem_of(s))
            + experiment.run_code(experiment.problem_of(s), design(s), s.trials)
        ),
        stops=line_controls.STOPS,
    )


PAGE = Page(
    "How fast does the excess worst-case risk vanish?",
    (
        _section("experiment", "The rate", ("excess", "deviation"), _of_the_run(_rates)),
        _section("target", "What is learned", ("target", "spread"), _of_the_run(_target)),
        _section(
            "radii",
            "Several radii",
            ("radii",),
            Gradual(_radii, _smaller_radii),
            lambda s: experiment.Design(s.repeats),
        ),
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
