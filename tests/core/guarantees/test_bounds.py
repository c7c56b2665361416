"""Each term against a value worked out by hand, and each bound against what it is meant to cover."""

import itertools
import math

import numpy as np
import pytest

import wdro_viz as wv

g = wv.guarantees
SUPPORT = (-3, 3)


def problem(loss, order=1, count=9):
    labelled = loss in wv.CATALOGUE and wv.CATALOGUE[loss].kind == "margin"
    family = g.loss_class(loss, SUPPORT, count, labelled)
    return family, g.constants(family, order), wv.population("two-humped", SUPPORT, labelled)


def risk(f, law, radius, order):
    return wv.worst_case(f, law[0], radius, order, SUPPORT, law[1], labels=law[2]).risk


def test_terms_for_thresholds():
    known = g.constants(g.loss_class("zero-one", (-1, 1), 41, labelled=True))
    # M = 1, D = 2, C₀ = 1 and ℭ = √log 41 = 1.92706, at ϱ = 0.1 and δ = 0.05.
    third, b2 = g.theorem_3(known, 0.1), g.finite_class_bound(known)
    assert third.terms == pytest.approx(
        {"complexity": 92.499, "multiplier": 2016, "confidence": 4.0743}, rel=1e-4
    )
    assert b2.terms == pytest.approx({"complexity": 2.50663, "confidence": 3.66315}, rel=1e-4)
    assert third.at(100) == pytest.approx(211.257, rel=1e-4)
    assert b2.beats_trivial_at == 39
    assert g.theorem_2(known, 0.1).at(100) is None


def test_terms_for_the_squared_loss_at_order_two():
    known = g.constants(g.loss_class("squared", (0, 1), 2), order=2)
    # z² and (z − 1)² are 1 apart, so ℭ = √log 2. M = D = C₀ = 1 and L = 2; ϱ = 1/2 and δ = 0.1.
    shared = {"complexity": 39.963, "confidence": 3.6716}
    assert g.theorem_2(known, 0.5, 0.1).terms == pytest.approx(shared | {"multiplier": 192}, rel=3e-3)
    assert g.theorem_3(known, 0.5, 0.1).terms == pytest.approx(shared | {"multiplier": 480}, rel=3e-3)
    assert vars(g.multiplier_caps(known, 0.5)) == pytest.approx(
        {"lemma_1": 4, "lemma_2": 10, "elementary": 4}, rel=3e-3
    )


def test_theorem_2_is_free_of_the_radius_at_order_one_and_beats_m_where_it_says():
    _, known, _ = problem("absolute")
    bound = g.theorem_2(known, 0.01)
    assert bound.terms == pytest.approx(g.theorem_2(known, 2).terms)
    assert bound.at(bound.beats_trivial_at) < known.height <= bound.at(bound.beats_trivial_at - 1)


@pytest.mark.parametrize(("radius", "order", "failing"), [(0, 1, "ϱ > 0"), (0.1, math.inf, "p < ∞")])
def test_only_b2_reaches_the_limits(radius, order, failing):
    _, known, _ = problem("ramp", order)
    assert g.theorem_2(known, radius).failing == g.theorem_3(known, radius).failing == (failing,)
    assert g.finite_class_bound(known).applies


@pytest.mark.parametrize(("radius", "order"), [(0, 1), (0.1, 1), (0.3, 2), (0.2, math.inf)])
@pytest.mark.parametrize("loss", [*wv.CATALOGUE, "sin(3*z) + theta*z"])
def test_bounds_cover_the_excess_and_twice_the_deviation(loss, radius, order):
    family, known, population = problem(loss, order)
    sizes, delta = [5, 100, 10**4, 10**9], 0.1
    excess, deviation = g.excess_quantiles(family, population, radius, order, sizes, delta, repeats=40)
    assert (excess <= 2 * deviation + 1e-7 * known.height).all()
    for bound in (
        g.theorem_2(known, radius, delta),
        g.theorem_3(known, radius, delta),
        g.finite_class_bound(known, delta),
    ):
        assert not bound.applies or (2 * deviation <= bound.at(sizes)).all()


