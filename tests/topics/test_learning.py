"""What the learning page claims about its presets, charts and captions."""

import math
from itertools import product

import cvxpy as cp
import numpy as np
import pytest

import wdro_viz as wv
from wdro_viz.core import datasets
from wdro_viz.core.types import ignore_progress
from wdro_viz.scenario import Scenario
from wdro_viz.topics.learning import models
from wdro_viz.topics.learning.data import data_of
from wdro_viz.topics.learning.page import PAGE
from wdro_viz.views import line
from wdro_viz.views.page import Action, Gesture

SEEDS = range(100)
ORDERS = (1, 2, math.inf)


def scene(section="fit", **settings):
    return PAGE.section(section).scene(Scenario().changed(**settings))


def trace(chart, name):
    return next(each for each in chart.data if each.get("name", "").startswith(name))


def press(key, scenario):
    controls = PAGE.section("path").controls
    (action,) = (each for each in controls if isinstance(each, Action) and each.key == key)
    assert action.when(scenario)
    return action.apply(scenario, ignore_progress)


def over_seeds(section, **settings):
    runs = [scene(section, seed=seed, **settings).facts for seed in SEEDS]
    return {name: np.array([run[name] for run in runs]) for name in runs[0]}


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.slow
def test_robustness_helps_with_a_fragile_feature(loss):
    facts = over_seeds("attack", dataset="fragile", classifier=loss, test_drift=0.5)
    for name in ("attacked", "drifted"):
        assert (facts[f"minimax_{name}"] < facts[f"plain_{name}"]).mean() >= 0.85
        assert facts[f"minimax_{name}"].mean() < facts[f"plain_{name}"].mean() - 0.15


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.slow
def test_robustness_hurts_a_small_close_class(loss):
    facts = over_seeds("fit", dataset="rare", classifier=loss)
    assert (facts["minimax_test"] == 0.2).all()
    assert (facts["plain_test"] < 0.1).all() and facts["plain_test"].mean() < 0.01


@pytest.mark.parametrize(
    ("loss", "order", "norm"), list(product(["hinge", "logistic"], ORDERS, ["1", "2", "inf"]))
)
def test_no_radius_turns_the_boundary_in_a_mirror(loss, order, norm):
    for seed, radius in product(range(10), (0.1, 0.4)):
        s = Scenario(
            dataset="mirror", classifier=loss, order=order, ground_norm=norm, seed=seed, radius=radius
        )
        for found in models.worst_cases_of(s).values():
            (first, second), intercept = found.hypothesis
            assert abs(second) + abs(intercept) <= 1e-5 * max(first, 1)


def test_a_mirror_changes_no_test_error():
    facts = over_seeds("fit", dataset="mirror")
    same = (facts["plain_test"] == facts["minimax_test"]) & np.isclose(
        facts["plain_attacked"], facts["minimax_attacked"]
    )
    assert same.mean() >= 0.98


@pytest.mark.parametrize("dataset", datasets.PRESETS)
@pytest.mark.parametrize("order", ORDERS)
def test_each_model_wins_its_own_column(dataset, order):
    facts = scene(dataset=dataset, order=order).facts
    assert facts["minimax_risk"] <= facts["plain_risk"] + 1e-6
    assert facts["plain_nominal_risk"] <= facts["minimax_nominal_risk"] + 1e-6


@pytest.mark.parametrize(("dataset", "order"), list(product(["fragile", "iris-all", "gapminder"], ORDERS)))
def test_a_drift_never_beats_the_attack_of_its_size(dataset, order):
    for drift in (-0.3, 0.3):
        facts = scene("attack", dataset=dataset, order=order, radius=0.3, test_drift=drift).facts
        assert facts["plain_drifted"] <= facts["plain_attacked"] + 1e-12
        assert facts["minimax_drifted"] <= facts["minimax_attacked"] + 1e-12


def test_a_constant_classifier_errs_on_one_class_only():
    shown = scene(dataset="mirror", classifier="logistic", radius=5)
    assert shown.facts["minimax_test"] == shown.facts["minimax_attacked"] == 0.5
    assert trace(shown.panels["plane"], "minimax ERM: no boundary")


def test_arrows_spend_the_budget():
    chart = scene(radius=0.2, order=math.inf).panels["plane"]
    arrows = next(each for each in chart.data if each.get("marker", {}).get("symbol") == "arrow")
    lengths = np.hypot(*(arrows[axis][1::3] - arrows[axis][::3] for axis in "xy"))
    assert lengths == pytest.approx(0.2)


def test_flips_have_their_own_mark():
    shown = scene(dataset="overlap", label_cost=0.5, against="plain")
    assert shown.facts["flipped_mass"] == pytest.approx(0.1 / 0.5)
    assert trace(shown.panels["plane"], "label flipped")["x"].size >= 4


