"""The one-parameter family f_θ that a loss stands for, evaluated at many points and many θ at once."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from wdro_viz.core.formula.intervals import Interval, hull
from wdro_viz.core.formula.landmarks import FIRST_CELLS, find_landmarks
from wdro_viz.core.formula.operations import Alarm
from wdro_viz.core.formula.parsing import Formula, parse_formula
from wdro_viz.core.line.tracing import BLIND_BLOCKS, checked
from wdro_viz.core.losses import CATALOGUE, find_loss
from wdro_viz.core.losses.base import LinearLoss
from wdro_viz.core.types import Array, Function, Support

_CATALOGUE_BLOCKS = 8  # a catalogue loss is monotone between its landmarks, so there is nothing to hunt for


class Family(Protocol):
    """f_θ(z, y). Points, labels and θ broadcast together."""

    @property
    def is_black_box(self) -> bool: ...

    @property
    def is_shift(self) -> bool:
        """Whether f_θ(z) is known to be f_0(z − θ)."""

    @property
    def is_convex(self) -> bool:
        """Whether f_θ(z) is known to be convex in z and in θ. Every worst-case risk is then convex in θ."""

    @property
    def blocks(self) -> int:
        """How many blocks the tracer starts from."""

    def values(self, z: Array, label: Any, theta: Any) -> Array: ...

    def least(self, z: Array, label: Any, thetas: Interval) -> Array:
        """A lower bound on the loss over each range of θ. For a black box, it covers the ends only."""

    def is_bounded(self, support: Support, label: int, theta: float) -> bool:
        """Whether f_θ is known to have no pole."""

    def landmarks(self, support: Support, label: int, theta: float) -> Array:
        """The z at which f_θ may jump, kink or turn."""

    def landmarks_in_theta(self, support: Support, label: int, z: float) -> Array:
        """The θ at which the loss of one point may."""


@dataclass(frozen=True, eq=False)
class _Shifts:
    """ℓ(y(z − θ)), for a catalogue loss or a callable."""

    function: Function
    turns: Array  # ℓ is monotone between these, unless it is a black box
    is_black_box: bool
    blocks: int
    is_convex: bool = False
    is_shift = True

    def values(self, z: Array, label: Any, theta: Any) -> Array:
        return self.function(z - theta if np.ndim(label) == 0 and label > 0 else label * z - label * theta)

    def least(self, z: Array, label: Any, thetas: Interval) -> Array:
        low, high = hull(*(label * (z - theta) for theta in thetas))
        places = (low, high, *(np.minimum(np.maximum(turn, low), high) for turn in self.turns))
        return hull(*map(self.function, places)).low

    def is_bounded(self, _support: Support, _label: int, _theta: float) -> bool:
        return not self.is_black_box

    def landmarks(self, _support: Support, label: int, theta: float) -> Array:
        return theta + label * self.turns

    def landmarks_in_theta(self, _support: Support, label: int, z: float) -> Array:
        return z - label * self.turns


@dataclass(frozen=True, eq=False)
class _Typed:
    """A formula, whose `z` stands for y·z."""

    formula: Formula
    is_black_box = is_shift = is_convex = False
    blocks = FIRST_CELLS // 4  # eight probes in each cell that `find_landmarks` passed

    def values(self, z: Array, label: Any, theta: Any) -> Array:
        if np.ndim(theta) == 0:
            return checked(lambda z: self.formula(z, theta))(label * z)
        places, thetas = np.broadcast_arrays(label * z, theta)
        return checked(lambda z: self.formula(z, thetas.ravel()))(places)

    def least(self, z: Array, label: Any, thetas: Interval) -> Array:
        low = self.formula.enclose(Interval(label * z, label * z), thetas).low
        return np.broadcast_to(low, np.broadcast(z, thetas.low).shape)

    def is_bounded(self, support: Support, label: int, theta: float) -> bool:
        anywhere = Interval(*np.sort(np.multiply(label, support)))
        return bool(np.isfinite(self.formula.enclose(anywhere, Interval(*np.full(2, theta)))).all())

    def _alarms(self, z: Interval, theta: Interval) -> list[Alarm]:
        alarms: list[Alarm] = []
        self.formula.enclose(z, theta, alarms)
        return alarms

    def landmarks(self, support: Support, label: int, theta: float) -> Array:
        fixed = Interval(*np.full(2, theta))
        return label * find_landmarks(
            lambda z: self._alarms(z, fixed), *sorted(label * end for end in support)
        )

    def landmarks_in_theta(self, support: Support, label: int, z: float) -> Array:
        fixed = Interval(*np.full(2, label * z))
        return find_landmarks(lambda thetas: self._alarms(fixed, thetas), *support)


def family_of(loss: Any) -> Family:
    """The family of a catalogue name, a formula or a vectorised callable."""
    if callable(loss):
        return _Shifts(checked(loss), np.empty(0), is_black_box=True, blocks=BLIND_BLOCKS)
    if not isinstance(loss, str):
        raise ValueError(f"loss must be a catalogue name, a formula in z or a callable, not {loss!r}.")
    return _named_family(loss)


@lru_cache(maxsize=32)
def _named_family(loss: str) -> Family:
    if entry := find_loss(loss):
        turns = np.array([*entry.breakpoints, *entry.turning_points])
        is_convex = isinstance(entry, LinearLoss) and entry.convex
        return _Shifts(
            entry.function, turns, is_black_box=False, blocks=_CATALOGUE_BLOCKS, is_convex=is_convex
        )
    try:
        return _Typed(parse_formula(loss))
    except ValueError as error:
        if loss.strip().replace("-", "_").isidentifier():
            raise ValueError(f"{error} The catalogue has {', '.join(CATALOGUE)}.") from None
        raise


def uses_theta(loss: str) -> bool:
    """Whether there is anything to learn: a formula may leave `theta` out."""
    family = _named_family(loss)
    return not isinstance(family, _Typed) or family.formula.uses_theta