def test_b2_is_within_a_small_factor_on_a_fair_coin():
    family = g.loss_class("z", (0, 1))
    _, deviation = g.excess_quantiles(family, ([0, 1], None), 0, 1, [10**4], 0.05, repeats=4000)
    assert deviation[0] == pytest.approx(1.96 * 0.5 / 100, rel=0.06)
    assert 2 * deviation[0] < g.finite_class_bound(g.constants(family)).at(10**4) < 6 * deviation[0]


@pytest.mark.parametrize("order", [1, 1.5, 2])
@pytest.mark.parametrize("loss", wv.CATALOGUE)
def test_the_minimiser_is_best_and_its_price_is_under_the_caps(loss, order):
    family, known, population = problem(loss, order)
    sample, radii = wv.sample(population, 15, seed=1), [0.004, 0.2, 2.5]
    for radius, best in zip(radii, g.minimisers(family, sample, radii, order), strict=True):
        assert best.risk == pytest.approx(
            min(risk(f, sample, radius, order) for f in family.members), abs=1e-7
        )
        assert best.multiplier <= g.multiplier_caps(known, radius).least


def test_envelopes_of_a_step():
    table = g.envelopes(g.loss_class("z >= 1", (0, 2)), ([0, 0.5, 1.5], None), [0, 2, 8], order=2)
    assert table[0] == pytest.approx(np.array([[1, 1, 1], [0, 0.5, 1], [0, 0, 1]]))


def test_rademacher_averages_against_every_sample_and_sign():
    family = g.loss_class("z >= theta", (0, 1), 3)
    known, atoms, masses, radius = (
        g.constants(family),
        np.array([0.2, 0.45, 0.9]),
        np.array([0.5, 0.3, 0.2]),
        0.25,
    )
    run = g.rademacher(family, known, (atoms, masses), [radius], [3], repeats=10_000)
    prices = np.linspace(0, run.caps[0], 200)[:, None, None]
    losses = 1.0 * (atoms >= family.thetas[:, None])
    envelopes = np.maximum(1 - prices * np.maximum(family.thetas[:, None] - atoms, 0), 0)
    for found, functions in (
        (run.losses, losses),
        (run.envelopes, envelopes),
        (run.psi, envelopes + prices * radius),
    ):
        exact = sum(
            masses[list(drawn)].prod() / 8 * (functions[..., list(drawn)] @ signs).max() / 3
            for drawn in itertools.product(range(3), repeat=3)
            for signs in itertools.product([-1, 1], repeat=3)
        )
        assert found.item() == pytest.approx(exact, rel=0.03)


def test_theorem_1_against_its_formula_for_a_step():
    family = g.loss_class("z >= 0.8", (0, 1))
    points, n, radii = np.array([0.1, 0.3, 0.5, 0.7]), 400, np.array([0, 0.001, 0.05])
    found = g.theorem_1(family, g.constants(family), 0, (points, None), n, radii, delta=0.05)
    prices = np.linspace(0, 50, 50_001)[:, None]
    envelope = np.maximum(1 - prices * (0.8 - points), 0).mean(axis=1, keepdims=True)
    classical = 1.35810 / 20  # one hypothesis has no entropy, and the plain risk is 0
    exact = ((prices + 1) * radii + envelope + np.sqrt(np.log(prices + 1) / n)).min(axis=0) + classical
    assert found.classical == pytest.approx(classical, rel=1e-5)
    assert (exact - 1e-6 <= found.bounds).all()
    assert found.bounds == pytest.approx(exact, rel=0.01)
    assert found.extra[0] == pytest.approx(math.sqrt(math.log(11) / n), rel=0.02)  # at λ = 1/0.1


@pytest.mark.parametrize(("loss", "order"), [("zero-one", 1), ("squared", 2), ("z >= 1", 1), ("z^2", 2)])
def test_theorem_1_covers_the_true_risk_of_every_hypothesis(loss, order):
    family, known, population = problem(loss, order, count=3)
    radii, n, delta = [0, 0.01, 0.3], 500, 0.1
    truths = [[risk(f, population, radius, order) for radius in radii] for f in family.members]
    misses = 0
    for seed in range(20):
        sample = wv.sample(population, n, seed)
        found = [g.theorem_1(family, known, theta, sample, n, radii, delta) for theta in family.thetas]
        misses += (np.array([each.bounds for each in found]) < truths).any()
        assert all(each.classical <= each.bounds[0] <= each.bounds[1] <= each.bounds[2] for each in found)
    assert misses <= 20 * delta
