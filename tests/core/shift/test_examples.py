"""Each example does what its name says, and the ceiling holds wherever the page says that it must."""

import numpy as np
import pytest

import wdro_viz as wv
from wdro_viz.core import shift

SEEDS = range(30)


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
    assert "gapminder.org" in wv.view("shift", section="risk", drift="gapminder").panels["note"].html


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
