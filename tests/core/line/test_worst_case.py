"""The engine against closed forms and inputs with known answers."""

import math
import tracemalloc

import numpy as np
import pytest

import wdro_viz as wv

FOUR = [0.1, 0.3, 0.5, 0.7]
THREE = [-1, 0, 2]
ORDERS = [1, 1.5, 2, 3, math.inf]
STEPS = ["z >= 0.8", "z > 0.8", lambda z: z >= 0.8, lambda z: (z > 0.8).astype(np.float32)]


@pytest.mark.parametrize("loss", STEPS)
@pytest.mark.parametrize(("radius", "risk"), [(0.025, 1 / 4), (0.05, 1 / 3), (0.1, 1 / 2), (0.4, 1)])
def test_four_points(loss, radius, risk):
    assert wv.worst_case(loss, FOUR, radius, support=(0, 1)).risk == pytest.approx(risk, abs=1e-12)


def test_a_third_of_one_point_moves():
    found = wv.worst_case("z >= 0.8", FOUR, 0.05, support=(0, 1))
    assert found.multiplier == pytest.approx(10 / 3)
    assert found.sources[found.moved].tolist() == [0.5, 0.7]
    assert found.targets[found.moved] == pytest.approx(0.8)
    assert found.masses[found.moved] == pytest.approx([1 / 12, 1 / 4])


@pytest.mark.parametrize("loss", ["z**2", "z^2", "z²", "squared", np.square])
def test_squared_loss(loss):
    found = wv.worst_case(loss, THREE, 0.5, order=2, support=(-5, 5))
    assert found.risk == pytest.approx((math.sqrt(5 / 3) + 0.5) ** 2, abs=1e-9)
    assert found.multiplier == pytest.approx(3.581989, abs=1e-6)
    assert found.targets == pytest.approx(np.multiply(THREE, 1 + 0.5 / math.sqrt(5 / 3)), abs=1e-6)
    z = np.linspace(-2, 2, 9)
    assert found.psi(z, multiplier=2.0) == pytest.approx(2 * z**2 + 2 * 0.25)


@pytest.mark.parametrize("order", [1, 1.5, 2, 7])
@pytest.mark.parametrize("radius", [1e-4, 0.3, 0.99, 1.5])
def test_mass_splits(order, radius):
    found = wv.worst_case("z >= 1", [0], radius, order, (0, 2))
    assert found.risk == pytest.approx(min(1, radius**order), abs=1e-11)


@pytest.mark.parametrize("order", [1, 1.01, 1.5, 2, 3, 50, 1000])
@pytest.mark.parametrize("radius", [1e-7, 0.5])
def test_linear_loss(order, radius):
    found = wv.worst_case("2*z", THREE, radius, order, (-5, 5))
    assert found.risk == pytest.approx(2 / 3 + 2 * radius, abs=1e-9)
    if order <= 3:
        assert found.multiplier == pytest.approx(2 / (order * radius ** (order - 1)), rel=1e-4)


@pytest.mark.parametrize(
    ("loss", "points", "radius", "order", "support", "risk"),
    [
        ("max(1 - 2*z, 0)", THREE, 0.5, 1, (-9, 9), 7 / 3),
        ("max(1 - 2*z, 0)", THREE, 0.5, 2, (-9, 9), 4 / 3 + math.sqrt(2 / 3)),
        ("absolute", THREE, 0.5, 1.7, (-9, 9), 1.5),
        ("z^2", [0], 0.5, 1, (-4, 4), 2.0),
        ("max(z - 1, 0)", [0], 0.5, 1, (-4, 4), 0.5 * (1 - 1 / 4)),
        ("z >= 0", [0, -0.1, -0.3, -0.6], 0.05, 1, (-1, 1), 7 / 12),
        ("z >= 0", [0, -0.1, -0.3, -0.6], 0.2, 2, (-1, 1), 19 / 24),
        ("z >= 0.8", FOUR, 0.1, math.inf, (0, 1), 1 / 4),
        ("z > 0.8", FOUR, 0.1, math.inf, (0, 1), 0),
        ("z > 0.8", FOUR, 0.3, math.inf, (0, 1), 1 / 4),
        ("z == 0.5", [0.3], 0.1, 1, (0, 1), 0.5),
        ("abs(z - 0.31234) < 1e-9", [0.11234], 0.1, 1, (0, 1), 0.5),
        ("exp(-1e14*(z - 0.31234)^2)", [0.2], 0.2, 2, (0, 1), 1),
        (lambda z: abs(z - 0.31234) <= 1e-4, [0.11224], 0.1, 1, (0, 1), 0.5),
        (lambda z: z == 0.31234, [0.31234, 0.11234], 0.05, 1, (0, 1), 0.75),
        ("sqrt(abs(z))", [0], 0.25, 1, (-1, 1), 0.5),
        ("-sqrt(abs(z - 0.3))", [0.1], 0.5, 2, (-1, 1), 0),
        ("floor(500*z)", [0.0], 0.1, 1, (0, 1), 50),
    ],
)
def test_closed_forms(loss, points, radius, order, support, risk):
    assert wv.worst_case(loss, points, radius, order, support).risk == pytest.approx(risk, abs=1e-7)


