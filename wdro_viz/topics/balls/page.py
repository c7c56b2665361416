"""Other balls: the same sample, loss and dual trick under Wasserstein, Kullback–Leibler and χ² balls."""

from functools import partial
from typing import Any

from markupsafe import Markup

from wdro_viz.core.ambiguity import BALLS
from wdro_viz.core.divergences import Reweighting
from wdro_viz.core.line.rates import fitted_slope
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Progress, in_turn
from wdro_viz.figures.balls import ball_chart, shifted_mass
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.convergence import excess_and_deviation, falls, rate_chart
from wdro_viz.scenario import Scenario
from wdro_viz.settings.line import TYPED
from wdro_viz.text import place, rich
from wdro_viz.views import experiment, line, line_controls, line_words, snippets
from wdro_viz.views.experiment import RERUN
from wdro_viz.views.page import HEADLINE, NOTE, Action, Page, Row, Scene, Section, Words, headline, note, stat

_DESIGN = experiment.Design(repeats=50)
RADII = {"wasserstein": "radius", "kl": "kl_radius", "chi2": "chi2_radius"}  # the setting of each ball
FOUR_POINTS: dict[str, Any] = {
    "loss": TYPED,
    "formula": "z >= 0.8",
    "points": (0.1, 0.3, 0.5, 0.7),
    "negatives": (),
    "low": 0,
    "high": 1,
    "radius": 0.05,
    "order": 1,
    "column": "",
}

_SYMBOL = {"wasserstein": "ϱ", "kl": "γ", "chi2": "τ"}
_BALL = {
    "wasserstein": "<i>W<sub>p</sub></i>(<i>P<sub>n</sub></i>, <i>Q</i>)",
    "kl": "Σ <i>q</i> log(<i>q</i>/<i>w</i>)",
    "chi2": "Σ (<i>q</i> − <i>w</i>)²/<i>w</i>",
}
_PSI = {
    "wasserstein": "λϱ<sup><i>p</i></sup> + sup [<i>f</i>(<i>z</i>′) − λ|<i>z</i>′ − <i>z</i>|<sup><i>p</i></sup>]",
    "kl": "λγ + η + λ[e<sup>(<i>f</i> − η)/λ</sup> − 1]",
    "chi2": "λτ + η + λ[(1 + (<i>f</i> − η)/2λ)<sub>+</sub><sup>2</sup> − 1]",
}


_CARDS = Row(tuple(f"{key}_words" for key in RADII), height=0, is_detail=True)
_ROWS = (HEADLINE, _CARDS, Row(tuple(RADII), shape="stacked"), NOTE)


def _card(key: str, radius: float, *lines: Markup) -> Words:
    name = rich("<b>{name}</b>: " + _BALL[key] + " ≤ {radius}", name=BALLS[key].name, radius=radius)
    return Words(Markup("<br>").join([name, *lines]), "card")


def _dual_card(solution: WorstCase) -> Words:
    psi = _PSI[solution.problem.ball.ambiguity]
    optimum = rich("price λ* = <c-psi>{x}</c>", x=solution.multiplier or 0)
    least, divides_by_price = "min", isinstance(solution, Reweighting)
    over = "λ, η" if divides_by_price else "λ"
    if solution.multiplier is None:
        psi, optimum, least = "the highest <i>f</i> within ϱ", rich("no price λ at <i>p</i> = ∞"), ""
    elif not solution.radius or (divides_by_price and solution.multiplier == 0):
        optimum, least = rich("price λ → <c-psi>{x}</c>", x=solution.multiplier), "inf"
    if isinstance(solution, Reweighting):
        optimum += rich(", level η* = <c-psi>{x}</c>", x=solution.level)
    return _card(
        solution.problem.ball.ambiguity,
        solution.radius,
        rich(f"<c-psi>ψ</c> = {psi}"),
        optimum,
        rich(
            "worst-case risk {least} <c-psi>E ψ</c> = <c-adversary><b>{x}</b></c>",
            least=least and rich("{least}<sub>{over}</sub>", least=least, over=over),
            x=solution.risk,
        ),
    )


