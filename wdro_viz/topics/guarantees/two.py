"""Two hypotheses: how often each learner picks the wrong one."""

import math

from markupsafe import Markup

from wdro_viz.cache import cached_apart
from wdro_viz.core.guarantees import TwoHypotheses, two_hypotheses
from wdro_viz.core.types import Progress
from wdro_viz.figures.guarantees import wrong_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import counted, rich, told_apart
from wdro_viz.topics.guarantees import setup
from wdro_viz.topics.guarantees.two_charts import risks_chart, setup_chart
from wdro_viz.views.experiment import RERUN
from wdro_viz.views.page import HEADLINE, NOTE, Aside, Panels, Row, Scene, Section, headline, note, stat

SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200)
REPEATS = 2000


_run = cached_apart(two_hypotheses)


def _size(s: Scenario) -> int:
    return min(SIZES, key=lambda size: abs(size - s.n))


def _verdict(run: TwoHypotheses, order: float) -> Markup:
    cases = {
        None: "At the critical radius the two tie, so no pick is wrong.",
        0: (
            "Above the critical radius <i>f</i><sub>0</sub> is better. Plain ERM never sees the step, so "
            "it is always wrong."
        ),
        1: (
            "Below the critical radius <i>f</i><sub>1</sub> is better, and plain ERM, which always picks "
            "it, is always right."
        ),
    }
    formula = (
        ""
        if order == 1 or run.better is None
        else " For <i>p</i> > 1 the exact chance is given for <i>n</i> ≤ α only."
    )
    return rich(
        cases[run.better]
        + " Minimax ERM rejects <i>f</i><sub>1</sub> when the budget can carry 1/α of the sample to the step."
        + formula
    )


def _example(s: Scenario, progress: Progress) -> Scene:
    (order, remark), n = setup.finite_order(s), _size(s)
    run = _run(s.two_height, s.two_radius, order, SIZES, REPEATS, s.trials, progress=progress)
    row = SIZES.index(n)
    exact = None if math.isnan(run.exact_wrong[row]) else run.exact_wrong[row]
    facts = {
        "critical_radius": run.critical_radius,
        "step_risk": run.step_risk,
        "minimax_wrong": run.minimax_wrong[row],
        "plain_wrong": run.plain_wrong[row],
        "exact_wrong": exact,
    }
    finding = (
        "With {points}, minimax ERM picks the worse hypothesis <c-minimax><b>{minimax_wrong:%}</b></c> of the time, "
        "and plain ERM <c-plain><b>{plain_wrong:%}</b></c>."
    )
    critical = (
        "((<i>p</i>+1) α<sup><i>p</i>+1</sup>)<sup>−1/<i>p</i></sup> = <c-bound><b>{critical_radius}</b></c>"
    )
    panels: Panels = {
        "headline": headline(
            rich(finding, points=counted(n, "point"), **facts),
            stat(
                "Worst-case risks",
                "1 for <i>f</i><sub>0</sub>, <c-psi><b>{x}</b></c> for <i>f</i><sub>1</sub>",
                x=told_apart(run.step_risk, 1)[0],
            ),
            stat("Critical radius", critical, **facts),
            # It has no rounding error, so a tiny chance is not 0%.
            Markup() if exact is None else stat("Exact chance", "{x:%}", x=exact and max(exact, 1e-6)),
        ),
        "setup": setup_chart(s.two_height, run.step_risk),
        "risks": risks_chart(run, s.two_height, s.two_radius, order),
        "wrong": wrong_chart(run, n),
        "note": note(remark, _verdict(run, order)),
    }
    return Scene(panels, facts)


def _story(s: Scenario) -> Markup:
    nearest = "" if _size(s) == s.n else rich(" The nearest size simulated is <b>n = {n}</b>.", n=_size(s))
    return rich("Data are uniform on [0, 1] and may be moved within [0, 2].{nearest}", nearest=nearest)


def _snippet(s: Scenario) -> str:
    return (
        f"import wdro_viz as wv\n\nsizes = {list(SIZES)}\n"
        f"run = wv.guarantees.two_hypotheses(height={s.two_height}, radius={s.two_radius}, "
        f"order={setup.finite_order(s)[0]}, sizes=sizes, repeats={REPEATS}, seed={s.trials})\n"
        f"minimax_wrong = run.minimax_wrong[sizes.index({_size(s)})]\n"
        "print(minimax_wrong, run.exact_wrong, run.critical_radius)\n"
    )


SECTION = Section(
    "two",
    "Two hypotheses",
    rows=(HEADLINE, Row(("wrong", "setup", "risks"), shape="stacked"), NOTE),
    parts=(_example,),
    controls=("two_radius", "two_height", Aside("two_height", _story), "n", "order", RERUN),
    snippet=_snippet,
    stops={"n": lambda _s: SIZES},
)
