"""Controls and snippets that the sections on linear models share."""

import math

from markupsafe import Markup

from wdro_viz.scenario import Scenario
from wdro_viz.topics.learning import data as rows
from wdro_viz.topics.learning import words
from wdro_viz.topics.learning.models import problem_of, radius_of
from wdro_viz.views.line_controls import NEW_SAMPLE, literal
from wdro_viz.views.page import Action, Aside, Control


def _about_n(s: Scenario) -> Markup:
    unused = not rows.is_synthetic(s) or rows.is_edited(s)
    return Markup("n sizes only the synthetic presets, before any edit." if unused else "")


_REDRAW = (
    Action(
        "new-sample",
        "New sample",
        NEW_SAMPLE.apply,
        when=lambda s: rows.is_synthetic(s) and not rows.is_edited(s),
    ),
    Action(
        "new-split",
        "New split",
        NEW_SAMPLE.apply,
        when=lambda s: not (rows.is_synthetic(s) or rows.is_edited(s)),
    ),
)
MAIN: tuple[Control, ...] = (
    "dataset",
    "label_column",
    Aside("dataset", words.about_data),
    "classifier",
    "regressor",
    "radius",
    "order",
    Action("undo-edits", "Undo my edits", lambda s, _: s.changed(edited=()), when=rows.is_edited),
)
MORE: tuple[Control, ...] = (
    "features",
    *_REDRAW,
    "n",
    Aside("n", _about_n),
    "ground_norm",
    "label_cost",
    "use_table",
    "task",
    "positive",
    "standardise",
)
STOPS = {
    "n": lambda _: (rows.MIN_DRAWN, 12, 20, 32, 48, 100, 200, 500, 1000, rows.MAX_DRAWN),
    "radius": rows.radius_stops,
    "order": lambda _: (1, 2, math.inf),
    "label_cost": rows.label_cost_stops,
}


def _data_code(s: Scenario) -> str:
    if s.learns_from_table:
        assert s.table is not None
        arguments = ", ".join(f"{name}={value!r}" for name, value in rows.selection_arguments(s).items())
        code = (
            f"chosen = wv.select_columns({s.table.code()}, {arguments})\n"
            f"data = wv.datasets.split(chosen, seed={s.seed})\n"
        )
    else:
        code = f"data = wv.datasets.load({s.dataset!r}, n={rows.rows_asked(s)}, seed={s.seed})\n"
    if not rows.is_edited(s):
        return code + "X, y = data.X, data.y\n"
    data = rows.data_of(s)
    return code + f"X = {data.X.tolist()}\ny = {data.y.tolist()}\n"


def fit_code(s: Scenario) -> str:
    """Python that defines `data`, `X`, `y`, `problem` and the `minimax` fit."""
    problem = problem_of(s)
    ball = ", ".join(f"{name}={literal(getattr(problem, name))}" for name in ("order", "norm", "label_cost"))
    return (
        f"import wdro_viz as wv\n\n{_data_code(s)}"
        f"problem = dict(loss={problem.loss!r}, {ball})\n"
        f"radius = {radius_of(s)}\n"
        "minimax = wv.fit(X, y, radius=radius, **problem)\n"
        "minimax_risk = minimax.risk\n"
    )


def scores_code(s: Scenario, features: str, suffix: str) -> str:
    """Python that also fits `plain`, and scores both models on the test rows, with these features."""
    problem = problem_of(s)
    score = {"absolute": "abs({} - data.y_test)", "squared": "(({} - data.y_test) ** 2)"}.get(
        problem.loss, "({} != data.y_test)"
    )
    lines = [
        f"{key}_{suffix} = {score.format(f'{key}.predict({features})')}.mean()\n"
        for key in ("plain", "minimax")
    ]
    return (
        f"plain = wv.fit(X, y, {problem.loss!r}, radius=0, norm={literal(problem.norm)})\n"
        + "".join(lines)
        + f"print(plain_{suffix}, minimax_{suffix})\n"
    )
