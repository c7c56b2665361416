"""Controls and snippets that the sections on linear models share."""

import math

from markupsafe import Markup

from wdro_viz.figures.theme import LEARNERS
from wdro_viz.scenario import Scenario
from wdro_viz.topics.learning import data as rows
from wdro_viz.topics.learning import words
from wdro_viz.topics.learning.models import problem_of
from wdro_viz.views.line_controls import NEW_SAMPLE
from wdro_viz.views.page import Action, Aside, Control
from wdro_viz.views.snippets import keywords, problem_code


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
        arguments = keywords(rows.selection_arguments(s))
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
    """Python that defines `data`, `X`, `y`, `loss`, `ball` and the `minimax` fit."""
    fit = "minimax = wv.fit(X, y, loss, **ball)\nminimax_risk = minimax.risk\n"
    return f"import wdro_viz as wv\n\n{_data_code(s)}{problem_code(problem_of(s))}{fit}"


def scores_code(s: Scenario, features: str, suffix: str) -> str:
    """Python that also fits `plain`, and scores both models on the test rows, with these features."""
    score = "({} != data.y_test)" if s.classifies else "wv.CATALOGUE[loss].function(data.y_test - {})"
    lines = [f"{key}_{suffix} = {score.format(f'{key}.predict({features})')}.mean()\n" for key in LEARNERS]
    fit = "plain = wv.fit(X, y, loss, **ball | dict(radius=0))\n"
    return fit + "".join(lines) + f"print(plain_{suffix}, minimax_{suffix})\n"
