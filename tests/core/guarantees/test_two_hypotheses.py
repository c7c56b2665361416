"""The two-hypothesis example against known values, the solver and simulation."""

from fractions import Fraction

import numpy as np
import pytest

import wdro_viz as wv
from wdro_viz.core.guarantees.two import picks_step, step_chance, step_risk


def test_exact_chances_match_known_values():
    above = wv.guarantees.two_hypotheses(10, 0.01, repeats=1)
    below = wv.guarantees.two_hypotheses(10, 0.002, repeats=1)
    assert above.exact_wrong == pytest.approx(
        [0.59049, 0.34868, 0.23162, 0.08267, 0.01880, 0.00124], abs=6e-6
    )
    assert 1 - below.exact_wrong == pytest.approx(
        [0.90392, 0.81707, 0.89321, 0.96472, 0.99273, 0.99962], abs=6e-6
    )
    assert (above.critical_radius, above.step_risk) == pytest.approx((0.005, 2**0.5))


def test_the_sum_is_exact_where_floats_would_cancel():
    assert step_chance(2.0, 0.0, 1, 200) == 1
    assert step_chance(10.0, 0.01, 1, 5) == Fraction(9, 10) ** 5
    assert step_chance(10.0, 0.1, 1, 50) == 0


@pytest.mark.parametrize(
    ("height", "radius", "order"), [(10, 0.01, 1), (2.5, 0.07, 1), (10, 0.03, 2), (7, 0.01, 3)]
)
def test_simulation_matches_the_formula(height, radius, order):
    repeats, sizes = 10_000, np.array([1, 3, 7, 20, 100])
    run = wv.guarantees.two_hypotheses(height, radius, order, sizes, repeats)
    known = (sizes <= height) | (order == 1)
    assert (np.isfinite(run.exact_wrong) == known).all()
    exact = run.exact_wrong[known]
    assert (
        np.abs(run.minimax_wrong[known] - exact) <= 4 * np.sqrt(exact * (1 - exact) / repeats) + 1e-4
    ).all()
    assert (run.plain_wrong == (radius > run.critical_radius)).all()


@pytest.mark.parametrize(("radius", "order"), [(0.01, 1), (0.03, 2)])
def test_picks_and_risks_agree_with_the_solver(radius, order):
    samples, step = np.random.default_rng(0).random((40, 15)), wv.hypothesis("10*(z >= 1)")
    solved = [wv.worst_case(step, row, radius, order, (0, 2)).risk < 1 for row in samples]
    assert 0 < sum(solved) < 40
    assert picks_step(samples, 10, radius, order).tolist() == solved
    uniform = (np.arange(20_000) + 0.5) / 20_000
    assert step_risk(10, radius, order) == pytest.approx(
        wv.worst_case(step, uniform, radius, order, (0, 2)).risk, rel=1e-5
    )


def test_no_pick_is_wrong_at_the_critical_radius():
    run = wv.guarantees.two_hypotheses(10, 0.005, repeats=10)
    assert run.better is None
    assert not np.any([run.minimax_wrong, run.plain_wrong, run.exact_wrong])
