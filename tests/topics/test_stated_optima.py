"""Each optimum that a page states, at the sweep's seeded extreme settings, against brute force or another solver."""

import math

import cvxpy as cp
import numpy as np
import ot
import pytest
from pytest import approx
from scipy.spatial.distance import cdist

import wdro_viz as wv
from tests.oracles.fits import cvxpy_fit
from tests.oracles.line import dense_dual
from tests.oracles.plane import brute_force
from tests.oracles.portfolio import parametrised_portfolio
from tests.topics.test_every_section import random_scenario
from wdro_viz.core import checks
from wdro_viz.core.types import ignore_progress
from wdro_viz.topics import load_page
from wdro_viz.topics.decisions import setup as decisions
from wdro_viz.topics.guarantees import setup as guarantees
from wdro_viz.topics.learning import models as linear
from wdro_viz.topics.networks import models as networks
from wdro_viz.topics.shift import setup as shift
from wdro_viz.views import line

pytestmark = pytest.mark.parametrize("seed", range(8))


def swept(page, key, seed, **fixed):
    """The scenario, and the facts of its first part. Brute force needs a small sample."""
    section = load_page(page).section(key)
    s = random_scenario(section, seed)
    s = s.changed(n=min(s.n, 20), **fixed)
    return s, section.parts[0](s, ignore_progress).facts


def table_of(f, sample, support, radius):
    """For each point, the losses and distances of targets on a grid that has the ends of its reach."""
    z, _, labels = sample
    reach = z[:, None] + radius * np.linspace(-1, 1, 201)
    targets = np.hstack([np.tile(np.linspace(*support, 4001), (z.size, 1)), z[:, None], reach]).clip(*support)
    losses = [f(row, 1 if labels is None else labels[at]) for at, row in enumerate(targets)]
    return np.array(losses), np.abs(targets - z[:, None])


def grid_risk(f, sample, support, radius, order):
    """The worst case on that grid, and the most that the grid may miss."""
    losses, lengths = table_of(f, sample, support, radius)
    slack = 0.005 * np.ptp(losses) + 1e-9
    if order == math.inf or not radius:
        reached = np.where(lengths <= radius * (1 + 1e-12), losses, -np.inf)
        return reached.max(axis=1) @ sample.probabilities, slack
    if not np.ptp(losses):
        return losses.max(), slack
    return dense_dual(losses, (lengths / radius) ** order, sample.probabilities, 1.0), slack


def least_risk(s, sample, thetas, radius, order):
    problem = line.problem_of(s, sample).within(radius=radius, order=order)
    return min(line.solve_at(problem, float(theta)).risk for theta in thetas)


def test_the_cheapest_plan(seed):
    rng = np.random.default_rng(seed)
    a, b = (rng.integers(-5, 6, rng.integers(1, 13)) / 10 for _ in "ab")
    s, facts = swept("distance", "piles", seed, pile_a=a.tolist(), pile_b=b.tolist())
    lengths = np.abs(a[:, None] - b - s.slide)
    if s.order == math.inf:
        least = min(each for each in np.unique(lengths) if ot.emd2([], [], 1.0 * (lengths > each)) < 1e-9)
    else:
        least = ot.emd2([], [], lengths**s.order) ** (1 / s.order)
    assert facts["distance"] == approx(least, abs=1e-9)


def test_the_best_attack_and_the_best_price(seed):
    s, facts = swept("adversary", "attack", seed)
    given = line.solve(s).hypothesis, line.sample_of(s), line.support_of(s), s.radius
    risk, slack = grid_risk(*given, s.order)
    assert facts["risk"] == approx(risk, abs=slack)
    if s.radius and s.order < math.inf:  # λ* need not be unique, so its dual bound is what is compared
        losses, lengths = table_of(*given)
        psi = (losses - facts["multiplier"] * (lengths**s.order - s.radius**s.order)).max(axis=1)
        assert psi @ line.sample_of(s).probabilities == approx(risk, abs=slack)


def test_the_worst_reweighting(seed):
    s, facts = swept("balls", "compare", seed)
    z, w, labels = line.sample_of(s)
    losses, q = line.solve(s).hypothesis(z, 1 if labels is None else labels), cp.Variable(z.size, nonneg=True)
    low, span = losses.min(), np.ptp(losses) or 1
    for key, ball in (
        ("kl", cp.sum(cp.rel_entr(q, w)) <= s.kl_radius if s.kl_radius else q == w),
        ("chi2", cp.norm((q - w) / np.sqrt(w)) <= math.sqrt(s.chi2_radius)),
    ):
        most = cp.Problem(cp.Maximize((losses - low) / span @ q), [ball, cp.sum(q) == 1]).solve(cp.CLARABEL)
        assert (facts[f"{key}_risk"] - low) / span == approx(most, abs=1e-5)


def test_both_learners_thetas(seed):
    s, facts = swept("learning", "landscape", seed)
    sample = line.sample_of(s)
    thetas = np.random.default_rng(seed).uniform(*line.support_of(s), 100)  # off the search's own steps
    for name, radius in (("best_theta", s.radius), ("plain_theta", 0.0)):
        stated, brute = (least_risk(s, sample, each, radius, s.order) for each in ([facts[name]], thetas))
        assert stated <= brute + 1e-7 * max(abs(brute), 1e-3)


