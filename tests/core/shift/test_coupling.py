"""Distances and couplings against closed forms and SciPy's assignment solver."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import wasserstein_distance

import wdro_viz as wv
from wdro_viz.core import shift
from wdro_viz.core.shift.adaptation import sampling_error


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


def by_assignment(costs):
    return costs[linear_sum_assignment(costs)].mean()


@pytest.mark.parametrize("order", [1, 1.5, 2])
@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_a_translation_costs_its_length_in_any_unit(order, unit):
    points = normal(0, 60, 2)
    found = shift.couple(points * unit, (points + np.array([3, 4])) * unit, order)
    assert found.distance / unit == pytest.approx(5)


def test_unequal_sizes_on_the_line():
    source, target = normal(0, 37), 2 * normal(1, 90) + 1
    found = shift.couple(source, target)
    assert found.distance == pytest.approx(wasserstein_distance(source, target))
    assert found.masses @ abs(source[found.source_rows] - target[found.target_rows]) == pytest.approx(
        found.distance
    )
    assert np.bincount(found.source_rows, found.masses) == pytest.approx(1 / 37)
    assert np.bincount(found.target_rows, found.masses) == pytest.approx(1 / 90)
    assert not found.notes


def test_equal_samples_are_at_distance_zero():
    points = 1e6 + normal(0, 50, 3)
    assert shift.couple(points, points[::-1]).distance == pytest.approx(0, abs=1e-12)


def test_five_thousand_points_give_the_exact_value_of_a_stated_subsample():
    source, target = normal(0, 5000, 2), normal(1, 5000, 2)
    found = shift.couple(source, target)
    assert found.notes == (
        "Uses 2,000 random source rows of 5,000.",
        "Uses 2,000 random target rows of 5,000.",
    )
    used = source[np.unique(found.source_rows)], target[np.unique(found.target_rows)]
    assert found.distance == pytest.approx(by_assignment(cdist(*used)), rel=1e-9)


@pytest.mark.filterwarnings("ignore:numItermax")
def test_a_solver_that_stops_early_gives_no_value(monkeypatch):
    monkeypatch.setattr("wdro_viz.core.transport._MAX_PIVOTS", 300)
    with pytest.raises(ValueError, match="did not converge"):
        shift.couple(normal(0, 200, 2), normal(1, 200, 2))


def test_the_labelled_distance_pays_for_unequal_class_shares():
    domains = shift.from_arrays([0, 0, 0, 0], list("aabb"), [1, 1, 1, 1], list("abbb"))
    assert shift.labelled_distance(domains, label_cost=6) == pytest.approx(1 + 6 / 4)
    with pytest.raises(ValueError, match="class shares"):
        shift.labelled_distance(domains, np.inf)


@pytest.mark.parametrize("drift", [shift.Drift(1, -2), shift.Drift(scale=1.7), shift.Drift(0.5, 0, 0.4)])
def test_features_show_all_of_a_shift_or_a_scaling(drift):
    points = normal(0, 80, 2)
    domains = shift.from_arrays(points, points[:, 0] > 0, drift(points), points[:, 0] > 0)
    seen = shift.couple(domains.source, domains.target).distance
    assert shift.labelled_distance(domains) == pytest.approx(seen)


def test_a_drift_turns_anticlockwise_before_it_shifts():
    moved = shift.Drift(right=1, scale=2, angle=90, mirrored=True)(np.array([[1.0, 0.0]]))
    assert moved[0] == pytest.approx([1, -2])


@pytest.mark.parametrize("features", [1, 2, 5])
def test_the_allowance_is_about_the_distance_to_the_population(features):
    population, samples = normal(99, 2000, features), [normal(seed, 100, features) for seed in range(8)]
    true = np.mean([shift.couple(sample, population).distance for sample in samples])
    estimate = np.mean([sampling_error(sample, np.random.default_rng(0)) for sample in samples])
    assert 0.5 * true < estimate < 1.3 * true


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: shift.couple([[0, 1]], [[0, 1, 2]]), "features"),
        (lambda: shift.couple([np.nan], [0]), "source contains NaN"),
        (lambda: shift.couple([0], [np.nan]), "target contains NaN"),
        (lambda: shift.from_arrays([0, 1], [0, 1], [np.nan]), "target_X contains NaN"),
        (lambda: shift.couple([0], [0], order=0.5), "p ≥ 1"),
        (lambda: shift.couple([0], [0], max_points=10**6), "max_points"),
        (lambda: shift.from_arrays([0, 1], [0, 0], [0]), "one class"),
        (lambda: shift.from_arrays([0, 1], [0, 1], [0], [2]), "label"),
        (lambda: shift.simulate("other"), "Unknown preset"),
        (lambda: shift.simulate("helps", turn=3), "A drift has no"),
        (lambda: shift.simulate("helps", up="far"), "real numbers"),
        (lambda: shift.simulate("helps", scale=1e308), "The drift has size"),
        (lambda: shift.gapminder(1900), "1952"),
        (lambda: shift.choose_radius(shift.simulate("helps"), -1), "allowance"),
        (lambda: shift.learn(shift.simulate("helps"), 1, "squared"), "hinge"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_the_columns_of_two_dataframes_are_matched_by_name():
    frame = pd.DataFrame({"u": [0, 1, 2.0], "v": [10, 11, 12.0]})
    found = wv.shift.couple(frame, frame[["v", "u"]])
    assert found.distance == 0 and found.plot().layout["xaxis"]["title"]["text"] == "u"
    assert (
        wv.shift.choose_radius(wv.shift.from_arrays(frame, [0, 1, 1], frame[["v", "u"]]), allowance=0).value
        == 0
    )


def test_the_progress_of_choosing_a_radius_never_falls():
    fractions = []
    shift.choose_radius(shift.simulate("helps", n=10), progress=fractions.append)
    assert fractions == sorted(fractions)