def test_an_unattained_worst_case_shows_a_sliver():
    shown = scene(classifier="logistic")
    assert not shown.facts["attained"] and "not attained" in shown.panels["note"].html
    assert trace(shown.panels["plane"], "mass leaving")
    assert "no best model" in shown.panels["table"].html


def test_a_search_states_its_resolution():
    assert "of the least risk of any line" in scene(classifier="zero-one").panels["table"].html
    assert "ramp width" in scene(classifier="ramp").panels["table"].html


def test_a_solver_that_stops_early_says_so(monkeypatch):
    monkeypatch.setattr("wdro_viz.core.linear.convex_fits._ACCEPTED_GAP", -1.0)
    for section, panel in (("fit", "table"), ("attack", "note"), ("path", "note")):
        assert "did not converge" in scene(section, dataset="overlap", seed=987_654).panels[panel].html


def test_the_squared_loss_at_order_one_teaches_infinity():
    shown = scene("attack", dataset="trend", regressor="squared")
    assert shown.facts["plain_attacked"] == math.inf and "infinite" in shown.panels["note"].html
    data, sliver = datasets.load("trend"), trace(shown.panels["attack"], "plain ERM")
    plain = wv.fit(data.X, data.y, "squared", 0)
    residuals, distance = data.y_test - plain.predict(data.X_test), sliver["x"][10]
    moved = data.X_test[:, 0] - distance * np.sign(residuals * plain.coef)
    share = 0.1 / distance
    mixed = (1 - share) * residuals**2 + share * (data.y_test - plain.predict(moved)) ** 2
    assert sliver["y"][10] == pytest.approx(mixed.mean())


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"order": 1.7}, "<i>p</i> = 2"),
        ({"n": 1}, "preset is 8"),
        ({"n": 100_000}, "preset is 2,000"),
        ({"order": 2, "label_cost": 1}, "stay frozen"),
        ({"dataset": "iris-all", "classifier": "ramp"}, "hinge stands in"),
    ],
)
def test_a_setting_that_is_replaced_is_named(settings, words):
    assert words in scene(**settings).panels["note"].html


def test_a_projected_boundary_sorts_the_points_as_its_model_does():
    s = Scenario(dataset="iris-all", radius=0.3)
    chart, data = PAGE.section("fit").scene(s).panels["plane"], data_of(s)
    points = trace(chart, "virginica")
    for key, found in models.worst_cases_of(s).items():
        drawn = trace(chart, f"{key} ERM")
        (x0, x1), (y0, y1) = drawn["x"], drawn["y"]
        distances = ((y1 - y0) * (points["x"] - x0) - (x1 - x0) * (points["y"] - y0)) / np.hypot(
            x1 - x0, y1 - y0
        )
        true = found.hypothesis(data.X[data.y > 0]) / np.linalg.norm(found.hypothesis.coef)
        assert distances == pytest.approx(true, abs=1e-6)


def test_edits_reach_the_fit_and_the_link():
    edit = PAGE.section("fit").on_gesture
    moved = edit(Scenario(), Gesture("move", "-1", 2, 1.5, 1.0, start=tuple(data_of(Scenario()).X[5])))
    assert data_of(moved).X[5].tolist() == [1.5, 1.0] and data_of(moved).y[5] == -1
    added = edit(moved, Gesture("add", "1", -1, 1.4, 1.1))
    assert data_of(added).y[-1] == -1
    assert data_of(edit(moved.changed(new_class="1"), Gesture("add", "1", -1, 1.4, 1.1))).y[-1] == 1
    assert edit(added, Gesture("remove", "-1", 10, 0, 0, start=(1.4, 1.1))) == moved
    assert Scenario().with_link(added.to_link()) == (added, [])
    assert PAGE.section("fit").scene(added).facts["minimax_risk"] > scene().facts["minimax_risk"]


def test_the_last_point_of_a_class_stays():
    s = Scenario(edited=(0, 0, 1, 1, 1, -1))
    with pytest.raises(ValueError, match="last point"):
        PAGE.section("fit").on_gesture(s, Gesture("remove", "1", 0, 0, 0))


def test_your_own_model_gets_its_worst_case():
    facts = scene(edited="0 0 1  0 0 -1", against="own", own_model="3 4 0").facts
    assert facts["own_risk"] == pytest.approx(1 + 0.1 * 5)


@pytest.mark.parametrize("dataset", ["fragile", "trend"])
def test_a_dragged_handle_stays_on_your_model(dataset):
    s = PAGE.section("fit").on_gesture(
        Scenario(dataset=dataset, against="own"), Gesture("move", "model", 0, 0.7, -0.4)
    )
    *coef, intercept = s.own_model
    assert np.dot([*coef, -1][:2], (0.7, -0.4)) + intercept == pytest.approx(0, abs=1e-3)
    assert coef[0] != 1


