import math

import numpy as np
import pytest
from scipy import stats

import wdro_viz as wv
from wdro_viz.core.draws import Draws

SUPPORT = (-3, 3)


def slope(sizes, values):
    return np.polyfit(np.log(sizes), np.log(values.mean(axis=1)), 1)[0]


@pytest.mark.parametrize("key", wv.CATALOGUE)
@pytest.mark.parametrize("order", [1, 1.5, 2, math.inf])
def test_every_sample_matches_its_own_solves(key, order):
    atoms = wv.population("skewed", SUPPORT, labelled=wv.CATALOGUE[key].kind == "margin")
    family = [wv.hypothesis(key, theta) for theta in np.linspace(-1.5, 0, 6)]
    sizes, repeats = np.array([10, 5000]), 4
    run = wv.convergence(family, atoms, 0.15, order, SUPPORT, sizes, repeats, seed=5)

    arranged = np.lexsort((atoms.positions, np.ones(200) if atoms.labels is None else atoms.labels))
    counts = Draws(5).counts(sizes.repeat(repeats), atoms.probabilities[arranged])

    def risks(weights):
        found = (
            wv.worst_case(f, atoms.positions, 0.15, order, SUPPORT, weights, labels=atoms.labels)
            for f in family
        )
        return np.array([solution.risk for solution in found])

    truth, empirical = (
        risks(atoms.probabilities),
        np.array([risks(row[arranged.argsort()]) for row in counts]),
    )
    span = np.ptp(wv.CATALOGUE[key].function(np.linspace(-4.5, 4.5, 91)))
    assert run.risks == pytest.approx(truth, abs=1e-8)
    assert run.deviation.ravel() == pytest.approx(np.abs(empirical - truth).max(axis=1), abs=2e-7 * span)
    assert empirical[np.arange(8), run.chosen.ravel()] == pytest.approx(empirical.min(axis=1), abs=2e-7)
    assert run.excess == pytest.approx(truth[run.chosen] - truth.min(), abs=2e-8)


@pytest.mark.parametrize("order", [1, 1.5, 2, 7])
def test_a_class_may_mix_losses_of_any_size(order):
    family = ["1e6 * abs(z)", "1e-6 * (z >= 1)", "0 * z", "exp(3 * z)", "welsch", "1e4 * sin(5 * z)", "band"]
    atoms = wv.population("skewed", SUPPORT)
    alone = [wv.worst_case(loss, atoms[0], 0.2, order, SUPPORT, atoms[1]).risk for loss in family]
    run = wv.convergence(family, atoms, 0.2, order, SUPPORT, [10, 1000], repeats=5)
    assert run.risks == pytest.approx(alone, rel=1e-7, abs=1e-8)


@pytest.mark.parametrize(("key", "order", "radius"), [("pinball", 1.5, 2.2), ("band", 2, 0.5)])
def test_a_floor_that_only_ties_the_best_is_not_taken_for_a_tie(key, order, radius):
    """With a large budget one attack gives many hypotheses the same risk, though some can be hurt more."""
    atoms = wv.population("bell", SUPPORT)
    crowd = wv.thetas_around(wv.minimax_theta(key, atoms, radius, order, SUPPORT), SUPPORT, 21)
    family = [wv.hypothesis(key, theta) for theta in np.union1d(np.linspace(-3, 3, 31), crowd)]
    run = wv.convergence(family, atoms, radius, order, SUPPORT, [10, 100, 1000, 10_000, 100_000], repeats=50)
    for counts, chosen in zip(Draws(0).counts(np.full(50, 10), atoms[1]), run.chosen[0], strict=True):
        risks = [wv.worst_case(f, atoms[0].repeat(counts), radius, order, SUPPORT).risk for f in family]
        assert risks[chosen] == pytest.approx(min(risks), abs=1e-7)


SHIFTED = [
    *wv.CATALOGUE,
    lambda r: (r >= 0.8) + 0.3 * np.sin(3 * r),
    lambda r: 1.0 * (np.abs(r) <= 0.25) + 0.5 * (r > 1),
    lambda r: np.sin(40 * r) + np.abs(r) / 3,
]


