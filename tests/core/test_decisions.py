"""The portfolio against CVXPY, the newsvendor against brute force, and the experiment against known figures."""

import math
import pickle

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import minimize

import wdro_viz as wv
from tests.oracles.line import transport_lp
from tests.oracles.portfolio import parametrised_portfolio
from wdro_viz.core.decisions import portfolio, simplex
from wdro_viz.core.decisions.newsvendor import Newsvendor
from wdro_viz.core.decisions.portfolio import MeanCVaR
from wdro_viz.core.draws import Draws


def awkward_returns(seed, assets=(1, 2, 3, 10, 40)):
    """Ties, repeated rows and assets, an outlier, cash, and more assets than rows."""
    rng = np.random.default_rng(seed)
    n, m = rng.choice([1, 2, 5, 20, 60]), rng.choice(assets)
    returns = rng.normal(size=(n, m)) * rng.uniform(0, 0.1, m) + 0.02 * rng.normal(size=m)
    if seed % 5 == 1:
        returns = returns.round(1)
    elif seed % 5 == 2:
        returns = returns[rng.integers(n, size=n)][:, rng.integers(m, size=m)]
    elif seed % 5 == 3:
        returns[0, 0] = rng.choice([-1000, 1000])
    elif seed % 5 == 4:
        returns[:, 0] = 0
    return (
        returns,
        rng.choice([0, 1e-4, 0.003, 0.02, 0.5]),
        rng.choice([0, 0.1, 10, 100]),
        rng.choice([0.01, 0.2, 0.5, 1]),
    )


def mean_cvar(losses, masses, risk_aversion, tail):
    return masses @ losses + risk_aversion * min(
        level + masses @ np.maximum(losses - level, 0) / tail for level in losses
    )


@pytest.mark.parametrize("seed", range(130))
def test_the_portfolio_is_cvxpys_and_its_worst_case_attains_its_risk(seed):
    returns, radius, aversion, tail = (
        awkward_returns(seed) if seed < 100 else awkward_returns(seed, (41, 150))
    )
    found = wv.portfolio(returns, radius, aversion, tail)
    least, _ = parametrised_portfolio(*returns.shape, aversion, tail)(returns, radius, cp.HIGHS)
    assert found.converged and found.risk == approx(least, rel=1e-8, abs=1e-8)
    assert found.weights.min() >= 0 and found.weights.sum() == approx(1)
    assert np.bincount(found.indices, found.masses) == approx(1 / len(returns))
    assert found.masses @ np.abs(found.targets - found.sources).sum(axis=1) == approx(radius, abs=1e-10)
    assert mean_cvar(-found.targets @ found.weights, found.masses, aversion, tail) == approx(
        found.risk, rel=1e-8, abs=1e-8
    )


@pytest.mark.parametrize(("unit", "shift"), [(1e-12, 0), (100, 0), (1e12, 0), (1e-4, 1)])
def test_units_make_no_difference(unit, shift):
    returns = MeanCVaR().draw(40, 1, Draws(0))[0]
    usual, other = wv.portfolio(returns, 0.01), wv.portfolio(unit * returns + shift, unit * 0.01)
    assert other.weights == approx(usual.weights, abs=1e-8) and (other.risk + 11 * shift) / unit == approx(
        usual.risk
    )


def test_a_huge_radius_gives_equal_weights():
    assert wv.portfolio(awkward_returns(0)[0][:, :1] + np.arange(4), 1e40).weights == approx(0.25)


def test_dates_and_row_numbers_are_not_assets_but_cash_is():
    frame = pd.DataFrame(np.random.default_rng(0).normal(0.01, 0.05, (12, 2)), columns=["a", "b"]).assign(
        cash=0.001
    )
    found = wv.portfolio(frame.assign(month=range(202001, 202013), day="2020-01-31", row=range(12)), 0.001)
    assert found.assets == ("a", "b", "cash") and found.risk == wv.portfolio(frame.to_numpy(), 0.001).risk
    assert pickle.loads(pickle.dumps(found)).plot().layout["xaxis"]["ticktext"] == ["a", "b", "cash"]