def _reading(moved: WorstCase, reweighted: WorstCase) -> Markup:
    losses = reweighted.scored.losses
    if losses.min() == losses.max():
        words = (
            "Every point has the loss {plain}, so <b>no reweighting adds any risk</b>, at any radius. "
            + (
                "Moving mass adds {added}."
                if moved.risk > moved.nominal_risk
                else "At this ϱ, nor does moving."
            )
        )
    else:
        words = (
            "The empirical risk is {plain}. KL(<i>Q</i>‖<i>P<sub>n</sub></i>) and "
            "χ²(<i>Q</i>‖<i>P<sub>n</sub></i>) only let the weights <i>w</i> turn into <i>q</i>, so these two "
            "never pass the sample's highest loss, {highest}."
        )
    return rich(
        words + " The radii have different units (a distance, and two pure "
        "numbers), so the risks do not rank the balls.",
        plain=moved.nominal_risk,
        added=moved.risk - moved.nominal_risk,
        highest=losses.max(),
    )


def _in_ball(problem: Problem, s: Scenario, key: str) -> Problem:
    return problem.within(radius=getattr(s, RADII[key]), ambiguity=key)


def _definitions(s: Scenario) -> list[Markup]:
    return [
        stat(BALLS[key].name, _BALL[key] + " ≤ {x}", x=getattr(s, radius)) for key, radius in RADII.items()
    ]


def _compare(s: Scenario, _progress: Progress) -> Scene:
    solutions = {key: line.solve_at(_in_ball(line.problem_of(s), s, key), line.theta_of(s)) for key in RADII}
    moved, reweighted = solutions["wasserstein"], solutions["kl"]
    finding = rich(
        "From <c-data><b>{before}</b></c>, moving the data can take the risk to <c-adversary><b>{moved}</b></c>; "
        "reweighting them, to <b>{kl}</b> or <b>{chi2}</b>.",
        before=moved.nominal_risk,
        moved=moved.risk,
        kl=reweighted.risk,
        chi2=solutions["chi2"].risk,
    )
    panels: dict[str, Chart | Words] = {
        "headline": headline(finding, *_definitions(s)),
        "note": note(_reading(moved, reweighted), line_words.data_source(s)),
    }
    facts: dict[str, Any] = {
        "nominal_risk": moved.nominal_risk,
        "highest_sample_loss": float(moved.scored.losses.max()),
    }
    for key, solution in solutions.items():
        panels |= {key: ball_chart(solution, line_words.story_of(s)), f"{key}_words": _dual_card(solution)}
        facts |= {
            f"{key}_risk": solution.risk,
            f"{key}_multiplier": solution.multiplier,
            f"{key}_shifted_mass": shifted_mass(solution),
        }
    return Scene(panels, facts)


def _compare_code(s: Scenario) -> str:
    radii = {key: getattr(s, radius) for key, radius in RADII.items()}
    return snippets.sample_code(s) + (
        f"f, found = wv.hypothesis(loss, theta={line.theta_of(s)}), {{}}\n"
        f"for kind, radius in {radii}.items():\n"
        "    ball |= dict(ambiguity=kind, radius=radius)\n"
        "    found[kind] = wv.worst_case(f, points, weights=weights, labels=labels, **ball)\n"
        "wasserstein_risk, kl_risk, chi2_risk = (each.risk for each in found.values())\n"
        "print(wasserstein_risk, kl_risk, chi2_risk)\n"
    )


