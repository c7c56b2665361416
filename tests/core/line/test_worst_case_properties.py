"""The engine against independent solvers, on every catalogue loss and on random black boxes."""

import math

import numpy as np
import pytest

import wdro_viz as wv
from tests.oracles.line import transport_lp

SUPPORT = (-3, 3)


def random_loss(rng):
    """Waves, kinks and jumps, and the places that a brute-force grid must include."""
    jumps, kinks = rng.uniform(-3, 3, (2, 3))
    heights, slopes = rng.normal(size=(2, 3)) * (rng.random((2, 3)) < 0.6)
    wave, frequency, bowl = rng.normal() * (rng.random() < 0.7), rng.uniform(0.5, 8), rng.normal() / 5

    def loss(z):
        steps = (z[..., None] >= jumps) @ heights + np.abs(z[..., None] - kinks) @ slopes
        return steps + wave * np.sin(frequency * z) + bowl * z**2

    return loss, np.concatenate([jumps, np.nextafter(jumps, -9), kinks])


def check_certificate(loss, special, points, weights, radius, order):
    """A feasible law and a brute-force dual ceiling that meet prove the answer, whatever the method."""
    found = wv.worst_case(loss, points, radius, order, SUPPORT, weights)
    reach = np.concatenate([points - radius, points + radius]).clip(*SUPPORT)
    grid = np.concatenate([np.linspace(*SUPPORT, 60_001), special, points, reach, found.targets])
    values, distances = loss(grid), np.abs(points[:, None] - grid)
    tolerance = 3e-7 * np.ptp(values) + 1e-12
    travelled = np.abs(found.targets - found.sources)

    assert np.bincount(found.indices, found.masses) == pytest.approx(weights)
    assert found.masses.size <= points.size + 1
    assert found.masses @ loss(found.targets) == pytest.approx(found.risk, abs=1e-12)
    if order == math.inf:
        assert travelled.max() <= radius + 1e-13
        ceiling = np.where(distances <= radius + 1e-13, values, -np.inf).max(axis=1)
    else:
        assert found.masses @ (travelled / radius) ** order <= 1 + 1e-8
        ceiling = (values - found.multiplier * (distances**order - radius**order)).max(axis=1)
    assert weights @ ceiling == pytest.approx(found.risk, abs=tolerance)
    assert found.psi(points) == pytest.approx(ceiling, abs=tolerance)
    assert found.gap <= tolerance


@pytest.mark.parametrize("seed", range(120))
def test_random_black_boxes(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform(*SUPPORT, rng.choice([1, 2, 5, 20]))
    order = [1, 2, 1.05, 1.5, 4, math.inf][seed % 6]
    weights, radius = rng.dirichlet(np.ones(points.size)), 10 ** rng.uniform(-4, 0.5)
    check_certificate(*random_loss(rng), points, weights, radius, order)


@pytest.mark.parametrize(
    ("loss", "order", "radius"),
    [
        (lambda z: -((z + 1) ** 2) + 9.0 * (z >= 0), 1, 0.003),  # a concave first cell, and a far jump
        (lambda z: np.sin(5 * z) + z, 20, 0.3),  # a peak in reach, and a higher one far out of reach
        (
            lambda z: np.cosh(3 * (z + 2.301)) / (1 + (z + 2.3) ** 4) ** 4,
            20,
            0.004,
        ),  # a point near a bowl's bottom
        (lambda z: np.sin(5 * z), 1.001, 0.0005),
    ],
)
def test_awkward_shapes(loss, order, radius):
    check_certificate(loss, [0.0], np.array([-2.3]), np.ones(1), radius, order)


@pytest.mark.parametrize("seed", range(20))
def test_points_at_the_bottom_of_a_bowl(seed):
    rng = np.random.default_rng(seed)
    bottom, steepness = rng.uniform(-2, 2), rng.uniform(3, 8)
    points, radius = bottom + 2e-4 * rng.normal(size=3), 10 ** rng.uniform(-3.5, -2)
    check_certificate(
        lambda z: -np.cos(steepness * (z - bottom)), [bottom], points, np.full(3, 1 / 3), radius, 20
    )


@pytest.mark.parametrize("key", wv.CATALOGUE)
@pytest.mark.parametrize("order", [1, 1.5, 2, 3, math.inf])
def test_catalogue(key, order):
    entry, rng = wv.CATALOGUE[key], np.random.default_rng(1)
    points, weights = rng.uniform(*SUPPORT, 8), np.full(8, 1 / 8)
    for radius in (0.01, 0.6):
        check_certificate(entry.function, entry.breakpoints, points, weights, radius, order)
        by_name, blind = (
            wv.worst_case(f, points, radius, order, SUPPORT).risk for f in (key, entry.function)
        )
        assert by_name == pytest.approx(blind, abs=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_against_the_transport_lp(seed):
    rng = np.random.default_rng(seed)
    knots = np.concatenate([SUPPORT, rng.uniform(*SUPPORT, 12)])
    knots.sort()
    heights, points = rng.random(knots.size), rng.uniform(*SUPPORT, 15)
    weights, radius, order = rng.dirichlet(np.ones(15)), rng.uniform(0.02, 1), 1 + seed % 2

    def loss(z):
        # The LP is exact on the knots: for straight pieces at p = 1, and for upper steps at any p.
        if order == 1:
            return np.interp(z, knots, heights)
        pieces = (np.searchsorted(knots[1:-1], z, side=side) for side in ("left", "right"))
        return np.maximum(*(heights[piece] for piece in pieces))

    targets = np.concatenate([knots, points])
    expected = transport_lp(loss(targets), np.abs(points[:, None] - targets) ** order, weights, radius**order)
    assert wv.worst_case(loss, points, radius, order, SUPPORT, weights).risk == pytest.approx(
        expected, abs=1e-7
    )


@pytest.mark.parametrize("key", wv.CATALOGUE)
def test_risk_rises_with_radius_falls_with_order_and_stays_under_the_lipschitz_line(key):
    points, radii = np.random.default_rng(2).uniform(*SUPPORT, 25), np.linspace(0, 2, 9)
    found = [[wv.worst_case(key, points, r, p, SUPPORT) for r in radii] for p in (1, 1.5, 2, math.inf)]
    risks = np.array([[solution.risk for solution in row] for row in found])
    assert np.diff(risks, axis=1).min() >= -1e-8
    assert np.diff(risks, axis=0).max() <= 1e-8
    assert np.diff(risks[0], 2).max() <= 1e-8
    lipschitz = found[0][0].scored.lipschitz
    assert (lipschitz is None) == (key in ("zero-one", "band"))
    if lipschitz is not None:
        assert (risks <= risks[0, 0] + lipschitz * radii + 1e-8).all()


def test_many_peaks_and_many_points_agree_with_one_point_at_a_time():
    points = np.random.default_rng(3).uniform(*SUPPORT, 5000)
    found = wv.worst_case("sin(80*z) + z/3", points, 1.0, 2, SUPPORT)
    one_by_one = [found.psi(point) for point in points[:40]]
    assert found.psi(points)[:40] == pytest.approx(one_by_one, abs=1e-9)
