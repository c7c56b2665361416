"""Both fits over the data, one model's adversary, and the two-by-two table."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from wdro_viz.core.types import Progress
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.plane import MAX_POINTS
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, rich
from wdro_viz.topics.learning import controls, editing, models, words
from wdro_viz.topics.learning.data import data_of
from wdro_viz.topics.learning.models import Learner
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, Words, headline, note, stat

_MOST_WEIGHTS_SHOWN = 2


def _plane(s: Scenario, learners: Mapping[str, Learner]) -> Chart:
    data, attacked = data_of(s), learners[s.against]
    # Plain ERM comes first in classification, so that the horizontal axis holds still as ϱ changes.
    leading = ("plain", s.against, "minimax") if data.class_names else (s.against, "plain")
    canvas = editing.canvas_of(s, [learners[key].line for key in leading])
    traces = canvas.points(data.X, data.y, editing.is_editable(s))
    for learner in learners.values():
        traces += canvas.model(learner.line, data.X)
    traces += canvas.attack(attacked.worst)
    if s.against == "own" and not canvas.projection.is_partial:
        traces += canvas.handles(attacked.line)
    title = f"The worst case for {attacked.line.name}"
    if canvas.projection.is_partial:
        title += f", projected from {len(data.feature_names)} features"
    if data.y.size > MAX_POINTS:
        title += f": {MAX_POINTS} of {data.y.size:,} rows"
    return canvas.chart(title, words.attack_in_words(s, attacked).striptags(), traces)


def _table(title: str, heads: tuple[str, str], cells: list[tuple[Learner, str, str]]) -> Markup:
    row = "<tr><td>{name}</td><td>{clean}</td><td>{worst}</td></tr>"
    body = Markup().join(rich(row, name=words.named(who), clean=a, worst=b) for who, a, b in cells)
    template = "<tr><th>{title}</th><th>{first}</th><th>{second}</th></tr>{body}"
    return rich(template, title=title, first=heads[0], second=heads[1], body=body)


def _card(s: Scenario, learners: Mapping[str, Learner], facts: Mapping[str, Any]) -> Words:
    tested = [
        (who, words.score(s, facts[f"{key}_test"]), words.score(s, facts[f"{key}_attacked"]))
        for key, who in learners.items()
    ]
    trained = [(who, number(who.worst.nominal_risk), number(who.worst.risk)) for who in learners.values()]
    tables = _table(f"Test {words.score_name(s)}", ("clean", "its worst case"), tested) + _table(
        f"Sample {words.loss_name(s)}", ("clean", "its worst case"), trained
    )
    remarks = [remark for learner in learners.values() for remark in words.caveats(s, learner)]
    small_print = Markup("<br>").join(remarks)
    return Words(
        rich("<table>{tables}</table><p><small>{rest}</small></p>", tables=tables, rest=small_print), "card"
    )


def _model_stat(learner: Learner) -> Markup:
    line = learner.line
    if line.coef.size > _MOST_WEIGHTS_SHOWN:
        used = int((line.coef != 0).sum())
        return stat(f"{line.name} uses", "<b>{used}</b> of {count} features", used=used, count=line.coef.size)
    is_noise = learner.worst.classes is not None and abs(line.intercept) < 1e-7  # beside a margin of 1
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
    data, problem = data_of(s), models.problem_of(s)
    learners = models.learners_of(s, progress) | ({"own": models.own_of(s)} if s.against == "own" else {})
    facts: dict[str, Any] = {}
    for key, learner in learners.items():
        clean, attacked = models.scores_under_attack(data, learner.line, problem, [0, models.radius_of(s)])
        facts |= {
            f"{key}_risk": learner.worst.risk,
            f"{key}_nominal_risk": learner.worst.nominal_risk,
            f"{key}_test": float(clean),
            f"{key}_attacked": float(attacked),
        }
    shown, minimax = learners[s.against], learners["minimax"]
    facts |= {
        "multiplier": minimax.worst.multiplier,
        "moved_mass": shown.moved_mass,
        "flipped_mass": shown.flipped_mass,
        "attained": shown.worst.escape is None,
    }
    formula = "min<sub><i>w</i>, <i>b</i></sub> sup<sub><i>Q</i></sub> E<sub><i>Q</i></sub> ℓ"
    panels: Panels = {
        "headline": headline(
            stat("least worst-case risk", formula + " = <c-adversary><b>{x}</b></c>", x=minimax.worst.risk),
            _model_stat(learners["plain"]),
            _model_stat(minimax),
        ),
        "plane": _plane(s, learners),
        "table": _card(s, learners, facts),
        "note": note(
            words.substitutions(s), words.attack_in_words(s, shown), words.talk_credit(s) or _hint(s)
        ),
    }
    return Scene(panels, facts)


def _snippet(s: Scenario) -> str:
    code = controls.fit_code(s) + controls.scores_code(s, "data.X_test", "test")
    code += "plain_risk = wv.attack(X, y, plain.coef, plain.intercept, radius=radius, **problem).risk\n"
    if s.against == "own":
        *coef, intercept = models.own_weights(s)
        code += (
            f"own_risk = wv.attack(X, y, coef={coef}, intercept={intercept}, radius=radius, **problem).risk\n"
        )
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
