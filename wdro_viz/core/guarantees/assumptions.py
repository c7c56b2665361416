"""The constants of a class, each an upper bound, and which of the paper's assumptions it meets."""

import math
from dataclasses import dataclass

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.guarantees.entropy import entropy_integral, sup_distances
from wdro_viz.core.guarantees.finite_class import LossClass
from wdro_viz.core.guarantees.growth import Growth, find_growth
from wdro_viz.core.guarantees.semicontinuity import is_upper_semicontinuous
from wdro_viz.core.line.tracing import TracedLoss
from wdro_viz.core.records import Record
from wdro_viz.core.types import Progress, ignore_progress, within

POSITIVE_RADIUS, FINITE_ORDER = "ϱ > 0", "p < ∞"

ROUNDING = 1e-14  # of a mean of losses, as a share of M
_SLOPE_MARGIN = 1.001  # a traced parabola's slope may fall a little short of the loss's


@dataclass(frozen=True, repr=False)
class Constants(Record):
    """What the bounds need to know about a class at one order p."""

    count: float  # K
    order: float
    diameter: float  # D, within one class; it is finite, so A1 holds
    height: float  # M; for a loss that goes below 0, the length of its range
    lowest: float  # the least loss, or 0 if there is none below 0
    semicontinuous: bool | None  # None where that cannot be told
    lipschitz: float | None  # L, or None without A3
    growth: Growth | None  # C₀ and its witness, or None without A4
    has_zero: bool
    entropy: float  # ℭ

    def failing(self, *needs: str, radius: float = 1.0) -> tuple[str, ...]:
        """Which of `needs` ("A2", "A3", "A4") are not established, and whether ϱ = 0 or p = ∞."""
        holds = {
            "A2": self.lowest == 0 and bool(self.semicontinuous),
            "A3": self.lipschitz is not None,
            "A4": self.growth is not None or self.order == math.inf,  # at ∞ it is the order that fails
            POSITIVE_RADIUS: radius > 0,
            FINITE_ORDER: self.order < math.inf,
        }
        return tuple(name for name in (*needs, POSITIVE_RADIUS, FINITE_ORDER) if not holds[name])


def _zoomed_slope(loss: TracedLoss, cell: int) -> float:
    """The steepest chord found in and beside a cell, on closing in until rounding would show."""
    cells = loss.cells
    low, high = cells.left[0], cells.right[-1]
    left, right = cells.left[cell] - cells.width[cell], cells.right[cell] + cells.width[cell]
    steepest = 0.0
    for _ in range(3):
        if right - left < 1e-10 * max(abs(low), abs(high)):
            break
        z = np.linspace(max(left, low), min(right, high), 129)
        chords = np.abs(np.diff(loss.function(z))) / np.diff(z)
        at = int(chords.argmax())
        steepest, left, right = max(steepest, chords[at]), z[max(at - 1, 0)], z[min(at + 2, 128)]
    return float(steepest)


def _steepest(loss: TracedLoss) -> float:
    """An upper bound on the slope; inf at a jump, or at a cusp, where chords steepen as they shrink."""
    if loss.lipschitz is None:
        return math.inf
    cells = loss.cells
    shares = cells.width / cells.width.sum()
    away = np.maximum(np.abs(cells.slope), np.abs(cells.end_slope))[shares >= 1e-5].max(initial=0)
    # A parabola across a kink overshoots, so narrow cells give chords. The very narrowest give rounding error.
    chords = np.abs(cells.slope + cells.end_slope) / 2 * ((shares > 1e-11) & (shares < 1e-5))
    if chords.max() <= away * (1 + 1e-6):
        return _SLOPE_MARGIN * float(away)
    close = max(float(chords.max()), _zoomed_slope(loss, int(chords.argmax())))
    return math.inf if close > 1.02 * chords.max() else _SLOPE_MARGIN * close


@checks_results
def constants(family: LossClass, order: float = 1, progress: Progress = ignore_progress) -> Constants:
    """Upper bounds on M, L, C₀, D and the entropy integral of a class, and the assumptions that it meets.

    Args:
        family, order: A `loss_class`, and the order p.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        `Constants`.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> known = wv.guarantees.constants(family)
        >>> round(known.lipschitz, 2), known.failing("A2", "A3")
        (1.0, ())
    """
    order = checks.order(order)
    traces = [loss for member in family.members for loss in family.traces(member)]
    lowest, highest = min(loss.bounds[0] for loss in traces), max(loss.bounds[1] for loss in traces)
    lowest = lowest if lowest < -1e-14 * abs(highest) else 0.0
    steepest = max(map(_steepest, traces))
    growth, has_zero = None, False
    if order < math.inf:
        growth, has_zero = find_growth(family, order, within(progress, 0, 0.5))
    height = highest - lowest
    return Constants(
        count=len(family.members),
        order=order,
        diameter=family.diameter,
        height=height and height + 2 * max(loss.tolerance for loss in traces),
        lowest=lowest,
        semicontinuous=is_upper_semicontinuous(family),
        lipschitz=steepest if steepest < math.inf else None,
        growth=growth,
        has_zero=has_zero,
        entropy=height and entropy_integral(sup_distances(family, within(progress, 0.5, 1))),
    )
