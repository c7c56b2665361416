"""Training in the plane, and the gradient attack that it is compared with."""

import math
import pickle
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import gammaincc

import wdro_viz as wv
from tests.oracles.plane import brute_force, kernel_program
from wdro_viz.core.draws import Draws
from wdro_viz.core.plane.gradient_attack import gradient_attack
from wdro_viz.core.plane.shapes import BOX
from wdro_viz.core.plane.training import _batches

MODELS = {
    "tanh": {"width": 5, "depth": 3},
    "relu": {"activation": "relu"},
    "kernel": {"model": "kernel", "bandwidth": 2},
}
MOONS = wv.datasets.load("moons", 60)


def train(data=MOONS, **changes):
    return wv.train(data.X, data.y, **{"radius": 0.25, "support": BOX} | changes)


def gradient_of(model, places, labels, masses, loss):
    outputs = model.forward(model.read(places.T))
    return model.backward(outputs, masses * labels * loss.slope(labels * outputs[-1]))


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
@pytest.mark.parametrize("kind", MODELS)
def test_the_gradient_is_that_of_the_loss(kind, loss):
    model, entry = train(steps=5, **MODELS[kind]).hypothesis, wv.CATALOGUE[loss]
    masses = np.random.default_rng(0).dirichlet(np.ones(MOONS.y.size))

    def mean_loss(change):
        return masses @ entry.function(
            MOONS.y * replace(model, parameters=model.parameters + change)(MOONS.X)
        )

    numerical = [(mean_loss(step) - mean_loss(-step)) / 2e-7 for step in 1e-7 * np.eye(model.parameters.size)]
    assert gradient_of(model, MOONS.X, MOONS.y, masses, entry) == approx(numerical, abs=1e-7)


def test_the_loss_at_the_worst_case_has_the_gradient_of_the_worst_case_risk():
    fit = train(steps=30)
    model = fit.hypothesis
    gradient = gradient_of(model, fit.targets, MOONS.y[fit.indices], fit.masses, wv.CATALOGUE["logistic"])
    step = 1e-3 * gradient / np.linalg.norm(gradient)
    up, down = (
        wv.attack_model(
            replace(model, parameters=model.parameters + change), MOONS.X, MOONS.y, radius=0.25, support=BOX
        ).risk
        for change in (step, -step)
    )
    assert up - down == approx(2 * gradient @ step, rel=0.02)


@pytest.mark.parametrize(
    ("loss", "order", "norm_bound"),
    [("hinge", 1, 4), ("hinge", 2, 2), ("logistic", 1, 10), ("logistic", 2, 5)],
)
def test_a_kernel_model_comes_close_to_the_convex_optimum(loss, order, norm_bound):
    X, box = np.random.default_rng(order).uniform(-1, 1, (8, 2)), [(-1.5, 1.5)] * 2
    y = np.where(X[:, 0] > X[:, 1] ** 2 - 0.3, 1, -1)
    least = kernel_program(X, y, loss, 0.2, order, box, 1.5, norm_bound, nodes=25)
    fit = wv.train(X, y, "kernel", loss, 0.2, order, box, bandwidth=1.5, norm_bound=norm_bound)
    # A grid weakens the adversary, so the program's value is a lower bound.
    assert least - 1e-6 <= fit.risk <= 1.03 * least and fit.hypothesis.norm <= norm_bound * (1 + 1e-12)


def test_a_kernel_model_spans_the_kernel():
    model = train(model="kernel", bandwidth=0.7, steps=1).hypothesis
    features = np.array([replace(model, parameters=axis)(MOONS.X) for axis in np.eye(model.parameters.size)])
    assert features.T @ features == approx(
        np.exp(-((MOONS.X[:, None] - MOONS.X) ** 2).sum(axis=2) / 0.49), abs=1e-4
    )


