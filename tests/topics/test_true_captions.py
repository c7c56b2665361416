"""Stated optima against brute force, fair baselines, and captions that own up to the set-up."""

import math

import numpy as np
import pandas as pd
import pytest

import wdro_viz as wv
from tests.tables_in_use import table_of
from wdro_viz.core.line.rates import slope_with_margin
from wdro_viz.core.types import ignore_progress
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics import load_page


def note(page, **settings):
    return wv.view(page, **settings).panels["note"].html.striptags()


def headline(page, **settings):
    return wv.view(page, **settings).panels["headline"].html.striptags()


@pytest.mark.parametrize("population", ["uniform", "skewed"])
@pytest.mark.parametrize(
    ("loss", "radius", "order"), [("band", 0.1, 1), ("band", 0.3, 2), ("zero-one", 0.3, 1)]
)
def test_every_page_states_the_least_risk_that_brute_force_finds(population, loss, radius, order):
    points, weights, labels = wv.population(population, (-3, 3), labelled=loss == "zero-one")
    brute = min(
        wv.worst_case(wv.hypothesis(loss, theta), points, radius, order, (-3, 3), weights, labels=labels).risk
        for theta in [*np.linspace(-3, 3, 401), -2 - 1e-9, 2 + 1e-9]
    )
    settings = {"population": population, "loss": loss, "radius": radius, "order": order}
    stated = [
        wv.view("explore", **settings).facts["minimax_risk"],
        wv.view("convergence", section="target", repeats=20, **settings).facts["minimax_risk"],
        wv.view("balls", section="convergence", **settings).facts["wasserstein_minimax_risk"],
    ]
    assert stated == pytest.approx([stated[0]] * 3) and brute - 1e-3 < stated[0] <= brute + 1e-8


def test_one_wild_value_in_a_column_does_not_hide_the_best_theta():
    table = table_of(pd.DataFrame({"x": [*np.linspace(40, 60, 999), 9999]}))
    facts = wv.view("convergence", section="target", table=table, column="x", repeats=20).facts
    assert facts["minimax_risk"] == pytest.approx(0.104, abs=1e-3)


def test_a_class_with_both_ends_learns_the_0_1_loss_at_a_large_radius():
    chart = wv.view("convergence", loss="zero-one", radius=0.5).panels["excess"]
    curve = next(
        trace
        for trace in chart.data
        if trace.get("name", "").startswith("minimax ERM") and "mean" in trace["meta"]["csv"]
    )
    assert not curve["meta"]["csv"]["mean"][2:].any()


@pytest.mark.slow
def test_the_class_does_not_flatter_plain_erm():
    support, scene = (-3, 3), wv.view("convergence", repeats=500)
    even = [wv.hypothesis("band", theta) for theta in np.linspace(*support, 601)]
    fair = wv.convergence(even, wv.population("bell", support), 0.1, 1, support, [10, 50, 200], repeats=500)
    curves = {
        trace["legendgroup"]: trace["y"]
        for trace in scene.panels["excess"].data
        if "marker" in trace and "legendgroup" in trace
    }
    assert curves["minimax ERM"][:3] == pytest.approx(fair.excess.mean(axis=1), rel=0.05)
    assert curves["plain ERM"][:3] == pytest.approx(fair.plain_excess.mean(axis=1), rel=0.05)
    assert "301 even steps" in scene.panels["note"].html


def test_the_plain_baseline_on_learning_has_the_widest_margin():
    assert wv.view("learning").facts["plain_attacked"] == pytest.approx(0.416, abs=1e-3)


@pytest.mark.parametrize("section", ["experiment", "target"])
def test_a_radius_that_leaves_nothing_to_learn_says_so(section):
    for radius, is_flat in ((0.6, True), (0.1, False)):
        panels = wv.view("convergence", section=section, radius=radius, repeats=20).panels
        assert ("nothing to learn" in panels["headline"].html + panels["note"].html) == is_flat


@pytest.mark.parametrize(
    ("page", "section"),
    [
        ("explore", ""),
        ("balls", "convergence"),
        *(("convergence", key) for key in ("experiment", "target", "radii")),
    ],
)
def test_own_points_are_not_ignored_in_silence(page, section):
    assert "not from your points" in note(page, section=section, points=[0, 1])


def test_a_slopes_margin_holds_the_true_slope_and_shows_a_bend():
    rng, sizes = np.random.default_rng(0), np.array([10, 100, 1000, 10_000, 100_000])
    slopes = [slope_with_margin(sizes, rng.chisquare(1, (5, 50)) / sizes[:, None]) for _ in range(400)]
    assert np.mean([abs(slope.value + 1) <= slope.margin for slope in slopes]) > 0.94
    assert np.median([slope.margin for slope in slopes]) < 0.08
    assert slope_with_margin(sizes, np.maximum(100 / sizes, 0.1)[:, None] * np.ones(50)).margin > 0.2


def test_the_proof_says_why_its_least_risk_is_not_the_landscapes():
    anywhere = wv.view("learning", section="landscape").facts["minimax_risk"]
    assert f"the least would be {anywhere:.3g}" in note("guarantees")


def test_the_star_of_a_best_radius_of_zero_stands_at_zero():
    scene = wv.view("learning", section="path", cross_validate=True)
    chart = scene.panels["validation"]
    ticks = dict(zip(chart.layout["xaxis"]["ticktext"], chart.layout["xaxis"]["tickvals"], strict=True))
    assert scene.facts["chosen_radius"] == 0 and chart.data[-1]["x"].tolist() == [ticks["0"]]


