"""Each point's best move on the line at a given price: argmax over t of f(t) − price·(|t − z| / unit)^p."""

from itertools import product

import numpy as np

from wdro_viz.core.line.cells import group_members
from wdro_viz.core.line.windows import Windows
from wdro_viz.core.metric import Metric
from wdro_viz.core.types import Array

_FEW_CELLS = 6  # up to here, trying every cell is cheaper than finding the ones that matter
_BATCH = 1 << 15  # trial moves handled at once, to stay in cache
_MAX_PAIRS = 1 << 17
_SETTLED = 2e-7  # of a move's length; the error in its profit is the square of that


def best_targets(windows: Windows, rows: Array, sources: Array, prices: Array, metric: Metric) -> Array:
    """Shape (prices, sources), for sorted sources. Staying put is for the caller to compare with.

    `rows` holds each price's window, or one for all. Targets are places in it: z − shift.
    """
    if windows.size <= _FEW_CELLS and (metric.order > 1 or windows.curve.min() >= 0):
        search = _try_every_cell
    else:
        search = _running_maxima if metric.order == 1 else _try_covering_cells
    pairs = windows.size * sources.size if search is _try_every_cell else max(windows.size, sources.size)
    step = max(1, _BATCH // pairs)
    if prices.size <= step and sources.size <= _BATCH:
        return search(windows, rows, sources, prices, metric)
    targets, rows = np.empty((prices.size, sources.size)), rows.repeat(prices.size // rows.size)
    for start, at in product(range(0, prices.size, step), range(0, sources.size, _BATCH)):
        down, across = slice(start, start + step), slice(at, at + _BATCH)
        targets[down, across] = search(windows, rows[down], sources[across], prices[down], metric)
    return targets


def _try_every_cell(windows: Windows, rows: Array, sources: Array, prices: Array, metric: Metric) -> Array:
    # Where the loss curves up faster than the cost, a cell offers only its left end.
    stops_anywhere = metric.order > 1 and (
        not windows.cells.is_curved
        or (metric.order == 2 and prices.min() > windows.curve.max() * metric.unit**2)
    )
    cells = windows.rewarding[:, rows] if stops_anywhere else np.arange(windows.size)[:, None]
    index, places = (rows * windows.size + cells)[..., None], sources - windows.shifts[rows, None]
    targets, scores = _best_in_cell(windows, index, places, prices[:, None], metric)
    if len(cells) == 1:
        return targets[0]
    return np.where(scores == scores.max(axis=0), targets, -np.inf).max(axis=0)


def _running_maxima(windows: Windows, rows: Array, sources: Array, prices: Array, metric: Metric) -> Array:
    """For p = 1 the best target on either side is a running maximum of f(t) ∓ λt."""
    left, slope, places = windows.left[rows], windows.slope[rows], sources - windows.shifts[rows, None]
    rate, origin = prices[:, None] / metric.unit, left[:, :1]
    tilt = np.array([rate, -rate])  # for moves to the right, then to the left
    offset = np.minimum(np.maximum((tilt - slope) * windows.bend[rows], 0.0), windows.width[rows])
    stops = np.minimum(left + offset, windows.right[rows])
    scores = windows.value[rows] + offset * (slope + offset * windows.curve[rows]) - tilt * (stops - origin)
    stops[0], scores[0] = stops[0, :, ::-1], scores[0, :, ::-1]

    slots = np.arange(scores.size).reshape(scores.shape)
    leaders = np.maximum.accumulate(slots * (scores == np.maximum.accumulate(scores, axis=2)), axis=2)
    home = windows.locate(places, rows)
    ahead, behind = slots[0, :, -1:] - home, slots[1, :, :1] + home
    # A stop in the source's own cell counts only if it lies on the right side of the source.
    ahead = leaders.take(ahead - (stops.take(ahead) < places))
    behind = leaders.take(behind - ((stops.take(behind) > places) & (home > 0)))
    lead = scores.take(ahead) - scores.take(behind) + 2 * rate * (places - origin)
    leftward = stops.take(behind)
    return np.where((lead < 0) & (leftward <= places), leftward, stops.take(ahead))


def _try_covering_cells(
    windows: Windows, rows: Array, sources: Array, prices: Array, metric: Metric
) -> Array:
    """t is a local optimum for the source t − shift(f′(t)), so each cell serves a range of sources."""
    left, right, shifts = windows.left[rows], windows.right[rows], windows.shifts[rows, None]
    before, start, end = metric.shift_on_slope(windows.turning_slopes[:, rows], prices[:, None])
    # No longer move can pay.
    reach = metric.unit * (windows.cells.rise / prices[:, None]) ** (1 / metric.order)
    first = sources.searchsorted(left - np.minimum(np.maximum(before, start), reach) + shifts)
    last = np.minimum(np.maximum(left - start, right - end), right + reach)
    stop = np.maximum(sources.searchsorted(last + shifts, side="right"), first)
    rows = rows.repeat(prices.size // rows.size)
    if (stop - first).sum() <= _MAX_PAIRS:
        return _best_of_pairs(windows, rows, 0, first, stop, sources, prices, metric)
    return np.stack(
        [
            _divide(windows, rows[at : at + 1], 0, first[at], stop[at], sources, prices[at : at + 1], metric)
            for at in range(prices.size)
        ]
    )


def _divide(
    windows: Windows,
    row: Array,
    offset: int,
    first: Array,
    stop: Array,
    sources: Array,
    price: Array,
    metric: Metric,
) -> Array:
    """For a loss with many peaks: targets rise with sources, so the middle source halves the search."""
    first, stop = first.clip(0, sources.size), stop.clip(0, sources.size)
    if sources.size == 1 or (stop - first).sum() <= _MAX_PAIRS:
        return _best_of_pairs(windows, row, offset, first[None], stop[None], sources, price, metric)[0]

    def search(cells: slice, points: slice) -> Array:
        ranges = first[cells] - points.start, stop[cells] - points.start
        return _divide(windows, row, offset + cells.start, *ranges, sources[points], price, metric)

    half = sources.size // 2
    cell = windows.locate(search(slice(0, None), slice(half, half + 1)), row).item() - offset
    upto, onward = max(cell + 2, 1), min(max(cell - 2, 0), first.size - 1)
    return np.concatenate(
        [search(slice(0, upto), slice(0, half)), search(slice(onward, None), slice(half, None))]
    )


def _best_of_pairs(
    windows: Windows,
    rows: Array,
    offset: int,
    first: Array,
    stop: Array,
    sources: Array,
    prices: Array,
    metric: Metric,
) -> Array:
    """Try cell offset + j on sources[first[k, j]:stop[k, j]] at prices[k], and keep each source's best."""
    pairs, ranks = group_members((stop - first).ravel())
    priced, chosen = pairs // first.shape[1], (sources - windows.shifts[rows, None]).ravel()
    slots = priced * sources.size + first.take(pairs) + ranks
    index = pairs + (rows * windows.size + offset - np.arange(rows.size) * first.shape[1])[priced]
    targets, scores = _best_in_cell(windows, index, chosen[slots], prices[priced], metric)
    best = np.full(chosen.size, -np.inf)
    np.maximum.at(best, slots, scores)
    winners = scores == best[slots]
    chosen[slots[winners]] = targets[winners]
    return chosen.reshape(prices.size, sources.size)


def _best_in_cell(
    windows: Windows, index: Array, sources: Array, prices: Array, metric: Metric
) -> tuple[Array, Array]:
    """The best target in each cell and its score. Where only an end can be best, that is the left end."""
    left, value = windows.left.take(index), windows.value.take(index)
    if metric.order == 1:
        return left, value - prices * metric.cost(left - sources)
    slope, curve, width = windows.slope.take(index), windows.curve.take(index), windows.width.take(index)
    start = sources - left
    if not windows.cells.is_curved:
        offset = start + metric.shift_on_slope(slope, prices)
    elif metric.order == 2:
        rate = prices / metric.unit**2
        offset = (slope / 2 + rate * start) / np.where(rate > curve, rate - curve, np.inf)
    else:
        offset = _balance(slope, curve, width, start, prices, metric)
    offset = np.minimum(np.maximum(offset, 0.0), width)
    rise = offset * (slope + offset * curve if windows.cells.is_curved else slope)
    scores = value + rise - prices * metric.cost(offset - start)
    return np.minimum(left + offset, windows.right.take(index)), scores


def _balance(slope: Array, curve: Array, width: Array, start: Array, prices: Array, metric: Metric) -> Array:
    """Where in a narrow curved cell the marginal cost meets the slope. Two Newton steps settle most cells."""
    exponent, offsets = 1 / (metric.order - 1), width / 2
    for _ in range(2):
        here = slope + 2 * curve * offsets
        shift, drift = metric.shift_on_slope(here, prices), 2 * curve / here
        firmness = 1 - exponent * drift * shift
        step = (start + shift - offsets) / firmness
        offsets = offsets + step
    # The shift is a power of the slope, which bounds the last step's error as a share of the shift.
    is_settled = exponent * (exponent + 1) * (step * drift) ** 2 < _SETTLED * np.minimum(firmness, 1.0)
    is_settled &= (offsets >= 0) & (offsets <= width) | (curve == 0)
    if not is_settled.all():
        rest = (~is_settled).nonzero()
        slope, curve, width, start, prices = (
            (part if part.shape == offsets.shape else np.broadcast_to(part, offsets.shape))[rest]
            for part in (slope, curve, width, start, prices)
        )
        offsets[rest] = _bisect(slope, curve, width, start, prices, metric)
    return offsets


def _bisect(slope: Array, curve: Array, width: Array, start: Array, prices: Array, metric: Metric) -> Array:
    """The same place in any narrow cell: bisection, then false position."""
    slopes = slope, slope + 2 * curve * width
    ends = [np.minimum(np.maximum(start + metric.shift_on_slope(s, prices), 0.0), width) for s in slopes]
    offsets = np.minimum(*ends)
    (unsettled,) = (ends[0] != ends[1]).nonzero()
    if not unsettled.size:
        return offsets
    low, high, slope, curve, start, prices = (
        part[unsettled] for part in (offsets, np.maximum(*ends), slope, 2 * curve, start, prices)
    )

    def excess(offset: Array) -> Array:
        return prices * metric.marginal_cost(offset - start) - slope - curve * offset

    below, above = np.maximum(-excess(low), 0), np.maximum(excess(high), 0)
    # Far from p = 2 the marginal cost is nearly a step, and false position needs a tight start.
    halvings = 3 if 1.2 <= metric.order <= 4 else 7 if 4 < metric.order <= 10 else 12
    for step in range(halvings + 2):
        middle = low + (high - low) * (0.5 if step < halvings else below / (below + above + 1e-300))
        at_middle = excess(middle)
        short = at_middle < 0
        low, below = np.where(short, middle, low), np.where(short, -at_middle, below)
        high, above = np.where(short, high, middle), np.where(short, above, at_middle)
    offsets[unsettled] = low + (high - low) * (below / (below + above + 1e-300))
    return offsets
