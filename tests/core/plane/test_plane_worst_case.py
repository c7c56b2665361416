"""The worst case on a box, against brute force, closed forms and the solver for the line."""

import math
import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

import wdro_viz as wv
from tests.oracles.plane import brute_force

BOX = [(-3, 3), (-3, 3)]
ORDERS = [1, 1.5, 2, 4, math.inf]
MARGIN_LOSSES = ["logistic", "hinge", "ramp", "zero-one"]


def network(rng, activation):
    weights = [3 * rng.normal(size=shape) / math.sqrt(shape[0]) for shape in ((2, 12), (12, 12), (12,))]
    first, second = rng.normal(size=(2, 12))

    def raw(Z):
        return activation(activation(Z @ weights[0] + 2 * first) @ weights[1] + second) @ weights[2]

    middle = np.median(raw(rng.normal(size=(100, 2))))
    return lambda Z: raw(Z) - middle


def kernel(rng):
    centres, weights = 1.3 * rng.normal(size=(12, 2)), 3 * rng.normal(size=12)
    return lambda Z: (
        np.exp(-4 * ((Z[:, :1] - centres[:, 0]) ** 2 + (Z[:, 1:] - centres[:, 1]) ** 2)) @ weights + 0.1
    )


SCORES = {
    "tanh": lambda rng: network(rng, np.tanh),
    "relu": lambda rng: network(rng, lambda sums: np.maximum(sums, 0)),
    "kernel": kernel,
}
LOSSES = [
    "(z1 - 1)^2 + (z2 - 0.5)^2 <= 0.3 or (z1 + 1.5)^2 + (z2 + 1)^2 <= 0.002",
    "0.6*z1 + 0.8*z2 - 0.4 >= 3*abs(0.8*z1 - 0.6*z2)",
    "z2 > 1.2 + 0.3*sin(5*z1) or z1^2 + z2^2 >= 5",
    "sin(3*z1)*cos(2*z2) + (z1 + z2 > 1)",
    "floor(z1 + 0.5*z2)",
    "max(z1, z2) - abs(z1*z2)",
    "sqrt(z1^2 + z2^2)",
]


def draw(rng):
    return rng.normal(size=(rng.choice([1, 4, 9]), 2)).clip(-3, 3), rng.choice([0.01, 0.05, 0.25, 0.6])


@pytest.mark.parametrize(("kind", "loss", "order"), list(product(SCORES, MARGIN_LOSSES, ORDERS)))
def test_a_classifier_against_brute_force(kind, loss, order, check_law):
    rng = np.random.default_rng([len(kind), len(loss), ORDERS.index(order)])
    score, (X, radius) = SCORES[kind](rng), draw(rng)
    y = np.where(score(X) > 0, 1, -1)

    def losses(places, label):
        return wv.CATALOGUE[loss].function(label * score(places))

    found = wv.attack_model(score, X, y, loss, radius, order, BOX, classes=(-1, 1))
    on_a_grid, span = brute_force(losses, X, y, radius, order, BOX, nodes=601)
    assert found.risk >= on_a_grid - 1e-5 * span
    check_law(found, losses)


@pytest.mark.parametrize(("formula", "order"), list(product(LOSSES, ORDERS)))
def test_a_formula_and_its_callable_against_brute_force(formula, order, check_law):
    points, radius = draw(np.random.default_rng([LOSSES.index(formula), ORDERS.index(order)]))
    typed = wv.worst_case(formula, points, radius, order, BOX)
    on_a_grid, span = brute_force(
        lambda Z, _: typed.hypothesis(Z), points, [1] * len(points), radius, order, BOX
    )
    for found in (typed, wv.worst_case(typed.hypothesis.__call__, points, radius, order, BOX)):
        assert found.risk >= on_a_grid - 1e-5 * span
        check_law(found, lambda Z, _: typed.hypothesis(Z))


