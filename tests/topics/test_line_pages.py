"""What the pages on the line say and do, as numbers."""

import math

import numpy as np
import pytest

import wdro_viz as wv
from wdro_viz.core.line.duality import has_ties
from wdro_viz.core.types import ignore_progress
from wdro_viz.scenario import DEFAULT
from wdro_viz.text import chart_text, number, percent, rich
from wdro_viz.topics import load_page
from wdro_viz.views import line, line_controls
from wdro_viz.views.page import Gesture

FOUR = DEFAULT.changed(
    loss="typed", formula="z >= 0.8", low=0, high=1, points=[0.1, 0.3, 0.5, 0.7], radius=0.05
)


def scene(page, scenario, section=""):
    return load_page(page).section(section).scene(scenario)


def drawn(chart, name):
    return [trace for trace in chart.data if trace.get("name") == name]


@pytest.mark.parametrize(
    "settings", [{}, {"n": 1}, {"n": 200}, {"order": 2}, {"loss": "hinge"}, {"points": [0, 0, 1, 1]}]
)
def test_each_point_is_one_dot_and_area_is_mass(settings):
    scenario = DEFAULT.changed(**settings)
    chart, solution = scene("adversary", scenario).panels["line"], line.solve(scenario)
    sample, arrived = (drawn(chart, name) for name in ("sample", "moved mass"))
    assert sum(trace["x"].size for trace in sample) == line.sample_size(scenario)
    for name in ("vacated", "moved mass"):
        assert sum(trace["meta"]["csv"]["mass"].sum() for trace in drawn(chart, name)) == pytest.approx(
            solution.moved_mass
        )
    assert (
        np.ptp(
            np.concatenate([t["marker"]["size"] ** 2 / t["customdata"] for t in (sample[-1], arrived[-1])])
        )
        < 1e-6
    )
    for trace, label in zip(sample, solution.scored.traces, strict=True):
        assert trace["y"] == pytest.approx(solution.hypothesis(trace["x"], label))
        assert len(set(zip(trace["x"], trace["marker"]["standoff"], strict=True))) == trace["x"].size


def test_a_crowd_is_a_density_whose_pale_part_is_the_moved_mass():
    shown = scene("adversary", DEFAULT.changed(n=5000))
    for name, mass in (("sample", 1), ("vacated", shown.facts["moved_mass"])):
        columns = drawn(shown.panels["line"], name)[0]["meta"]["csv"]
        assert np.trapezoid(columns["density"], columns["z"]) == pytest.approx(mass, abs=0.01)


def test_dragging_one_dot_of_a_stack_leaves_the_rest():
    moved = line_controls.edit_sample(
        FOUR.changed(points=[0.5, 0.5, 0.5]), Gesture("move", "sample+1", 1, 0.7, 0, (0.5, 0))
    )
    assert moved.points == (0.5, 0.5, 0.7)


@pytest.mark.parametrize("loss", wv.CATALOGUE)
def test_the_dual_is_drawn_convex_with_its_minimum_in_view(loss):
    shown = scene("dual", DEFAULT.changed(loss=loss))
    chart = shown.panels["dual"]
    (curve,), axis = drawn(chart, "mean of ψ"), chart.layout["xaxis"]
    x, rows = np.unique(curve["x"].round(9), return_index=True)
    assert axis["type"] == "linear" and axis["range"][0] <= shown.facts["multiplier"] < axis["range"][1]
    assert np.diff(np.diff(curve["y"][rows]) / np.diff(x)).min() > -1e-3
    assert (
        scene("dual", DEFAULT.changed(loss=loss, log_price=True)).panels["dual"].layout["xaxis"]["type"]
        == "log"
    )


@pytest.mark.parametrize("loss", [*wv.CATALOGUE, "typed"])
@pytest.mark.parametrize("order", [1, 2, math.inf])
def test_the_drawn_psi_is_psi(loss, order):
    scenario = DEFAULT.changed(loss=loss, order=order, formula="sin(9*z) + (z > 1)")
    solution = line.solve(scenario)
    psi = drawn(load_page("explore").sections[0].parts[0](scenario, ignore_progress).panels["line"], "ψ")[0]
    z = np.random.default_rng(0).uniform(-3, 3, 500)
    error = np.abs(
        np.interp(z, psi["x"], psi["y"]) - solution.psi(z, label=next(iter(solution.scored.traces)))
    )
    assert np.quantile(error, 0.99) < 0.01 * solution.scored.scale


@pytest.mark.parametrize(
    ("multiplier", "verdict", "ceiling"),
    [(1, "Too cheap", 0.65), (8, "Too dear", 0.45), (None, "meets", 1 / 3)],
)
def test_the_dual_says_which_way_to_move_the_price(multiplier, verdict, ceiling):
    shown = scene("dual", FOUR.changed(multiplier=multiplier))
    assert verdict in shown.panels["note"].html
    assert shown.facts["ceiling"] == pytest.approx(ceiling)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_cone_lies_above_the_loss_and_touches_it(order):
    scenario = DEFAULT.changed(loss="welsch", order=order, multiplier=0.4, point=9)
    chart = scene("dual", scenario).panels["line"]
    (cone,), (contact,) = (
        drawn(chart, {1: "cone", 2: "parabola", 3: "cost curve"}[order]),
        drawn(chart, "contact"),
    )
    z = np.append(cone["x"], contact["x"][-1])
    clearance = np.interp(z, cone["x"], cone["y"]) - line.solve(scenario).hypothesis(z)
    assert [clearance.min(), clearance[-1]] == pytest.approx([0, 0], abs=1e-6)