@pytest.mark.parametrize("model", ["network", "kernel"])
def test_two_points_reach_the_entropy_of_what_the_adversary_can_mix(model):
    fit = wv.train([[-1, 0], [1, 0]], [1, -1], model, radius=0.2, order=1, support=BOX)
    entropy = -0.9 * math.log(0.9) - 0.1 * math.log(0.1)
    assert entropy - 1e-6 <= fit.risk < 1.02 * entropy


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("order", [1, 2, math.inf])
def test_the_risk_of_a_trained_model_is_its_true_worst_case(kind, order, check_law):
    data = wv.datasets.load("spiral", 14, seed=1)
    fit = train(data, order=order, **MODELS[kind])

    def losses(places, label):
        return np.logaddexp(0, -label * fit.decision_function(places))

    on_a_grid, span = brute_force(losses, data.X, data.y, 0.25, order, BOX, nodes=501)
    assert fit.risk >= on_a_grid - 1e-5 * span
    check_law(fit, losses)


@pytest.mark.parametrize("shape", wv.datasets.SHAPES)
@pytest.mark.parametrize(("order", "radius"), [(1, 0.1), (2, 0.25), (3, 0.4), (math.inf, 0.6)])
def test_robust_training_beats_plain_training_and_its_price_is_near_the_true_one(shape, order, radius):
    data = wv.datasets.load(shape, 80, seed=3)
    fit, plain = train(data, radius=radius, order=order), train(data, radius=0)
    attacked = wv.attack_model(
        plain.decision_function, data.X, data.y, radius=radius, order=order, support=BOX
    )
    assert fit.risk < 0.7 * attacked.risk and (fit.predict(data.X_test) != data.y_test).mean() < 0.1
    assert fit.history[-1].multiplier == (fit.multiplier and approx(fit.multiplier, rel=0.35))


def test_many_rows_train_in_batches_about_as_well():
    data, few = wv.datasets.load("rings", 3000), train(wv.datasets.load("rings", 400))
    assert (
        train(data).risk
        < 1.03 * wv.attack_model(few.hypothesis, data.X, data.y, radius=0.25, support=BOX).risk
    )


def test_batches_give_each_row_its_weight():
    weights = np.random.default_rng(0).dirichlet(np.ones(700))
    seen = sum(np.bincount(rows, masses, 700) for rows, masses in islice(_batches(weights, Draws(0)), 400))
    assert seen / 400 == approx(weights, abs=5e-5)


@pytest.mark.parametrize("model", ["network", "kernel"])
def test_units_and_offsets_make_no_difference(model):
    box = 1000 * np.array(BOX) + 1e6
    assert wv.train(1000 * MOONS.X + 1e6, MOONS.y, model, radius=250, support=box).risk == approx(
        train(model=model).risk, rel=0.02
    )


def test_weights_count_as_repeats():
    rows = np.append(np.arange(60), np.flatnonzero(MOONS.y > 0).repeat(3))
    repeated = wv.train(MOONS.X[rows], MOONS.y[rows], "kernel", radius=0.5, support=BOX)
    assert train(model="kernel", radius=0.5, weights=np.bincount(rows)).risk == approx(
        repeated.risk, rel=0.02
    )


def test_weight_decay_shrinks_the_weights_and_is_left_out_of_the_risk():
    plain, decayed = train(radius=0), train(radius=0, weight_decay=0.01)
    assert np.linalg.norm(decayed.hypothesis.parameters) < np.linalg.norm(plain.hypothesis.parameters) / 2
    assert decayed.risk == approx(np.logaddexp(0, -MOONS.y * decayed.decision_function(MOONS.X)).mean())


def test_a_fit_is_seeded_keeps_names_and_claims_no_optimum():
    frame, names = pd.DataFrame(MOONS.X, columns=["a", "b"]), np.where(MOONS.y > 0, "up", "down")
    fit = pickle.loads(pickle.dumps(wv.train(frame, names, radius=0.25, support=BOX)))
    assert fit.risk == train().risk != train(seed=1).risk
    assert fit.predict(frame[["b", "a"]]).tolist() == names.tolist()
    assert not fit.converged and "not convex" in fit.status and len(repr(fit)) < 300
    assert {"up", "down"} <= {trace.name for trace in fit.plot().figure().data}


