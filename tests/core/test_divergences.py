"""The divergence balls against CVXPY, closed forms and their own certificates."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.special import rel_entr

import wdro_viz as wv
from wdro_viz.core.ambiguity import BALLS
from wdro_viz.core.divergences import DivergenceBall
from wdro_viz.core.draws import Draws
from wdro_viz.core.line.shifts import ScoredClass
from wdro_viz.core.types import ignore_progress

both = pytest.mark.parametrize("ball", ["kl", "chi2"])
DIVERGENCES = {
    "kl": lambda q, w: cp.sum(cp.rel_entr(q, w)),
    "chi2": lambda q, w: cp.sum_squares((q - w) / np.sqrt(w)),
    "cubic": lambda q, w: w @ (cp.power(q / w, 3) - 1) / 6,
}


def by_cvxpy(ball, losses, weights, radius):
    losses, weights = losses[weights > 0], weights[weights > 0]
    q = cp.Variable(losses.size, nonneg=True)
    inside = [cp.sum(q) == 1, DIVERGENCES[ball](q, weights) <= radius]
    return cp.Problem(cp.Maximize(losses @ q), inside).solve(cp.CLARABEL)


def solve(ball, points, radius, weights=None, loss="z"):
    return wv.worst_case(loss, points, radius, support=(-3, 3), weights=weights, ambiguity=ball)


def random_sample(seed):
    """With ties and zero weights."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(-3, 3, rng.integers(2, 40)).round(seed % 3)
    weights = rng.uniform(0.05, 1, points.size) * (rng.random(points.size) < 0.8)
    weights[0] = 1
    return points, weights / weights.sum(), 10 ** rng.uniform(-2.5, 1.5)


def check_certificate(found, weights, tolerance=1e-9):
    """A law in the ball whose risk meets a dual ceiling is the worst one."""
    q, held = found.masses, weights > 0
    spent = (
        rel_entr(q, weights).sum()
        if found.problem.ball.ambiguity == "kl"
        else ((q - weights)[held] ** 2 / weights[held]).sum()
    )
    assert q.min() >= 0 and q.sum() == pytest.approx(1) and not q[~held].any()
    assert spent <= found.radius * (1 + 1e-9) + 1e-14
    assert np.array_equal(found.sources, found.targets)
    assert q @ found.hypothesis(found.targets) == pytest.approx(found.risk, abs=tolerance)
    assert weights @ found.psi(found.sources) == pytest.approx(found.risk, abs=tolerance)
    assert 0 <= found.gap <= tolerance


@both
@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_cvxpy(ball, seed):
    points, weights, radius = random_sample(seed)
    found = solve(ball, points, radius, weights, ["z", "band", "welsch", "squared"][seed % 4])
    assert found.risk == pytest.approx(by_cvxpy(ball, found.hypothesis(points), weights, radius), abs=1e-6)
    assert np.array_equal(found.sources, points)
    check_certificate(found, weights)
    for multiplier in (0, 0.01, 1, 100):
        assert weights @ found.psi(points, multiplier) >= found.risk - 1e-10


@both
@pytest.mark.parametrize("seed", range(60))
def test_extreme_weights_and_radii(ball, seed):
    rng = np.random.default_rng(seed)
    points = 3 - 10 ** rng.uniform(-12 if seed % 2 else -1, 0.7, 12)
    weights = 10 ** rng.uniform(-[3, 30, 100][seed % 3], 0, 12)
    weights /= weights.sum()
    radius = 10 ** rng.uniform(-40 if seed % 5 == 0 else -6, 3)
    check_certificate(solve(ball, points, radius, weights), weights, 1e-7)


def test_chi2_is_mean_plus_deviation_while_no_weight_vanishes():
    points = np.array([-1.0, 0, 2])
    found = solve("chi2", points, 0.09)
    assert found.risk == pytest.approx(points.mean() + 0.3 * points.std(), abs=1e-12)
    assert found.multiplier == pytest.approx(points.std() / 0.6)


def test_kl_of_a_coin():
    found = solve("kl", [0, 1], 0.8 * np.log(1.6) + 0.2 * np.log(0.4))
    assert found.masses == pytest.approx([0.2, 0.8], abs=1e-12)
    assert found.multiplier == pytest.approx(1 / np.log(4))


