import numpy as np
import pytest

from tests.oracles.fits import make_data
from wdro_viz.core.linear import SUPPORTED, coefficient_path, cross_validate, fit

RADII = [0.3, 0.0, 0.05, 5.0]


@pytest.mark.parametrize("loss", SUPPORTED)
def test_the_path_is_a_fit_at_each_radius(loss):
    X, y = make_data(loss, 30, 2)
    path = coefficient_path(X, y, RADII, loss, norm=1)
    for at, radius in enumerate(RADII):
        model = fit(X, y, loss, radius, norm=1)
        found = (*path.coefs[at], path.intercepts[at], path.risks[at], path.nominal_risks[at])
        assert found == pytest.approx((*model.coef, model.intercept, model.risk, model.nominal_risk))


def test_leave_one_out_matches_a_loop():
    X, y = make_data("squared", 12, 2)
    errors = np.square(
        [
            y[row] - fit(np.delete(X, row, 0), np.delete(y, row), "squared", 0.2, 2).predict(X[row])
            for row in range(12)
        ]
    )
    found = cross_validate(X, y, [0.2], "squared", 2, folds=12)
    assert found.mean_losses[0] == pytest.approx(errors.mean())
    assert found.standard_errors[0] == pytest.approx(errors.std(ddof=1) / 12**0.5)


def test_few_rows_of_many_features_want_a_middling_radius():
    X, y = make_data("logistic", 60, 15)
    seen = []
    found = cross_validate(X, y, RADII, "logistic", progress=seen.append)
    assert found.converged
    assert 0 < found.radius <= found.cautious_radius < 5
    assert seen == sorted(seen)
    assert seen[-1] == 1
    assert np.array_equal(found.fold_losses, cross_validate(X, y, RADII, "logistic").fold_losses)
    assert not np.array_equal(found.fold_losses, cross_validate(X, y, RADII, "logistic", seed=1).fold_losses)


def test_every_training_fold_keeps_a_rare_class():
    y = [1, 1] + [0] * 18
    assert all(
        cross_validate(range(20), y, [0.1], "logistic", folds=2, seed=seed).converged for seed in range(9)
    )


@pytest.mark.parametrize(
    ("y", "radii", "folds", "cause"),
    [
        ([0, 0, 0, 1], [0], 2, "two rows of each"),
        ([0, 0, 1, 1], [0], 5, "fewer folds"),
        ([0, 0, 1, 1], [-1], 2, "negative"),
    ],
)
def test_bad_input_names_its_cause(y, radii, folds, cause):
    with pytest.raises(ValueError, match=cause):
        cross_validate(range(4), y, radii, folds=folds)
