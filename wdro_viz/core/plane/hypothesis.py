"""A hypothesis in the plane: a loss of a place, or a margin loss of a classifier's score there."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wdro_viz.core.formula.parsing import IN_THE_PLANE, Formula, parse_formula
from wdro_viz.core.losses import CATALOGUE, find_loss
from wdro_viz.core.problem import Problem
from wdro_viz.core.records import Record
from wdro_viz.core.types import Array, Box, Function

_BATCH = 4096  # places a call, so that a model's hidden layers stay in cache
_SPOT_CHECKS = np.array([[0.31, 0.83], [0.93, 0.47], [0.12, 0.21], [0.58, 0.64], [0.74, 0.06]])


@dataclass(frozen=True, repr=False)
class PlaneHypothesis(Record):
    """Called on (m, 2) places, it gives `function`: the score if there is a `margin_loss`, and else the loss."""

    function: str | Function
    margin_loss: str | None = None

    @cached_property
    def formula(self) -> Formula | None:
        return parse_formula(self.function, IN_THE_PLANE) if isinstance(self.function, str) else None

    @property
    def _noun(self) -> str:
        return "loss" if self.margin_loss is None else "score"

    def __call__(self, places: Any) -> Array:
        places = np.asarray(places, dtype=float).reshape(-1, 2)
        values = np.empty(len(places))
        for start in range(0, len(places), _BATCH):
            values[start : start + _BATCH] = self._evaluate(places[start : start + _BATCH])
        if not np.abs(values).max(initial=0) < 1e100:
            bad = np.argmin(np.abs(values) < 1e100)
            raise self.refusal(places[bad], "NaN" if np.isnan(values[bad]) else "unbounded")
        return values

    def _evaluate(self, places: Array) -> Array:
        if self.formula:
            return self.formula(*places.T)
        assert callable(self.function)
        remedy = (
            f"The {self._noun} must be vectorised: take an array of shape (m, 2), and return m real numbers"
        )
        given: Any = places.copy()
        if (
            names := getattr(getattr(self.function, "__self__", None), "feature_names_in_", None)
        ) is not None:
            import pandas as pd  # a scikit-learn model that was fitted on named columns asks for them

            given = pd.DataFrame(given, columns=names[:2])
        try:
            with np.errstate(all="ignore"):
                raw = np.asarray(self.function(given))
            values = raw.astype(float, casting="same_kind", copy=False)
        except (TypeError, ValueError, IndexError) as error:
            raise ValueError(f"{remedy}. It failed: {error}") from error
        if self.margin_loss and raw.dtype == bool:
            raise ValueError(
                "The score gives True and False. Give a number that is negative for the negative class."
            )
        if values.shape not in ((len(places),), (len(places), 1)):
            raise ValueError(f"{remedy}. For {len(places):,} places it returned shape {values.shape}.")
        return values.ravel()

    def refusal(self, place: Array, fault: str) -> ValueError:
        return ValueError(
            f"The {self._noun} is {fault} at ({place[0] + 0:.6g}, {place[1] + 0:.6g}). It must be finite and "
            "bounded on the whole box: change it or narrow the support."
        )

    def check_elementwise(self, box: Box) -> None:
        """Refuse a function such as a rescaling, whose value at one place depends on the others."""
        places = np.min(box, axis=1) + _SPOT_CHECKS * np.ptp(box, axis=1)
        together, apart = self(places), np.concatenate([self(places[:2]), self(places[2:])])
        if np.abs(together - apart).max() > 1e-5 * np.abs(together).max():  # float32 rounds by the batch
            raise ValueError(
                f"The {self._noun} is not vectorised: its value at one place changes between calls, or with the "
                "other rows of the array. Return one fixed number for each row."
            )

    def heights(self, values: Array, labels: Any) -> Array:
        """What the loss never falls with: minus the margin, or the loss itself."""
        return values if self.margin_loss is None else -labels * values

    def loss_of(self, heights: Array) -> Array:
        return heights if self.margin_loss is None else CATALOGUE[self.margin_loss].function(-heights)

    def losses(self, places: Array, labels: Any = 1) -> Array:
        """The loss at places of shape (..., 2), for points of these labels."""
        return self.loss_of(self.heights(self(places).reshape(places.shape[:-1]), labels))


def read_loss(loss: str | Callable[..., Any]) -> PlaneHypothesis:
    if isinstance(loss, str) and find_loss(loss):
        raise ValueError(
            f"The catalogue's {loss!r} is a loss of one number. In the plane, give a formula in z1 and z2 or a "
            "callable; for a classifier, use attack_model."
        )
    if not (isinstance(loss, str) or callable(loss)):
        raise ValueError(f"loss must be a formula in z1 and z2 or a callable, not {loss!r}.")
    return PlaneHypothesis(loss)


def read_margin_loss(name: Any) -> str:
    loss = find_loss(name) if isinstance(name, str) else None
    if loss is None or not loss.classifies:
        offered = ", ".join(key for key, each in CATALOGUE.items() if each.classifies)
        raise ValueError(f"A classifier needs a margin loss, and {name!r} is none. Choose one of: {offered}.")
    return loss.key


def hypothesis_of(problem: Problem, given: Any) -> PlaneHypothesis:
    """For what a result holds as its hypothesis: this itself, or a classifier's score."""
    return given if problem.sample.labels is None else PlaneHypothesis(given, str(problem.loss))