@pytest.mark.parametrize(("loss", "order"), list(product(MARGIN_LOSSES, [1, 2, math.inf])))
def test_a_linear_model_has_its_closed_form(loss, order):
    rng = np.random.default_rng(len(loss))
    X, coef = rng.normal(size=(60, 2)), rng.normal(size=2)
    y, weights = np.sign(X @ coef + 0.5 * rng.normal(size=60)), rng.uniform(0.5, 2, 60)
    exact = wv.attack(X, y, coef, 0.2, loss, 0.1, order, weights=weights)
    found = wv.attack_model(
        lambda Z: Z @ coef + 0.2, X, y, loss, 0.1, order, [(-8, 8), (-8, 8)], weights=weights
    )
    if exact.attained:
        assert found.risk == approx(exact.risk, abs=2e-6)
        assert found.multiplier == (exact.multiplier and approx(exact.multiplier, rel=2e-3))
    else:  # the box stops the sliver short of infinity
        assert exact.risk - 0.01 < found.risk < exact.risk


@pytest.mark.parametrize("order", ORDERS)
def test_a_loss_of_one_coordinate_agrees_with_the_line(order):
    points = np.random.default_rng(0).uniform(-2, 2, (30, 2))
    on_the_line = wv.worst_case("(z >= 0.8) + 0.3*sin(3*z)", points[:, 1], 0.2, order, (-3, 3))
    found = wv.worst_case("(z2 >= 0.8) + 0.3*sin(3*z2)", points, 0.2, order, BOX)
    assert type(found) is type(on_the_line) and found.risk == approx(on_the_line.risk, abs=2e-6)
    assert found.moved_mass == approx(on_the_line.moved_mass, abs=1e-3)


def test_a_point_splits():
    found = wv.worst_case("z1^2 + z2^2 >= 1", [[0.2, 0.0]], 0.4, 2, BOX)
    assert (found.risk, found.multiplier) == approx((0.25, 1 / 0.64), rel=1e-6)
    assert found.masses == approx([0.75, 0.25]) and found.targets == approx(
        np.array([[0.2, 0], [1, 0]]), abs=1e-3
    )


def test_a_smooth_loss_splits_nothing():
    found = wv.worst_case("z1^2 + z2^2", [[0.6, 0.8], [0, -1]], 0.5, 2, BOX)
    assert (found.risk, found.multiplier) == approx((2.25, 3), rel=1e-3) and not found.splits.any()


@pytest.mark.parametrize("order", [1, 2, math.inf])
def test_the_mean_of_psi_is_the_risk_and_other_prices_give_more(order):
    data = wv.datasets.load("moons", 30)
    score = SCORES["tanh"](np.random.default_rng(1))
    found = wv.attack_model(score, data.X, data.y, "hinge", 0.2, order, [(-4, 4), (-3, 3)])
    means = [found.psi(data.X[data.y == label], label=label).mean() for label in (-1, 1)]
    assert np.mean(means) == approx(found.risk, abs=1e-4)
    if order < math.inf:
        bounds = wv.dual_curve(found, found.multiplier * np.array([0.5, 1, 2])).ceilings(0.2)
        assert bounds[1] == approx(found.risk, abs=1e-4) and bounds.argmin() == 1
    risks = wv.risk_curve(found, [0, 0.1, 0.2], order)
    assert risks[[0, 2]] == approx([found.nominal_risk, found.risk]) and risks[0] < risks[1] < risks[2]


def test_psi_has_its_closed_form_and_the_shape_of_its_places():
    found = wv.worst_case("z1^2 + z2^2", [[0.6, 0.8]], 0.5, 2, BOX)
    places = np.random.default_rng(0).uniform(-1, 1, (2, 3, 2))
    assert found.psi(places, 3) == approx(1.5 * (places**2).sum(axis=2) + 0.75, abs=1e-5)
    assert found.psi([0, 0], 0) == approx(18)


@pytest.mark.parametrize(
    "formula", ["(z1 - 1)^2 + (z2 - 1.3)^2 <= 1e-10", "exp(-1e10*((z1 - 1)^2 + (z2 - 1.3)^2))"]
)
def test_a_formula_hides_nothing_between_the_nodes(formula):
    assert wv.worst_case(formula, [0, 0], 0.5, 1, BOX).risk == approx(0.5 / math.hypot(1, 1.3), abs=1e-5)


def test_the_score_betrays_an_island_between_the_nodes():
    def score(Z):
        return np.hypot(Z[:, 0] - 1.016, Z[:, 1] - 0.283) - 0.01

    found = wv.attack_model(score, [[0, 0]], [1], "zero-one", 0.5, 1, BOX)
    assert found.risk == approx(0.5 / (math.hypot(1.016, 0.283) - 0.01), abs=1e-6)