def test_the_best_member_of_a_finite_class(seed):
    s, facts = swept("guarantees", "multiplier", seed)
    given, thetas = guarantees.priced(s)[:2], guarantees.class_of(s).thetas
    stated, brute = (
        least_risk(s, guarantees.sample_of(s), each, *given) for each in ([facts["best_theta"]], thetas)
    )
    assert stated == approx(brute, rel=1e-6, abs=1e-9)


def test_the_best_linear_models(seed):
    # CVXPY has no program for the other classifiers at every order.
    s, facts = swept("learning", "fit", seed, classifier="hinge")
    problem = linear.problem_of(s)
    (X, _, y), ball = problem.sample, problem.ball
    assert facts["plain_nominal_risk"] == approx(cvxpy_fit(X, y, problem.loss, 0)[0], rel=1e-5, abs=1e-6)
    if linear.has_infinite_risks(problem) and ball.radius:
        least = y.var()
    else:
        least = cvxpy_fit(X, y, problem.loss, ball.radius, ball.order, ball.norm, ball.label_cost)[0]
    assert facts["minimax_risk"] == approx(least, rel=1e-5, abs=1e-6)


def test_the_certificate_and_the_least_radius_that_holds_the_target(seed):
    s, facts = swept("shift", "risk", seed, drift_n=40)
    domains = shift.domains_of(s)
    X, y = domains.source, domains.source_labels
    least = cvxpy_fit(X, y, s.drift_loss, facts["used_radius"], label_cost=s.drift_flip)[0]
    assert facts["ceiling"] == approx(least, rel=1e-5, abs=1e-6)
    lengths = cdist(X, domains.target) + s.drift_flip * (y[:, None] != domains.target_labels)
    assert facts["entry_radius"] == approx(ot.emd2([], [], lengths))


def test_the_true_worst_case_of_a_network(seed):
    s, facts = swept("networks", "gradient", seed)
    problem = networks.problem_of(s)
    model = networks.history_of(networks.runs_of(s)[s.attacked_model])[networks.STEPS].model
    (X, _, y), loss = problem.sample, wv.CATALOGUE[s.margin_loss].function
    brute, span = brute_force(
        lambda z, sign: loss(sign * model(z)), X, y, s.radius or 1e-9, s.order, problem.ball.box, 201
    )
    assert max(brute, facts["gradient_risk"]) <= facts["risk"] + 1e-4 * span
    assert facts["risk"] <= brute + 0.03 * span


def test_the_best_portfolio_and_its_held_out_radius(seed):
    s, facts = swept("decisions", "sample", seed, decision="portfolio")
    problem = decisions.problem_of(s)
    (rows,) = problem.draw(decisions.size_of(s), 1, checks.generator(s.seed))
    solve = parametrised_portfolio(*rows.shape, s.risk_aversion, s.tail)
    assert facts["certificate"] == approx(solve(rows, s.radius)[0], rel=1e-5, abs=1e-6)
    first, rest = np.split(rows, [len(rows) - int(0.3 * len(rows))])
    solve = parametrised_portfolio(*first.shape, s.risk_aversion, s.tail)
    risks = {
        radius: problem.risks_on(solve(first, radius)[1][None, None], rest[None]).item()
        for radius in decisions.radius_stops(s)
    }
    assert risks[facts["held_out_radius"]] == approx(min(risks.values()), abs=1e-4)


def test_the_best_order(seed):
    s, facts = swept("decisions", "sample", seed, decision="newsvendor", underage=(0.1, 0.8, 5)[seed % 3])
    problem = decisions.problem_of(s)
    (demands,) = problem.draw(decisions.size_of(s), 1, checks.generator(s.seed))
    risks = {
        quantity: wv.worst_case(
            wv.hypothesis(problem.formula, quantity), demands, s.radius, s.order, (0, 6)
        ).risk
        for quantity in problem.quantities.tolist()
    }
    assert [facts["certificate"], risks[facts["quantity"]]] == approx([min(risks.values())] * 2)


def test_the_best_radius_and_the_least_reliable_one(seed):
    s, facts = swept("decisions", "samples", seed, decision="portfolio")
    runs = {  # one at a time, so that no solve starts from its neighbour's
        radius: wv.out_of_sample(
            "portfolio", [radius], decisions.size_of(s), seed=s.seed, **decisions.arguments(s)
        )
        for radius in decisions.radius_stops(s)
    }
    least = min(run.true_risk.mean() for run in runs.values())
    assert [facts["best_risk"], runs[facts["best_radius"]].true_risk.mean()] == approx([least] * 2, rel=1e-5)
    reliable = [radius for radius, run in runs.items() if (run.true_risk <= run.certificate).sum() >= 190]
    assert facts["reliable_radius"] == min(reliable, default=None)


def test_no_line_errs_less_than_the_searched_one(seed):
    dataset = ("fragile", "rare", "mirror", "overlap")[seed % 4]
    s, facts = swept("learning", "fit", seed, dataset=dataset, classifier="zero-one")
    problem, rng = linear.problem_of(s), np.random.default_rng(seed)
    (X, _, y), ball = problem.sample, problem.ball
    tried = [
        wv.attack(
            X,
            y,
            coef,
            -coef @ X[rng.choice(len(X), 2)].mean(axis=0),
            "zero-one",
            ball.radius,
            ball.order,
            norm=ball.norm,
            label_cost=ball.label_cost,
        )
        for coef in rng.normal(size=(300, 2))
    ]
    assert facts["minimax_risk"] <= min(each.risk for each in tried) + 1e-9
    assert facts["plain_nominal_risk"] <= min(each.nominal_risk for each in tried) + 1e-9