def test_a_model_that_gives_up_has_no_weights_and_no_arrows():
    scene = wv.view("learning", dataset="rare", order=2)
    assert scene.facts["moved_mass"] == 0 and "<i>w</i> = (0, 0)" in scene.panels["headline"].html


def test_simulated_drifts_own_up_to_their_balanced_labels():
    assert "exactly half" in note("shift") and "exactly half" not in note("shift", drift="gapminder")


@pytest.mark.parametrize(
    ("page", "settings", "message"),
    [
        ("learning", {"loss": "logistic"}, "loss has no effect.*classifier"),
        ("learning", {"dataset": "trend", "classifier": "logistic"}, "classifier has no effect"),
        ("explore", {"formula": "z^2"}, "formula has no effect"),
        ("dual", {"order": math.inf, "multiplier": 2}, "multiplier has no effect"),
        ("learning", {"section": "fits"}, "no section 'fits'.*fit, attack"),
    ],
)
def test_a_setting_that_would_be_ignored_is_an_error(page, settings, message):
    with pytest.raises(ValueError, match=message):
        wv.view(page, **settings)


def test_settings_at_their_defaults_or_with_no_control_may_be_given():
    assert wv.view("learning", loss="band", seed=3).facts != wv.view("learning").facts


def test_a_best_theta_just_past_a_jump_is_not_printed_as_the_jump():
    target = wv.view("convergence", section="target", population="uniform", repeats=20)
    assert "just below −2" in target.panels["headline"].html
    valley = wv.view("learning", section="landscape", population="uniform", n=1000)
    assert "just above 2" in valley.panels["headline"].html


def test_every_curve_says_when_there_is_nothing_to_learn():
    assert "nothing to learn" in wv.view("explore", radius=0.5).panels["convergence"].title
    assert (
        "every θ" in wv.view("convergence", section="radii", radius=0.3, repeats=20).panels["headline"].html
    )
    assert "every θ" in wv.view("balls", section="convergence", radius=0.5).panels["wasserstein_words"].html


def test_a_choice_that_is_a_number_may_be_given_as_one():
    assert wv.view("learning", ground_norm=1).facts == wv.view("learning", ground_norm="1").facts


def test_convergence_says_when_both_learners_aim_alike_and_one_click_parts_them():
    section = load_page("convergence").sections[0]
    usual = DEFAULT.changed(repeats=20)
    assert "the same θ" in section.scene(usual).panels["headline"].html
    (button,) = (control for control in section.controls if getattr(control, "key", "") == "differ")
    other = section.scene(button.apply(usual, ignore_progress))
    assert "another θ" in other.panels["headline"].html
    assert other.facts["plain_excess_at_most_data"] > 100 * other.facts["excess_at_most_data"]


@pytest.mark.parametrize("settings", [{}, {"radius": 0}, {"order": "inf"}])
def test_the_landscape_draws_a_jump_upright(settings):
    valley = wv.view("learning", section="landscape", **settings).panels["valley"]
    for curve in valley.data[: 2 if settings else 1]:
        assert curve["line"]["shape"] == "hvh" and np.diff(curve["x"]).max() < 0.011


def test_rounding_decides_no_verdict():
    on_the_rim = headline(
        "distance", section="ball", population="uniform", n=200, order=math.inf, radius=0.45
    )
    assert "is 0.45 from this sample, so the ball of radius 0.45 holds it" in on_the_rim
    alike = pd.DataFrame({"sales": [7, 6, 5] * 10, "price": [2.5, 3.5] * 15})
    assert "0.2, and kept its word: 0.2" in headline(
        "decisions", decision="newsvendor", table=alike, radius=0
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"section": "landscape", "n": 5, "radius": 0.02},
        {"dataset": "overlap", "classifier": "zero-one", "radius": 0.02},
    ],
)
def test_a_tie_in_plain_erm_is_not_shown_as_its_loss(settings):
    assert "fit the sample equally well" in headline("learning", **settings)
    assert "cuts the worst-case" in headline("learning", section=settings.get("section", "fit"))


def test_the_gradient_attack_misses_by_its_share_and_sticks_only_if_it_misses():
    robust = {"section": "gradient", "attacked_model": "minimax"}
    small = wv.view("networks", radius=0.01, **robust)
    assert small.facts["gradient_risk"] < 0.7 * small.facts["risk"]
    assert "but searching" in small.panels["headline"].html
    flat = wv.view("networks", radius=2, order=1, **robust)
    assert "misses little or nothing" in flat.panels["headline"].html and not flat.facts["stuck"]


def test_a_best_radius_is_only_the_best_of_those_tried_and_owns_up_to_a_tie():
    assert "Of the radii tried" in headline("decisions", section="samples")
    # Equal shares are best here, and every large radius gives them.
    assert "lowest from ϱ = 0.3 on" in headline("decisions", section="samples", tail=0.05)


def test_the_newsvendors_covering_radius_is_said_to_cover_95_per_cent_of_samples():
    assert "95% of balls of radius" in headline("decisions", section="sizes", decision="newsvendor")
    assert (
        "P on 95% of samples"
        in wv.view("decisions", section="samples", decision="newsvendor").panels["radii"].html
    )


def test_a_close_aim_is_not_called_the_same_when_its_risk_is_not():
    scene = wv.view("convergence", loss="band", radius=0.01, order=8, population="skewed", repeats=20)
    assert scene.facts["plain_excess_at_most_data"] > 20 * scene.facts["excess_at_most_data"]
    assert "same θ" not in scene.panels["headline"].html and "slightly" in scene.panels["headline"].html