def _convergence(key: str, s: Scenario, progress: Progress) -> Scene:
    run = experiment.run(_in_ball(experiment.problem_of(s), s, key), _DESIGN, s.trials, progress=progress)
    target = rich(
        "target min <i>R</i><sub>{symbol}</sub>(<i>P</i>, <i>f</i>) = <b>{risk}</b>"
        + (" at every θ" if run.is_flat else " at\u00a0θ\u00a0=\u00a0{theta}" * line.has_parameter(s)),
        symbol=_SYMBOL[key],
        risk=run.minimax_risk,
        theta=place(run.thetas[run.best]),
    )
    title = f"{BALLS[key].name}: " + (
        "more data helps" if falls(run.sizes, run.excess) else "the excess risk"
    )
    series = excess_and_deviation(run, in_detail=key == "wasserstein")
    panels: dict[str, Chart | Words] = {
        key: rate_chart(title, run.sizes, series, scale=experiment.loss_range(s), extra=()),
        f"{key}_words": _card(key, run.radius, target),
    }
    facts = {
        f"{key}_minimax_risk": run.minimax_risk,
        f"{key}_best_theta": run.thetas[run.best],
        f"{key}_excess_slope": fitted_slope(run.sizes, run.excess),
        f"{key}_deviation_slope": fitted_slope(run.sizes, run.deviation),
    }
    return Scene(panels, facts)


def _convergence_words(s: Scenario, progress: Progress) -> Scene:
    words = rich(
        "The <c-minimax>excess</c> is the learned θ's worst-case risk above the target; "
        "the <c-deviation>deviation</c> is the largest error in a worst-case risk taken from the sample. "
        "The radii have different units, and the paper's theorems cover the Wasserstein ball only."
    )
    lone = rich("With no <code>theta</code> in the formula there is nothing to learn.")
    runs = [
        experiment.run(_in_ball(experiment.problem_of(s), s, key), _DESIGN, s.trials, progress=stage)
        for key, stage in in_turn(RADII, progress)
    ]
    finding = rich(
        "In all three balls, {most} points leave a mean excess risk of at most <c-minimax><b>{x:2}</b></c>.",
        most=_DESIGN.sizes[-1],
        x=max(run.excess[-1].mean() for run in runs),
    )
    said = note(words, "" if line.has_parameter(s) else lone, experiment.whose_samples(s))
    return Scene({"headline": headline(finding, *_definitions(s)), "note": said})


def _convergence_code(s: Scenario) -> str:
    problem = _in_ball(experiment.problem_of(s), s, "kl")
    others = 'kl_minimax_risk = minimax_risk  # for the others, set ambiguity to "wasserstein" or "chi2"\n'
    return snippets.population_code(s, problem) + experiment.run_code(problem, _DESIGN, s.trials) + others


SHOW_FOUR_POINTS = Action(
    "four-points",
    "The four-point example",
    lambda s, _: s.changed(**FOUR_POINTS),
    when=lambda s: s.points != FOUR_POINTS["points"] or s.loss != TYPED or s.uses_column,
)

PAGE = Page(
    "Does the same trick work for other ambiguity sets?",
    (
        Section(
            "compare",
            "Side by side",
            rows=_ROWS,
            parts=(_compare,),
            controls=(*line_controls.LOSS, *RADII.values(), "n", SHOW_FOUR_POINTS, line_controls.DROP_POINTS),
            more=("order", line_controls.NEW_SAMPLE, *(c for c in line_controls.MORE if isinstance(c, str))),
            snippet=_compare_code,
            chart_code='wv.figures.ball_chart(found["wasserstein"])',
            sweeps=tuple(RADII.values()),
            sweeps_apart=True,
            values_in_effect=line_controls.VALUES_IN_EFFECT,
            stops=line_controls.STOPS,
        ),
        Section(
            "convergence",
            "Convergence in each",
            rows=_ROWS,
            parts=(*(partial(_convergence, key) for key in RADII), _convergence_words),
            controls=(*line_controls.LOSS_FAMILY, *RADII.values(), RERUN),
            more=("order", "population", "low", "high", *line_controls.OWN_TABLE),
            snippet=_convergence_code,
            stops=line_controls.STOPS,
        ),
    ),
)
