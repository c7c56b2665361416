"""What the Distance page draws, against POT, SciPy and closed forms."""

import math

import numpy as np
import ot
import pytest
from pytest import approx
from scipy.stats import entropy

import wdro_viz as wv
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics.distance import piles
from wdro_viz.topics.distance.neighbours import neighbours
from wdro_viz.topics.distance.sliding import divergences, sliding
from wdro_viz.views.page import Gesture


def traces_of(chart):
    return {trace.get("name"): trace for trace in chart.data}


@pytest.mark.parametrize("seed", range(5))
def test_the_shaded_area_is_w1_at_any_order(seed):
    a, b = (
        np.random.default_rng([seed, side]).normal(size=4 + 3 * side).round(1).tolist() for side in (0, 1)
    )
    curves = traces_of(wv.view("distance", pile_a=a, pile_b=b, order=2).panels["distributions"])
    area = np.trapezoid(np.abs(curves["pile A"]["y"] - curves["pile B"]["y"]), curves["pile A"]["x"])
    assert (
        area
        == approx(ot.wasserstein_1d(np.array(a), np.array(b)))
        == curves["area"]["meta"]["csv"]["area"][0]
    )


def test_the_mass_starts_on_a_and_ends_on_b():
    for travel, pile in ((1e-12, DEFAULT.pile_a), (1, DEFAULT.pile_b)):
        motion = traces_of(wv.view("distance", travel=travel).panels["piles"])["motion"]
        assert wv.wasserstein(motion["x"], pile, weights_a=motion["customdata"]).distance < 1e-9


@pytest.mark.parametrize("order", [1, 2, math.inf])
def test_a_copy_that_slides_away_is_as_far_as_it_slid_while_the_others_jump(order):
    pile = [0.1, 0.1, 0.35]
    found = sliding(wv.wasserstein(pile, pile, order), (-1, 1))
    assert found.distances == approx(np.abs(found.slides))
    assert found.meetings == approx([-0.25, 0, 0.25])
    assert (found.variations, found.kls) == (approx([2 / 3, 0, 2 / 3]), approx([math.inf, 0, math.inf]))
    facts = wv.view("distance", pile_a=pile, pile_b=pile, slide=1e-3, order=order).facts
    assert (facts["distance"], facts["total_variation"], facts["kl"]) == (approx(1e-3), 1, math.inf)


def test_the_divergences_on_a_shared_support():
    p, q = np.array([4, 3, 1]) / 8, np.array([1, 3, 4]) / 8
    assert divergences(np.array(DEFAULT.pile_a), np.array(DEFAULT.pile_b) - 4) == approx(
        (3 / 8, entropy(p, q))
    )


@pytest.mark.parametrize("order", [1, 2, 8, math.inf])
@pytest.mark.parametrize("n", [1, 20, 5000])
@pytest.mark.parametrize("radius", [0, 0.1, 2.9])
def test_every_law_that_is_drawn_in_the_ball_is_in_it(order, n, radius):
    sample = wv.sample(wv.population("skewed", (-3, 3)), n)
    for law in neighbours(sample, n, radius, order, (-3, 3)):
        positions, masses, _ = law.atoms
        assert masses.sum() == approx(1) and np.abs(positions).max() <= 3 and law.distance <= radius + 1e-9
        assert bool(np.setdiff1d(positions, sample.positions).size) == bool(radius)
        if order <= 2:
            exact = ot.wasserstein_1d(positions, sample.positions, masses, sample.probabilities, order)
            assert law.distance**order == approx(exact, abs=1e-9)


def test_the_truth_enters_the_ball_as_its_distance_falls_like_one_over_root_n():
    few, many = (wv.view("distance", section="ball", n=n) for n in (20, 2000))
    assert "misses" in few.panels["headline"].html and "holds" in many.panels["headline"].html
    assert few.facts["true_distance"] > 0.1 > many.facts["true_distance"]
    curve = traces_of(few.panels["shrinking"])["W(Pₙ, P)"]
    assert np.polyfit(np.log(curve["x"][2:]), np.log(curve["y"][2:]), 1)[0] == approx(-0.5, abs=0.04)


def test_points_are_moved_added_and_removed_where_they_are_seen():
    s = DEFAULT.changed(pile_a=[0, 1], pile_b=[4, 5], slide=1)
    edit = piles.SECTION.on_gesture
    assert edit(s, Gesture("move", "b", 0, 3.02, 0, (6, 0))).pile_b == (2, 4)
    assert edit(s, Gesture("add", "a", -1, 4.5, 0)).pile_b == (3.5, 4, 5)
    s = edit(s, Gesture("remove", "a", 0, 0, 0, (1, 0)))
    assert s.pile_a == (0,)
    with pytest.raises(ValueError, match="last point"):
        edit(s, Gesture("remove", "a", 0, 0, 0))


def test_rounding_in_a_slide_is_no_distance():
    assert wv.view("distance", pile_a=[0.1], pile_b=[4.1], slide=-4).facts["distance"] == 0


def test_a_tiny_pile_is_refused_for_its_size():
    with pytest.raises(ValueError, match="Pile A has size 1e-300"):
        piles.SECTION.scene(DEFAULT.changed(pile_a=[1e-300], pile_b=[0]))


@pytest.mark.parametrize("radius", [0.02, 0.1, 1])
def test_the_smeared_law_is_in_the_ball_as_it_is_drawn(radius):
    chart = wv.view("distance", section="ball", radius=radius).panels["laws"]
    (band,) = (trace for trace in chart.data if "smeared" in trace.get("name", ""))
    half = band["x"].size // 2
    sample = wv.sample(wv.population("bell", (-3, 3)), 20)
    rounding = (band["x"][1] - band["x"][0]) / 4  # the mean move onto the grid, which is under a pixel
    heights = band["y"][half:] - band["y"][0]
    assert (
        wv.wasserstein(band["x"][half:], sample.positions, 1, heights, sample.probabilities).distance
        <= radius + rounding
    )
