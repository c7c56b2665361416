"""Plain and robust training side by side, each under its own worst case."""

import math
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from wdro_viz.core.linear.posing import LinearModel
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Progress
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import LEARNERS
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, rich, told_apart
from wdro_viz.topics.learning import controls, editing, models, words
from wdro_viz.topics.learning.attack import attack_chart
from wdro_viz.topics.learning.data import data_of
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, Words, headline, note, stat

_MOST_WEIGHTS_SHOWN = 2


_TITLES = {"plain": "Plain training (ERM)", "minimax": "Robust training (minimax ERM)", "own": "Your model"}


def _plane(s: Scenario, cases: Mapping[str, WorstCase], key: str, other: str, test: float) -> Chart:
    """One model with its adversary, and the other's line for comparison."""
    data, lines = data_of(s), {key: models.named(key, found.hypothesis) for key, found in cases.items()}
    # Plain ERM comes first in classification, so that the horizontal axis holds still as ϱ changes.
    leading = ("plain", s.against, "minimax") if data.class_names else (key, "plain")
    canvas = editing.canvas_of(s, [lines[each] for each in leading])
    traces = canvas.regions(lines[key])
    if canvas.ends(lines[other], 1) is not None:
        traces += canvas.model(lines[other], data.X, is_faint=True)
    traces += [*canvas.model(lines[key], data.X), *canvas.attack(cases[key])]
    traces += canvas.points(data.X, data.y, editing.is_editable(s))
    if key == "own" and not canvas.projection.is_partial:
        traces += canvas.handles(lines["own"])
    gloss = f"test {words.score_name(s)} {words.score(s, test)}{canvas.caveats}"
    return canvas.chart(_TITLES[key], words.attack_in_words(key, cases[key]).striptags(), traces, gloss)


def _table(s: Scenario, cases: Mapping[str, WorstCase], facts: Mapping[str, Any]) -> Words:
    head = (
        '<tr><td></td><th colspan="2">Sample {loss}</th><th colspan="2">Test {score}</th></tr>'
        "<tr><td></td>" + "<td>as it is</td><td>worst case</td>" * 2 + "</tr>"
    )
    rows = [rich(head, loss=words.loss_name(s), score=words.score_name(s))]
    for key, found in cases.items():
        tested = (words.score(s, facts[f"{key}_{name}"]) for name in ("test", "attacked"))
        cells = Markup().join(rich("<td>{x}</td>", x=x) for x in (found.nominal_risk, found.risk, *tested))
        rows.append(
            rich("<tr><th>{name}</th>{cells}</tr>", name=words.coloured_name(key, found), cells=cells)
        )
    remarks = Markup(" ").join(remark for key, found in cases.items() for remark in words.caveats(key, found))
    template = "<table>{rows}</table><p><small>{remarks}</small></p>"
    return Words(rich(template, rows=Markup().join(rows), remarks=remarks), "sheet")


def _finding(s: Scenario, cases: Mapping[str, WorstCase]) -> Markup:
    first, minimax = cases["own" if s.against == "own" else "plain"].risk, cases["minimax"].risk
    template = "Training against the worst case cuts the worst-case {loss} from {first} to {minimax}."
    if s.against == "own":
        template = (
            "Your model's worst-case {loss} is {first}; training against the worst case gives {minimax}."
        )
    elif not cases["minimax"].radius:
        template = "With no adversary, both kinds of training give the same model, whose {loss} is {minimax}."
    elif models.fitted(cases["plain"].problem, "plain")[1].separable:
        template = "Plain training has no best model here; robust training's worst-case {loss} is {minimax}."
    elif minimax >= first - 1e-6 * max(abs(minimax), 1e-3):
        template = "Robust training gains nothing here: its worst-case {loss} is {minimax}, against {first}."
        first = minimax if math.isclose(first, minimax, rel_tol=1e-6, abs_tol=1e-9) else first
    elif math.isclose(cases["plain"].nominal_risk, cases["minimax"].nominal_risk):
        template = "Both fit the sample equally well, but the worst-case {loss} is {first} against {minimax}."
    texts = told_apart(first, minimax)
    return rich(
        template,
        loss=words.loss_name(s),
        first=rich("<c-plain><b>{x}</b></c>", x=texts[0]),
        minimax=rich("<c-minimax><b>{x}</b></c>", x=texts[1]),
    )