def test_a_set_that_is_exactly_within_reach_is_reached():
    assert wv.worst_case("z1 >= 1", [[0, 0.3]], 1, math.inf, BOX).risk == 1


@pytest.mark.parametrize("model", [SVC(), RandomForestClassifier(10, random_state=0)], ids=["SVC", "forest"])
def test_a_scikit_learn_model_with_named_classes(model):
    data = wv.datasets.load("rings", 40)
    names = np.where(data.y > 0, "inner", "hoop")
    model.fit(data.X, names)
    score = getattr(model, "decision_function", lambda Z: model.predict_proba(Z)[:, 1] - 0.5)
    found = wv.attack_model(score, data.X[:8], names[:8], "zero-one", 0.2, 2, BOX)
    on_a_grid, _ = brute_force(
        lambda Z, y: 1.0 * (y * score(Z) <= 0), data.X[:8], data.y[:8], 0.2, 2, BOX, 401
    )
    assert on_a_grid - 1e-5 <= found.risk < on_a_grid + 0.02
    assert found.target_labels.tolist() == names[found.indices].tolist() and not found.flipped.any()


@pytest.mark.parametrize(
    ("formula", "point", "radius", "box", "risk"),
    [
        ("3", (0, 0), 0.5, BOX, 3),
        ("z1", (0, 0), 0, BOX, 0),
        ("z1", (0, 0), 1e-7, BOX, 1e-7),
        ("z1", (0, 0), 1e300, BOX, 3),
        ("1e-20*z1", (0, 0), 0.1, BOX, 1e-21),
        ("z1 - 1e6 + z2", (1e6, 5), 0.3, [(1e6 - 1000, 1e6 + 1000), (4, 6)], 5 + 0.3 * math.sqrt(2)),
    ],
)
def test_extreme_sizes(formula, point, radius, box, risk):
    assert wv.worst_case(formula, [point], radius, 2, box).risk == approx(risk, rel=1e-5, abs=0)


def test_a_result_pickles_plots_and_says_what_it_can_miss():
    found = pickle.loads(pickle.dumps(wv.worst_case("z1*z2", [[1, 1], [-1, 0]], 0.3, 2, BOX)))
    assert "can be missed" in found.status and found.support == ((-3, 3), (-3, 3))
    assert [trace.type for trace in found.plot().figure().data][:2] == ["heatmap", "scatter"]


def test_a_vast_loss_far_away_does_not_blur_what_is_within_reach():
    assert wv.worst_case("exp(5*(z1 + z2))", [0, 0], 0.1, math.inf, BOX).risk == approx(
        math.exp(0.5**0.5), rel=1e-6
    )
    assert wv.worst_case("exp(10*z1)", [0, 0], 0.1, 20, BOX).risk >= math.e - 1e-6


@pytest.mark.parametrize("sharpness", [2e4, 6e4])
def test_a_peak_that_towers_over_the_survey_gets_its_price(sharpness):
    found = wv.worst_case(
        lambda Z: np.exp(-sharpness * ((Z - 0.01) ** 2).sum(axis=1)), [1.01, 1.01], 0.5, 1, BOX
    )
    assert (found.risk, found.multiplier) == approx((0.5**1.5, 0.5**0.5), rel=1e-4)


def test_an_exact_answer_is_not_called_unsettled():
    single = wv.worst_case(lambda Z: Z.astype(np.float32) @ np.float32([0.6, 0.8]), [1, 0.3], 0.2, 2, BOX)
    for found in (single, wv.worst_case("z1 >= 1", [0, 0], 1, math.inf, BOX)):
        assert "ran out of steps" not in found.status


@pytest.mark.parametrize("radius", [0, 0.2])
def test_a_score_that_is_never_negative_is_remarked_on(radius):
    found = wv.attack_model(
        lambda Z: 1 / (1 + np.exp(-Z[:, 0])), [[-1, 0], [1, 0]], [0, 1], radius=radius, support=BOX
    )
    assert "never negative" in found.status


def test_nothing_is_surveyed_at_radius_0():
    sizes = []

    def score(Z):
        sizes.append(len(Z))
        return Z[:, 0]

    found = wv.attack_model(score, [[-1, 0], [0.5, 0]], [0, 1], "hinge", radius=0, support=BOX)
    assert found.risk == 0.25 and sum(sizes) < 50


