"""A problem is a loss, a sample and the ambiguity set round it: a value that compares, prints and pickles."""

import hashlib
import math
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core.types import Array, Box, Function, Support

_DUAL_EXPONENTS = {1.0: math.inf, 2.0: 2.0, math.inf: 1.0}


def digest_of(*arrays: Array | None) -> bytes:
    """A short name for these arrays' shapes and values."""
    content = hashlib.sha256(repr([getattr(array, "shape", None) for array in arrays]).encode())
    for array in arrays:
        content.update(b"" if array is None else np.ascontiguousarray(array, dtype=float).data)
    return content.digest()


class _AtomFields(NamedTuple):
    positions: Array  # (n,) on the line, and otherwise (n, d)
    probabilities: Array  # (n,), summing to 1
    labels: Array | None = None  # (n,): −1 or +1, or y in regression


class Atoms(_AtomFields):
    """A law on finitely many points, such as a sample. Two with the same arrays are equal."""

    @cached_property
    def digest(self) -> bytes:
        return digest_of(*self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Atoms) and self.digest == other.digest

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        size = " × ".join(f"{length:,}" for length in self.positions.shape)
        return f"<{size} {'' if self.labels is None else 'labelled '}points>"

    @cached_property
    def weights(self) -> Array:
        """The probabilities scaled so that the largest is 1. Equal ones then add up without rounding."""
        return self.probabilities / self.probabilities.max()

    def take(self, rows: Array) -> "Atoms":
        """The law of these rows alone."""
        kept = self.probabilities[rows]
        return Atoms(
            self.positions[rows], kept / kept.sum(), None if self.labels is None else self.labels[rows]
        )


@dataclass(frozen=True)
class AmbiguitySet:
    """The laws that the adversary may choose from. Fields are named as the public functions name them."""

    radius: float
    order: float = 1.0
    support: Any = None  # an interval or a box; None lets mass move anywhere
    ambiguity: str = "wasserstein"
    norm: float = 2.0
    label_cost: float = math.inf

    @property
    def arguments(self) -> dict[str, Any]:
        """The radius, the order and whatever else is not at its default, as keyword arguments."""
        changed = (each.name for each in fields(self) if getattr(self, each.name) != each.default)
        return {name: getattr(self, name) for name in ("radius", "order", *changed)}

    @property
    def is_box(self) -> bool:
        return self.support is not None and isinstance(self.support[0], tuple)

    @property
    def box(self) -> Box:
        assert self.is_box
        return self.support

    @property
    def interval(self) -> Support:
        """The support, for work that needs an interval."""
        if self.support is None or self.is_box:
            other = "one in the plane" if self.is_box else "that of a linear model"
            raise ValueError(f"This needs a result of worst_case, on an interval, and not {other}.")
        return self.support

    @property
    def dual_exponent(self) -> float:
        return _DUAL_EXPONENTS[self.norm]

    def dual_norm(self, coef: Array) -> Any:
        """‖w‖_*, the most that w·x changes over a unit distance, along the last axis."""
        return np.linalg.norm(coef, self.dual_exponent, axis=-1)

    def steepest_direction(self, coef: Array) -> Array:
        """A direction of ground norm 1 along which w·x grows by ‖w‖_*; zero if w is."""
        if not coef.any():
            return np.zeros_like(coef)
        if self.norm == 2:
            return coef / self.dual_norm(coef)
        if self.norm == 1:
            return np.sign(coef) * (np.arange(coef.size) == np.abs(coef).argmax())
        return np.sign(coef)


class ColumnNames(NamedTuple):
    """What the user's data call things."""

    classes: Array | None = None  # the labels that stand for −1 and +1; None in regression
    features: tuple[Any, ...] | None = None  # of a DataFrame
    label: Any = None  # of a Series

    def as_labels(self, values: Array) -> Array:
        """Scores or signs as the user's labels, where 0 goes to the first class. Regression keeps its values."""
        return values if self.classes is None else self.classes[(values > 0).astype(int)]


@dataclass(frozen=True, repr=False)
class Problem:
    """min over hypotheses f of sup over Q in `ball` of E_Q f. A hypothesis is `loss` with its parameters fixed."""

    loss: str | Function  # a catalogue name, a formula or a callable
    sample: Atoms
    ball: AmbiguitySet
    names: ColumnNames = field(default=ColumnNames(), compare=False)

    @property
    def digest(self) -> tuple[Any, ...]:
        """Tells problems apart without holding on to their arrays."""
        return self.loss, self.sample.digest, self.ball

    def within(self, **changes: Any) -> "Problem":
        """The same loss and sample, with these fields of the ambiguity set changed."""
        return replace(self, ball=replace(self.ball, **changes))

    def __repr__(self) -> str:
        ball = ", ".join(f"{name}={value!r}" for name, value in self.ball.arguments.items())
        return f"Problem({getattr(self.loss, '__name__', self.loss)!r}, {self.sample!r}, {ball})"
