"""One sample: the decision against the radius, and what it promised beside what it delivered."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached
from wdro_viz.core import checks
from wdro_viz.core.decisions.choices import Choices
from wdro_viz.core.decisions.experiment import held_out_radii
from wdro_viz.core.decisions.newsvendor import Newsvendor
from wdro_viz.core.decisions.portfolio import ASSETS, MeanCVaR
from wdro_viz.core.problem import digest_of
from wdro_viz.core.types import Array, Progress, within
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.decisions import HELD_OUT, along_radii, gaps_in_words, promise_frame, with_landmarks
from wdro_viz.scenario import Scenario
from wdro_viz.stops import geometric_stops
from wdro_viz.text import number, rich, told_apart
from wdro_viz.topics.decisions import setup
from wdro_viz.topics.decisions.charts import order_chart, shares_chart
from wdro_viz.topics.decisions.history import MAX_ROWS, about_history, history_of
from wdro_viz.topics.decisions.settings import is_portfolio
from wdro_viz.views.line_controls import NEW_SAMPLE
from wdro_viz.views.page import HEADLINE, NOTE, Action, Aside, Panels, Row, Scene, Section, headline, note
from wdro_viz.views.radius_words import why_zero
from wdro_viz.views.snippets import keywords, literal


class Case(NamedTuple):
    problem: MeanCVaR | Newsvendor
    sample: Array
    later: Array | None  # rows to be judged on, where the true law is unknown

    @property
    def digest(self) -> tuple[Any, ...]:
        return self.problem, digest_of(self.sample, self.later)


def _case(s: Scenario) -> Case:
    problem = setup.problem_of(s)
    if not s.learns_from_table:
        return Case(problem, problem.draw(setup.size_of(s), 1, checks.generator(s.seed))[0], None)
    history = history_of(s)
    if isinstance(problem, Newsvendor):
        problem = replace(problem, support=history.support)
    return Case(problem, history.earlier, history.later)


def _radius_stops(s: Scenario) -> tuple[float, ...]:
    if not s.learns_from_table:
        return setup.radius_stops(s)
    spread = float(np.clip(history_of(s).earlier.std(axis=0).mean() or 1.0, 1e-40, 1e11))
    return geometric_stops(spread / 200, spread * (10 if is_portfolio(s) else 2), 21)


@cached
def _outcomes(case: Case, radii: tuple[float, ...], *, progress: Progress) -> tuple[Choices, Array]:
    """The choices without their axis of samples, and the risk that each delivered."""
    choices = case.problem.choose(case.sample[None], np.array(radii), progress)
    judge = (
        case.problem.true_risks
        if case.later is None
        else lambda made: case.problem.risks_on(made, case.later[None])
    )
    return Choices(*(each[:, 0] for each in choices)), judge(choices.decisions)[:, 0]


@cached
def _held_out_radius(case: Case, radii: tuple[float, ...], *, progress: Progress) -> float:
    return held_out_radii(case.problem, case.sample[None], np.array(radii), progress).item()


def _finding(s: Scenario, promised: float, delivered: float, has_converged: bool) -> Markup:
    if not has_converged:
        return rich("The solver did not converge at this radius, so there is no promise to show.")
    texts = told_apart(promised, delivered)
    return rich(
        "At radius <b>{radius}</b> the {what} promised a risk of at most <c-bound><b>{promised}</b></c>, "
        "{link} delivered <c-minimax><b>{delivered}</b></c>{where}.",
        radius=s.radius,
        what="portfolio" if is_portfolio(s) else "order",
        promised=texts[0],
        link="and" if delivered <= promised else "but",
        delivered=texts[1],
        where=" on the later rows" * s.learns_from_table,
    )


def _decide(s: Scenario, progress: Progress) -> Scene:
    case, stops = _case(s), _radius_stops(s)
    tried = tuple(sorted({*stops, s.radius}))
    (decisions, promised, converged), delivered = _outcomes(case, tried, progress=within(progress, 0, 0.6))
    chosen = _held_out_radius(case, stops, progress=within(progress, 0.6, 1))
    radii, here, is_exact = np.array(tried), tried.index(s.radius), np.where(converged, 1.0, np.nan)
    if is_portfolio(s):
        names = history_of(s).columns if s.learns_from_table else [f"asset {at + 1}" for at in range(ASSETS)]
        gloss = "Higher numbers gain more, and swing more." * (not s.learns_from_table) + gaps_in_words(
            converged
        )
        decision = shares_chart(radii, decisions * is_exact[:, None], names, s.radius, gloss)
    else:
        assert isinstance(case.problem, Newsvendor)
        decision = order_chart(radii, decisions, case.sample, case.problem, s.radius)
    truth = "on later rows" if s.learns_from_table else "true risk"
    promise = Chart(
        "What it promised, and what it delivered",
        f"The certificate goes from {number(promised[0])} to {number(promised[-1])}, and the risk that was delivered "
        f"from {number(delivered[0])} to {number(delivered[-1])}.",
        [
            along_radii(radii, promised * is_exact, "bound", "certificate"),
            along_radii(radii, delivered * is_exact, "minimax", truth),
        ],
        with_landmarks(
            promise_frame(radii, promised * is_exact, delivered * is_exact, s.radius),
            radii,
            {HELD_OUT: chosen},
        ),
    )
    panels: Panels = {
        "headline": headline(_finding(s, promised[here], delivered[here], converged[here]), setup.story(s)),
        "decision": decision,
        "promise": promise,
        "note": note(
            rich("The promise is the certificate: the worst-case risk round the sample."),
            rich("Holding out the sample's last rows picks ϱ = {radius}.", radius=chosen),
            why_zero() if not chosen else "",
            "The later rows are one stretch of history, not the truth." * s.learns_from_table,
        ),
    }
    facts = {"certificate": promised[here], "true_risk": delivered[here], "held_out_radius": chosen}
    return Scene(panels, facts | {"largest_weight" if is_portfolio(s) else "quantity": decisions[here].max()})


def _table_code(s: Scenario) -> str:
    assert s.table is not None
    history, case = history_of(s), _case(s)
    code = (
        "from wdro_viz.core.tables import periods\n\n"
        f"rows = periods({s.table.code()}, {list(history.columns)})[0][-{MAX_ROWS}:] * {history.unit}\n"
        f"earlier = rows[:{len(history.earlier)}]\n"
    )
    if isinstance(case.problem, MeanCVaR):
        return code + f"found = wv.portfolio(earlier, {s.radius}, {keywords(setup.arguments(s))})\n"
    quantity = _outcomes(case, (s.radius,), progress=lambda _: None)[0].decisions.item()
    return code + (
        f"loss = wv.hypothesis({case.problem.formula!r}, theta={quantity})\n"
        f"found = wv.worst_case(loss, earlier, {s.radius}, {literal(s.order)}, {case.problem.support})\n"
    )


def _snippet(s: Scenario) -> str:
    if s.learns_from_table:
        return f"import wdro_viz as wv\n{_table_code(s)}certificate = found.risk\nprint(found)\n"
    return (
        f"import wdro_viz as wv\n\nrun = {setup.run_code(s, f'[{s.radius}]', setup.size_of(s), repeats=1)}\n"
        "certificate, true_risk = run.certificate.item(), run.true_risk.item()\n"
        "print(run.decisions[0, 0], certificate, true_risk)\n"
    )


SECTION = Section(
    "sample",
    "One sample",
    rows=(HEADLINE, Row(("decision", "promise"), widths=(11, 9)), NOTE),
    parts=(_decide,),
    controls=(
        "decision",
        "demand_column",
        Aside("decision", lambda s: about_history(s) or setup.about_simulation(s)),
        "radius",
        "n",
        Action("new-sample", "New sample", NEW_SAMPLE.apply, when=lambda s: not s.learns_from_table),
        *setup.PRICES,
        "table",
    ),
    more=(*setup.ORDER, "use_table", "return_units", "assets"),
    snippet=_snippet,
    sweeps=("radius", "n"),
    stops=setup.STOPS | {"radius": _radius_stops, "n": lambda s: () if s.learns_from_table else setup.SIZES},
    values_in_effect={"n": lambda s: len(_case(s).sample)},
)
