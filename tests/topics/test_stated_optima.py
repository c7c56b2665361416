"""Each optimum that a page states, at the sweep's seeded extreme settings, against brute force or another solver."""

import math

import cvxpy as cp
import numpy as np
import ot
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

import wdro_viz as wv
from tests.oracles.fits import cvxpy_fit
from tests.oracles.line import dense_dual
from tests.oracles.plane import brute_force
from tests.oracles.portfolio import parametrised_portfolio
from tests.topics.test_every_section import random_scenario
from wdro_viz.core import checks
from wdro_viz.core.linear.search import default_width
from wdro_viz.core.linear.selection import _deal
from wdro_viz.core.types import ignore_progress
from wdro_viz.topics import load_page
from wdro_viz.topics.decisions import setup as decisions
from wdro_viz.topics.guarantees import setup as guarantees
from wdro_viz.topics.learning import data as rows
from wdro_viz.topics.learning import models as linear
from wdro_viz.topics.networks import models as networks
from wdro_viz.topics.networks.comparison import DECAYS
from wdro_viz.topics.shift import setup as shift
from wdro_viz.views import experiment, line

pytestmark = pytest.mark.parametrize("seed", range(8))


def swept(page, key, seed, part=0, **fixed):
    """The scenario, and the facts of one part. Brute force needs a small sample."""
    section = load_page(page).section(key)
    s = random_scenario(section, seed)
    s = s.changed(**{"n": min(s.n, 20)} | fixed)
    return s, section.parts[part](s, ignore_progress).facts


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


@pytest.mark.parametrize("loss", ["zero-one", "ramp"])
def test_no_line_does_better_than_the_searched_one(seed, loss):
    dataset = ("fragile", "rare", "mirror", "overlap")[seed % 4]
    s, facts = swept("learning", "fit", seed, dataset=dataset, classifier=loss)
    problem, rng = linear.problem_of(s), np.random.default_rng(seed)
    (X, _, y), ball = problem.sample, problem.ball
    coefs = rng.normal(size=(300, 2))
    coefs /= ball.dual_norm(coefs)[:, None] * default_width(problem.sample)
    given = loss, ball.radius, ball.order, ball.norm, ball.label_cost
    tried = [wv.attack(X, y, coef, -coef @ X[rng.choice(len(X), 2)].mean(axis=0), *given) for coef in coefs]
    assert facts["minimax_risk"] <= min(each.risk for each in tried) + 1e-9
    assert facts["plain_nominal_risk"] <= min(each.nominal_risk for each in tried) + 1e-9


