"""One sample: the decision against the radius, and what it promised beside what it delivered."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached_apart
from wdro_viz.core.decisions.choices import Choices
from wdro_viz.core.decisions.experiment import held_out_radii, samples_of
from wdro_viz.core.decisions.newsvendor import Newsvendor
from wdro_viz.core.decisions.portfolio import ASSETS, MeanCVaR
from wdro_viz.core.problem import digest_of
from wdro_viz.core.types import Array, Progress
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.decisions import HELD_OUT, along_radii, gaps_in_words, promise_frame, with_landmarks
from wdro_viz.figures.paths import places_of
from wdro_viz.scenario import DEFAULT, Scenario
from wdro_viz.stops import geometric_stops
from wdro_viz.text import number, rich, told_apart
from wdro_viz.topics import STARTS
from wdro_viz.topics.decisions import setup
from wdro_viz.topics.decisions.charts import order_chart, shares_chart
from wdro_viz.topics.decisions.history import MAX_ROWS, about_history, history_of
from wdro_viz.topics.decisions.settings import is_portfolio
from wdro_viz.views.line_controls import NEW_SAMPLE
from wdro_viz.views.page import HEADLINE, NOTE, Action, Aside, Panels, Row, Scene, Section, headline, note
from wdro_viz.views.radius_words import why_zero
from wdro_viz.views.snippets import keywords, literal
from wdro_viz.views.tasks import Tasks, results_of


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
        return Case(problem, samples_of(problem, setup.size_of(s), 1, s.seed)[0], None)
    history = history_of(s)
    if isinstance(problem, Newsvendor):
        problem = problem.suited_to(history.earlier)
    return Case(problem, history.earlier, history.later)


def _radius_stops(s: Scenario) -> tuple[float, ...]:
    if not s.learns_from_table:
        return setup.radius_stops(s)
    spread = float(np.clip(history_of(s).earlier.std(axis=0).mean() or 1.0, 1e-40, 1e11))
    return geometric_stops(spread / 200, spread * (10 if is_portfolio(s) else 2), 21)


@cached_apart
def _outcomes(case: Case, radii: tuple[float, ...], *, progress: Progress) -> tuple[Choices, Array]:
    """The choices without their axis of samples, and the risk that each delivered."""
    choices = case.problem.choose(case.sample[None], np.array(radii), progress)
    judge = (
        case.problem.true_risks
        if case.later is None
        else lambda made: case.problem.risks_on(made, case.later[None])
    )
    return Choices(*(each[:, 0] for each in choices)), judge(choices.decisions)[:, 0]


@cached_apart
def _held_out_radius(case: Case, radii: tuple[float, ...], *, progress: Progress) -> float:
    return held_out_radii(case.problem, case.sample[None], np.array(radii), progress).item()


def _finding(s: Scenario, decision: Array, promised: float, delivered: float) -> Markup:
    texts = told_apart(promised, delivered)
    is_kept = delivered <= promised + 1e-9 * abs(promised)  # whole demands can tie, but for rounding
    return rich(
        "At radius <b>{radius}</b> {what} promised a risk of at most <c-bound><b>{promised}</b></c>, "
        "and {outcome}: <c-minimax><b>{delivered}</b></c>{where}.",
        radius=s.radius,
        what="the portfolio" if is_portfolio(s) else f"an order of {number(decision.item(), 4)}",
        promised=texts[0],
        outcome="kept its word" if is_kept else "broke its word",
        delivered=texts[1],
        where=" on the later rows" * s.learns_from_table,
    )


def _promise_chart(s: Scenario, radii: Array, promised: Array, delivered: Array, chosen: float) -> Chart:
    frame, here = promise_frame(radii, promised, delivered, s.radius), radii.searchsorted([s.radius])
    top, x = frame["yaxis"]["range"][1], places_of(radii)[here]
    is_off = bool(promised[here] > top)
    dot = marks.dots(
        x,
        np.minimum(promised[here], top),
        "bound",
        f"{number(promised[here][0])}, off the scale" * is_off,
        11,
        "triangle-up" if is_off else "circle",
        cliponaxis=False,
        uid="promised",
    )
    traces = [
        along_radii(radii, promised, "bound", "certificate"),
        along_radii(radii, delivered, "minimax", "on later rows" if s.learns_from_table else "true risk"),
        marks.given(marks.exported_as(dot | marks.NO_HOVER, radius=radii[here], y=promised[here])),
        marks.dots(x, delivered[here], "minimax", size=11, symbol="circle", uid="delivered"),
    ]
    landmarks = {HELD_OUT: chosen} if s.usual_radii != "none" else {}
    description = "The certificate, and the risk that was delivered, against the radius."
    return Chart(
        "What it promised, and what it delivered",
        description,
        traces,
        with_landmarks(frame, radii, landmarks),
    )


def _decide(s: Scenario, progress: Progress) -> Scene:
    case, stops = _case(s), _radius_stops(s)
    tried = tuple(sorted({*stops, s.radius}))
    tasks: Tasks[Any] = partial(_outcomes, case, tried), partial(_held_out_radius, case, stops)
    ((decisions, promised, converged), delivered), chosen = results_of(tasks, progress)
    radii, here, is_exact = np.array(tried), tried.index(s.radius), np.where(converged, 1.0, np.nan)
    if is_portfolio(s):
        names = history_of(s).columns if s.learns_from_table else [f"asset {at + 1}" for at in range(ASSETS)]
        gloss = f"Asset {ASSETS} gains most, and swings most." * (not s.learns_from_table) + gaps_in_words(
            converged
        )
        decision = shares_chart(radii, decisions * is_exact[:, None], names, s.radius, gloss)
    else:
        assert isinstance(case.problem, Newsvendor)
        decision = order_chart(radii, decisions, case.sample, case.problem, s.radius)
    if not converged[here]:
        raise ValueError(
            "The solver did not converge at this radius. Try another, or look for an outlier in the data."
        )
    panels: Panels = {
        "headline": headline(_finding(s, decisions[here], promised[here], delivered[here]), setup.story(s)),
        "decision": decision,
        "promise": _promise_chart(s, radii, promised * is_exact, delivered * is_exact, chosen),
        "note": note(
            rich("The promise is the certificate: the worst-case risk round the sample."),
            rich("Holding out the sample's last rows picks ϱ = {radius}.", radius=chosen),
            why_zero() if not chosen else "",
            "The later rows are one stretch of history, not the truth." * s.learns_from_table,
        ),
    }
    facts = {"certificate": promised[here], "true_risk": delivered[here], "held_out_radius": chosen}
    return Scene(panels, facts | {"largest_weight" if is_portfolio(s) else "quantity": decisions[here].max()})


def _suited_radius(s: Scenario, progress: Progress) -> Scenario:
    """The page's first radius suits the simulated data, and may be far off the scale of a table."""
    if s.radius not in (DEFAULT.radius, STARTS["decisions"]["radius"]):
        return s
    return s.changed(radius=_held_out_radius(_case(s), _radius_stops(s), progress=progress))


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
    more=(*setup.ORDER, "usual_radii", "use_table", "return_units", "assets"),
    snippet=_snippet,
    on_table=_suited_radius,
    sweeps=("radius", "n"),
    stops=setup.STOPS | {"radius": _radius_stops, "n": lambda s: () if s.learns_from_table else setup.SIZES},
    values_in_effect={"n": lambda s: len(_case(s).sample)},
)
