"""Each constant is an upper bound, close to a value worked out by hand; each assumption is judged rightly."""

import itertools
import math

import numpy as np
import pytest

import wdro_viz as wv
from wdro_viz.core.guarantees.entropy import sup_distances

g = wv.guarantees
SUPPORT = (-3, 3)


def known_for(loss, order=1, count=13, support=SUPPORT):
    labelled = loss in wv.CATALOGUE and wv.CATALOGUE[loss].kind == "margin"
    family = g.loss_class(loss, support, count, labelled)
    return family, g.constants(family, order)


@pytest.mark.parametrize(
    ("loss", "height", "slope"),
    [
        ("zero-one", 1, None),
        ("band", 1, None),
        ("ramp", 1, 1),
        ("hinge", 7, 1),
        ("logistic", math.log(1 + math.exp(6)), 1 / (1 + math.exp(-6))),
        ("absolute", 6, 1),
        ("squared", 36, 12),
        ("huber", 5.5, 1),
        ("pinball", 4.8, 0.8),
        ("welsch", 1 - math.exp(-36), math.sqrt(2 / math.e)),
        ("1 + sin(5*(z - theta))", 2, 5),
        ("min(1, (z - theta)^2)", 1, 2),
        ("1 + tanh(10000*z)", 2, 10000),
        ("sqrt(abs(z - theta))", math.sqrt(6), None),
        ("abs(z - theta)^0.95", 6**0.95, None),
    ],
)
def test_height_and_slope_are_close_upper_bounds(loss, height, slope):
    _, known = known_for(loss)
    assert known.diameter == 6
    assert height <= known.height <= height * (1 + 1e-6)
    assert known.lipschitz is None if slope is None else slope <= known.lipschitz <= slope * 1.002


def test_a_smooth_loss_stays_lipschitz_on_a_wide_support():
    assert 1 <= known_for("logistic", support=(-1000, 3000))[1].lipschitz <= 1.002


@pytest.mark.parametrize(
    ("loss", "order", "constant"),
    [
        ("zero-one", 1, 1 / 3),
        ("zero-one", 2, 1 / 9),
        ("band", 1, 1 / 1.5),  # θ = −2.5 and z₀ = −3
        ("absolute", 1, 1),
        ("squared", 2, 1),
        ("squared", 1, 3),
        ("huber", 2, 1 / 2),
        ("welsch", 2, 1),
        ("pinball", 1, 0.2),
        ("hinge", 1, 4 / 6),
    ],
)
def test_growth_constant(loss, order, constant):
    found = known_for(loss, order)[1].growth.constant
    assert constant <= found * (1 + 1e-12)
    assert found <= constant * 1.003


@pytest.mark.parametrize("order", [1, 1.5, 2, 4])
@pytest.mark.parametrize("loss", [*wv.CATALOGUE, "min(1, (z - theta)^2)", "max(0, sin(3*z) + theta)", "z^4"])
def test_the_witness_of_a4_holds_everywhere(loss, order):
    family, known = known_for(loss, order)
    limits = {"logistic": 0, "absolute": 1, "pinball": 1, "squared": 2, "huber": 2, "welsch": 2}
    limits |= dict.fromkeys(["zero-one", "ramp", "hinge", "band", "max(0, sin(3*z) + theta)", "z^4"], 4)
    if (limit := (limits | {"min(1, (z - theta)^2)": 2}).get(loss)) is not None:
        assert (known.growth is not None) == (order <= limit)
    if known.growth:
        f, near = wv.hypothesis(loss, known.growth.theta), np.geomspace(1e-6, 1, 999)
        for label, zero in zip(family.labels, known.growth.zeros, strict=True):
            z = np.concatenate([np.linspace(*SUPPORT, 100_003), zero + near, zero - near, [zero]]).clip(
                *SUPPORT
            )
            assert (f(z, label) <= known.growth.constant * np.abs(z - zero) ** order).all()


