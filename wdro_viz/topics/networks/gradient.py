"""A gradient attack beside the true worst case, and where it sticks."""

from typing import Any

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached
from wdro_viz.core.plane.gradient_attack import PACES, Ascent, gradient_attack
from wdro_viz.core.plane.gradient_attack import STEPS as ASCENT_STEPS
from wdro_viz.core.plane.hypothesis import hypothesis_of
from wdro_viz.core.plane.training import STEPS
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.field import arrows, worst_arrows
from wdro_viz.figures.plane import drawn_rows
from wdro_viz.figures.theme import TYPE_SIZE, axis, colour, layout
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, rich
from wdro_viz.topics.networks import charts, controls, models
from wdro_viz.topics.networks import data as rows
from wdro_viz.topics.networks.models import Run
from wdro_viz.views.page import ABSENT, HEADLINE, NOTE, Panels, Row, Scene, Section, headline, note

_STUCK = 0.1  # of the gain that the true adversary gets from a point


@cached
def _ascent(run: Run, problem: Problem) -> Ascent:
    return gradient_attack(problem, models.history_of(run)[STEPS].model)


def _gains(found: WorstCase, ascent: Ascent) -> tuple[Array, Array]:
    """What each point adds to its loss under the true worst case, and under the gradient attack."""
    (X, weights, y), loss = found.problem.sample, hypothesis_of(found.problem, found.hypothesis).losses
    assert y is not None
    reached = np.bincount(found.indices, found.masses * loss(found.targets, y[found.indices])) / weights
    return reached - loss(X, y), loss(ascent.targets, y) - loss(X, y)


def _misses(found: WorstCase, ascent: Ascent) -> bool:
    """By its share, as the bars show it. Both attack one model, so even a small loss is no accident of training."""
    return ascent.risk < 0.97 * found.risk


def _finding(found: WorstCase, ascent: Ascent) -> Markup:
    if not found.radius:
        template = "With no budget, neither attack can move a point, and the loss stays at {true}."
    elif _misses(found, ascent):
        template = "The usual gradient attack reports a loss of {seen}, but searching the plane finds {true}."
    else:
        template = (
            "Here a gradient attack misses little or nothing: it reports a loss of {seen}, against {true}."
        )
    return rich(
        template,
        seen=rich("<b>{x}</b>", x=ascent.risk),
        true=rich("<c-adversary><b>{x}</b></c>", x=found.risk),
    )


def _bars(found: WorstCase, ascent: Ascent) -> Chart:
    risks = np.array([found.risk, ascent.risk, found.nominal_risk])
    names = ["true worst case", "gradient attack", "no attack"]
    bars = {
        "type": "bar",
        "name": "loss",
        "showlegend": False,
        "orientation": "h",
        "x": risks,
        "y": np.arange(3.0),
        "marker": {"color": [colour("adversary"), colour("adversary", 0.4), colour("data")]},
        "text": [number(risk) for risk in risks],
        "textposition": "outside",
        "textfont": {"color": colour("loss"), "size": TYPE_SIZE},
        "constraintext": "none",
        "hoverinfo": "skip",
    }
    frame = layout(
        axis("", (0, 1.25 * risks.max() or 1), visible=False, fixedrange=True),
        axis("", (-0.6, 2.6), tickvals=[0, 1, 2], ticktext=names, fixedrange=True),
        margin={"l": 112, "r": 8, "t": 4, "b": 4},
    )
    description = "; ".join(f"{name} {number(risk)}" for name, risk in zip(names, risks, strict=True)) + "."
    return Chart(
        "The mean loss under each attack",
        description,
        [marks.exported_as(bars, attack=names, loss=risks)],
        frame,
    )