@pytest.mark.parametrize(("norm", "dual"), [("1", "inf"), ("2", 2), ("inf", 1)])
def test_the_penalty_is_that_of_a_regularised_machine(norm, dual):
    facts, data = scene("path", dataset="iris-all", ground_norm=norm).facts, datasets.load("iris-all")
    w, b = cp.Variable(4), cp.Variable()
    objective = cp.mean(cp.pos(1 - cp.multiply(data.y, data.X @ w + b))) + 0.1 * cp.norm(w, dual)
    assert facts["minimax_risk"] == pytest.approx(
        cp.Problem(cp.Minimize(objective)).solve("CLARABEL"), abs=1e-6
    )
    assert facts["is_penalty"] and facts["penalty_gap"] < 1e-9


@pytest.mark.parametrize("dataset", ["fragile", "overlap", "tips"])
def test_the_buttons_show_both_cases(dataset):
    differing = press("no-penalty", Scenario(dataset=dataset))
    shown = PAGE.section("path").scene(differing)
    assert shown.facts["penalty_gap"] > 1e-3 and "<b>not</b>" in shown.panels["note"].html
    assert PAGE.section("path").scene(press("penalty", differing)).facts["penalty_gap"] < 1e-9


def test_the_cross_validated_radius_can_be_adopted():
    s = Scenario(dataset="iris-all", classifier="logistic", cross_validate=True)
    chosen = PAGE.section("path").scene(s).facts["chosen_radius"]
    assert press("adopt-radius", s).radius == chosen > 0


@pytest.mark.parametrize(("loss", "order"), [("band", 1), ("zero-one", 2), ("squared", 2), ("hinge", 1)])
def test_the_landscape_is_least_at_its_star(loss, order):
    s = Scenario(loss=loss, order=order)
    shown = PAGE.section("landscape").scene(s)
    surface = trace(shown.panels["landscape"], "E ψ")
    heights, least = np.array(surface["z"]), shown.facts["minimax_risk"]
    assert least - 1e-6 <= heights.min() <= least + 0.02  # the grid passes near the minimum, not through it
    floor = trace(shown.panels["valley"], "worst-case")
    assert (heights.min(axis=0) >= np.interp(surface["x"], floor["x"], floor["y"]) - 1e-6).all()
    assert least <= shown.facts["plain_risk"]
    # One cell, against the definition on a fine grid.
    theta, price, z = surface["x"][33], surface["y"][20], np.linspace(-3, 3, 60_001)
    f, atoms = wv.hypothesis(loss, theta), line.sample_of(s)
    labels = np.ones(atoms.positions.size) if atoms.labels is None else atoms.labels
    envelope = [
        (f(z, y) - price * abs(z - x) ** order).max() for x, y in zip(atoms.positions, labels, strict=True)
    ]
    assert heights[20, 33] == pytest.approx(price * 0.1**order + atoms.probabilities @ envelope, abs=2e-3)


@pytest.mark.parametrize("order", [1, 2, float("inf")])
def test_each_learner_is_marked_on_its_curve(order):
    valley = PAGE.section("landscape").scene(Scenario(order=order)).panels["valley"]
    for marker, name in (("minimax ERM", "worst-case"), ("plain ERM", "empirical risk")):
        point, curve = trace(valley, marker), trace(valley, name)
        assert np.interp(point["x"], curve["x"], curve["y"]) == pytest.approx(point["y"])


@pytest.mark.parametrize(("loss", "formula"), [("pinball", "E ℓ + 0.8 ϱ"), ("huber", "E ℓ + ϱ")])
def test_a_lipschitz_regression_is_a_penalty_at_order_one_only(loss, formula):
    first, second = (scene("path", dataset="tips", regressor=loss, order=order) for order in (1, 2))
    assert formula in first.panels["headline"].html
    assert first.facts["is_penalty"] and first.facts["penalty_gap"] < 1e-12
    assert not second.facts["is_penalty"] and second.facts["penalty_gap"] > 1e-3


def test_edited_points_may_be_whole_numbers():
    assert PAGE.section("fit").scene(Scenario(edited=(7, 0, 1, -7, 1, -1))).facts["minimax_risk"] > 0


def test_the_landscape_does_not_solve_at_every_pixel_for_a_formula_without_theta():
    s = Scenario(loss="typed", formula="z > 1", order=math.inf)
    scene = PAGE.section("landscape").scene(s)
    risks = trace(scene.panels["valley"], "worst-case risk")["y"]
    assert risks.size < 100
    assert risks == pytest.approx(scene.facts["minimax_risk"])