@pytest.mark.parametrize(
    ("loss", "order", "support", "has_zero"),
    [
        ("logistic", 1, (-1000, 3000), False),  # its floats underflow to 0
        ("hinge", 1, (0, 1), False),  # no θ leaves room for a margin of 1 on both sides
        ("z^2 + 1e-12", 1, SUPPORT, False),
        ("absolute", 1.001, SUPPORT, True),
        ("squared", 2.01, SUPPORT, True),
        ("sqrt(abs(z))", 1, SUPPORT, True),
    ],
)
def test_a4_fails(loss, order, support, has_zero):
    _, known = known_for(loss, order, support=support)
    assert (known.failing("A4"), known.has_zero) == (("A4",), has_zero)


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("z >= 0.8", True),
        ("z > 0.8", False),
        ("abs(z - theta) >= 1", True),
        ("abs(z - theta) > 1", False),
        ("1 - (abs(z - theta) < 1)", True),
        ("1 - (z <= 0)", False),
        ("z^2 + 3*(z ≥ theta)", True),
        ("(z >= 0) and (z <= 1)", True),
        ("not (0 <= z <= 1)", False),
        ("where(z < 0, 0, 2 + sin(z))", True),
        ("where(z < 0, 2, 1)", False),
        ("where(abs(z) < 1, z^2, 1)", True),
        ("3 + floor(z)", True),
        ("3 + ceil(z)", False),
        ("3 - floor(z)", False),
        ("4 + (z >= 1) / -2", False),
        ("z != 0", False),
        ("1 + sign(z)", None),
        ("(z >= 0) + (z > 1)", None),
        ("9 + theta*(z >= 0)", None),
    ],
)
def test_upper_semicontinuity(formula, verdict):
    _, known = known_for(formula)
    assert known.semicontinuous is verdict
    assert known.failing("A2") == (() if verdict else ("A2",))


def test_a_negative_loss_fails_a2_and_m_is_its_range():
    _, known = known_for("z - theta")
    assert known.failing("A2") == ("A2",)
    assert (known.lowest, known.height) == pytest.approx((-6, 12), rel=1e-6)


def test_entropy_of_thresholds_is_root_log_k():
    assert known_for("zero-one", count=41)[1].entropy == pytest.approx(math.sqrt(math.log(41)), rel=1e-6)
    assert known_for("z^2")[1].entropy == 0


@pytest.mark.parametrize("loss", [*wv.CATALOGUE, "1 + sin(4*z*theta)"])
def test_entropy_is_above_the_one_from_optimal_covers(loss):
    family, known = known_for(loss, count=8)
    z = np.linspace(*SUPPORT, 20_001)
    values = np.array([np.concatenate([f(z, label) for label in family.labels]) for f in family.members])
    distances = np.abs(values[:, None] - values).max(axis=2)
    assert (sup_distances(family) >= distances).all()
    radii = [
        min(distances[list(centres)].min(axis=0).max() for centres in itertools.combinations(range(8), k))
        for k in range(1, 9)
    ]
    exact = sum((radii[k - 2] - radii[k - 1]) * math.sqrt(math.log(k)) for k in range(2, 9))
    assert exact <= known.entropy <= 1.4 * exact


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: g.loss_class(np.abs, SUPPORT), "catalogue name or a formula"),
        (lambda: g.loss_class("hnige", SUPPORT), "The catalogue has"),
        (lambda: g.loss_class("hinge", (1, 1)), "low < high"),
        (lambda: g.loss_class("hinge", SUPPORT, 10**6), "count must be"),
        (lambda: g.constants(known_for("band")[0], 0.5), "p ≥ 1"),
        (lambda: g.theorem_2(known_for("band")[1], 0.1, delta=1), "between 0 and 1"),
        (lambda: g.finite_class_bound(known_for("band")[1]).at(0), "at least 1"),
        (lambda: g.minimisers(known_for("band")[0], ([0], None), [0.1], math.inf), "finite order"),
        (lambda: g.minimisers(known_for("band")[0], ([0], None, [-1]), [0.1]), "labelled=True"),
        (lambda: g.rademacher(*known_for("band"), ([0], None), [0], [10]), "no finite cap"),
        (lambda: g.theorem_1(*known_for("z"), 0, ([0], None), 1, [0.1]), "needs A2"),
        (lambda: g.two_hypotheses(height=1), "above 1"),
        (lambda: g.two_hypotheses(sizes=[10**6]), "A size"),
    ],
)
def test_bad_input_is_explained(call, words):
    with pytest.raises(ValueError, match=words):
        call()