@pytest.mark.parametrize("seed", range(40))
def test_shifts_that_share_a_trace_match_their_own_solves(seed):
    """Round numbers put jumps on the atoms and on the ends of the support."""
    rng = np.random.default_rng(seed)
    loss, order = SHIFTED[seed % len(SHIFTED)], rng.choice([1, 1, 1.25, 1.7, 2, 2, 8, math.inf])
    low, radius = rng.choice([-1.0, 0.0, 1000.0]), rng.choice([0.003, 0.1, 0.25, 3.0])
    atoms, labels = low + rng.integers(0, 41, 12) / 20, rng.choice([-1, 1], 12) if seed % 3 else None
    ends = np.add.outer([low, low + 2], [-1, -0.8, -0.25, 0, 0.25, 0.8, 1]).ravel()
    family = [wv.hypothesis(loss, theta) for theta in [*np.sort(ends), *rng.permutation(atoms), low - 50]]
    law, ball = (atoms, rng.random(12), labels), (radius, order, (low, low + 2))
    alone = [wv.worst_case(f, atoms, *ball, law[1], labels=labels).risk for f in family]
    run = wv.convergence(family, law, *ball, sizes=[5], repeats=2)
    assert run.risks == pytest.approx(alone, rel=1e-8, abs=1e-7)


@pytest.mark.parametrize(("rate", "waves"), [(4, 280), (8, 100)])
def test_a_steep_classmate_does_not_blur_a_hypothesis(rate, waves):
    def loss(r):
        return np.exp(rate * r) + np.sin(waves * r)

    family, points = [wv.hypothesis(loss, theta) for theta in (-3, 1.5, 3)], [-1.5, 0, 1.5]
    run = wv.convergence(family, points, 0.002, 2, SUPPORT, sizes=[5], repeats=2)
    assert run.risks[1] == pytest.approx(wv.worst_case(family[1], points, 0.002, 2, SUPPORT).risk, abs=1e-6)


def test_a_fault_in_one_shift_names_its_own_place():
    family = [wv.hypothesis(np.log, theta) for theta in (0.0, 0.5, 1.5)]
    with pytest.raises(ValueError, match=r"undefined at z = -0\.5"):
        wv.convergence(family, ([1.0, 2.0], [0.5, 0.5]), 0.1, 1, (1, 2))


def test_squared_loss_excess_follows_its_asymptotic_formula():
    family = [wv.hypothesis("squared", theta) for theta in np.linspace(-0.4, 0.4, 161)]
    run = wv.convergence(family, stats.norm(0, 1), 0.3, 2, (-12, 12), [100, 300, 1000], repeats=600)
    assert run.minimax_risk == pytest.approx(1.3**2, abs=1e-3)
    assert run.excess.mean(axis=1) * run.sizes == pytest.approx(1.3, rel=0.2)
    assert slope(run.sizes, run.excess) == pytest.approx(-1, abs=0.1)
    assert slope(run.sizes, run.deviation) == pytest.approx(-0.5, abs=0.05)


def test_near_tie_matches_the_binomial_sum():
    n, lean = 101, 0.075
    population = ([-1, 1], [(1 - lean) / 2, (1 + lean) / 2])
    run = wv.convergence(["(1 + z)/2", "(1 - z)/2"], population, 0.2, 1, (-1, 1), [n], repeats=20_000)
    assert run.minimax_risk == pytest.approx((1 - lean + 0.2) / 2)
    assert set(run.excess.round(9).ravel()) == {0, lean}
    assert run.excess.mean() == pytest.approx(lean * stats.binom.cdf(50, n, (1 + lean) / 2), rel=0.04)


def test_a_seed_fixes_the_run_and_huge_samples_are_free():
    first, again, other = (
        wv.convergence(["absolute", "hinge"], stats.uniform(-1, 2), 0.1, 1, SUPPORT, [10, 10**11], 5, seed)
        for seed in (1, 1, 2)
    )
    assert (first.deviation == again.deviation).all()
    assert (first.deviation != other.deviation).any()
    assert first.deviation[1].max() < 1e-4


def test_a_discrete_law_keeps_its_own_atoms():
    run = wv.convergence(["z"], stats.binom(4, 0.25), 0, support=(0, 4), sizes=[10])
    assert run.minimax_risk == pytest.approx(1)


def test_a_larger_sample_keeps_the_earlier_points():
    atoms = wv.population("bell", SUPPORT)
    small, large = wv.sample(atoms, 10, seed=3), wv.sample(atoms, 30, seed=3)
    counts = dict(zip(large.positions, large.probabilities * 30, strict=True))
    assert all(counts[z] >= 10 * share - 1e-9 for z, share in zip(*small[:2], strict=True))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hypotheses": []}, "hypotheses"),
        ({"hypotheses": "z"}, "hypotheses"),
        ({"population": 4}, "Give a list of points"),
        ({"population": stats.uniform(5, 1)}, "no mass"),
        ({"sizes": [0]}, "size"),
        ({"repeats": 10**9}, "repeats"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        wv.convergence(
            **{"hypotheses": ["z"], "population": ([0], [1]), "radius": 0.1, "support": SUPPORT} | change
        )
