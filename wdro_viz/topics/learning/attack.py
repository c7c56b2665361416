"""Both fits on test rows that are attacked, or that drift."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wdro_viz.core.linear.datasets import Dataset
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.types import Array, Progress, within
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.plane import MAX_POINTS, Canvas, drawn_rows, frame_round
from wdro_viz.figures.projection import Line, project, short
from wdro_viz.scenario import Scenario
from wdro_viz.stops import even_stops, round_step
from wdro_viz.text import chart_text, number, rich
from wdro_viz.topics.learning import controls, models, words
from wdro_viz.topics.learning import data as rows
from wdro_viz.topics.learning.charts import score_chart, sliver_chart
from wdro_viz.topics.learning.models import Problem
from wdro_viz.topics.learning.settings import drifting_feature
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, headline, note, stat

_STEPS = 40


def _column(s: Scenario) -> int:
    return rows.data_of(s).feature_names.index(drifting_feature(s))


def _drift_reach(s: Scenario) -> float:
    return round_step(rows.spreads_of(s)[_column(s)])


def _drifted_scores(data: Dataset, line: Line, loss: str, column: int, drifts: Array) -> Array:
    """The test score when each of `drifts` is added to one feature."""
    intercept = line.intercept if data.class_names is None else models.deciding_intercept(line)
    values = data.X_test @ line.coef + intercept + drifts[:, None] * line.coef[column]
    if data.class_names is None:
        return CATALOGUE[loss].function(data.y_test - values).mean(axis=1)
    return (data.y_test * values <= 0).mean(axis=1)


def _sliver(data: Dataset, lines: Mapping[str, Line], problem: Problem, radius: float) -> Chart:
    """Mass ϱ/s, taken evenly from the test rows, goes a distance s the way that raises each residual."""
    distances, risks = radius * np.geomspace(1, 1e5, _STEPS), {}
    for key, line in lines.items():
        misses = np.abs(data.y_test - data.X_test @ line.coef - line.intercept)
        slope = problem.steepness(line.coef)
        risks[key] = np.square(misses).mean() + radius * slope * (2 * misses.mean() + slope * distances)
    return sliver_chart(distances, risks)


def _attack_chart(s: Scenario, lines: Mapping[str, Line], progress: Progress) -> Chart:
    data, problem, radius = rows.data_of(s), models.problem_of(s), models.radius_of(s)
    if problem.has_infinite_risks:
        return _sliver(data, lines, problem, radius or rows.radius_stops(s)[1])
    usual = round_step(rows.spread_of(s))
    reach = usual if radius <= usual else max(rows.radius_stops(s)[-1], radius)
    budgets, curves = np.union1d(reach * np.linspace(0, 1, _STEPS + 1) ** 1.5, radius), {}
    for key, line in lines.items():
        pieces = []
        for piece in np.array_split(budgets, 8 if rows.is_large(s) else 1):
            progress(1.0)
            pieces.append(models.scores_under_attack(data, line, problem, piece))
        curves[key] = np.concatenate(pieces)
    top = None if data.class_names else max(curve.max() for curve in curves.values())
    title = "Each model under its own attack"
    return score_chart(title, "attack radius (upright line: ϱ)", budgets, curves, radius, top)


def _drift_chart(s: Scenario, lines: Mapping[str, Line]) -> Chart:
    data, loss, column = rows.data_of(s), models.problem_of(s).loss, _column(s)
    drifts = np.union1d(
        max(_drift_reach(s), abs(s.test_drift)) * np.linspace(-1, 1, 2 * _STEPS + 1), s.test_drift
    )
    curves = {key: _drifted_scores(data, line, loss, column, drifts) for key, line in lines.items()}
    top = None if data.class_names else max(curve.max() for curve in curves.values())
    across = f"drift in {chart_text(short(data.feature_names[column], 20))} (shaded: within ϱ)"
    return score_chart(
        "Both under the same drift", across, drifts, curves, s.test_drift, top, models.radius_of(s)
    )


def _drifted_plane(s: Scenario, lines: Mapping[str, Line]) -> Chart:
    data = rows.data_of(s)
    projection = project(data, list(lines.values()), rows.is_standardised(s))
    drawn = drawn_rows(data.y_test, projection.classifies)
    X, y, step = data.X_test[drawn], data.y_test[drawn], np.eye(1, len(data.feature_names), _column(s))
    reach = max(_drift_reach(s), abs(s.test_drift))
    extremes = [projection.place(X + sign * reach * step, y, np.arange(y.size)) for sign in (-1, 1)]
    canvas = Canvas(replace(data, X=X, y=y), projection, frame_round(np.hstack(extremes), 0.04))
    traces = canvas.points(X + s.test_drift * step, y, opacity=0.45)
    for line in lines.values():
        traces += canvas.model(line, X + s.test_drift * step)
    title = (
        "Test rows" if data.y_test.size <= MAX_POINTS else f"{MAX_POINTS} of {data.y_test.size:,} test rows"
    )
    title += " after the drift" + ", projected" * projection.is_partial
    return canvas.chart(
        title, f"Both models over the test rows after a drift of {number(s.test_drift)}.", traces
    )


def _attack(s: Scenario, progress: Progress) -> Scene:
    data, problem, radius = rows.data_of(s), models.problem_of(s), models.radius_of(s)
    learners = models.learners_of(s, within(progress, 0, 0.9))
    lines = {key: learner.line for key, learner in learners.items()}
    facts: dict[str, float] = {}
    for key, line in lines.items():
        clean, attacked = models.scores_under_attack(data, line, problem, [0, radius])
        (drifted,) = _drifted_scores(data, line, problem.loss, _column(s), np.array([s.test_drift]))
        facts |= {
            f"{key}_test": float(clean),
            f"{key}_attacked": float(attacked),
            f"{key}_drifted": float(drifted),
        }
    stats = [
        stat(
            meaning,
            "<c-plain>plain <b>{plain}</b></c>, <c-minimax>minimax <b>{minimax}</b></c>",
            **{key: words.score(s, facts[f"{key}_{name}"]) for key in lines},
        )
        for name, meaning in (
            ("test", f"clean test {words.score_name(s)}"),
            ("attacked", f"attacked with ϱ = {number(radius)}"),
            ("drifted", f"after a drift of {number(s.test_drift)}"),
        )
    ]
    if problem.has_infinite_risks and radius:
        reading = words.attack_in_words(s, learners["plain"])
    elif problem.has_infinite_risks:
        reading = rich(
            "At <i>p</i> = 1 any budget makes a sloping model's squared loss infinite. The chart spends {x}.",
            x=rows.radius_stops(s)[1],
        )
    else:
        reading = rich(
            "Both models stay fixed while the attack grows. A drift of <i>d</i> is one of the attacks of radius "
            "|<i>d</i>|, so it never does more harm than the attack curve shows there."
        )
    unsure = [words.caveats(s, who)[0] for who in learners.values() if who.fit and not who.fit.converged]
    panels: Panels = {
        "headline": headline(*stats),
        "attack": _attack_chart(s, lines, within(progress, 0.9, 1)),
        "drift": _drift_chart(s, lines),
        "drifted": _drifted_plane(s, lines),
        "note": note(*unsure, words.substitutions(s), reading, words.talk_credit(s)),
    }
    return Scene(panels, facts)


def _snippet(s: Scenario) -> str:
    drift = f"drifted = data.X_test.copy()\ndrifted[:, {_column(s)}] += {s.test_drift}\n"
    return controls.fit_code(s) + drift + controls.scores_code(s, "drifted", "drifted")


SECTION = Section(
    "attack",
    "Attack",
    rows=(HEADLINE, Row(("attack", "drift")), Row(("drifted",)), NOTE),
    parts=(_attack,),
    controls=(*controls.MAIN, "test_drift", "table"),
    more=("drift_feature", *controls.MORE),
    snippet=_snippet,
    sweeps=("test_drift", "radius"),
    stops=controls.STOPS | {"test_drift": lambda s: even_stops(-_drift_reach(s), _drift_reach(s), 40)},
)
