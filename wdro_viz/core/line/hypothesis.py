"""A hypothesis is a loss with its parameter θ fixed: a function of a point and its label."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.line.family import Family, family_of
from wdro_viz.core.line.tracing import TracedLoss, check_elementwise, trace
from wdro_viz.core.records import Record
from wdro_viz.core.types import Array, Function, Support


@dataclass(frozen=True, repr=False)
class Hypothesis(Record):
    """f(z, y) = ℓ(y(z − θ)), where points without labels have y = +1. Build one with `hypothesis`."""

    loss: str | Function
    theta: float

    @cached_property
    def family(self) -> Family:
        return family_of(self.loss)

    @cached_property
    def _traces(self) -> dict[tuple[Support, int], TracedLoss]:
        return {}

    def __call__(self, z: Any, label: int = 1) -> Array:
        return self.family.values(np.asarray(z, dtype=float), label, self.theta)

    def traced(
        self, support: Support, label: int = 1, points: Array | None = None, spans: int = 1
    ) -> TracedLoss:
        """The loss of one class as cells.

        `points` are further probes for a black box. One that `spans` two supports is probed twice as often.
        """
        if (support, label) not in self._traces:
            self._traces[support, label] = self._trace(support, label, np.empty(0), spans)
        loss = self._traces[support, label]
        if self.family.is_black_box and points is not None:
            cells = loss.cells.locate(points)
            misfit = np.abs(loss.cells.at(cells, points - loss.cells.left[cells]) - loss.function(points))
            surprises = points[misfit > 10 * loss.tolerance]
            if surprises.size:
                return self._trace(support, label, np.unique(surprises)[:1000], spans)
        return loss

    def _trace(self, support: Support, label: int, more_landmarks: Array, spans: int) -> TracedLoss:
        function = partial(self.family.values, label=label, theta=self.theta)
        if self.family.is_black_box:
            check_elementwise(function, support)
        landmarks = np.concatenate([self.family.landmarks(support, label, self.theta), more_landmarks])
        is_bounded = self.family.is_bounded(support, label, self.theta)
        return trace(function, support, landmarks, spans * self.family.blocks, is_bounded)


LossLike = str | Function | Hypothesis


def hypothesis(loss: LossLike, theta: float = 0.0) -> Hypothesis:
    """Fix θ in a loss.

    A catalogue loss or a callable ℓ becomes ℓ(z − θ), or ℓ(y(z − θ)) for labelled points.
    A formula has θ put in for `theta`; with labels, its `z` stands for y·z.

    Args:
        loss: A catalogue name, a formula or a vectorised callable.
        theta: θ.

    Returns:
        A `Hypothesis`, which can be called on points and a label.

    Example:
        >>> import wdro_viz as wv
        >>> float(wv.hypothesis("hinge", theta=0.5)(2.0, label=-1))
        2.5
    """
    if isinstance(loss, Hypothesis):
        return loss
    family_of(loss)  # refuses a bad loss now, and not at its first use
    return Hypothesis(loss, float(checks.finite_array("theta", checks.number("theta", theta))))