def test_a_frame_loses_no_asset_and_gains_none_unannounced():
    frame = pd.DataFrame(
        {"A": [1, -2, 0, 2, -1], "B": [0.5, 0.1, -0.7, 1.2, 0.3], "index level": np.arange(5) + 900.5}
    )
    found = wv.portfolio(frame, 0.1)
    assert found.assets == ("A", "B") and "passed over: index level" in found.status
    assert "If they are prices" in wv.portfolio(frame + 100, 0.1).status
    with pytest.raises(ValueError, match="share a name"):
        wv.portfolio(frame.set_axis(["A", "A", "B"], axis=1), 0.1)


def test_each_solve_of_a_batch_is_the_solve_on_its_own():
    run, solve = (
        wv.out_of_sample("portfolio", [0.03, 0, 0.3, 0.002], n=50, repeats=12),
        parametrised_portfolio(50, 10),
    )
    exact = [[solve(sample, radius, cp.HIGHS)[0] for sample in run.samples] for radius in run.radii]
    assert run.converged.all() and run.certificate == approx(np.array(exact), abs=1e-8)


def test_the_market_has_its_known_risks():
    market = MeanCVaR()
    best = minimize(
        market.true_risks,
        np.full(10, 0.1),
        bounds=[(0, 1)] * 10,
        constraints={"type": "eq", "fun": lambda x: x.sum() - 1},
        tol=1e-12,
    )
    assert (best.fun, market.true_risks(np.full(10, 0.1))) == approx((-1.351939, -1.073464), abs=1e-6)
    many = market.draw(400_000, 1, Draws(0))
    assert market.risks_on(best.x[None, None], many).item() == approx(best.fun, abs=0.01)


def test_the_experiment_has_its_known_figures():
    run = wv.out_of_sample("portfolio", [0, 0.01, 0.03, 0.05, 0.1, 1], n=30, repeats=2000)
    assert run.true_risk.mean(axis=1) == approx([-1.10, -1.19, -1.25, -1.26, -1.23, -1.07], abs=0.015)
    assert run.certificate.mean(axis=1) == approx([-1.68, -1.51, -1.26, -1.07, -0.68, 4.00], abs=0.04)
    assert run.reliability == approx([0.01, 0.09, 0.49, 0.84, 1, 1], abs=0.05) and run.reliable_radius == 0.1
    bounds = [wv.out_of_sample("portfolio", [0], n, repeats=1).covering_radius() for n in (30, 300, 3000)]
    assert bounds == approx([0.88, 0.66, 0.50], abs=0.02)


def test_a_solve_that_is_cut_short_says_so_and_is_not_drawn(monkeypatch):
    def stuck_at_small_radii(*arguments):
        best = simplex.minimise(*arguments)
        best.weights[0, -1] = 0.1
        return best

    monkeypatch.setattr(portfolio, "minimise", stuck_at_small_radii)
    run = wv.out_of_sample("portfolio", [0, 0.1, 1], repeats=3)
    curves = [trace["y"] for trace in run.plot().data if trace.get("name")]
    assert np.isnan(curves).tolist() == [[True, False, False]] * 2 and "did not converge" in run.plot().gloss
    assert "did not converge" in wv.portfolio(run.samples[0], 0).status


@pytest.mark.parametrize(
    ("order", "underage", "overage"),
    [(1, 0.8, 0.2), (2, 0.8, 0.2), (1, 1, 5), (1.5, 2, 1), (math.inf, 0.5, 0.1)],
)
def test_the_newsvendor_orders_the_best_of_all_quantities(order, underage, overage):
    run = wv.out_of_sample("newsvendor", [0.7, 0, 0.1], 6, 2, order=order, underage=underage, overage=overage)
    problem = run.problem
    for row, column in np.ndindex(3, 2):
        losses = (wv.hypothesis(problem.formula, quantity) for quantity in problem.quantities)
        risks = np.array(
            [wv.worst_case(loss, run.samples[column], run.radii[row], order, (0, 6)).risk for loss in losses]
        )
        chosen = problem.quantities == run.decisions[row, column]
        assert [run.certificate[row, column], risks[chosen].item()] == approx([risks.min()] * 2, abs=1e-7)