@pytest.mark.parametrize("order", [1, 2])
def test_the_tangent_has_the_curves_slope(order):
    scenario = DEFAULT.changed(loss="welsch", order=order, radius=0.2)
    below, above = wv.risk_curve(line.solve(scenario), [0.1999, 0.2001], order)
    assert scene("adversary", scenario).facts["slope"] == pytest.approx((above - below) / 0.0002, rel=1e-3)


def test_ties_are_reported_only_where_there_are_some():
    assert has_ties(wv.worst_case("hinge", [-1, 0], 0.1, support=(-3, 3)))
    assert not has_ties(line.solve(FOUR))


@pytest.mark.parametrize("order", [1, 2, math.inf])
def test_no_attempt_overspends_or_beats_the_best_attack(order):
    rng = np.random.default_rng(0)
    for _ in range(30):
        moves = np.column_stack([rng.integers(-1, 7, 5), rng.uniform(-1, 2, 5)]).ravel().tolist()
        played = scene("adversary", FOUR.changed(moves=moves, order=order, radius=0.15), "game")
        assert played.facts["your_risk"] <= played.facts["risk"] + 1e-12
        # The cost is worked out again from the arrows that are drawn.
        arrows = next(trace for trace in played.panels["line"].data if trace.get("name") == "moves")["meta"][
            "csv"
        ]
        lengths = np.abs(arrows["target"] - arrows["source"]) / 0.15
        cost = lengths.max(initial=0) if order == math.inf else arrows["mass"] @ lengths**order
        assert cost == pytest.approx(played.facts["spent"]) and cost <= 1 + 1e-9


@pytest.mark.parametrize("loss", ["zero-one", "pinball", "band"])
def test_snapping_theta_beats_a_grid(loss):
    scenario = DEFAULT.changed(loss=loss, population="two-humped", n=15)
    snapped = line_controls.SNAP_THETA.apply(scenario, ignore_progress)
    grid = [line.solve(scenario.changed(theta=theta)).risk for theta in np.linspace(-3, 3, 61)]
    assert line.solve(snapped).risk <= min(grid) + 1e-9


def test_dragging_a_labelled_point_keeps_the_rest():
    scenario = DEFAULT.changed(loss="hinge")
    before = line.sample_of(scenario)
    edited = line_controls.edit_sample(scenario, Gesture("add", "sample-1", -1, 2.5, 0))
    assert (len(edited.points + edited.negatives), edited.negatives[-1]) == (21, 2.5)
    assert set(edited.points) == set(before.positions[before.labels > 0])


def test_the_near_tie_falls_like_one_over_root_n():
    run = wv.near_tie(repeats=2000)
    assert wv.fitted_slope(run.sizes, run.excess) == pytest.approx(-0.5, abs=0.03)
    assert run.exact_mean_excess[-1] * math.sqrt(run.sizes[-1]) == pytest.approx(0.170, abs=1e-3)
    assert run.excess.mean(axis=1) == pytest.approx(run.exact_mean_excess, rel=0.15)


def test_numbers_and_users_text():
    assert [number(x) for x in (1 / 3, -0.0, 999.7, 12345.6, -1.5e-7, math.inf, 20)] == [
        "0.333",
        "0",
        "1,000",
        "12,346",
        "−1.5×10⁻⁷",
        "∞",
        "20",
    ]
    assert [percent(x) for x in (0, 1e-5, 0.5, 0.9999, 1)] == [
        "0%",
        "under 0.1%",
        "50%",
        "over 99.9%",
        "100%",
    ]
    assert rich("<c-psi>{x}</c>", x="<b>{y}") == '<span class="wv-c-psi">&lt;b&gt;{y}</span>'
    assert not set(chart_text("<a>%{x}$")) & set("<>%$")


def test_a_link_cannot_ask_for_a_hundred_huge_hypotheses():
    with pytest.raises(ValueError, match="too detailed"):
        wv.view("convergence", loss="typed", formula="sin(200*z + theta)")


@pytest.mark.parametrize(
    ("page", "settings"),
    [
        ("explore", {"loss": "logistic", "radius": 3, "order": 2, "population": "skewed"}),
        ("explore", {"loss": "logistic", "low": -1000, "high": 1e12, "theta": -1000}),
        ("explore", {"loss": "typed", "formula": "exp(30*z)"}),
        ("adversary", {"section": "game", "radius": 1e-320, "moves": [1, 3]}),
    ],
)
def test_extreme_settings(page, settings):
    facts = wv.view(page, **settings).facts
    scenario = DEFAULT.changed(**settings)
    points, weights, labels = line.sample_of(scenario)
    f = wv.hypothesis(line.loss_text(scenario), line.theta_of(scenario))
    plain = weights @ (f(points) if labels is None else np.where(labels > 0, f(points), f(points, -1)))
    assert facts["nominal_risk"] == pytest.approx(plain)
    assert plain * (1 - 1e-12) <= facts.get("your_risk", facts["risk"]) < math.inf
