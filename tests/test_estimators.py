import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import wdro_viz as wv
from tests.oracles.fits import make_data
from wdro_viz.core.linear import SUPPORTED
from wdro_viz.estimators import WassersteinClassifier, WassersteinRegressor

ESTIMATORS = [
    (WassersteinClassifier if loss.classifies else WassersteinRegressor)(key)
    for key, loss in SUPPORTED.items()
    if loss.convex
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_a_search_over_the_radius_in_a_pipeline_of_dataframes():
    X, codes = load_iris(return_X_y=True, as_frame=True)
    y = codes.map(dict(enumerate(["setosa", "versicolor", "virginica"]))).astype("category")
    pipeline = make_pipeline(
        StandardScaler().set_output(transform="pandas"), WassersteinClassifier("logistic")
    )
    search = GridSearchCV(pipeline, {"wassersteinclassifier__radius": [0.01, 5]}, scoring="neg_log_loss").fit(
        X, y
    )
    assert search.best_params_ == {"wassersteinclassifier__radius": 0.01}
    assert (search.predict(X) == y).mean() > 0.9
    assert list(search.best_estimator_[-1].feature_names_in_) == list(X)


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_with_no_adversary_they_are_scikit_learns_own_models(fit_intercept):
    X, y = load_diabetes(return_X_y=True)
    weights, classes = np.random.default_rng(0).random(y.size), pd.qcut(y, 3, labels=False)
    ours, theirs = (make(fit_intercept=fit_intercept) for make in (WassersteinRegressor, LinearRegression))
    assert ours.set_params(radius=0).fit(X, y, weights).predict(X) == pytest.approx(
        theirs.fit(X, y, weights).predict(X)
    )
    ours = WassersteinClassifier("logistic", radius=0, fit_intercept=fit_intercept).fit(X, classes)
    plain = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12, fit_intercept=fit_intercept)
    assert ours.predict_proba(X) == pytest.approx(
        OneVsRestClassifier(plain).fit(X, classes).predict_proba(X), abs=1e-6
    )


@pytest.mark.parametrize("loss", ["hinge", "zero-one", "ramp"])
def test_two_classes_give_the_model_of_fit(loss):
    X, y = make_data(loss, 40, 2)
    estimator, model = (
        WassersteinClassifier(loss, radius=0.05, norm=1).fit(X, y),
        wv.fit(X, y, loss, 0.05, norm=1),
    )
    assert estimator.decision_function(X) == pytest.approx(model.decision_function(X))
    assert estimator.risk_ == pytest.approx([model.risk])
    assert not hasattr(estimator, "predict_proba")


def test_a_saved_estimator_holds_none_of_its_rows():
    assert len(pickle.dumps(WassersteinRegressor().fit(*make_data("squared", 5000, 2)))) < 1000


def test_a_loss_of_the_wrong_kind_is_refused():
    with pytest.raises(ValueError, match="Choose one of: absolute"):
        WassersteinRegressor("hinge").fit([[0], [1]], [0, 1])


def test_a_solve_cut_short_warns(monkeypatch):
    monkeypatch.setattr("wdro_viz.core.convex.interior.MAX_ITERATIONS", 3)
    with pytest.warns(ConvergenceWarning):
        WassersteinClassifier().fit(*make_data("hinge", 40, 2))


def test_a_class_that_no_boundary_helps_takes_what_the_others_leave():
    X, y = load_iris(return_X_y=True)
    assert WassersteinClassifier("zero-one").fit(X[:, 2:], y).score(X[:, 2:], y) > 0.9


def test_a_lone_class_is_named_in_the_refusal():
    with pytest.raises(ValueError, match="only one class, 'yes'"):
        WassersteinClassifier().fit([[0], [1], [2]], ["no", "yes", "yes"], sample_weight=[0, 1, 1])
