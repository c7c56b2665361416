"""Both fits on test rows that are attacked, or that drift."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wdro_viz.core.linear.attacking import risks_of
from wdro_viz.core.linear.posing import LinearModel, loss_of, nominal_risk, scores_of
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Array, Progress, in_turn, within
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.plane import MAX_POINTS, PlaneCanvas, drawn_rows, frame_round
from wdro_viz.figures.projection import project, short
from wdro_viz.scenario import Scenario
from wdro_viz.stops import even_stops, round_step
from wdro_viz.text import chart_text, number, rich
from wdro_viz.topics.learning import controls, models, words
from wdro_viz.topics.learning import data as rows
from wdro_viz.topics.learning.charts import score_chart, sliver_chart
from wdro_viz.topics.learning.settings import drifting_feature
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, headline, note, stat

_STEPS = 40


def _column(s: Scenario) -> int:
    return rows.data_of(s).feature_names.index(drifting_feature(s))


def _drift_reach(s: Scenario) -> float:
    return round_step(rows.spreads_of(s)[_column(s)])


def _drifted_scores(s: Scenario, model: LinearModel, drifts: Array) -> Array:
    """The test score when each of `drifts` is added to one feature."""
    problem, data = models.on_test_rows(s), rows.data_of(s)
    values = models.deciding(problem, model)(data.X_test) + drifts[:, None] * model.coef[_column(s)]
    return (
        loss_of(problem)
        .function(data.y_test * values if data.class_names else data.y_test - values)
        .mean(axis=1)
    )


def _sliver(problem: Problem, fits: Mapping[str, LinearModel], radius: float) -> Chart:
    """Mass ϱ/s, taken evenly from the test rows, goes a distance s the way that raises each residual."""
    distances, loss, risks = radius * np.geomspace(1, 1e5, _STEPS), loss_of(problem).function, {}
    for key, model in fits.items():
        scores, plain = scores_of(problem, model), nominal_risk(problem, model)
        shifts = distances * problem.ball.dual_norm(model.coef)
        moved = np.array([loss(scores + np.copysign(shift, scores)).mean() for shift in shifts])
        risks[key] = plain + radius / distances * (moved - plain)
    return sliver_chart(distances, risks)


def attack_chart(s: Scenario, fits: Mapping[str, LinearModel], progress: Progress) -> Chart:
    data, problem = rows.data_of(s), models.on_test_rows(s)
    radius = problem.ball.radius
    if models.has_infinite_risks(problem):
        return _sliver(problem, fits, radius or rows.radius_stops(s)[1])
    usual = round_step(rows.spread_of(s))
    reach = usual if radius <= usual else max(rows.radius_stops(s)[-1], radius)
    budgets, curves = np.union1d(reach * np.linspace(0, 1, _STEPS + 1) ** 1.5, radius), {}
    for key, stage in in_turn(fits, progress):
        pieces = in_turn(np.array_split(budgets, 8 if rows.is_large(s) else 1), stage)
        curves[key] = np.concatenate(
            [risks_of(problem, models.deciding(problem, fits[key]), piece.tolist()) for piece, _ in pieces]
        )
    top = None if data.class_names else max(curve.max() for curve in curves.values())
    title = f"Test {words.score_name(s)} as each model's attack grows"
    return score_chart(title, "radius of the attack", budgets, curves, (radius, "your ϱ"), top)


def _drift_chart(s: Scenario, fits: Mapping[str, LinearModel]) -> Chart:
    data, column = rows.data_of(s), _column(s)
    drifts = np.union1d(
        max(_drift_reach(s), abs(s.test_drift)) * np.linspace(-1, 1, 2 * _STEPS + 1), s.test_drift
    )
    curves = {key: _drifted_scores(s, model, drifts) for key, model in fits.items()}
    top = None if data.class_names else max(curve.max() for curve in curves.values())
    across = f"drift in {chart_text(short(data.feature_names[column], 20))}"
    return score_chart(
        "Both models under the same drift",
        across,
        drifts,
        curves,
        (s.test_drift, "your drift"),
        top,
        models.problem_of(s).ball.radius,
    )


def _drifted_plane(s: Scenario, fits: Mapping[str, LinearModel]) -> Chart:
    data, lines = rows.data_of(s), [models.named(*pair) for pair in fits.items()]
    projection = project(data, lines, rows.is_standardised(s))
    drawn = drawn_rows(data.y_test, projection.classifies)
    X, y, step = data.X_test[drawn], data.y_test[drawn], np.eye(1, len(data.feature_names), _column(s))
    usual = _drift_reach(s)  # the frame grows in two steps, so that it mostly holds still
    reach = next((each for each in (usual / 5, usual) if abs(s.test_drift) <= each), abs(s.test_drift))
    extremes = [projection.place(X + sign * reach * step, y, np.arange(y.size)) for sign in (-1, 1)]
    canvas = PlaneCanvas(replace(data, X=X, y=y), projection, frame_round(np.hstack(extremes), 0.04))
    traces = [*canvas.regions(lines[-1]), *canvas.points(X + s.test_drift * step, y, opacity=0.8)]
    for line in lines:
        traces += canvas.model(line, X + s.test_drift * step)
    title = (
        "Test rows" if data.y_test.size <= MAX_POINTS else f"{MAX_POINTS} of {data.y_test.size:,} test rows"
    )
    title += " after the drift" + ", projected" * projection.is_partial
    return canvas.chart(
        title,
        f"Both models over the test rows after a drift of {number(s.test_drift)}.",
        traces,
        "Shaded as minimax ERM predicts." * projection.classifies,
    )


def _attack(s: Scenario, progress: Progress) -> Scene:
    problem, cases = models.problem_of(s), models.worst_cases_of(s, within(progress, 0, 0.9))
    radius, fits = problem.ball.radius, {key: found.hypothesis for key, found in cases.items()}
    facts: dict[str, float] = {}
    for key, model in fits.items():
        facts |= models.scores_on_test(s, key, model)
        facts[f"{key}_drifted"] = _drifted_scores(s, model, np.array([s.test_drift])).item()
    stats = [
        stat(
            meaning,
            "<c-plain>plain <b>{plain}</b></c>, <c-minimax>minimax <b>{minimax}</b></c>",
            **{key: words.score(s, facts[f"{key}_{name}"]) for key in fits},
        )
        for name, meaning in (
            ("test", "With no attack"),
            ("drifted", f"After a drift of {number(s.test_drift)}"),
        )
    ]
    finding = rich(
        "An attack of radius <b>{radius}</b> takes the test {score} to <c-plain><b>{plain}</b></c> for plain ERM and "
        "<c-minimax><b>{minimax}</b></c> for minimax ERM.",
        radius=radius,
        score=words.score_name(s),
        **{key: words.score(s, facts[f"{key}_attacked"]) for key in fits},
    )
    if models.has_infinite_risks(problem) and radius:
        reading = words.attack_in_words("plain", cases["plain"])
    elif models.has_infinite_risks(problem):
        reading = rich(
            "At <i>p</i> = 1 any budget makes a sloping model's squared loss infinite. The chart spends {x}.",
            x=rows.radius_stops(s)[1],
        )
    else:
        reading = rich(
            "Both models stay fixed while the attack grows. A drift of <i>d</i> is one of the attacks of radius "
            "|<i>d</i>|, so it never does more harm than the attack curve shows there."
        )
    unsure = [
        words.caveats(key, cases[key])[0] for key in cases if not models.fitted(problem, key)[1].converged
    ]
    panels: Panels = {
        "headline": headline(finding, *stats),
        "attack": attack_chart(s, fits, within(progress, 0.9, 1)),
        "drift": _drift_chart(s, fits),
        "drifted": _drifted_plane(s, fits),
        "note": note(*unsure, words.substitutions(s), reading, words.talk_credit(s)),
    }
    return Scene(panels, facts)


def _snippet(s: Scenario) -> str:
    drift = f"drifted = data.X_test.copy()\ndrifted[:, {_column(s)}] += {s.test_drift}\n"
    return controls.fit_code(s) + drift + controls.scores_code(s, "drifted", "drifted")


SECTION = Section(
    "attack",
    "Attack",
    rows=(HEADLINE, Row(("drifted", "attack", "drift"), shape="stacked"), NOTE),
    parts=(_attack,),
    controls=(*controls.MAIN, "test_drift", "table"),
    more=("drift_feature", *controls.MORE),
    snippet=_snippet,
    sweeps=("test_drift", "radius"),
    stops=controls.STOPS | {"test_drift": lambda s: even_stops(-_drift_reach(s), _drift_reach(s), 40)},
)
