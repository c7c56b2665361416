"""Plain and robust training side by side, at any step, each under its own worst case."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached_apart
from wdro_viz.core.line.duality import risk_curve
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.plane.hypothesis import hypothesis_of
from wdro_viz.core.plane.training import STEPS
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.field import worst_arrows
from wdro_viz.figures.theme import LEARNERS, axis, layout, upright
from wdro_viz.scenario import Scenario
from wdro_viz.stops import round_step
from wdro_viz.text import counted, number, rich, told_apart
from wdro_viz.topics.networks import charts, controls, models
from wdro_viz.topics.networks import data as rows
from wdro_viz.topics.networks.models import Run
from wdro_viz.views.page import HEADLINE, NOTE, Gradual, Panels, Row, Scene, Section, headline, note
from wdro_viz.views.tasks import Tasks, results_of, results_so_far


def _constant_guess(problem: Problem) -> float:
    """The least loss of a score that is the same everywhere, which no move can raise."""
    loss, scores = CATALOGUE[str(problem.loss)].function, np.linspace(-10, 10, 2001)
    share = problem.sample.probabilities @ (np.asarray(problem.sample.labels) > 0)
    return float((share * loss(scores) + (1 - share) * loss(-scores)).min())


def _finding(cases: Mapping[str, WorstCase], step: int) -> Markup:
    plain, minimax, guess = (
        cases["plain"].risk,
        cases["minimax"].risk,
        _constant_guess(cases["plain"].problem),
    )
    if not step:
        template = "Before training the two models are the same, with a worst-case loss of {plain}."
    elif not cases["minimax"].radius:
        template = "With no adversary, both kinds of training give the same model, whose loss is {plain}."
    elif step == STEPS and models.is_clearly_below(plain, minimax):
        template = (
            "Robust training has got stuck: its worst-case loss is {minimax}, worse than plain training's "
            "{plain}."
        )
    elif step == STEPS and not models.is_clearly_below(minimax, guess):
        template = (
            "Robust training ends at a worst-case loss of {minimax}, where a blind guess would get {guess}."
        )
    elif models.is_clearly_below(minimax, plain):
        template = "Training against the worst case cuts the worst-case loss from {plain} to {minimax}"
        template += "." if step == STEPS else " after {steps}."
    elif models.is_clearly_below(plain, minimax):
        template = "Robust training is behind {when}: its worst-case loss is {minimax}, against {plain}."
    else:
        template = "Robust training gains little or nothing {when}: its worst-case loss is {minimax}, against {plain}."
    texts = (
        told_apart(plain, minimax)
        if abs(plain - minimax) > 1e-3 * plain
        else (number(plain), number(minimax))
    )
    return rich(
        template,
        plain=rich("<c-plain><b>{x}</b></c>", x=texts[0]),
        minimax=rich("<c-minimax><b>{x}</b></c>", x=texts[1]),
        guess=guess,
        steps=counted(step, "step"),
        when="here" if step == STEPS else f"after {counted(step, 'step')}",
    )


def _descent_chart(run: Run, step: int) -> Chart:
    """λ up to this step; or the sample's loss, where there is no budget to price."""
    history, (X, weights, y) = models.history_of(run), run.problem.sample
    steps, is_priced = np.array(list(history)), history[0].multiplier is not None
    if is_priced:
        title, name, concept = "Robust training adjusts the price λ as it goes", "λ", "psi"
        values = np.array([each.multiplier for each in history.values()])
    else:
        title, name, concept = "Robust training's empirical risk, step by step", "risk", "minimax"
        values = np.array(
            [hypothesis_of(run.problem, each.model).losses(X, y) @ weights for each in history.values()]
        )
    now = values[steps == step]
    traces = [
        marks.curve(steps[steps <= step], values[steps <= step], concept, name, showlegend=False),
        marks.labelled(
            marks.dots([step], now, concept, "now", 10, "circle", cliponaxis=False),
            f"{name} = {number(now[0], 2)}",
        ),
    ]
    frame = layout(
        axis("training step", (0, STEPS)), axis(name, (0, 1.15 * values.max() or 1), nticks=4), right=80
    )
    return Chart(title, f"At step {step}, {name} is {number(now[0])}.", traces, frame)


def _attacks(s: Scenario) -> Tasks[WorstCase]:
    return models.attacks_on(s, models.runs_of(s).values(), models.step_of(s))


def _plane(s: Scenario, key: str, found: WorstCase) -> Chart:
    description = f"The adversary raises the loss from {number(found.nominal_risk)} to {number(found.risk)}."
    traces = [*charts.ground(s, found, key), *worst_arrows(charts.canvas(s), found)]
    multiplier = models.history_of(models.runs_of(s)[key])[models.step_of(s)].multiplier
    glosses = (
        charts.about_error(s, found.hypothesis),
        "" if multiplier is None else f"training's λ = {number(multiplier, 2)}",
    )
    return charts.plane_chart(s, charts.TITLES[key], description, traces, ", ".join(filter(None, glosses)))