def test_a_model_that_was_fitted_on_named_columns_is_given_them():
    data = wv.datasets.load("xor", 20)
    frame = pd.DataFrame(data.X, columns=["a", "b"])
    named, bare = (
        wv.attack_model(SVC().fit(X, data.y).decision_function, X, data.y, support=BOX)
        for X in (frame, data.X)
    )
    assert named.risk == approx(bare.risk)


def nan_in_a_corner(Z):
    return np.where(Z.min(axis=1) > 2.9, np.nan, Z[:, 0])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"X": [[0, 0], [1, 3.5]]}, r"point \(1, 3.5\) lies outside the box"),
        ({"X": [[0, 0, 0], [1, 1, 1]]}, "X has 3 features"),
        ({"X": [[0], [1]]}, "X has 1 feature,"),
        ({"X": [[0, np.nan], [1, 1]]}, "X contains NaN"),
        ({"score": nan_in_a_corner}, "score is NaN at"),
        ({"score": lambda z: z[0] + z[1]}, "must be vectorised"),
        ({"score": lambda z: math.hypot(*z)}, "must be vectorised"),
        ({"score": lambda Z: Z}, r"returned shape \(5, 2\)"),
        ({"score": lambda Z: Z[:, 0] - Z[:, 0].mean()}, "not vectorised"),
        ({"score": lambda Z: np.where(Z[:, 0] > 0, "a", "b")}, "real numbers"),
        ({"score": lambda Z: Z[:, 0] > 0}, "True and False"),
        ({"score": SVC()}, "decision_function, not a SVC"),
        ({"loss": "squared"}, "needs a margin loss"),
        ({"support": None}, "support is missing"),
        ({"support": (-3, 3)}, r"support must be \[\(low, high\)"),
        ({"support": [(3, -3), (-3, 3)]}, "each low < high"),
        ({"radius": -1}, "cannot be negative"),
    ],
)
def test_bad_input_to_an_attack_names_its_cause(changes, cause):
    given = {"score": lambda Z: Z[:, 0], "X": [[0, 0], [1, 1]], "y": [0, 1], "support": BOX}
    with pytest.raises(ValueError, match=cause):
        wv.attack_model(**given | changes)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"loss": "z + 1"}, "may use z1, z2"),
        ({"loss": "hinge"}, "use attack_model"),
        ({"loss": "sqrt(z1)"}, "loss is NaN at"),
        ({"loss": "-log(z1^2 + z2^2)"}, r"unbounded at \(0, 0\)"),
        ({"loss": lambda Z: 1 / (Z**2).sum(axis=1)}, r"unbounded at \(0, 0\)"),
        ({"loss": lambda Z: ((Z - 0.31) ** 2).sum(axis=1) ** -0.5}, r"unbounded at \(0.31, 0.31\)"),
        ({"points": [[0, 0, 0]]}, "3 features"),
        ({"points": [[0, 0, 0], [1, 1, 1]], "support": [(-3, 3)] * 3}, "3 features"),
        ({"points": np.zeros((100_001, 2))}, "the limit in the plane"),
        ({"support": None}, "the box where mass may move"),
        ({"points": [[0, 0]], "support": None}, "support is missing"),
        ({"points": [[5e40, 0]], "support": [(-1e40, 1e40)] * 2}, "outside the box"),
        ({"points": [[1e9 + 120, 0]], "support": [(1e9, 1e9 + 100), (-1, 1)]}, "outside the box"),
        ({"points": [[10**400, 0]]}, "too large"),
        ({"labels": [1, -1]}, "use attack_model"),
    ],
)
def test_bad_input_to_a_worst_case_names_its_cause(changes, cause):
    given = {"loss": "z1", "points": [[1, 1], [2, 1]], "radius": 0.1, "support": BOX}
    with pytest.raises(ValueError, match=cause):
        wv.worst_case(**given | changes)


def test_a_float32_point_on_a_side_is_inside_the_box():
    found = wv.worst_case("z1", np.float32([[0.3, -0.7]]), 0, 1, [(0, 0.3), (-0.7, 0)])
    assert found.risk == approx(0.3)
