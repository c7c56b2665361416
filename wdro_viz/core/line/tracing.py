"""Trace any loss into quadratic cells, finding its jumps and kinks by subdivision."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wdro_viz.core.line.cells import Cells, split
from wdro_viz.core.types import Array, Function

TOLERANCE = 1e-7  # of the loss's range
# A loss that is huge far away is also traced to this share of its own size at each place, or of 1 if that is more.
LOCAL_TOLERANCE = 1e-6
BLIND_BLOCKS = 256  # with 32 probes a block, a feature 1/8192 of the support wide cannot hide

_FIRST_PROBES, _LATER_PROBES, _ZOOM_PROBES = (np.linspace(0.0, 1.0, count) for count in (33, 9, 257))
_CROWD = 4096  # past this many open blocks the tolerance eases threefold, which admits float32 noise
_LOCAL_BLOCKS = 8192  # to spend on the local tolerance, which rounding may put out of reach
_MAX_OPEN_BLOCKS = 1 << 16
_MAX_BLOCKS = 1 << 19
_APPROACH = np.outer([2.0**26, 2.0**18, 2.0**10, 2.0**2], [-1, 1])[
    :, :, None
]  # steps towards a pole, in grains
_SPOT_CHECKS = np.array([0.618, 0.0, 0.09, 0.236, 0.382, 0.51, 0.764, 0.9, 1.0])
_QUIET = 1e-10  # rounding errors below this are too small to tell apart by place
_EPS = float(np.finfo(float).eps)


@dataclass(frozen=True)
class TracedLoss:
    """A loss on an interval, with cells that match it within `tolerance` at every probe."""

    function: Function
    cells: Cells
    has_jump: bool
    tolerance: float

    @cached_property
    def corner_values(self) -> Array:
        return self.function(self.cells.corners)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest value of the loss."""
        return float(self.corner_values.min()), float(self.corner_values.max())

    @cached_property
    def lipschitz(self) -> float | None:
        """The steepest slope, or None if the loss jumps or rises all but vertically, as √z does at 0."""
        cells = self.cells
        length = cells.right[-1] - cells.left[0]
        slopes = np.maximum(np.abs(cells.slope), np.abs(cells.end_slope))
        if self.has_jump or slopes.max() * length > 1e6 * (self.bounds[1] - self.bounds[0]) > 0:
            return None
        # The sliver that holds a kink is fitted with a parabola that overshoots both sides.
        chords = np.abs(cells.slope + cells.end_slope) / 2
        return float(np.where(cells.width < 1e-5 * length, chords, slopes).max())


def checked(function: Function) -> Function:
    """Wrap a user's loss so that it takes any shape and gives finite floats or a clear message."""

    def evaluate(z: Array) -> Array:
        flat = z.ravel()
        try:
            with np.errstate(all="ignore"):
                values = np.asarray(function(flat.copy()))
            if values.ndim == 0:
                values = values.repeat(flat.size)
            values = values.astype(float, casting="same_kind", copy=False).reshape(flat.shape)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"The loss must take a NumPy array and return one real number for each entry: {error}"
            ) from error
        if not np.abs(values).max(initial=0) < 1e100:
            bad = np.argmin(np.abs(values) < 1e100)
            raise _unbounded(flat[bad], "undefined" if np.isnan(values[bad]) else "unbounded (not finite)")
        return values.reshape(z.shape)

    return evaluate


def check_elementwise(function: Function, support: tuple[float, float]) -> None:
    """Refuse a function such as a sum or a rescaling, whose value at one point depends on the others."""
    z = np.interp(_SPOT_CHECKS, (0, 1), support)
    together, apart = function(z), np.concatenate([function(z[:1]), function(z[1:])])
    if np.abs(together - apart).max() > 1e-5 * np.abs(together).max():  # float32 rounds by the batch
        raise ValueError(
            "The loss is not vectorised: its value at one point changes with the other points in the array. "
            "Return one number for each entry, with no sum, mean or norm over the array."
        )


def _unbounded(z: float, fault: str) -> ValueError:
    return ValueError(
        f"The loss is {fault} at z = {z:.6g}. It must be finite and bounded on the whole support: "
        "change the loss or narrow the support."
    )


