"""Explore: pick a loss, ϱ and n, and see ψ, the moved points and the convergence curve."""

import math

from markupsafe import Markup

from wdro_viz.core.types import Progress
from wdro_viz.figures.convergence import convergence_chart
from wdro_viz.figures.dual import dual_chart
from wdro_viz.figures.line import envelope_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.views import experiment, line, line_controls, line_words, prices, snippets
from wdro_viz.views.page import HEADLINE, NOTE, Aside, Page, Panels, Row, Scene, Section, headline, note

_DESIGN = experiment.Design(repeats=50, sizes=(10, 100, 1_000, 10_000, 100_000))


def _worst_case(s: Scenario, progress: Progress) -> Scene:
    solution = line.solve(s)
    panels: Panels = {
        "headline": headline(*line_words.risk_stats(solution)),
        "line": envelope_chart(solution, line_controls.drag_group(s)),
        "dual": prices.NO_DUAL if s.order == math.inf else dual_chart(solution, prices.curve_of(s, progress)),
        "note": note(
            line_words.attack_in_words(solution), line_words.data_source(s), experiment.whose_samples(s)
        ),
    }
    return Scene(panels, line_words.facts_of(solution))


def _convergence(s: Scenario, progress: Progress) -> Scene:
    run = experiment.run(experiment.problem_of(s), _DESIGN, s.trials, progress=progress)
    chart = convergence_chart(run, line.sample_size(s), experiment.loss_range(s))
    return Scene({"convergence": chart}, experiment.facts_of(run) | {"minimax_risk": run.minimax_risk})


def _key(s: Scenario) -> Markup:
    return rich(
        "{drag}<c-minimax>Excess</c>: how far the θ learned from <i>n</i> points is from the best, in worst-case risk. "
        "<c-deviation>Deviation</c>: how far a sample can misjudge that risk.",
        drag="Drag the sample's points to move them. " if line_controls.drag_group(s) else "",
    )


PAGE = Page(
    "Pick a loss, ϱ and n: what are ψ, the moved points and the convergence curve?",
    (
        Section(
            "overview",
            "Overview",
            rows=(HEADLINE, Row(("line",), 1.25), Row(("dual", "convergence"), widths=(4, 5)), NOTE),
            parts=(_worst_case, _convergence),
            controls=(*line_controls.CONTROLS, Aside("key", _key)),
            more=line_controls.MORE,
            snippet=lambda s: (
                snippets.worst_case_code(s) + experiment.run_code(experiment.problem_of(s), _DESIGN, s.trials)
            ),
            chart_code="found.plot()",
            sweeps=("radius",),
            stops=line_controls.STOPS,
            values_in_effect=line_controls.VALUES_IN_EFFECT,
            on_gesture=line_controls.edit_sample,
        ),
    ),
)
