"""Worst cases of given models, beside the transport LP, the dual, and the engine on the line."""

import math

import numpy as np
import pytest

from tests.oracles.fits import make_data
from tests.oracles.line import transport_lp
from wdro_viz.core.line.worst_case import worst_case
from wdro_viz.core.linear import NORMS, SUPPORTED, attack, attack_curve
from wdro_viz.core.losses import CATALOGUE

INF = math.inf
COMBINATIONS = [
    (loss, order, label_cost)
    for loss, support in SUPPORTED.items()
    for order in support.orders
    for label_cost in ((INF, 0.4) if order in support.label_cost_orders else (INF,))
]
FINITE = [each for each in COMBINATIONS if not SUPPORTED[each[0]].has_infinite_risk(each[1])]


@pytest.mark.parametrize(("loss", "order", "label_cost"), COMBINATIONS)
@pytest.mark.parametrize("norm", NORMS)
def test_every_attack_is_a_law_in_the_ball(loss, order, label_cost, norm, check_law):
    X, y = make_data(loss, 25, 4)
    direction, radii = np.linalg.lstsq(X, y)[0], [0, 1e-9, 0.03, 0.5, 20]
    for size in (0, 1e-3, 1, 40):
        risks = []
        for radius in radii:
            found = attack(X, y, size * direction, 0.2, loss, radius, order, norm, label_cost)
            check_law(found, X, y, loss, radius, order, norm, label_cost)
            risks.append(found.risk)
        assert risks[0] == pytest.approx(found.nominal_risk)
        assert attack_curve(
            X, y, size * direction, 0.2, radii, loss, order, norm, label_cost
        ) == pytest.approx(risks)


@pytest.mark.parametrize(("loss", "order", "label_cost"), [each for each in FINITE if each[1] < INF])
@pytest.mark.parametrize(("slope", "radius"), [(0.5, 0.1), (3, 0.05), (3, 0.6), (12, 0.3), (0.5, 4)])
def test_the_multiplier_closes_the_dual(loss, order, label_cost, slope, radius):
    """With the law above as the primal side, this proves the risk and λ* both right."""
    x, y = make_data(loss, 15, 1, seed=3)
    x, entry = x * np.sign(x[:, 0] @ y), CATALOGUE[loss]
    found = attack(x, y, [slope], 0, loss, radius, order, 2, label_cost)
    landings = np.hstack([x + np.linspace(-30, 30, 60_001), 0 * x, 0 * x + 1 / slope, 0 * x - 1 / slope])
    costs = np.abs(landings - x) ** order
    options = [(y, 0.0)]
    if label_cost < INF:
        options += (
            [(-y, label_cost**order)]
            if entry.kind == "margin"
            else [(y + 9, 9 * label_cost), (y - 9, 9 * label_cost)]
        )
    envelopes = []
    for label, fee in options:
        scores = (
            label[:, None] * slope * landings if entry.kind == "margin" else label[:, None] - slope * landings
        )
        envelopes.append((entry.function(scores) - found.multiplier * (costs + fee)).max(axis=1))
    dual = found.multiplier * radius**order + np.max(envelopes, axis=0).mean()
    assert dual == pytest.approx(found.risk, rel=1e-5, abs=1e-4)


@pytest.mark.parametrize("loss", ["zero-one", "ramp", "hinge"])
@pytest.mark.parametrize("radius", [0.02, 0.2, 0.7])
@pytest.mark.parametrize("fee", [0.1, 0.8])
def test_label_flips_agree_with_the_transport_lp(loss, radius, fee):
    x, y = make_data(loss, 10, 1)
    landings = np.concatenate([x[:, 0], [0, -1e3, 1e3]])
    values = CATALOGUE[loss].function(np.concatenate([landings, -landings]) * 2)
    moves = np.abs(landings - x)
    costs = np.hstack([moves + fee * (y < 0)[:, None], moves + fee * (y > 0)[:, None]])
    expected = transport_lp(values, costs, np.full(10, 0.1), radius)
    assert attack(x, y, [2], 0, loss, radius, label_cost=fee).risk == pytest.approx(expected)


@pytest.mark.parametrize(
    ("loss", "order"), [(key, p) for key, loss in SUPPORTED.items() for p in loss.orders if p > 1]
)
@pytest.mark.parametrize("size", [1, 15])
def test_agrees_with_the_engine_on_the_line(loss, order, size):
    X, y = make_data(loss, 30, 3)
    coef = size * np.linalg.lstsq(X, y)[0]
    scores = y * (X @ coef) if CATALOGUE[loss].kind == "margin" else y - X @ coef
    reach, end = 0.2 * np.abs(coef).sum(), 3 * np.abs(scores).max()
    expected = worst_case(CATALOGUE[loss].function, scores, reach, order, support=(-end, end)).risk
    assert attack(X, y, coef, 0, loss, 0.2, order, INF).risk == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("label_cost", [INF, 0.05])
def test_a_small_sliver_comes_close_to_the_escape(label_cost):
    X, y = make_data("logistic", 20, 2)
    found = attack(X, y, [2, -1], 0, "logistic", 0.3, 1, 1, label_cost)
    escape, parcel = found.escape, np.searchsorted(found.indices, found.escape.index)
    ends = found.targets[parcel] + np.outer([0, 1e7], escape.direction)
    losses = CATALOGUE["logistic"].function(found.target_labels[parcel] * found.hypothesis(ends))
    assert np.abs(escape.direction).sum() == 1
    assert escape.budget / 1e7 * (losses[1] - losses[0]) == pytest.approx(escape.risk, rel=1e-5)


@pytest.mark.parametrize(("loss", "order", "label_cost"), FINITE)
@pytest.mark.parametrize("radius", [0, 0.02, 0.3, 3])
def test_whole_weights_are_repeated_rows(loss, order, label_cost, radius, check_law):
    X, y = make_data(loss, 25, 2)
    counts, ball = np.random.default_rng(0).integers(0, 5, 25), (loss, radius, order, 2, label_cost)
    for coef in (np.linalg.lstsq(X, y)[0] * size for size in (0.3, 4)):
        weighted = attack(X, y, coef, 0.1, *ball, weights=counts / 7)
        repeated = attack(X.repeat(counts, axis=0), y.repeat(counts), coef, 0.1, *ball)
        check_law(weighted, X, y, *ball, counts)
        assert (weighted.risk, weighted.nominal_risk) == pytest.approx((repeated.risk, repeated.nominal_risk))
        assert order == INF or weighted.multiplier == pytest.approx(repeated.multiplier, rel=1e-3)
        assert attack_curve(X, y, coef, 0.1, [radius], loss, *ball[2:], weights=counts) == pytest.approx(
            [repeated.risk]
        )


@pytest.mark.parametrize("label_cost", [INF, 0.1])
@pytest.mark.parametrize(("loss", "y"), [("pinball", [-3, -1]), ("huber", [-0.5, 0.2])])
def test_a_residual_escapes_the_way_that_its_loss_is_steepest(loss, y, label_cost):
    escape = attack([0, 0], y, [2], 0, loss, 0.3, label_cost=label_cost).escape
    shift = 1e7 * (escape.label_direction - 2 * escape.direction[0])
    assert (
        abs(escape.direction[0]) + (escape.label_direction and abs(escape.label_direction) * label_cost) == 1
    )
    assert escape.budget / 1e7 * CATALOGUE[loss].function(y[escape.index] + shift) == pytest.approx(
        escape.risk, rel=1e-5
    )
