"""A loss that can be read has no feature too narrow to find, on any support."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import wdro_viz as wv
from wdro_viz.core.formula.intervals import Interval
from wdro_viz.core.formula.operations import FUNCTIONS
from wdro_viz.core.formula.parsing import parse_formula

SUPPORTS = [(-10, 10), (-10, 5000), (-1e4, 1e4), (-3e6, 7e6)]
SPIKES = [
    "(z - 0.3)*(z - 0.30001) < 0",
    "abs(z^2 - 0.09) < 1e-7 and z > 0",
    "z == 0.3",
    "(z - 0.3)^2 <= 0",
    "z^2 - 0.6*z + 0.09 < 1e-10",
    "exp(-1e12*(z - 0.3)^2)",
    "2^(-1e12*(z - 0.3)^2)",
    "1/(1 + 1e12*(z - 0.3)^2)",
    "(tanh(1e8*(z - 0.3)) - tanh(1e8*(z - 0.30001)))/2",
    "(atan(1e11*(z - 0.3)) - atan(1e11*(z - 0.30001)))/pi",
    "max(0, 1 - 1e6*abs(z - 0.3))",
    "floor(exp(-(z - 0.3)^2) + 1e-12)",
    "0*max(z, abs(z)) + (abs(z - 0.3) < 1e-6)",
]


@pytest.mark.parametrize("support", SUPPORTS)
@pytest.mark.parametrize("formula", SPIKES)
def test_a_spike_of_height_one_at_0_3_is_found(formula, support):
    assert wv.worst_case(formula, [0], 0.15, 1, support).risk == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("support", SUPPORTS)
def test_the_faults_that_were_reported(support):
    assert wv.worst_case("welsch", [0], 0.5, 2, support).risk == pytest.approx(1 - math.exp(-0.25))
    assert wv.worst_case("(z-1)*(z-1.5) < 0", [0], 0.5, 1, support).risk == pytest.approx(0.5)
    assert wv.worst_case("abs(z^2-2) < 0.1", [0], 0.5, 1, support).risk == pytest.approx(0.5 / math.sqrt(1.9))


@pytest.mark.parametrize("key", wv.CATALOGUE)
def test_a_catalogue_loss_is_monotone_between_the_places_that_it_declares(key):
    loss = wv.CATALOGUE[key]
    stops = [-50, *sorted({*loss.breakpoints, *loss.turning_points}), 50]
    for start, stop in pairwise(stops):
        steps = np.diff(loss.function(np.linspace(start, stop, 2001)))
        assert (steps >= 0).all() or (steps <= 0).all()


@pytest.mark.parametrize("key", ["zero-one", "ramp", "band", "welsch"])
@pytest.mark.parametrize("order", [1, 1.5, 2, math.inf])
def test_far_ends_change_nothing_for_a_bounded_loss(key, order):
    f, points = wv.hypothesis(key, 0.37), [-0.2, 0.5, 1.9]
    near = wv.worst_case(f, points, 0.3, order, (-10, 10)).risk
    assert [wv.worst_case(f, points, 0.3, order, wide).risk for wide in SUPPORTS] == pytest.approx([near] * 4)


def combine(parts):
    forms = [
        f"({{}} {operator} {{}})"
        for operator in ["+", "-", "*", "/", "%", "^", "<", ">=", "==", "!=", "and", "or"]
    ]
    forms += [f"{name}({', '.join(['{}'] * (entry.arity or 2))})" for name, entry in FUNCTIONS.items()]
    return st.builds(str.format, st.sampled_from([*forms, "(-{})", "(not {})"]), parts, parts, parts)


@settings(max_examples=600, deadline=None, derandomize=True, database=None)
@given(
    st.recursive(st.sampled_from(["z", "z", "theta", "0", "2", "0.5", "(-3)"]), combine, max_leaves=6),
    st.integers(0, 99),
)
def test_intervals_hold_every_value(text, seed):
    rng, formula = np.random.default_rng(seed), parse_formula(text)
    lows = rng.normal(size=(2, 40)).round(1) * 3
    highs = lows + rng.choice([0, 1e-3, 0.5, 4], (2, 40))
    low, high = formula.enclose(*map(Interval, lows, highs))
    inside = np.concatenate([[lows, highs], rng.uniform(lows, highs, (30, 2, 40))])
    values = formula(inside[:, 0], inside[:, 1])
    values[~np.isfinite(values)] = np.nan
    slack = 1e-12 * np.abs(values)
    assert not ((values + slack < low) | (values - slack > high)).any()


@pytest.mark.parametrize(
    ("symbols", "words"),
    [("z > 0.3 & z < 0.6", "z > 0.3 and z < 0.6"), ("z < 0.1 | z > 0.8", "z < 0.1 or z > 0.8")],
)
def test_and_and_or_may_be_symbols(symbols, words):
    z = np.linspace(0, 1, 21)
    assert parse_formula(symbols)(z).tolist() == parse_formula(words)(z).tolist()
    assert set(parse_formula(symbols)(z)) == {0, 1}


@pytest.mark.parametrize(
    "loss", [lambda z: np.sum(z**2), np.max, np.linalg.norm, lambda z: z - z.mean(), np.cumsum, np.sort]
)
def test_a_function_of_the_whole_array_is_refused(loss):
    with pytest.raises(ValueError, match="not vectorised"):
        wv.worst_case(loss, [0.0], 0.1, support=(-1, 1))


def test_a_constant_function_is_a_loss():
    assert wv.worst_case(lambda z: 3, [0.0], 0.1, support=(-1, 1)).risk == 3


@pytest.mark.parametrize("law", [stats.t(3), stats.cauchy(), stats.norm(0.4, 0.5), stats.lognorm(2)])
def test_a_continuous_law_keeps_its_bulk_on_a_wide_support(law):
    inside = np.diff(law.cdf([-1, 1])) / np.diff(law.cdf([-1000, 1000]))
    run = wv.convergence(["band"], law, 0, 1, (-1000, 1000), sizes=[10], repeats=1)
    assert run.minimax_risk == pytest.approx(1 - inside.item(), abs=1.3e-3)


def test_a_float32_point_on_the_end_is_inside_the_support():
    assert wv.worst_case("z", np.float32([0.1, 0.3]), 0, 1, (0, 0.3)).risk == pytest.approx(0.2)
    with pytest.raises(ValueError, match=r"0\.3000001 lies outside"):
        wv.worst_case("z", [0.3000001], 0, 1, (0, 0.3))


@pytest.mark.parametrize("end", [1e2, 1e4, 1e7])
@pytest.mark.parametrize(
    ("loss", "order"),
    [
        *[("squared", order) for order in (2, 3, math.inf)],
        *[(loss, 2) for loss in ("huber", "logistic", "hinge", "pinball")],
        ("z^4", 4),
        ("-(z - 1)^4", 1),
        ("-(z^2 - 1)^2", 1),
        ("-(z^2 - 1)^2", 1.5),
        ("z^2 + 5*exp(-100*(z - 1)^2)", math.inf),
        ("z^2 + (z <= -0.5)", 2),
        ("(abs(z - 0.6) < 0.001) - z^2", 1),
        ("sin(5*z) - z^2", 2),
    ],
)
def test_a_huge_loss_far_away_does_not_blur_what_is_near(loss, order, end):
    near, wide = (wv.worst_case(loss, [0, 0.4, 0.7], 0.3, order, (-at, at)) for at in (5, end))
    assert wide.risk == pytest.approx(near.risk, abs=1e-5) and wide.gap < 1e-5


def test_the_squared_loss_meets_its_closed_form_on_a_wide_support():
    found = wv.worst_case("squared", [-1, 0, 2], 0.5, 2, (-1e6, 1e6))
    assert found.risk == pytest.approx((math.sqrt(5 / 3) + 0.5) ** 2, abs=1e-7)


def test_an_excess_is_not_lost_in_a_huge_loss_far_away():
    family = [wv.hypothesis("squared", theta) for theta in np.linspace(-1, 1, 41)]
    near, wide = (
        wv.convergence(family, wv.population("bell", (-3, 3)), 0.1, 2, (-at, at), [10, 100], 30)
        for at in (9, 1e6)
    )
    assert wide.risks == pytest.approx(near.risks) and wide.excess == pytest.approx(near.excess, abs=1e-6)


@pytest.mark.parametrize("formula", ["not (z - 1)", "0 if z - 1 else 1", "1 - ((z - 1) and 1)"])
def test_a_number_used_as_a_truth_value_has_its_spike(formula):
    assert wv.worst_case(formula, [0, 0.4], 0.3, 1, (-2.1, 3.3)).risk == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("law", "support", "mean"),
    [
        (stats.rv_discrete(values=([1, 2], [0.5, 0.5]))(loc=1), (0, 10), 2.5),
        (getattr(stats, "Binomial", stats.binom)(n=5, p=0.5), (0, 10), 2.5),
        (stats.poisson(3, loc=0.5), (0, 100), 3.5),
        (stats.norm(), (8, 10), stats.truncnorm(8, 10).mean()),
        (stats.Normal(), (8, 10), stats.truncnorm(8, 10).mean()),
    ],
)
def test_a_scipy_law_keeps_its_mean(law, support, mean):
    assert wv.convergence(["absolute"], law, 0, 1, support, [10]).minimax_risk == pytest.approx(
        mean, abs=1e-4
    )