def _slope_chart(found: WorstCase, point: int) -> Chart:
    """The loss on the straight way from a point to its furthest target."""
    source, targets = found.problem.sample.positions[point], found.targets[found.indices == point]
    way = max(targets - source, key=lambda shift: shift @ shift)
    shares, label = np.linspace(0, 1, 80), np.asarray(found.problem.sample.labels)[point]
    losses = hypothesis_of(found.problem, found.hypothesis).losses(source + shares[:, None] * way, label)
    along = shares * np.linalg.norm(way)
    traces = [
        marks.curve(along, losses, "loss", "loss", showlegend=False),
        marks.dots(along[:1], losses[:1], "highlight", "A", 11, cliponaxis=False),
        marks.dots(along[-1:], losses[-1:], "adversary", "its target", 11, cliponaxis=False),
    ]
    frame = layout(
        axis("distance moved", (0, along[-1])), axis("loss", (0, 1.1 * losses.max()), nticks=4), right=80
    )
    description = (
        f"It goes from {number(losses[0])} to {number(losses[-1])} over a distance of {number(along[-1])}."
    )
    return Chart("The loss along point A's move in the true worst case", description, traces, frame)


def _rings(places: Array, name: str, **more: Any) -> Trace:
    made = marks.dots(places[:, 0], places[:, 1], "highlight", name, 17, "circle-open", **more)
    made["marker"]["line"]["width"] = 2
    return made | marks.NO_HOVER


def _attack(s: Scenario, progress: Progress) -> Scene:
    problem, run = models.problem_of(s), models.runs_of(s)[s.attacked_model]
    found, ascent = models.attacked(run, problem, STEPS, progress=progress), _ascent(run, problem)
    data, canvas, ground = (
        rows.data_of(s),
        charts.canvas(s),
        [marks.given(each) for each in charts.ground(s, found, s.attacked_model)],
    )
    true, seen = _gains(found, ascent)
    drawn = drawn_rows(data.y, True)
    movers = drawn[true[drawn] > max(_STUCK * true.max(), 1e-6)]
    # An attack that does as well by moving other points has not stuck.
    stuck = movers[(seen[movers] < _STUCK * true[movers]) & _misses(found, ascent)]
    rings, slope = [_rings(data.X[stuck], "stuck", showlegend=False)], None
    if movers.size:
        point = int(movers[(true - seen)[movers].argmax()])
        slope = _slope_chart(found, point)
        rings.append(_rings(data.X[[point]], "A"))
        rings[-1]["marker"]["opacity"] = 0  # only its label shows
    moves = arrows(canvas, np.arange(data.y.size), ascent.targets)
    shown: Panels = {
        "headline": headline(
            _finding(found, ascent), rich("Both attack the same model, with the same budget.")
        ),
        "ascent": charts.plane_chart(
            s,
            "Gradient attack",
            f"It raises the loss to {number(ascent.risk)}.",
            [*ground, *moves, *rings],
            "follows the local slope",
        ),
        "true": charts.plane_chart(
            s,
            "True worst case",
            f"It raises the loss to {number(found.risk)}.",
            [*ground, *worst_arrows(canvas, found), *rings[1:]],
            "looks everywhere",
        ),
        "bars": _bars(found, ascent),
        "slope": slope or ABSENT,
        "note": note(
            rich(
                "At the <c-highlight>ringed</c> points the gradient attack sticks: it gets under a tenth of the "
                "true gain." * bool(stuck.size)
            ),
            rich(
                "It is projected gradient ascent, the best of {runs} step sizes over {steps} steps.",
                runs=PACES.size,
                steps=ASCENT_STEPS,
            ),
        ),
    }
    return Scene(
        shown,
        {
            "risk": found.risk,
            "gradient_risk": ascent.risk,
            "nominal_risk": found.nominal_risk,
            "stuck": stuck.size,
        },
    )


def _snippet(s: Scenario) -> str:
    return (
        controls.training_code(s)
        + f"risk = wv.attack_model({s.attacked_model}.hypothesis, X, y, loss, **ball).risk\nprint(risk)\n"
    )


SECTION = Section(
    "gradient",
    "Gradient attack",
    rows=(HEADLINE, Row(("ascent", "true"), 2.3), Row(("bars", "slope"), is_spare=True), NOTE),
    parts=(_attack,),
    lead="true",
    controls=(
        *controls.DATA,
        "model",
        "attacked_model",
        "radius",
        "n",
        "background",
    ),
    more=(*controls.MODEL, *controls.MORE, *controls.EDITS),
    snippet=_snippet,
    stops=controls.STOPS,
    values_in_effect=controls.VALUES_IN_EFFECT,
    on_gesture=rows.on_gesture,
)
