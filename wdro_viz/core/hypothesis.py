"""A hypothesis is a loss with its parameter θ fixed: a function of a point and its label."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.formula import parse_formula
from wdro_viz.core.line.tracing import BLIND_BLOCKS, TracedLoss, checked, trace
from wdro_viz.core.losses import CATALOGUE, find_loss
from wdro_viz.core.types import Array, Function

Support = tuple[float, float]

_CATALOGUE_BLOCKS = 8  # a catalogue loss declares its breakpoints, so there is nothing to hunt for


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """f(z, y) = ℓ(y(z − θ)), where points without labels have y = +1. Build one with `hypothesis`."""

    theta: float
    _function: Callable[[Array, int], Array]
    _landmarks: Callable[[Support, int], Array]
    _is_black_box: bool
    _blocks: int = BLIND_BLOCKS
    _traces: dict[tuple[Support, int], TracedLoss] = field(default_factory=dict, repr=False)

    def __call__(self, z: Any, label: int = 1) -> Array:
        return self._function(np.asarray(z, dtype=float), label)

    def traced(self, support: Support, label: int = 1, points: Array | None = None) -> TracedLoss:
        """The loss of one class as cells. `points` are further probes for a black box."""
        if (support, label) not in self._traces:
            self._traces[support, label] = self._trace(support, label, np.empty(0))
        loss = self._traces[support, label]
        if self._is_black_box and points is not None:
            cells = loss.cells.locate(points)
            misfit = np.abs(loss.cells.at(cells, points - loss.cells.left[cells]) - loss.function(points))
            surprises = points[misfit > 10 * loss.tolerance]
            if surprises.size:
                return self._trace(support, label, np.unique(surprises)[:1000])
        return loss

    def _trace(self, support: Support, label: int, more_landmarks: Array) -> TracedLoss:
        landmarks = np.concatenate([self._landmarks(support, label), more_landmarks])
        return trace(lambda z: self._function(z, label), support, landmarks, self._blocks)


LossLike = str | Function | Hypothesis


def hypothesis(loss: LossLike, theta: float = 0.0) -> Hypothesis:
    """Fix θ in a catalogue name, a formula or a vectorised callable.

    A catalogue loss or a callable ℓ becomes ℓ(z − θ), or ℓ(y(z − θ)) for labelled points.
    A formula has θ put in for `theta`; with labels, its `z` stands for y·z.

    >>> float(hypothesis("hinge", theta=0.5)(2.0, label=-1))
    2.5
    """
    if isinstance(loss, Hypothesis):
        return loss
    theta = float(checks.finite_array("theta", checks.number("theta", theta)))
    if isinstance(loss, str):
        entry = find_loss(loss)
        if entry is None:
            return _typed(loss, theta)
        function, breakpoints = entry.function, np.array(entry.breakpoints)
    elif callable(loss):
        function, breakpoints = checked(loss), np.empty(0)
    else:
        raise ValueError(f"loss must be a catalogue name, a formula in z or a callable, not {loss!r}.")
    return Hypothesis(
        theta,
        lambda z, label: function(z - theta if label > 0 else theta - z),
        lambda _support, label: theta + label * breakpoints,
        _is_black_box=callable(loss),
        _blocks=BLIND_BLOCKS if callable(loss) else _CATALOGUE_BLOCKS,
    )


def _typed(text: str, theta: float) -> Hypothesis:
    try:
        formula = parse_formula(text)
    except ValueError as error:
        if text.strip().replace("-", "_").isidentifier():
            raise ValueError(f"{error} The catalogue has {', '.join(CATALOGUE)}.") from None
        raise
    function = checked(lambda z: formula(z, theta))
    return Hypothesis(
        theta,
        lambda z, label: function(label * z),
        lambda support, label: label * formula.landmarks((label * support[0], label * support[1]), theta),
        _is_black_box=False,
    )
