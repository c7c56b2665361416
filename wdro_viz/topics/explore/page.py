"""Explore: pick a loss, ϱ and n, and see ψ, the moved points and the convergence curve."""

import math
from dataclasses import replace

from wdro_viz.core.types import Progress
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.convergence import excess_and_deviation, learning_title, rate_chart
from wdro_viz.figures.dual import dual_chart
from wdro_viz.figures.line import envelope_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.views import experiment, line, line_controls, line_words, prices, snippets
from wdro_viz.views.page import (
    HEADLINE,
    NOTE,
    Aside,
    Page,
    Panels,
    Row,
    Scene,
    Section,
    Words,
    headline,
    note,
)

_DESIGN = experiment.Design(repeats=50, sizes=(10, 100, 1_000, 10_000, 100_000))
_PSI = "ψ = loss after a point's best move − price paid + λ × budget."
_LEARNING = "Here θ is not fixed, but learned from n random points."
_KEY = rich(
    "The mean of <c-psi>ψ</c> over the data caps the risk of every attack, which is how the worst case is found. "
    "The <c-minimax>excess risk</c> is how much worse the learned θ is than the best, in the worst case; the "
    "<c-deviation>uniform deviation</c> is the most that <i>n</i> points misjudge any θ."
)


def _worst_case(s: Scenario, progress: Progress) -> Scene:
    solution = line.solve(s)
    dual: Chart | Words = prices.NO_DUAL
    if s.order < math.inf:
        dual = replace(dual_chart(solution, prices.curve_of(s, progress)), gloss=_PSI)
    panels: Panels = {
        "headline": headline(
            line_words.finding(solution), rich("Risk is mean loss."), *line_words.risk_stats(solution)
        ),
        "line": envelope_chart(solution, line_controls.drag_group(s), line_words.story_of(s)),
        "dual": dual,
        "note": note(_KEY, line_words.data_source(s), experiment.whose_samples(s)),
    }
    return Scene(panels, line_words.facts_of(solution))


def _convergence(s: Scenario, progress: Progress) -> Scene:
    run = experiment.run(experiment.problem_of(s), _DESIGN, s.trials, progress=progress)
    series = excess_and_deviation(run, in_detail=False)
    chart = rate_chart(learning_title(run), run.sizes, series, line.sample_size(s), extra=())
    chart = replace(chart, gloss=_LEARNING * line.has_parameter(s))
    return Scene(
        {"convergence": chart},
        experiment.facts_of(run)
        | {"minimax_risk": run.minimax_risk, "excess_at_least_data": run.excess[0].mean()},
    )


PAGE = Page(
    "Pick a loss, ϱ and n: what are ψ, the moved points and the convergence curve?",
    (
        Section(
            "overview",
            "Overview",
            rows=(HEADLINE, Row(("line",), 1.45), Row(("dual", "convergence"), widths=(9, 10)), NOTE),
            parts=(_worst_case, _convergence),
            controls=(
                *line_controls.LOSS,
                *line_controls.RADIUS,
                "n",
                *line_controls.ORDER,
                line_controls.NEW_SAMPLE,
                line_controls.DROP_POINTS,
            ),
            more=(*line_controls.MORE, "log_price", Aside("key", line_controls.how_to_drag)),
            snippet=lambda s: (
                snippets.worst_case_code(s) + experiment.run_code(experiment.problem_of(s), _DESIGN, s.trials)
            ),
            chart_code="found.plot()",
            sweeps=("radius",),
            sweeps_apart=True,
            stops=line_controls.STOPS,
            values_in_effect=line_controls.VALUES_IN_EFFECT,
            on_gesture=line_controls.edit_sample,
        ),
    ),
)