def _model_stat(s: Scenario, key: str, model: LinearModel) -> Markup:
    line = models.named(key, model)
    if line.coef.size > _MOST_WEIGHTS_SHOWN:
        used = int((line.coef != 0).sum())
        return stat(line.name, "uses <b>{used}</b> of {count} features", used=used, count=line.coef.size)
    is_noise = s.classifies and abs(line.intercept) < 1e-7  # beside a margin of 1
    intercept = number(0 if is_noise else line.intercept, 2)
    weights = [number(weight, 2) for weight in line.coef]
    template = f"<c-{line.concept}><i>w</i> = ({{w}}), <i>b</i> = {{b}}</c>"
    return stat(line.name, template, w=", ".join(weights), b=intercept)


def _hint(s: Scenario) -> Markup:
    data = data_of(s)
    count = len(data.feature_names)
    if s.against == "own" and len(s.own_model) != count + 1:
        return rich("Your model needs {count} numbers; until then every weight is 1.", count=count + 1)
    if count > (2 if data.class_names else 1):
        return rich(
            "The fits use every feature. Lines are exact in this view, but distances can look shorter."
        )
    return rich("Drag a point, click to add one, double-click to remove one." * editing.is_editable(s))


def _fit(s: Scenario, progress: Progress) -> Scene:
    cases = models.worst_cases_of(s, progress)
    if s.against == "own":
        cases["own"] = models.attacked(models.problem_of(s), models.own_model(s))
    shown, minimax = cases[s.against], cases["minimax"]
    facts: dict[str, Any] = {
        "multiplier": minimax.multiplier,
        "moved_mass": shown.moved_mass,
        "flipped_mass": shown.flipped_mass,
        "attained": shown.attained,
    }
    for key, found in cases.items():
        facts |= {f"{key}_risk": found.risk, f"{key}_nominal_risk": found.nominal_risk}
        facts |= models.scores_on_test(s, key, found.hypothesis)
    rival = "minimax" if s.against == "plain" else "plain"
    panels: Panels = {
        "headline": headline(
            _finding(s, cases),
            rich("Arrows show each model's worst case."),
            *(_model_stat(s, key, cases[key].hypothesis) for key in LEARNERS),
        ),
        "rival": _plane(s, cases, rival, s.against, facts[f"{rival}_test"]),
        "plane": _plane(
            s, cases, s.against, "minimax" if s.against == "own" else rival, facts[f"{s.against}_test"]
        ),
        "table": _table(s, cases, facts),
        "note": note(
            words.substitutions(s), words.attack_in_words(s.against, shown), words.talk_credit(s) or _hint(s)
        ),
    }
    return Scene(panels, facts)


def _growing_attack(s: Scenario, progress: Progress) -> Scene:
    fits = {key: found.hypothesis for key, found in models.worst_cases_of(s).items()}
    return Scene({"attack": attack_chart(s, fits, progress)})


def _snippet(s: Scenario) -> str:
    code = controls.fit_code(s) + controls.scores_code(s, "data.X_test", "test")
    code += "plain_risk = wv.attack(X, y, plain.coef, plain.intercept, loss, **ball).risk\n"
    if s.against == "own":
        coef, intercept = models.own_model(s)
        code += f"own_risk = wv.attack(X, y, {coef.tolist()}, {intercept}, loss, **ball).risk\n"
    return code + "print(plain_risk, minimax_risk, minimax.status)\n"


SECTION = Section(
    "fit",
    "Two fits",
    rows=(HEADLINE, Row(("rival", "plane"), 1.9), Row(("attack", "table")), NOTE),
    parts=(_fit, _growing_attack),
    lead="plane",
    controls=(*controls.MAIN, "against", "own_model", "table"),
    more=(*controls.MORE, "new_class", "edited"),
    snippet=_snippet,
    sweeps=("radius",),
    stops=controls.STOPS,
    on_gesture=editing.on_gesture,
)