def test_the_best_logistic_models(seed):
    dataset, order = ("fragile", "rare", "mirror", "overlap")[seed % 4], (1, math.inf)[seed // 4 % 2]
    s, facts = swept("learning", "fit", seed, dataset=dataset, classifier="logistic", order=order)
    (X, _, y), ball = linear.problem_of(s).sample, linear.problem_of(s).ball
    for name, radius in (("plain_nominal_risk", 0), ("minimax_risk", ball.radius)):
        least = cvxpy_fit(X, y, "logistic", radius, ball.order, ball.norm, ball.label_cost)[0]
        assert facts[name] == approx(least, rel=1e-5, abs=1e-6)


def test_the_cross_validated_radius(seed):
    # CVXPY's model must be the only best one, and so the losses are smooth and the classes overlap.
    classifier = {"dataset": "overlap", "classifier": "logistic", "order": 1}
    regressor = {"dataset": "trend", "regressor": "squared", "order": 2}
    fixed = (classifier, regressor)[seed % 2]
    s, facts = swept("learning", "path", seed, 1, n=50, cross_validate=True, label_cost=math.inf, **fixed)
    problem, losses = linear.problem_of(s), {}
    (X, _, y), ball, folds = problem.sample, problem.ball, _deal(problem, 5, s.seed)
    for radius in rows.radii_of(s, 12):
        for held in folds == np.arange(5)[:, None]:
            _, coef, intercept = cvxpy_fit(X[~held], y[~held], problem.loss, radius, ball.order, ball.norm)
            scores = X[held] @ coef + intercept
            each = np.logaddexp(0, -y[held] * scores) if s.classifies else (y[held] - scores) ** 2
            losses[radius] = losses.get(radius, 0) + each.mean()
    assert losses[facts["chosen_radius"]] == approx(min(losses.values()), rel=1e-4)


def test_the_held_out_radius_of_an_order(seed):
    s, facts = swept(
        "decisions", "sample", seed, decision="newsvendor", n=10, order=(1, 2, math.inf)[seed % 3]
    )
    problem = decisions.problem_of(s)
    (demands,) = problem.draw(10, 1, checks.generator(s.seed))
    family = [wv.hypothesis(problem.formula, quantity) for quantity in problem.quantities.tolist()]
    first, held_out = demands[:7], np.array([f(demands[7:]).mean() for f in family])
    radii = decisions.radius_stops(s)
    risks = np.array(
        [wv.risk_curve(wv.worst_case(f, first, 0, s.order, (0, 6)), radii, s.order) for f in family]
    )
    # Orders may tie, and then the page may take any of them.
    ties = dict(zip(radii, (risks <= risks.min(axis=0) * (1 + 1e-7)).T, strict=True))
    assert (
        held_out[ties[facts["held_out_radius"]]].min()
        <= min(held_out[tie].max() for tie in ties.values()) + 1e-9
    )


def test_the_best_weight_decay(seed):
    s, facts = swept("networks", "comparison", seed, 1, width=4, depth=1)
    problem, plain = networks.problem_of(s), networks.runs_of(s)["plain"]
    (X, _, y), loss, found = problem.sample, wv.CATALOGUE[s.margin_loss].function, {}
    for decay in DECAYS:
        run = plain._replace(recipe=plain.recipe._replace(weight_decay=float(decay)))
        model = networks.history_of(run)[networks.STEPS].model
        found[decay] = brute_force(
            lambda z, sign, model=model: loss(sign * model(z)),
            X,
            y,
            s.radius or 1e-9,
            s.order,
            problem.ball.box,
            61,
        )
    # The grid can only understate a risk, and by a little.
    assert all(found[facts["weight_decay"]][0] <= risk + 0.03 * span for risk, span in found.values())


def divergence_risk(key, losses, weights, radius):
    """The worst reweighting, by the dual of the KL or the χ² ball."""
    top, span = losses.max(), np.ptp(losses)
    if not (radius and span):
        return weights @ losses
    below = (losses - top) / span

    def dual(log_size):
        size = math.exp(log_size)
        if key == "kl":
            return size * (radius + logsumexp(below / size, b=weights))
        return math.sqrt((1 + radius) * weights @ np.maximum(below + size, 0) ** 2) - size

    return top + span * minimize_scalar(dual, bounds=(-25, 10), method="bounded", options={"xatol": 1e-9}).fun


@pytest.mark.parametrize(("part", "key"), [(1, "kl"), (2, "chi2")])
def test_the_best_theta_in_the_other_balls(seed, part, key):
    s, facts = swept("balls", "convergence", seed, part)
    problem, (z, weights, labels) = experiment.problem_of(s), line.population_of(s)

    def risk(theta):
        f = line.hypothesis_at(problem, float(theta))
        losses = f(z) if labels is None else np.where(labels > 0, f(z), f(z, -1))
        return divergence_risk(key, losses, weights / weights.sum(), getattr(s, f"{key}_radius"))

    low, high = line.support_of(s)
    risks = [risk(theta) for theta in np.random.default_rng(seed).uniform(low, high, 100)]
    assert facts[f"{key}_minimax_risk"] == approx(risk(facts[f"{key}_best_theta"]), rel=1e-6, abs=1e-9)
    assert facts[f"{key}_minimax_risk"] <= min(risks) + 1e-6 * max(abs(min(risks)), 1e-3)
