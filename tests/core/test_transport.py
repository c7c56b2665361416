"""`wv.wasserstein` against POT, brute force and closed forms."""

import itertools
import math
import pickle
import subprocess
import sys

import numpy as np
import ot
import pytest
from pytest import approx

import wdro_viz as wv


def random_pair(seed, shape):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(1, 40, 2)
    a, b = rng.normal(size=(n, *shape)).round(seed % 3), rng.exponential(size=(m, *shape)).round(seed % 3)
    weights = [rng.integers(0, 4, size) + np.eye(1, size)[0] for size in (n, m)]
    return a, b, *(each / each.sum() for each in weights)


@pytest.mark.parametrize("shape", [(), (1,), (2,), (5,)])
@pytest.mark.parametrize("order", [1, 1.5, 2, 4])
@pytest.mark.parametrize("seed", range(6))
def test_the_distance_is_pots_and_the_plan_attains_it(seed, order, shape):
    a, b, u, v = random_pair(seed, shape)
    found = wv.wasserstein(a, b, order, u, v)
    lengths = np.linalg.norm(a.reshape(len(a), 1, -1) - b.reshape(1, len(b), -1), axis=2)
    assert found.distance == approx(ot.emd2(u, v, lengths**order) ** (1 / order), rel=1e-9)
    assert found.masses @ lengths[found.source_rows, found.target_rows] ** order == approx(
        found.distance**order
    )
    assert np.bincount(found.source_rows, found.masses, len(a)) == approx(u, abs=1e-12)
    assert np.bincount(found.target_rows, found.masses, len(b)) == approx(v, abs=1e-12)
    assert (found.sources == a[found.source_rows]).all() and (found.targets == b[found.target_rows]).all()


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("order", [1, 8, 20, 300, math.inf])
@pytest.mark.parametrize("seed", range(8))
def test_high_orders_and_far_clusters_agree_with_every_assignment(seed, order, columns):
    a, b = np.random.default_rng(seed).normal(size=(2, 6, columns))
    a[0], b[0] = a[0] + 1e6 * (seed % 2), b[0] + 1e6 * (seed % 2)
    moves = np.linalg.norm(a - b[list(itertools.permutations(range(6)))], axis=2)
    longest = moves.max(axis=1)
    each = longest * ((moves / longest[:, None]) ** order).mean(axis=1) ** (1 / order)
    assert wv.wasserstein(a, b, order).distance == approx(each.min(), rel=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_on_the_line_no_moves_cross_and_w1_is_the_area_between_distribution_functions(seed):
    a, b, u, v = random_pair(seed, ())
    found, z = wv.wasserstein(a, b, 1, u, v), np.union1d(a, b)
    assert (np.diff(found.sources) >= 0).all() and (np.diff(found.targets) >= 0).all()
    assert found.distance == approx(np.abs((a <= z[:-1, None]) @ u - (b <= z[:-1, None]) @ v) @ np.diff(z))
    assert (np.diff(wv.shift.couple(a, b).targets[:, 0]) >= 0).all()


@pytest.mark.parametrize("columns", [1, 2])
def test_rounding_in_the_weights_sends_no_sliver_across_a_gap(columns):
    a, b = (np.outer(points, np.eye(1, columns)) for points in ([0, 0, 100], [0, 100]))
    assert wv.wasserstein(a, b, math.inf, [0.1, 0.2, 0.7], [0.3, 0.7]).distance == 0
    assert wv.wasserstein(a, b, math.inf, [0.1, 0.2, 0.7], [0.3 + 1e-9, 0.7]).distance == 100


def test_a_result_prints_pickles_and_plots():
    for found in (wv.wasserstein([0, 1], [3, 6]), wv.wasserstein([[0, 0]], [[0, 4]], 2)):
        assert repr(pickle.loads(pickle.dumps(found))).startswith("Coupling(distance=4,")
        assert "4" in found.plot().description and found.plot().figure().data


def test_the_line_needs_only_numpy():
    code = "import sys, wdro_viz as wv; wv.wasserstein([0, 1], [2], 3); print({'ot', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([], [1]), "a is empty"),
        (([1], [np.nan]), "b contains NaN"),
        (([[0, 1]], [[0, 1, 2]]), "2 features and the target has 3"),
        (([0], [1], 0.5), "p ≥ 1"),
        (([0, 1], [1], 1, [1]), "1 weights_a for 2 points"),
        (([0], [1, 2], 1, None, [1, -1]), "weights_b cannot be negative"),
        ((np.zeros((6000, 2)), np.zeros((6000, 2))), "limit is 25,000,000 pairs"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        wv.wasserstein(*arguments)


@pytest.mark.parametrize("order", [1, 2, 8, 20, math.inf])
def test_weights_that_nearly_agree_or_nearly_vanish(order):
    z, weights = np.linspace(-10, 10, 201), np.random.default_rng(1).random(201)
    bell, in_plane = np.exp(-(z**2) / 2), np.column_stack([z, 0 * z])
    assert wv.wasserstein(z, z, order, bell, bell / bell.sum()).distance == 0
    for other in (weights.round(4), weights.astype(np.float32), weights * np.exp(z / 1000)):
        on_line = wv.wasserstein(z, z, order, weights, other).distance
        assert wv.wasserstein(in_plane, in_plane, order, weights, other).distance == approx(on_line, rel=1e-5)
    for far in (100, -100, [100, 0]):
        found = wv.wasserstein([0 * np.array(far), far], [0 * np.array(far)], order, [1, 1e-12])
        assert found.distance == approx(100 * 1e-12 ** (1 / order), rel=1e-3)


@pytest.mark.parametrize("mass", [0, 1e-13])
def test_a_slight_mass_decides_the_longest_move_in_the_plane_as_on_the_line(mass):
    z = np.append(np.linspace(0, 1, 300), 100)
    in_plane, weights = np.column_stack([z, 0 * z]), np.full(301, 1 / 301)
    other = weights + np.append(np.zeros(299), [-mass, mass])
    expected = 99 if mass else 0
    assert wv.wasserstein(z, z, math.inf, weights, other).distance == expected
    assert wv.wasserstein(in_plane, in_plane, math.inf, weights, other).distance == expected