def trace(
    function: Function, support: tuple[float, float], landmarks: Array, blocks: int, is_bounded: bool
) -> TracedLoss:
    """Probe `blocks` blocks, and subdivide each that a parabola does not fit, down to float resolution.

    `landmarks` are places that must be probed, such as jumps and the bottoms of wells.
    """
    low, high = support
    grain = 4 * _EPS * max(abs(low), abs(high))  # a few floats' spacing
    stops = np.concatenate([support, landmarks - grain, landmarks, landmarks + grain])
    stops = np.sort(stops[(low <= stops) & (stops <= high)])
    counts = np.ceil((stops[1:] - stops[:-1]) * (blocks / (high - low)))
    _, left, right = split(stops[:-1], stops[1:], counts.astype(int))

    finished: list[Array] = []
    least, greatest, total, depth, spare = np.inf, -np.inf, 0, 0, _LOCAL_BLOCKS
    while left.size:
        z, values = _probe(function, left, right, _LATER_PROBES if depth else _FIRST_PROBES)
        least, greatest = min(least, values.min()), max(greatest, values.max())
        noise = 16 * _EPS * max(abs(least), abs(greatest))
        # A few blocks still open after two rounds hold kinks, where an error counts in full.
        ease = 3 if left.size > _CROWD else 1 if depth < 2 else 0.05
        tolerance: Any = max(ease * TOLERANCE * (greatest - least), noise, 1e-300)

        thirds = slice(None, None, len(z) // 2)
        table = np.concatenate([z[thirds], values[thirds]])
        sliver = right - left <= 2 * grain
        misfit = np.abs(_parabola(table, z) - values).max(axis=0)
        if tolerance > LOCAL_TOLERANCE:
            misfit = np.maximum(misfit, 16 * _EPS * np.abs(values).max(axis=0))
            tolerance, spare = _local_tolerances(values, misfit, tolerance, spare)
        open_ = (misfit > tolerance) & ~sliver
        finished.append(table[:, ~(open_ | sliver)])
        jumps = sliver & (misfit + np.abs(table[5] - table[3]) > tolerance)
        if jumps.any():
            if not is_bounded:
                _check_for_poles(function, z[:, jumps], values[:, jumps], support, grain)
            finished.append(_jump_tops(z[:, jumps], values[:, jumps]))
        if not open_.any():
            break

        _, left, right = split(left[open_], right[open_], _parts((misfit / tolerance)[open_]))
        if not depth:
            cuts = _zoom_on_steps(function, z[:, open_], values[:, open_], grain)
            left, right = np.sort(np.concatenate([left, cuts])), np.sort(np.concatenate([right, cuts]))
        depth += 1
        total += left.size
        if left.size > _MAX_OPEN_BLOCKS or total > _MAX_BLOCKS:
            raise ValueError(
                f"The loss changes too fast near z = {np.median(left):.6g} to be traced exactly: the limit is "
                "about 1,000 jumps or 300 oscillations. Smooth it or narrow the support."
            )

    table = np.concatenate(finished, axis=1)
    table = _merge(table[:, np.lexsort((table[2], table[0]))], noise)
    has_jump = bool((table[0] == table[2]).any())
    end = np.array([[high]] * 3 + [function(np.array([high]))] * 3)
    return TracedLoss(
        function,
        _cells(np.concatenate([table, end], axis=1), noise),
        has_jump,
        max(TOLERANCE * (greatest - least), noise),
    )


def _parts(excess: Array) -> Array:
    """A parabola's misfit falls with the cube of the width. Powers of two keep the old probes."""
    return 1 << np.minimum(np.ceil(np.log2(excess) / 3 + 0.1), 5).astype(int)


def _local_tolerances(values: Array, misfit: Array, overall: float, spare: int) -> tuple[Array, int]:
    """Each block's tolerance, and the blocks left to spend. They go first to where the loss is smallest."""
    local = np.minimum(LOCAL_TOLERANCE * np.maximum(np.abs(values).min(axis=0), 1.0), overall)
    (extra,) = ((local < misfit) & (misfit <= overall)).nonzero()
    extra = extra[local[extra].argsort(kind="stable")]
    spent = _parts(misfit[extra] / local[extra]).cumsum()
    local[extra[spent > spare]] = overall
    return local, spare - spent[spent <= spare].max(initial=0)


def _probe(function: Function, left: Array, right: Array, fractions: Array) -> tuple[Array, Array]:
    """Probes and the loss at them, one column a block."""
    z = left + (right - left) * fractions[:, None]
    z[-1] = right
    return z, function(z)


def _zoom_on_steps(function: Function, z: Array, values: Array, grain: float) -> Array:
    """A short cut: both sides of the jump in each block where one step dwarfs the rest."""
    steps = np.abs(values[1:] - values[:-1])
    (blocks,) = np.nonzero(steps.max(axis=0) > 0.6 * steps.sum(axis=0))
    steps, columns = steps[:, blocks[:64]], np.arange(blocks[:64].size)
    z = z[:, blocks[:64]]
    while True:
        at = steps.argmax(axis=0)
        left, right = z[at, columns], z[at + 1, columns]
        if (right - left).max(initial=0) <= grain:
            return np.concatenate([left, right])
        z, values = _probe(function, left, right, _ZOOM_PROBES)
        steps = np.abs(values[1:] - values[:-1])


def _check_for_poles(
    function: Function, z: Array, values: Array, support: tuple[float, float], grain: float
) -> None:
    """Subdivision also ends at a pole. Only there does the loss keep growing as fast to the last."""
    around = function(np.minimum(np.maximum(z[0] + grain * _APPROACH, support[0]), support[1]))
    outer, middle, inner = np.abs(around[1:] - around[:-1])
    last = np.abs(values - around[-1][:, None]).max(axis=1)
    poles = (last > 0.1 * inner) & (
        (inner > 0.8 * middle) & (middle > 0.8 * outer) & (outer > 0) & (inner > 1e-3 * np.abs(values).max())
    )
    if poles.any():
        raise _unbounded(z[0, poles.any(axis=0).argmax()], "unbounded (not finite)")


def _jump_tops(z: Array, values: Array) -> Array:
    """A block of width 0 at the highest probe of each sliver across which the loss jumps."""
    tops = values.argmax(axis=0), np.arange(z.shape[1])
    return np.array([z[tops]] * 3 + [values[tops]] * 3)


# A table has one column a block: its left end, middle and right end, then the loss at each.


def _differences(table: Array) -> tuple[Array, Array]:
    """Newton's first and second divided differences; 0 for a block too narrow to have them."""
    left, middle, right, at_left, at_middle, at_right = table
    proper = (left < middle) & (middle < right)
    first = (at_middle - at_left) / np.where(proper, middle - left, np.inf)
    second = (at_right - at_middle) / np.where(proper, right - middle, np.inf)
    return first, (second - first) / np.where(proper, right - left, np.inf)


def _parabola(table: Array, z: Array) -> Array:
    first, second = _differences(table)
    return table[3] + (z - table[0]) * (first + second * (z - table[1]))


def _rounding(values: Array, noise: float) -> Any:
    """The rounding error in each column of values, given that of the loss at its largest."""
    return noise if noise < _QUIET else np.clip(16 * _EPS * np.abs(values).max(axis=0), _QUIET, noise)


def _cells(table: Array, noise: float) -> Cells:
    left, middle, right = table[:3]
    first, second = _differences(table)
    curve = np.where(np.abs(second) * (right - left) ** 2 > 8 * _rounding(table[3:], noise), second, 0.0)
    return Cells(left, right, table[3], first - curve * (middle - left), curve)


def _merge(table: Array, noise: float) -> Array:
    """Join runs of blocks that lie on one parabola, so that a hinge is two cells and not hundreds."""
    before, after = table[:, :-1], table[:, 1:]
    width = table[2] - table[0]
    wider = np.where(width[:-1] >= width[1:], before, after)
    both = np.concatenate([before[:2], after[1:3]]), np.concatenate([before[3:5], after[4:]])
    misfit = np.abs(_parabola(wider, both[0]) - both[1]).max(axis=0, initial=0)
    joined = misfit <= 8 * _rounding(both[1], noise)
    starts = np.concatenate([[True], ~(joined & (width[:-1] > 0) & (width[1:] > 0))])
    (first,) = starts.nonzero()
    if first.size == starts.size:
        return table
    last = np.concatenate([first[1:], [starts.size]]) - 1
    centre = np.maximum(table[2].searchsorted((table[0, first] + table[2, last]) / 2), first)
    merged = table[np.arange(6)[:, None], [first, centre, last] * 2]
    # Small misfits can add up along a run. Such a run stays as it was.
    runs = starts.cumsum() - 1
    misfit = np.abs(_parabola(merged[:, runs], table[:3]) - table[3:]).max(axis=0)
    holds = np.logical_and.reduceat(misfit <= 64 * _rounding(table[3:], noise), first)[runs]
    return np.where(holds, merged[:, runs], table)[:, starts | ~holds]