@both
def test_radius_zero_saturation_and_constant_losses(ball):
    weights = np.array([0.5, 0.2, 0.3, 0.0])
    plain, full = (solve(ball, [0, 2, 2, 3], radius, weights) for radius in (0, 1e12))
    assert (plain.risk, plain.multiplier) == (pytest.approx(1), np.inf)
    assert (full.risk, full.multiplier) == (2, 0)
    assert full.masses == pytest.approx([0, 0.4, 0.6, 0])
    flat = solve(ball, [0, 2, 2, 3], 0.5, weights, "7")
    assert flat.risk == 7 and flat.masses == pytest.approx(weights)
    for found in (plain, full, flat):
        check_certificate(found, weights)


@both
@pytest.mark.parametrize(("scale", "offset"), [(1e-100, 0), (1e-9, 0), (1e12, 0), (1e60, 0), (1, 1e6)])
def test_units_of_the_loss_do_not_matter(ball, scale, offset):
    points, weights, _ = random_sample(4)
    usual = solve(ball, points, 0.4, weights)
    found = solve(ball, points, 0.4, weights, lambda z: scale * z + offset)
    assert (found.risk - offset) / scale == pytest.approx(usual.risk, abs=1e-8)
    assert found.multiplier / scale == pytest.approx(usual.multiplier)


@both
@pytest.mark.parametrize("radius", [1e-4, 1, 10])
def test_a_hundred_thousand_points(ball, radius):
    points = np.random.default_rng(0).uniform(-3, 3, 100_000)
    check_certificate(solve(ball, points, radius, loss="squared"), np.full(points.size, 1e-5))


@both
def test_many_weightings_are_bracketed_and_settle(ball):
    points = np.linspace(-2, 2.5, 30)
    weights = np.random.default_rng(1).multinomial(12, np.full(30, 1 / 30), 40) / 12
    exact = np.array([solve(ball, points, 0.9, row, "welsch").risk for row in weights])
    scored = ScoredClass.of([wv.hypothesis("welsch")], solve(ball, points, 0).scored.points, ignore_progress)
    bounds = BALLS[ball].bounds(scored, weights, 0.9, 1)
    while (is_open := bounds.upper > bounds.lower).any():
        assert (bounds.lower <= exact + 1e-12).all() and (exact <= bounds.upper + 1e-12).all()
        bounds.tighten(is_open, 128, ignore_progress)
    assert bounds.lower[0] == pytest.approx(exact, abs=1e-11)


@pytest.mark.parametrize("ball", ["kl", "chi2", "cubic"])
def test_a_further_set_is_one_definition_and_converges_by_the_same_code(ball, monkeypatch):
    cubic = DivergenceBall(
        "cubic", "Cubic", lambda t: (t - 1) ** 2 * (t + 2) / 6, lambda s: np.sqrt(np.maximum(1 + 2 * s, 0))
    )
    monkeypatch.setitem(BALLS, "cubic", cubic)
    atoms, weights = np.array([-1.0, 0, 0.5, 2]), np.array([0.4, 0.3, 0.2, 0.1])
    family = [wv.hypothesis("absolute", theta) for theta in (-0.5, 0, 0.3, 0.6)]
    exact = np.array([by_cvxpy(ball, f(atoms), weights, 0.3) for f in family])
    assert solve(ball, atoms, 0.3, weights, family[0]).risk == pytest.approx(exact[0], abs=1e-6)

    run = wv.convergence(family, (atoms, weights), 0.3, 1, (-3, 3), [15], 6, seed=2, ambiguity=ball)
    samples = Draws(2).counts(np.full(6, 15), weights) / 15
    risks = np.array([[by_cvxpy(ball, f(atoms), sample, 0.3) for f in family] for sample in samples])
    assert run.risks == pytest.approx(exact, abs=1e-6)
    assert run.deviation[0] == pytest.approx(np.abs(risks - exact).max(axis=1), abs=1e-6)
    assert risks[np.arange(6), run.chosen[0]] == pytest.approx(risks.min(axis=1), abs=1e-6)
