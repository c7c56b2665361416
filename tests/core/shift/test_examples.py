"""Each example does what its name says, and the ceiling holds wherever the page says that it must."""

import numpy as np
import pytest

from wdro_viz.core import shift
from wdro_viz.scenario import Scenario
from wdro_viz.topics.shift.page import PAGE

SEEDS = range(30)
RISK = PAGE.section("risk")


def outcome(preset, seed):
    domains = shift.simulate(preset, seed=seed)
    radius = shift.choose_radius(domains, seed=seed)
    return (
        radius,
        shift.labelled_distance(domains),
        shift.learn(domains, 0),
        shift.learn(domains, radius.value),
    )


def test_where_it_helps():
    risks = []
    for seed in SEEDS:
        radius, entry, plain, minimax = outcome("helps", seed)
        assert entry < radius.value and minimax.target_risk < minimax.ceiling < 1
        assert minimax.target_error < plain.target_error
        risks.append(minimax.target_risk < plain.target_risk)
    assert np.mean(risks) >= 0.9


def test_where_it_only_certifies():
    risks = []
    for seed in SEEDS:
        radius, entry, plain, minimax = outcome("certifies", seed)
        assert entry < radius.value and minimax.target_risk < minimax.ceiling < 1
        assert minimax.target_error == pytest.approx(plain.target_error, abs=0.04)
        risks.append(plain.target_risk < minimax.target_risk)
    assert np.mean(risks) >= 0.9


@pytest.mark.parametrize("seed", SEEDS)
def test_where_it_fails_unseen(seed):
    radius, entry, _, minimax = outcome("reflection", seed)
    assert radius.coupling.distance < 0.6 and entry > 3 * radius.value
    assert minimax.target_risk > minimax.ceiling and minimax.target_error > 0.9


def test_gapminder_drifts_further_each_decade_and_is_credited():
    years = [shift.gapminder(year) for year in range(1952, 2008, 10)]
    distances = [shift.labelled_distance(domains) for domains in years]
    assert distances[0] == pytest.approx(0, abs=1e-12) and (np.diff(distances) > 0).all()
    assert years[-1].source.shape == (142, 2) and (years[-1].target_labels > 0).sum() == 52
    assert "gapminder.org" in RISK.scene(Scenario().changed(drift="gapminder")).panels["note"].html


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize("seed", range(10))
def test_the_ceiling_holds_from_the_labelled_distance_on_with_unequal_shares(seed, loss):
    rng = np.random.default_rng(seed)
    y, target_y, cost = np.arange(30) < 15, np.arange(45) < rng.integers(46), rng.choice([0.5, 3, 10])
    X, target_X = (rng.normal(size=(labels.size, 3)) + 3 * labels[:, None] for labels in (y, target_y))
    domains = shift.from_arrays(X, y, target_X + rng.normal(size=3) / 2, target_y)
    for factor in (1, 1.5):
        found = shift.learn(domains, factor * shift.labelled_distance(domains, cost), loss, cost)
        assert found.target_risk <= found.ceiling + 1e-9


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"drift": "reflection", "drift_loss": "logistic"},
        {"drift": "gapminder", "drift_years": 12},
        {"drift": "gapminder", "drift_years": 0, "allowance": 0},
        {"drift_angle": 40, "drift_n": 11, "drift_flip": 2},
        {"drift_n": 2, "drift_radius": 1e12, "drift_flip": 1e-6},
        {"drift_radius": 1e-300, "drift_flip": 1e12, "drift_scale": 100, "drift_n": 3},
    ],
)
def test_the_drawn_ceilings_hold_beyond_the_mark(settings):
    scene = RISK.scene(Scenario().changed(**settings))
    curves = {trace["name"].split(":")[0]: trace for trace in scene.panels["risks"].data if "name" in trace}
    radii = np.linspace(scene.facts["entry_radius"], curves["minimax ERM"]["x"][-1], 500)
    for learner in ("plain", "minimax"):
        risk, ceiling = (curves[f"{learner} {kind}"] for kind in ("ERM", "ceiling"))
        assert (
            np.interp(radii, risk["x"], risk["y"]) <= np.interp(radii, ceiling["x"], ceiling["y"]) + 1e-9
        ).all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, ["must hold", "Minimax ERM</span> has the lower"]),
        ({"drift": "certifies"}, ["must hold", "Plain ERM</span> has the lower"]),
        ({"drift": "reflection"}, ["it is broken"]),
        ({"drift": "reflection", "drift_angle": 180}, ["must hold"]),
        ({"drift_radius": 0.5}, ["happens to hold"]),
        ({"drift_radius": 0}, ["learners tie"]),
        ({"drift": "gapminder"}, ["ignores the features", "yet more errors"]),
        ({"drift_n": 2}, ["separable"]),
        ({"drift": "own"}, ["simulated data"]),
    ],
)
def test_the_verdict_follows_the_numbers(settings, words):
    said = RISK.parts[0](Scenario().changed(**settings), lambda _: None).panels["note"].html
    assert all(phrase in said for phrase in words), said
