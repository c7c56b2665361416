"""A public function that is given the wrong kind of thing says so."""

import math

import numpy as np
import pandas as pd
import pytest

import wdro_viz as wv
from wdro_viz.core import tables

FRAME = pd.DataFrame({"a": [1.5, 2.5, 0.5, 4.0], "b": [0, 1, 0, 1]})
ON_LINE = wv.worst_case("z >= 0.8", [0.1, 0.5], 0.1, 1, (0, 1))
AT_INFINITY = wv.worst_case("z >= 0.8", [0.1, 0.5], 0.1, math.inf, (0, 1))
LINEAR = wv.fit([-2, -1, 1, 2], [0, 0, 1, 1])
CURVE, RADII = wv.dual_curve(ON_LINE, [0, 1, 2]), np.array([0, 0.2])
CHARTS = {
    "ball_chart": (),
    "budget_chart": (),
    "dual_chart": (CURVE,),
    "envelope_chart": (),
    "orders_chart": ({1.0: (RADII, RADII)},),
    "plan_chart": (),
    "risk_chart": (RADII, RADII),
}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: wv.datasets.split(FRAME), "select_columns returns, not DataFrame"),
        (lambda: wv.shift.choose_radius([1, 2]), "domains must be .* not list"),
        (lambda: wv.shift.learn(domains=None, radius=1), "domains must be"),
        (lambda: wv.guarantees.theorem_2("absolute", 0.1), "constants returns, not str"),
        (lambda: wv.guarantees.constants("absolute"), "loss_class returns"),
        (lambda: wv.sample("bell", 5), "population returns"),
        (lambda: wv.risk_curve(ON_LINE, None, 1), "radii"),
        (lambda: wv.fitted_slope([1, 2, 3], [[1], [2]]), "one row for each"),
        (lambda: wv.near_tie("wide"), "radius must be a number"),
        (lambda: wv.thetas_around(0, 1), "support must be"),
        (lambda: wv.population([1, 2], (0, 1)), "Unknown population"),
        (lambda: wv.view(["learning"]), "no page"),
        (lambda: wv.figures.dual_chart(AT_INFINITY, CURVE), "finite order"),
        (lambda: wv.figures.dual_chart(ON_LINE, RADII), "dual_curve returns"),
        (lambda: wv.figures.spread_chart(ON_LINE), "convergence returns"),
        (lambda: wv.figures.risk_chart(ON_LINE, [0, 1], [0]), "one for each"),
        (lambda: tables.periods(FRAME, []), "at least one"),
        (lambda: tables.periods(FRAME, ["a"], {"a": "unused"}), "column_roles returns"),
        (lambda: tables.numeric_columns([1, 2]), "DataFrame"),
        (lambda: tables.column_roles(FRAME, {"c": "label"}), "no column .c."),
        (lambda: tables.column_roles(FRAME, {"a": "target"}), '"feature", "label" or "unused"'),
        (lambda: wv.view("learning", table=(FRAME, {"c": "label"})), "no column .c."),
    ],
)
def test_the_error_names_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("name", CHARTS)
def test_a_chart_of_the_line_refuses_other_results(name):
    chart, rest = getattr(wv.figures, name), CHARTS[name]
    assert chart(ON_LINE, *rest).title
    for wrong in (LINEAR, [1, 2]):
        with pytest.raises(ValueError, match="worst_case"):
            chart(wrong, *rest)


def test_lists_serve_as_arrays():
    assert wv.fitted_slope([1, 10, 100], [[1], [0.1], [0.01]]) == pytest.approx(-1)
    assert wv.figures.risk_chart(ON_LINE, [0, 0.2], [0, 0.5]).title
    assert tables.periods(FRAME.rename(columns={"a": "sales"}), "sales")[0].shape == (4, 1)