def test_the_newsvendors_certificate_is_the_transport_programs():
    run, grid = wv.out_of_sample("newsvendor", [0.6], 8, 1), Newsvendor().quantities
    losses = np.maximum(0.8 * (grid - run.decisions.item()), 0.2 * (run.decisions.item() - grid))
    assert run.certificate.item() == approx(
        transport_lp(losses, np.abs(run.samples.T - grid), np.full(8, 1 / 8), 0.6)
    )
    assert run.true_risk.item() == approx(losses @ Newsvendor().chances)


@pytest.mark.parametrize("order", [1, 2])
def test_the_newsvendors_radius_buys_a_promise_and_hardly_a_better_order(order):
    run = wv.out_of_sample("newsvendor", [0, 0.05, 0.1, 0.2, 0.5], n=10, order=order)
    means = run.true_risk.mean(axis=1)
    assert means.min() > 0.99 * means[0] and run.reliability[0] < 0.45 and run.reliability[-1] > 0.95


def test_a_ball_that_holds_the_true_law_keeps_its_promise():
    radius = wv.out_of_sample("newsvendor", [0], n=20).covering_radius()
    run, law = wv.out_of_sample("newsvendor", [radius], n=20, seed=5), Newsvendor()
    holds = np.array(
        [
            wv.wasserstein(sample, law.quantities, weights_b=law.chances).distance <= radius
            for sample in run.samples
        ]
    )
    assert 0.88 < holds.mean() < 1 and (run.true_risk <= run.certificate)[0, holds].all()


def test_the_held_out_radius_is_the_best_on_the_last_rows():
    run = wv.out_of_sample("portfolio", [1, 0, 0.01, 0.1, 2], n=20, repeats=10)
    for sample, chosen in zip(run.samples, run.held_out_radii(), strict=True):
        risks = {
            radius: mean_cvar(
                -sample[14:] @ wv.portfolio(sample[:14], radius).weights, np.full(6, 1 / 6), 10, 0.2
            )
            for radius in run.radii
        }
        assert chosen == min(radius for radius, risk in risks.items() if risk < min(risks.values()) + 1e-9)


def test_a_larger_sample_keeps_the_earlier_draws_and_a_run_pickles():
    for name in ("portfolio", "newsvendor"):
        small, large = (pickle.loads(pickle.dumps(wv.out_of_sample(name, [0.1], n, 3))) for n in (5, 9))
        assert (large.samples[:, :5] == small.samples).all() and len(repr(small)) < 200


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: wv.portfolio([[0.1, np.nan]], 0.1), "returns contains NaN"),
        (lambda: wv.portfolio([[0.1, 0.2], [0.1]], 0.1), "rows of equal length"),
        (lambda: wv.portfolio([[0.1, 0.2]], -1), "cannot be negative"),
        (lambda: wv.portfolio([[0.1, 0.2]], 0.1, tail=20), "such as 0.2"),
        (lambda: wv.portfolio([[0.1, 0.2]], 0.1, risk_aversion=-1), "risk_aversion is -1"),
        (lambda: wv.portfolio(np.zeros((2, 1001)), 0.1), "The limits are"),
        (
            lambda: wv.portfolio(pd.DataFrame({"date": ["2020-01-01", "2020-02-01"]}), 0.1),
            "no column of numbers",
        ),
        (lambda: wv.out_of_sample("lottery", [0]), "portfolio, newsvendor"),
        (lambda: wv.out_of_sample("portfolio", []), "radii is empty"),
        (lambda: wv.out_of_sample("portfolio", [0], order=2), "only order=1"),
        (lambda: wv.out_of_sample("portfolio", [0], n=10**6), "n must be a whole number from 1 to 25,000"),
        (lambda: wv.out_of_sample("newsvendor", [0], overage=0), "must be positive"),
        (lambda: wv.out_of_sample("newsvendor", [0], n=1).held_out_radii(), "sample of one"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
