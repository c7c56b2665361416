"""The search over θ, against closed forms and brute force."""

import math

import numpy as np
import pytest

import wdro_viz as wv
from wdro_viz.core.line.carrying import CarriedAttack

SUPPORT = (-3, 3)
FORMULAS = ["min(1, (z - theta)^2)", "abs(z - theta) >= 0.05", "sin(3*z*theta) + (z > theta)", "z*theta < 1"]


def risk_at(theta, loss, law, radius, order, support, ball="wasserstein"):
    points, weights, labels = law
    return wv.worst_case(
        wv.hypothesis(loss, theta), points, radius, order, support, weights, ball, labels
    ).risk


def least_risk(*problem):
    return risk_at(wv.minimax_theta(*problem), *problem)


def random_problem(seed):
    rng = np.random.default_rng(seed)
    losses = [*wv.CATALOGUE, *FORMULAS]
    loss, n = losses[seed % len(losses)], int(rng.choice([1, 2, 5, 12, 40]))
    points = (rng.choice([-2, 0.3, 1.9], n) + rng.normal(size=n) * rng.choice([0.05, 0.7])).clip(-3, 3)
    is_labelled = loss in wv.CATALOGUE and wv.CATALOGUE[loss].kind == "margin"
    law = points, rng.uniform(0.2, 1, n), rng.choice([-1, 1], n) if is_labelled else None
    ball = rng.choice(["wasserstein"] * 4 + ["kl", "chi2"])
    return loss, law, rng.choice([0, 0.003, 0.05, 0.3, 0.9]), rng.choice([1, 1.5, 2, math.inf]), SUPPORT, ball


@pytest.mark.parametrize("seed", range(42))
def test_no_theta_on_a_fine_grid_does_better(seed):
    problem = random_problem(seed)
    brute = min(risk_at(theta, *problem) for theta in np.linspace(-3, 3, 347))
    assert least_risk(*problem) <= brute + 1e-7


@pytest.mark.parametrize("seed", range(42, 70))
def test_no_theta_nearby_does_better(seed):
    problem = random_problem(seed)
    theta = wv.minimax_theta(*problem)
    nearby = (theta + np.outer([-1, 1], np.geomspace(1e-7, 1e-2, 11))).clip(*SUPPORT).ravel()
    risk = risk_at(theta, *problem)
    assert risk <= min(risk_at(other, *problem) for other in nearby) + 3e-9 * max(risk, 1)


@pytest.mark.parametrize("seed", range(28))
def test_a_carried_attack_is_a_floor_that_touches_at_its_own_theta(seed):
    loss, law, radius, order, *_ = random_problem(seed)
    member, thetas = wv.hypothesis(loss, 0.3), 0.3 + np.array([0, -2, -0.3, -0.01, 1e-4, 0.05, 1])
    attack = wv.worst_case(member, law[0], radius, order, SUPPORT, law[1], labels=law[2])
    floors = CarriedAttack(attack, member.family, moves_mass=True, nudge=1e-13).risks(thetas[:, None])
    risks = np.array([risk_at(theta, loss, law, radius, order, SUPPORT) for theta in thetas])
    assert (floors <= risks + 1e-8).all()
    assert floors[0] == pytest.approx(risks[0], abs=1e-8)


def test_the_best_band_lies_just_past_the_point_where_one_edge_leaves_the_support():
    problem = "band", wv.population("uniform", SUPPORT), 0.1, 1, SUPPORT
    assert 2 < abs(wv.minimax_theta(*problem)) < 2.001
    assert least_risk(*problem) == pytest.approx(2 / 3 + math.sqrt(1.2) / 6, abs=1e-4)


@pytest.mark.parametrize("loss", ["band", "abs(z - theta) >= 1", "welsch", "1 - exp(-(z - theta)^2)"])
@pytest.mark.parametrize("reach", [1e2, 1e4, 1e7])
def test_a_narrow_well_is_found_on_a_wide_support(loss, reach):
    points = np.append(np.linspace(41, 41.2, 999), 0.9 * reach)
    assert wv.minimax_theta(loss, points, 0.1, 1, (-reach, reach)) == pytest.approx(41.1, abs=0.1)


def test_a_window_that_only_just_holds_a_point_is_found_at_order_infinity():
    assert wv.minimax_theta("band", [-1.7, 0.4321, 0.4322], 0.999, math.inf, SUPPORT) == pytest.approx(
        0.43215, abs=1e-3
    )


def test_both_ends_of_the_support_are_candidates():
    law = wv.population("bell", SUPPORT, labelled=True)
    assert abs(wv.minimax_theta("zero-one", law, 0.5, 1, SUPPORT)) == 3
    assert {-3, 3} <= set(wv.thetas_around(3, SUPPORT))


@pytest.mark.parametrize("points", [[1.0, 3.0], (1, 3), np.array([1, 3]), [1, 2, 3], [0, 1, 3, 4]])
def test_a_flat_list_is_a_sample(points):
    assert wv.minimax_theta("squared", points, 0, 1, (0, 4)) == 2


def test_a_tie_gives_its_middle():
    assert wv.minimax_theta("absolute", [0.31, 2.11], 0, 1, SUPPORT) == pytest.approx(1.21, abs=0.03)
    assert wv.minimax_theta("absolute", wv.population("bell", SUPPORT), 0.16, 2, SUPPORT) == 0
    separable = [0.401, 0.409], None, [-1, 1]
    assert wv.minimax_theta("zero-one", separable, 0, 1, SUPPORT) == pytest.approx(0.405, abs=5e-4)


def test_separate_ties_give_the_middle_of_the_widest():
    """The middle of them all would hug a point, which is unfair to plain ERM."""
    mixed = [-2.0, -0.6, 0.5, 1.0], None, [-1, 1, -1, 1]
    assert wv.minimax_theta("zero-one", mixed, 0, 1, SUPPORT) == pytest.approx(-1.3, abs=0.03)
    family = [wv.hypothesis("zero-one", theta) for theta in np.linspace(-2.95, 2.95, 60)[::-1]]
    run = wv.convergence(family, mixed, 0, 1, SUPPORT, sizes=[10], repeats=1)
    assert run.thetas[run.best] == pytest.approx(-1.3, abs=0.06)


def test_code_from_the_first_releases_python_button_still_runs():
    assert wv.minimax_theta("squared", [1, 3], 0, 1, (0, 4), "wasserstein", first_stride=500) == 2


@pytest.mark.parametrize("loss", ["absolute", "abs(z - theta)"])
@pytest.mark.parametrize("seed", range(6))
def test_the_middle_of_a_tie_need_not_be_a_first_candidate(loss, seed):
    points = np.random.default_rng(seed).uniform(-2, 2, 10)
    below, above = np.sort(points)[4:6]
    found = wv.minimax_theta(loss, points, 0, 1, SUPPORT)
    assert found == pytest.approx((below + above) / 2, abs=0.02 * (above - below) + 1e-3)
