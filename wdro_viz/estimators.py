"""scikit-learn estimators over `wv.fit`. They need the `sklearn` extra."""

import math
import warnings
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from wdro_viz.core import checks
from wdro_viz.core.linear.posing import read_loss
from wdro_viz.core.losses import SUPPORTED, find_loss
from wdro_viz.core.types import Array

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "wdro_viz.estimators needs scikit-learn 1.6 or later: pip install -U scikit-learn"
    ) from error

from wdro_viz.core.linear import fit

__all__ = ["WassersteinClassifier", "WassersteinRegressor"]


class _LinearEstimator(BaseEstimator):
    """It keeps the model and its risk, and none of the training data."""

    coef_: Array
    intercept_: Any

    def __init__(
        self,
        loss: str,
        radius: float,
        order: float | None,
        norm: float,
        label_cost: float,
        fit_intercept: bool,
        ramp_width: float | None = None,
    ) -> None:
        self.loss, self.radius, self.order, self.norm = loss, radius, order, norm
        self.label_cost, self.fit_intercept, self.ramp_width = label_cost, fit_intercept, ramp_width

    def _fit(self, X: Array, y: Array, weights: Array) -> tuple[Array, float, float]:
        classifies = isinstance(self, ClassifierMixin)
        if (loss := read_loss(self.loss)).classifies != classifies:
            fitting = ", ".join(key for key, each in SUPPORTED.items() if each.classifies == classifies)
            raise ValueError(f"{type(self).__name__} cannot use the {loss.noun}. Choose one of: {fitting}.")
        ball = self.radius, self.order, self.norm, self.label_cost
        found = fit(
            X,
            y,
            self.loss,
            *ball,
            weights=weights,
            fit_intercept=self.fit_intercept,
            ramp_width=self.ramp_width,
        )
        if not found.converged:
            warnings.warn(found.status, ConvergenceWarning, stacklevel=3)
        return found.coef, found.intercept, found.risk

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_


def _read_weights(sample_weight: Any, rows: int) -> Array:
    return checks.probabilities(
        "sample weights", sample_weight if sample_weight is None else np.asarray(sample_weight), rows
    )


class WassersteinClassifier(ClassifierMixin, _LinearEstimator):
    """A linear classifier with the least worst-case risk over a Wasserstein ball round its training rows.

    More than two classes are learned one against the rest, each with its own adversary.

    Args:
        loss: "hinge", "logistic", "zero-one" or "ramp". Only the logistic loss gives `predict_proba`.
        radius, order, norm, label_cost, fit_intercept, ramp_width: As for `wv.fit`. The radius is in the
            units of X, so scale the features first.

    Returns:
        An estimator. Once fitted, it has `coef_`, `intercept_` and the worst-case risk `risk_`, with one row
        or entry for each model, and `classes_`.

    Example:
        >>> from wdro_viz.estimators import WassersteinClassifier
        >>> WassersteinClassifier(radius=0.1).fit([[-1], [1]], ["no", "yes"]).predict([[2]]).tolist()
        ['yes']
    """

    def __init__(
        self,
        loss: str = "hinge",
        *,
        radius: float = 0.1,
        order: float | None = None,
        norm: float = 2,
        label_cost: float = math.inf,
        fit_intercept: bool = True,
        ramp_width: float | None = None,
    ) -> None:
        super().__init__(loss, radius, order, norm, label_cost, fit_intercept, ramp_width)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit one model for two classes, and otherwise one for each class against the rest."""
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        weights = _read_weights(sample_weight, len(y))
        classes = np.unique(y[weights > 0])
        targets = [y] if classes.size <= 2 else [y == positive for positive in classes]
        fits = [self._fit(X, target, weights) for target in targets]
        self.classes_ = classes
        self.coef_, self.intercept_, self.risk_ = map(np.array, zip(*fits, strict=True))
        if classes.size > 2 and read_loss(self.loss).is_scale_free:
            # A constant model's size is arbitrary. Next to 0, its class takes the rows that no other claims.
            self.intercept_[~self.coef_.any(axis=1)] *= 1e-12
        return self

    def decision_function(self, X: Any) -> Array:
        """w·x + b, of shape (n,) for two classes and otherwise (n, classes)."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def _class_scores(self, X: Any) -> Array:
        scores = self._scores(X)
        return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Array:
        """The class with the highest score."""
        best = self._class_scores(X).argmax(axis=1)
        return self.classes_[best]

    @available_if(lambda self: getattr(find_loss(str(self.loss)), "is_likelihood", False))
    def predict_proba(self, X: Any) -> Array:
        """Each class's chance, for the logistic loss. With several classes they are scaled to sum to 1."""
        return softmax(-read_loss(self.loss).function(self._class_scores(X)), axis=1)


class WassersteinRegressor(RegressorMixin, _LinearEstimator):
    """A linear regression with the least worst-case risk over a Wasserstein ball round its training rows.

    Args:
        loss: "squared", "absolute", "huber" or "pinball".
        radius, order, norm, label_cost, fit_intercept: As for `wv.fit`.

    Returns:
        An estimator. Once fitted, it has `coef_`, `intercept_` and the worst-case risk `risk_`.

    Example:
        >>> from wdro_viz.estimators import WassersteinRegressor
        >>> WassersteinRegressor(radius=0.1).fit([[0], [1], [2]], [1, 3, 5]).coef_.round(3).tolist()
        [2.0]
    """

    def __init__(
        self,
        loss: str = "squared",
        *,
        radius: float = 0.1,
        order: float | None = None,
        norm: float = 2,
        label_cost: float = math.inf,
        fit_intercept: bool = True,
    ) -> None:
        super().__init__(loss, radius, order, norm, label_cost, fit_intercept)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model with the least worst-case risk."""
        X, y = validate_data(self, X, y, y_numeric=True)
        self.coef_, self.intercept_, self.risk_ = self._fit(X, y, _read_weights(sample_weight, len(y)))
        return self

    def predict(self, X: Any) -> Array:
        """w·x + b for each row."""
        return self._scores(X)
