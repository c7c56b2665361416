"""Both fits over the data, one model's adversary, and the two-by-two table."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from wdro_viz.core.linear.posing import LinearModel
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Progress
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import LEARNERS
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, rich
from wdro_viz.topics.learning import controls, editing, models, words
from wdro_viz.topics.learning.data import data_of
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, Words, headline, note, stat

_MOST_WEIGHTS_SHOWN = 2


def _plane(s: Scenario, cases: Mapping[str, WorstCase]) -> Chart:
    data, lines = data_of(s), {key: models.named(key, found.hypothesis) for key, found in cases.items()}
    # Plain ERM comes first in classification, so that the horizontal axis holds still as ϱ changes.
    leading = ("plain", s.against, "minimax") if data.class_names else (s.against, "plain")
    canvas = editing.canvas_of(s, [lines[key] for key in leading])
    traces = canvas.points(data.X, data.y, editing.is_editable(s))
    for line in lines.values():
        traces += canvas.model(line, data.X)
    traces += canvas.attack(cases[s.against])
    if s.against == "own" and not canvas.projection.is_partial:
        traces += canvas.handles(lines["own"])
    title = f"The worst case for {lines[s.against].name}{canvas.caveats}"
    return canvas.chart(title, words.attack_in_words(s.against, cases[s.against]).striptags(), traces)


def _table(title: str, cells: list[tuple[Markup, str, str]]) -> Markup:
    row = "<tr><td>{name}</td><td>{clean}</td><td>{worst}</td></tr>"
    body = Markup().join(rich(row, name=name, clean=clean, worst=worst) for name, clean, worst in cells)
    return rich(
        "<tr><th>{title}</th><th>clean</th><th>its worst case</th></tr>{body}", title=title, body=body
    )


def _card(s: Scenario, cases: Mapping[str, WorstCase], facts: Mapping[str, Any]) -> Words:
    names = {key: words.coloured_name(key, found) for key, found in cases.items()}
    tested = [
        (names[key], words.score(s, facts[f"{key}_test"]), words.score(s, facts[f"{key}_attacked"]))
        for key in cases
    ]
    trained = [(names[key], number(found.nominal_risk), number(found.risk)) for key, found in cases.items()]
    tables = _table(f"Test {words.score_name(s)}", tested) + _table(f"Sample {words.loss_name(s)}", trained)
    remarks = [remark for key, found in cases.items() for remark in words.caveats(key, found)]
    small_print = Markup("<br>").join(remarks)
    return Words(
        rich("<table>{tables}</table><p><small>{rest}</small></p>", tables=tables, rest=small_print), "card"
    )


def _model_stat(s: Scenario, key: str, model: LinearModel) -> Markup:
    line = models.named(key, model)
    if line.coef.size > _MOST_WEIGHTS_SHOWN:
        used = int((line.coef != 0).sum())
        return stat(f"{line.name} uses", "<b>{used}</b> of {count} features", used=used, count=line.coef.size)
    is_noise = s.classifies and abs(line.intercept) < 1e-7  # beside a margin of 1
    intercept = number(0 if is_noise else line.intercept, 2)
    weights = [number(weight, 2) for weight in line.coef]
    template = f"<c-{line.concept}><i>w</i> = ({{w}}), <i>b</i> = {{b}}</c>"
    return stat(f"{line.name}: weights, intercept", template, w=", ".join(weights), b=intercept)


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
    formula = "min<sub><i>w</i>, <i>b</i></sub> sup<sub><i>Q</i></sub> E<sub><i>Q</i></sub> ℓ"
    panels: Panels = {
        "headline": headline(
            stat("least worst-case risk", formula + " = <c-adversary><b>{x}</b></c>", x=minimax.risk),
            *(_model_stat(s, key, cases[key].hypothesis) for key in LEARNERS),
        ),
        "plane": _plane(s, cases),
        "table": _card(s, cases, facts),
        "note": note(
            words.substitutions(s), words.attack_in_words(s.against, shown), words.talk_credit(s) or _hint(s)
        ),
    }
    return Scene(panels, facts)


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
    rows=(HEADLINE, Row(("plane", "table"), widths=(13, 7)), NOTE),
    parts=(_fit,),
    controls=(*controls.MAIN, "against", "own_model", "table"),
    more=(*controls.MORE, "new_class", "edited"),
    snippet=_snippet,
    sweeps=("radius",),
    stops=controls.STOPS,
    on_gesture=editing.on_gesture,
)