def _plain_first(s: Scenario, progress: Progress) -> Iterator[Panels]:
    for (found,) in results_so_far(_attacks(s), progress):
        yield {"plain": _plane(s, "plain", found)}


def _train(s: Scenario, progress: Progress) -> Scene:
    runs, step = models.runs_of(s), models.step_of(s)
    cases = dict(zip(runs, results_of(_attacks(s), progress), strict=True))
    facts: dict[str, float | None] = {}
    for key, found in cases.items():
        facts |= {
            f"{key}_risk": found.risk,
            f"{key}_nominal_risk": found.nominal_risk,
            f"{key}_multiplier": found.multiplier,
            f"{key}_test": models.error_on_test_rows(s, found.hypothesis),
        }
    planes = {key: _plane(s, key, found) for key, found in cases.items()}
    panels: Panels = planes | {
        "headline": headline(
            _finding(cases, step),
            charts.about_moves(s),
            rich("Drag a point, click to add, double-click to remove." * rows.is_editable(s)),
        ),
        "descent": _descent_chart(runs["minimax"], step),
        "note": note(
            charts.about_ground(s),
            "A dotted arrow moves part of a point; short moves are not drawn." * bool(s.radius),
            "Other first weights (under More) may do better." * (s.model == "network"),
        ),
    }
    return Scene(panels, facts)


@cached_apart
def _risks(
    _run: Run, _problem: Problem, _step: int, reach: float, *, found: WorstCase, progress: Progress
) -> tuple[Array, Array]:
    radii = reach * np.linspace(0, 1, 9)[[0, 1, 2, 4, 6, 8]]
    radii = radii[~np.isclose(radii, found.radius)]
    risks, at = risk_curve(found, radii, found.order, progress), radii.searchsorted(found.radius)
    return np.insert(radii, at, found.radius), np.insert(risks, at, found.risk)


def _growing_attack(s: Scenario, progress: Progress) -> Scene:
    problem, runs, reach = models.problem_of(s), models.runs_of(s), round_step(max(1.3 * s.radius, 0.2))
    step = models.step_of(s)
    tasks = [
        partial(_risks, run, problem, step, reach, found=models.attacked(run, problem, step))
        for run in runs.values()
    ]
    curves = dict(zip(runs, results_of(tasks, progress), strict=True))
    top = 1.08 * max(risks.max() for _, risks in curves.values()) or 1
    frame = layout(
        axis("radius of the attack", (0, reach)),
        axis("loss", (0, top), nticks=4),
        right=104,
        shapes=upright(s.radius, (0, reach), "your ϱ"),
    )
    ends = "; ".join(
        f"{LEARNERS[key]} goes from {number(risks[0])} to {number(risks[-1])}"
        for key, (_, risks) in curves.items()
    )
    traces = [marks.curve(*curve, key, LEARNERS[key], marked=True) for key, curve in curves.items()]
    return Scene({"attack": Chart("Worst-case loss as the attack grows", ends + ".", traces, frame)})


def _preview(s: Scenario) -> Panels:
    planes = {
        key: charts.plane_chart(s, title, "The sample, before the model is trained.", [])
        for key, title in charts.TITLES.items()
    }
    return planes | {"headline": headline(rich("Training both models on these points…"))}


def _snippet(s: Scenario) -> str:
    code = controls.training_code(s)
    for key in LEARNERS:
        model = (
            f"{key}.hypothesis"
            if models.step_of(s) == STEPS
            else f"next(each.model for each in {key}.history if each.step == {models.step_of(s)})"
        )
        code += f"{key}_risk = wv.attack_model({model}, X, y, loss, **ball).risk\n"
    return code + "print(plain_risk, minimax_risk)\n"


SECTION = Section(
    "training",
    "Training",
    rows=(HEADLINE, Row(("plain", "minimax"), 2.3), Row(("attack", "descent"), is_spare=True), NOTE),
    parts=(Gradual(_train, _plain_first), _growing_attack),
    preview=_preview,
    lead="minimax",
    controls=(
        *controls.DATA,
        "radius",
        "n",
        "training_step",
        "model",
        *controls.MODEL,
        "background",
    ),
    more=(*controls.MORE, *controls.EDITS),
    snippet=_snippet,
    sweeps=("training_step",),
    stops=controls.STOPS,
    values_in_effect=controls.VALUES_IN_EFFECT | {"training_step": models.step_of},
    on_gesture=rows.on_gesture,
)