@pytest.mark.parametrize(("order", "risk"), [(1, 0.7), (2, 0.606266)])
def test_step_under_a_uniform_law(order, risk):
    points = (np.arange(100_000) + 0.5) / 100_000
    assert wv.worst_case("z >= 0.5", points, 0.02, order, (0, 1)).risk == pytest.approx(risk, abs=1e-6)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("points", [[0.4], [0.2, 0.2, 0.2], [0.0, 1.0]])
def test_degenerate_inputs(order, points):
    def solve(loss, radius):
        found = wv.worst_case(loss, points, radius, order, (0, 1))
        assert found.psi(points).mean() == pytest.approx(found.risk, abs=1e-7)
        return found.risk

    assert solve("sin(5*z)", 0) == pytest.approx(np.sin(5 * np.array(points)).mean())
    assert solve("sin(5*z)", 1.5) == solve("sin(5*z)", 1e200) == pytest.approx(1)
    assert solve("sin(5*z)", 1e-200) == pytest.approx(solve("sin(5*z)", 0))
    assert solve("3", 0.1) == solve(lambda z: 3, 0.1) == 3


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("scale", "origin"), [(1e-8, 0), (1e8, 0), (1, 1e6)])
def test_units_do_not_matter(order, scale, origin):
    def risk(scale, origin):
        def loss(z):
            u = (z - origin) / scale
            return np.sin(7 * u) + (u >= 0.83)

        points = origin + scale * np.array(FOUR)
        return wv.worst_case(loss, points, 0.07 * scale, order, (origin, origin + scale)).risk

    assert risk(scale, origin) == pytest.approx(risk(1, 0), abs=1e-7)


def test_both_classes_share_one_budget():
    found = wv.worst_case(wv.hypothesis("zero-one", 0.5), [0.6, 0.2], 0.125, support=(0, 1), labels=[1, -1])
    assert found.risk == pytest.approx(0.75)
    assert found.source_labels.tolist() == [1, -1, -1]


def test_ties_are_broken_the_same_way_at_every_radius():
    points, finished = np.random.default_rng(0).uniform(-2, 0.5, 30), set()
    for radius in np.linspace(0.01, 2, 60):
        found = wv.worst_case("hinge", points, radius, support=(-3, 3))
        at_edge = set(found.indices[found.targets == -3])
        assert finished <= at_edge
        assert found.moved.sum() <= len(at_edge) + 1
        finished = at_edge
    assert len(finished) > 10


@pytest.mark.parametrize("loss", ["zero-one", "sin(300*z)"])
def test_many_points_fit_in_memory(loss):
    points = np.random.default_rng(0).uniform(-1, 1, 100_000)
    tracemalloc.start()
    found = wv.worst_case(loss, points, 0.003, 2, (-1, 1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert found.psi(points).mean() == pytest.approx(found.risk, abs=1e-7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"loss": "log(z)"}, "undefined at z = -1"),
        ({"loss": "1/z"}, "unbounded"),
        ({"loss": "1/(z - 0.123456)^2"}, "unbounded"),
        ({"loss": "tan(2*z)"}, "unbounded"),
        ({"loss": "log(abs(z^2 - 0.5))"}, "unbounded"),
        ({"loss": lambda z: 1 / (z - 0.1234567)}, "unbounded"),
        ({"loss": "sin(1e7*z)"}, "changes too fast"),
        ({"loss": "hnge"}, "The catalogue has"),
        ({"loss": math.sin}, "NumPy array"),
        ({"loss": 3}, "catalogue name"),
        ({"points": [2]}, "outside the support"),
        ({"points": [math.nan]}, "NaN"),
        ({"points": []}, "empty"),
        ({"points": [[0, 0], [0, 0]]}, "shape"),
        ({"radius": -1}, "negative"),
        ({"radius": math.nan}, "NaN"),
        ({"order": 0.5}, "p ≥ 1"),
        ({"support": (1, -1)}, "low < high"),
        ({"support": None}, "support is missing"),
        ({"weights": [1, 2]}, "one for each point"),
        ({"weights": [-1]}, "negative"),
        ({"labels": [0]}, "labels"),
        ({"ambiguity": "tv"}, "Unknown ambiguity"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        wv.worst_case(**{"loss": "z", "points": [0.5], "radius": 0.1, "support": (-1, 1)} | change)


def test_a_price_too_large_for_a_float_moves_nothing():
    found = wv.worst_case("z^2", [0.5], 1e12, 20, (-3, 3))
    curve = wv.dual_curve(found, [1e290])
    assert [*curve.envelope, *curve.spent] == pytest.approx([0.25, 0])
