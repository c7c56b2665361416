"""Every kind of result prints short, pickles and plots."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest

import wdro_viz as wv
from tests.oracles.fits import make_data
from wdro_viz.core.records import Result

X, Y = make_data("hinge", 300, 2)
FRAME, SPECIES = (
    pd.DataFrame(X, columns=["petal", "<b>sepal"]),
    pd.Series(np.where(Y > 0, "iris", "rose"), name="kind"),
)
POINTS, SUPPORT, g = np.linspace(-2, 2, 300), (-3, 3), wv.guarantees
BOX = [(-20, 20), (-20, 20)]


def family():
    return g.loss_class("absolute", SUPPORT, count=5)


MAKERS = {
    "catalogue": lambda: wv.worst_case("hinge", POINTS, 0.1, 2, SUPPORT, labels=Y),
    "formula": lambda: wv.worst_case(wv.hypothesis("z >= theta", 1), POINTS, 0.1, math.inf, SUPPORT),
    "callable": lambda: wv.worst_case(np.cos, POINTS, 0.1, 1.5, SUPPORT),
    "kl": lambda: wv.worst_case("welsch", POINTS, 0.1, 1, SUPPORT, ambiguity="kl"),
    "dual": lambda: wv.dual_curve(MAKERS["catalogue"](), [3, 0, 1]),
    "fit": lambda: wv.fit(FRAME, SPECIES, label_cost=2),
    "escape": lambda: wv.fit(X[:, 0], Y, "logistic", weights=np.arange(300)),
    "wide": lambda: wv.fit(*make_data("huber", 40, 30), "huber"),
    "constant": lambda: wv.fit(*make_data("hinge", 40, 5), radius=50),
    "attack": lambda: wv.attack(*make_data("squared", 9, 1), [1], 0, "squared", order=1),
    "path": lambda: wv.coefficient_path(FRAME, SPECIES, [0.3, 0, 0.01]),
    "one radius": lambda: wv.coefficient_path(X, Y, [0]),
    "validation": lambda: wv.cross_validate(X, Y, [0.3, 0.01], "logistic"),
    "validation of 0": lambda: wv.cross_validate(X, Y, [0], "logistic"),
    "run": lambda: wv.convergence(family().members, POINTS, 0.1, 1, SUPPORT, [1000, 10, 100], repeats=20),
    "near tie": lambda: wv.near_tie(repeats=20),
    "bound": lambda: g.theorem_2(g.constants(family()), 0.1),
    "theorem 1": lambda: g.theorem_1(family(), g.constants(family()), 0, POINTS, 300, [0.1, 0]),
    "rademacher": lambda: g.rademacher(family(), g.constants(family()), POINTS, [0.1], [100, 10], 20),
    "two": lambda: g.two_hypotheses(repeats=50),
    "coupling": lambda: wv.shift.couple([0, 1], [3, 4, 5]),
    "radius": lambda: wv.shift.choose_radius(wv.shift.simulate("helps", 20)),
    "plane": lambda: wv.worst_case("z1*z2", X[:9], 0.1, 2, BOX, weights=np.arange(9)),
    "network": lambda: wv.train(FRAME, SPECIES, support=BOX, steps=20),
    "kernel": lambda: wv.train(X, Y, "kernel", order=math.inf, support=BOX, steps=20),
    "portfolio": lambda: wv.portfolio(X, 0.01),
    "out of sample": lambda: wv.out_of_sample("newsvendor", [0.3, 0, 0.01], repeats=5),
    "target": lambda: wv.shift.learn(wv.shift.from_arrays(X[:, 0], Y, X[:, 1]), 0.1),
}


def drawn(result):
    return result.plot().figure().to_json()


@pytest.mark.parametrize("name", MAKERS)
def test_a_result_prints_short_and_draws_the_same_after_pickling(name):
    result = MAKERS[name]()
    assert len(repr(result)) < 300 and "\n" not in repr(result)
    copy = pickle.loads(pickle.dumps(result))
    assert (repr(copy), drawn(copy)) == (repr(result), drawn(result))
    assert result.plot().data


def test_every_kind_of_result_is_covered():
    def kinds(base):
        return {kind for each in base.__subclasses__() for kind in (each, *kinds(each))}

    assert {type(make()) for make in MAKERS.values()} == kinds(Result)


def test_one_type_serves_the_line_and_linear_models():
    assert type(MAKERS["attack"]()) is type(MAKERS["catalogue"]()) is wv.WorstCase
    assert type(MAKERS["fit"]()) is type(MAKERS["target"]().model) is wv.Fit
    with pytest.raises(ValueError, match="on an interval"):
        MAKERS["attack"]().psi([0.0])


def test_a_pickle_holds_the_sample_and_the_parcels_and_no_working():
    found = wv.worst_case("sin(9*z)", [0.1, 0.5], 0.1, 2, SUPPORT)
    found.plot()
    assert len(pickle.dumps(found)) < 2000
    assert pickle.loads(pickle.dumps(found)).psi([1.0]) == found.psi([1.0])


def test_problems_are_values():
    first, second, other = (wv.fit(X, Y, radius=radius).problem for radius in (0.1, 0.1, 0.2))
    assert len({first, second, pickle.loads(pickle.dumps(first)), other.within(radius=0.1)}) == 1
    assert first != other and first != wv.fit(X, -Y).problem
    assert repr(other) == "Problem('hinge', <300 × 2 labelled points>, radius=0.2, order=1.0)"


def test_a_fit_is_drawn_with_the_names_in_the_data_and_a_boundary_where_its_score_is_zero():
    model = MAKERS["fit"]()
    chart = model.plot()
    traces = {trace.get("name"): trace for trace in chart.data}
    assert [chart.layout[axis]["title"]["text"] for axis in ("xaxis", "yaxis")] == ["petal", "&lt;b&gt;sepal"]
    assert set(traces["iris"]["x"]) <= set(X[Y > 0, 0]) and "200 of 300 rows" in chart.title
    boundary = np.column_stack([traces["minimax ERM"][axis] for axis in "xy"])
    assert model.decision_function(boundary) == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("name", ["path", "validation", "run"])
def test_radii_and_sizes_are_drawn_in_order(name):
    lines = [trace["x"] for trace in MAKERS[name]().plot().data if trace["mode"] == "lines+markers"]
    assert lines and all((np.diff(x) > 0).all() and x[0] > 0 for x in lines)


def test_a_weighted_fit_draws_its_heavy_rows_and_not_its_weightless_ones():
    X, y = make_data("hinge", 2000, 2)
    weights = np.ones(2000)
    X[0], weights[0], weights[7::400] = 1e4, 0, 5000
    chart = wv.fit(X, y, weights=weights).plot()
    across, sizes = (
        np.concatenate(part)
        for part in zip(*((t["x"], t["marker"]["size"]) for t in chart.data[-2:]), strict=True)
    )
    assert set(across[sizes > 12]) == set(X[7::400, 0])
    assert chart.layout["xaxis"]["range"][1] < 100
