"""What the Other balls page says."""

import math

import numpy as np
import pytest

import wdro_viz as wv
from wdro_viz.core.types import ignore_progress
from wdro_viz.scenario import Scenario
from wdro_viz.topics.balls.page import PAGE, SHOW_FOUR_POINTS

COMPARE = PAGE.section("compare")


@pytest.mark.parametrize("radius", [0, 0.1, 1e12])
def test_the_divergences_see_no_risk_in_the_four_points(radius):
    start = Scenario().changed(loss="hinge", order=math.inf, kl_radius=radius, chi2_radius=radius)
    scene = COMPARE.scene(SHOW_FOUR_POINTS.apply(start, ignore_progress))
    assert scene.facts["wasserstein_risk"] == pytest.approx(1 / 3)
    assert scene.facts["kl_risk"] == scene.facts["chi2_risk"] == 0
    assert "no reweighting adds any risk" in scene.panels["note"].html


@pytest.mark.parametrize("loss", ["squared", "hinge", "welsch"])
def test_a_divergence_stops_at_the_highest_loss_in_the_sample(loss):
    facts = COMPARE.scene(Scenario().changed(loss=loss, radius=1e12, kl_radius=1e12, chi2_radius=1e12)).facts
    assert facts["kl_risk"] == facts["chi2_risk"] == facts["highest_sample_loss"] < facts["wasserstein_risk"]


def test_the_three_charts_share_their_axes():
    panels = COMPARE.scene(Scenario().changed(loss="huber")).panels
    assert panels["wasserstein"].layout == panels["kl"].layout == panels["chi2"].layout


def test_the_deviation_falls_like_one_over_root_n_in_every_ball():
    facts = PAGE.section("convergence").scene(Scenario()).facts
    for ball in ("wasserstein", "kl", "chi2"):
        assert facts[f"{ball}_deviation_slope"] == pytest.approx(-0.5, abs=0.08)


def test_a_price_that_is_only_a_limit_is_not_called_a_minimum():
    panels = COMPARE.scene(Scenario().changed(radius=0, kl_radius=10)).panels
    for key, is_limit in (("wasserstein", True), ("kl", True), ("chi2", False)):
        words = panels[f"{key}_words"].html.striptags()
        assert ("λ →" in words, "infλ" in words, "minλ" in words) == (is_limit, is_limit, not is_limit)


def test_charts_of_moving_mass_refuse_a_ball_that_reweights():
    found = wv.worst_case("z", [0.1, 0.7], radius=0.05, support=(0, 1), ambiguity="kl")
    curve = np.array([0, 0.05]), np.array([found.nominal_risk, found.risk])
    with pytest.raises(ValueError, match="Wasserstein ball"):
        wv.figures.budget_chart(found)
    with pytest.raises(ValueError, match="Wasserstein ball"):
        wv.figures.risk_chart(found, *curve)
