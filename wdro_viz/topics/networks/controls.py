"""Controls and snippets that the sections of the Networks page share."""

import math

from markupsafe import Markup

from wdro_viz.core.datasets import SHAPES
from wdro_viz.core.plane.training import Recipe
from wdro_viz.scenario import Scenario
from wdro_viz.text import one_against_the_rest, rich
from wdro_viz.topics.networks import data as rows
from wdro_viz.topics.networks import models
from wdro_viz.topics.networks.settings import COLUMNS
from wdro_viz.views.line_controls import NEW_SAMPLE
from wdro_viz.views.page import Action, Aside, Control
from wdro_viz.views.snippets import keywords, problem_code


def _about_data(s: Scenario) -> Markup:
    data = rows.data_of(s)
    if rows.is_edited(s):
        return rich(
            "Your own {n} points. The test rows are still those of {shape}.",
            n=data.y.size,
            shape=SHAPES[s.shape].name,
        )
    if not s.learns_from_table:
        return rich("")
    assert s.table is not None and data.class_names
    _, complete, left_out = rows.table_rows(s)
    template = (
        "Of {complete} complete rows, {n} train and {test} test; {out} left out. ϱ is in standard deviations."
    )
    counts = rich(
        template,
        complete=complete,
        n=data.y.size,
        test=data.y_test.size if data.held_out else "none",
        out=left_out,
    )
    return counts + one_against_the_rest(data.class_names[1], s.table.classes(COLUMNS.label(s)))


_UNDO = Action("undo-edits", "Undo my edits", lambda s, _: s.changed(placed=()), when=rows.is_edited)
SOURCE: tuple[Control, ...] = ("shape", "network_label", "across_column", "up_column")
DATA: tuple[Control, ...] = (*SOURCE, Aside("shape", _about_data), _UNDO)
MODEL: tuple[Control, ...] = ("width", "depth", "activation", "bandwidth", "norm_bound")
MORE: tuple[Control, ...] = (
    "margin_loss",
    "order",
    Action("new-sample", "New sample, new first weights", NEW_SAMPLE.apply),
    "table",
    "use_table",
    "network_positive",
)
EDITS: tuple[Control, ...] = ("placed_class", "placed")
STOPS = {
    "n": lambda s: (
        () if s.learns_from_table or s.placed else (10, 20, 40, 60, 100, 150, 200, 300, 500, rows.MAX_ROWS)
    ),
    "radius": lambda _: (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.5, 2),
    "order": lambda _: (1, 1.5, 2, 4, math.inf),
}

VALUES_IN_EFFECT = {"n": lambda s: rows.data_of(s).y.size}


def _data_code(s: Scenario) -> str:
    if not s.learns_from_table:
        data = rows.data_of(s)
        sample = f"np.array({data.X.tolist()}), np.array({data.y.tolist()})" if s.placed else "data.X, data.y"
        return (
            f"data = wv.datasets.load({s.shape!r}, n={rows.rows_asked(s)}, seed={s.seed})\n"
            f"X, y = {sample}\nX_test, y_test = data.X_test[:{rows.MAX_ROWS}], data.y_test[:{rows.MAX_ROWS}]\n"
        )
    assert s.table is not None
    code = (
        f"chosen = wv.select_columns({s.table.code()}, {keywords(rows.selection_arguments(s))})\n"
        f"data = wv.datasets.split(chosen, seed={s.seed})\n"
    )
    data = rows.data_of(s)
    for suffix, y in (("", data.y), ("_test", data.y_test)):
        code += f"X{suffix}, y{suffix} = data.X{suffix}, data.y{suffix}\n" + thinning_code(
            suffix, y.size, rows.MAX_ROWS
        )
    return code


def thinning_code(suffix: str, count: int, most: int) -> str:
    """Python that does to `count` rows what `kept_rows` does."""
    return (count >= most) * (
        f'rows = np.argsort(y{suffix}, kind="stable")[np.linspace(0, len(y{suffix}) - 1, {most}).round().astype(int)]\n'
        f"X{suffix}, y{suffix} = X{suffix}[rows], y{suffix}[rows]\n"
    )


def setup_code(s: Scenario) -> str:
    """Python that defines the rows, `loss`, `ball` and `recipe`."""
    recipe = {
        name: value
        for name, value in models.recipe_of(s)._asdict().items()
        if value != Recipe._field_defaults[name] or name == "model"
    }
    return (
        f"import numpy as np\nimport wdro_viz as wv\n\n{_data_code(s)}{problem_code(models.problem_of(s))}"
        f"recipe = dict({keywords(recipe)}, loss=loss)\n"
    )


def training_code(s: Scenario) -> str:
    """Python that also trains `plain` and `minimax`."""
    return setup_code(s) + (
        "plain = wv.train(X, y, **recipe, **ball | dict(radius=0))\nminimax = wv.train(X, y, **recipe, **ball)\n"
    )