@pytest.mark.parametrize(
    "changes",
    [{"radius": 1e-30}, {"radius": 1e30}, {"order": 1000}, {"order": 1.01}, {"width": 1, "depth": 1}],
)
def test_extreme_settings_still_train(changes):
    assert train(**changes).risk < 0.71


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"loss": "zero-one"}, "no gradient can train"),
        ({"model": "forest"}, "no model 'forest'"),
        ({"activation": "gelu"}, "tanh, relu"),
        ({"width": 0}, "width must be a whole number"),
        ({"model": "kernel", "bandwidth": 0.01}, "at least 1/60"),
        ({"norm_bound": -1}, "must be positive"),
        ({"weight_decay": -1}, "weight_decay is -1"),
        ({"seed": 0.5}, "seed must be a whole number"),
        ({"support": [(-1, 1), (-1, 1)]}, "outside the box"),
        ({"X": np.zeros((60, 3))}, "X has 3 features"),
        ({"y": np.ones(60)}, "only one class"),
    ],
)
def test_bad_input_names_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        wv.train(**{"X": MOONS.X, "y": MOONS.y, "support": BOX} | changes)


@pytest.mark.parametrize("order", [1, 1.5, 2, 4, math.inf])
def test_the_gradient_attack_keeps_to_the_budget_and_solves_a_case_with_one_peak(order):
    def attack(score, X, y):
        found = wv.attack_model(score, X, y, radius=0.2, order=order, support=BOX)
        ascent = gradient_attack(found.problem, score)
        assert np.linalg.norm(np.linalg.norm(ascent.targets - X, axis=1), order) <= 0.2 * len(X) ** (
            1 / order
        ) * (1 + 1e-9)
        return ascent.risk, found.risk

    seen, true = attack(train(radius=0).hypothesis, MOONS.X, MOONS.y)
    assert seen <= true + 1e-5
    # So far on the wrong side the loss is concave in the place.
    seen, true = attack(lambda Z: ((Z - (2, 1)) ** 2).sum(axis=1) - 100, MOONS.X, np.ones(60))
    assert seen == approx(true, abs=0.005)


@pytest.mark.parametrize(("r0", "sigma", "r"), [(1, 1, 2), (3, 0.5, 20)])
def test_the_two_example_classes_have_their_derived_bounds(r0, sigma, r):
    log_2, confidence, reach = math.log(2), math.sqrt(math.log(2 / 0.05) / 2), math.hypot(r0, 1)
    unit = 2 * (144 * r0 * math.sqrt(2) + 192 * 2 * math.sqrt(2) * reach) + 12 * confidence
    gamma = gammaincc(2.5, log_2) * math.gamma(2.5)
    covering = 48 * math.sqrt(2) * (2 * gamma + log_2**1.5) * (32 + 5120 * r0**2 / sigma**2) ** 1.5
    rest = 192 * math.sqrt(2) * (r + 1) * (1 + math.sqrt(2) * r / sigma) * reach + 6 * (r**2 + 1) * confidence
    classes = wv.guarantees.unit_constants(r0), wv.guarantees.kernel_constants(r0, sigma, r)
    bounds = [wv.guarantees.theorem_2(known, 0.1).at(1) for known in classes]
    assert bounds == approx([unit, covering * (r**2 + r) + rest], rel=1e-12)


def test_the_constants_hold_for_members_of_the_classes():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-2, 2, (20_000, 2)), rng.uniform(-1, 1, 20_000)
    step = 1e-5 * rng.normal(size=(20_000, 3))
    members = [
        (wv.guarantees.unit_constants(3), lambda x: np.tanh(x @ (0.6, 0.8))),
        (wv.guarantees.kernel_constants(3, 0.5, 4), lambda x: 4 * np.exp(-(x**2).sum(axis=1) / 0.25)),
    ]
    for known, model in members:
        losses, moved = (y - model(x)) ** 2, (y + step[:, 2] - model(x + step[:, :2])) ** 2
        assert known.height / 2 < losses.max() <= known.height
        assert (np.abs(moved - losses) / np.linalg.norm(step, axis=1)).max() <= known.lipschitz


@pytest.mark.parametrize("offset", [1e-16, 0.001, 0.02])
def test_a_feature_that_hardly_varies_does_no_harm(offset):
    assert wv.train([[-1, 0], [1, offset]], [1, -1], radius=0.2, order=1, support=BOX).risk < 0.35
