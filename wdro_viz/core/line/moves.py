"""Each point's best move on the line at a given price: argmax over t of f(t) − price·(|t − z| / unit)^p."""

import numpy as np

from wdro_viz.core.line.cells import Cells, group_members
from wdro_viz.core.metric import Metric
from wdro_viz.core.types import Array

_FEW_CELLS = 6  # up to here, trying every cell is cheaper than finding the ones that matter
_BATCH = 1 << 15  # prices × points handled at once, to stay in cache
_MAX_PAIRS = 1 << 17


def best_targets(cells: Cells, sources: Array, prices: Array, metric: Metric) -> Array:
    """Shape (prices, sources), for sorted sources. Staying put is for the caller to compare with."""
    if metric.order not in (1, 2):
        cells = cells.narrowed
    if len(cells) <= _FEW_CELLS and (metric.order > 1 or not cells.has_concave_cell):
        search = _try_every_cell
    else:
        search = _running_maxima if metric.order == 1 else _try_covering_cells
    rows = max(1, _BATCH // max(sources.size, len(cells)))
    if prices.size <= rows and sources.size <= _BATCH:
        return search(cells, sources, prices, metric)
    return np.block(
        [
            [
                search(cells, sources[at : at + _BATCH], prices[row : row + rows], metric)
                for at in range(0, sources.size, _BATCH)
            ]
            for row in range(0, prices.size, rows)
        ]
    )


def _try_every_cell(cells: Cells, sources: Array, prices: Array, metric: Metric) -> Array:
    targets, scores = _best_in_cell(
        cells, np.arange(len(cells))[:, None, None], sources, prices[:, None], metric
    )
    return np.where(scores == scores.max(axis=0), targets, -np.inf).max(axis=0)


def _running_maxima(cells: Cells, sources: Array, prices: Array, metric: Metric) -> Array:
    """For p = 1 the best target on either side is a running maximum of f(t) ∓ λt."""
    rate, origin = prices[:, None] / metric.unit, cells.left[0]
    tilt = np.array([rate, -rate])  # for moves to the right, then to the left
    offset = np.minimum(np.maximum((tilt - cells.slope) * cells.bend, 0.0), cells.width)
    stops = np.minimum(cells.left + offset, cells.right)
    scores = cells.value + offset * (cells.slope + offset * cells.curve) - tilt * (stops - origin)
    stops[0], scores[0] = stops[0, :, ::-1], scores[0, :, ::-1]

    slots = np.arange(scores.size).reshape(scores.shape)
    leaders = np.maximum.accumulate(slots * (scores == np.maximum.accumulate(scores, axis=2)), axis=2)
    home = cells.locate(sources)
    ahead, behind = slots[0, :, -1:] - home, slots[1, :, :1] + home
    # A stop in the source's own cell counts only if it lies on the right side of the source.
    ahead = leaders.take(ahead - (stops.take(ahead) < sources))
    behind = leaders.take(behind - ((stops.take(behind) > sources) & (home > 0)))
    lead = scores.take(ahead) - scores.take(behind) + 2 * rate * (sources - origin)
    leftward = stops.take(behind)
    return np.where((lead < 0) & (leftward <= sources), leftward, stops.take(ahead))


def _try_covering_cells(cells: Cells, sources: Array, prices: Array, metric: Metric) -> Array:
    """t is a local optimum for the source t − shift(f′(t)), so each cell serves a range of sources."""
    before, start, end = metric.shift_on_slope(cells.turning_slopes[:, None, :], prices[:, None])
    reach = metric.unit * (cells.rise / prices[:, None]) ** (1 / metric.order)  # no longer move can pay
    first = sources.searchsorted(cells.left - np.minimum(np.maximum(before, start), reach))
    last = np.minimum(np.maximum(cells.left - start, cells.right - end), cells.right + reach)
    stop = np.maximum(sources.searchsorted(last, side="right"), first)
    if (stop - first).sum() <= _MAX_PAIRS:
        return _best_of_pairs(cells, 0, first, stop, sources, prices, metric)
    return np.stack(
        [
            _divide(cells, 0, first[row], stop[row], sources, prices[row : row + 1], metric)
            for row in range(prices.size)
        ]
    )


def _divide(
    cells: Cells, offset: int, first: Array, stop: Array, sources: Array, price: Array, metric: Metric
) -> Array:
    """For a loss with many peaks: targets rise with sources, so the middle source halves the search."""
    first, stop = first.clip(0, sources.size), stop.clip(0, sources.size)
    if sources.size == 1 or (stop - first).sum() <= _MAX_PAIRS:
        return _best_of_pairs(cells, offset, first[None], stop[None], sources, price, metric)[0]
    half = sources.size // 2
    pivot = _divide(cells, offset, first - half, stop - half, sources[half : half + 1], price, metric)
    cell = int(cells.locate(pivot)[0]) - offset
    upto, onward = max(cell + 2, 1), min(max(cell - 2, 0), first.size - 1)
    return np.concatenate(
        [
            _divide(cells, offset, first[:upto], stop[:upto], sources[:half], price, metric),
            _divide(
                cells,
                offset + onward,
                first[onward:] - half,
                stop[onward:] - half,
                sources[half:],
                price,
                metric,
            ),
        ]
    )


def _best_of_pairs(
    cells: Cells, offset: int, first: Array, stop: Array, sources: Array, prices: Array, metric: Metric
) -> Array:
    """Try cell offset + j on sources[first[k, j]:stop[k, j]] at prices[k], and keep each source's best."""
    pairs, places = group_members((stop - first).ravel())
    rows, points = pairs // first.shape[1], first.take(pairs) + places
    index = pairs - rows * first.shape[1] + offset
    targets, scores = _best_in_cell(cells, index, sources[points], prices[rows], metric)
    slots = rows * sources.size + points
    best = np.full(prices.size * sources.size, -np.inf)
    np.maximum.at(best, slots, scores)
    winners = scores == best[slots]
    chosen = np.concatenate([sources] * prices.size)
    chosen[slots[winners]] = targets[winners]
    return chosen.reshape(prices.size, sources.size)


def _best_in_cell(
    cells: Cells, index: Array, sources: Array, prices: Array, metric: Metric
) -> tuple[Array, Array]:
    """The best target in each cell and its score. Where only an end can be best, that is the left end."""
    left, value = cells.left[index], cells.value[index]
    if metric.order == 1:
        return left, value - prices * metric.cost(left - sources)
    slope, curve, width, start = cells.slope[index], cells.curve[index], cells.width[index], sources - left
    if not cells.is_curved:
        offset = start + metric.shift_on_slope(slope, prices)
    elif metric.order == 2:
        rate = prices / metric.unit**2
        offset = np.where(rate > curve, (slope / 2 + rate * start) / (rate - curve), 0.0)
    else:
        offset = _balance(slope, curve, width, start, prices, metric)
    offset = np.minimum(np.maximum(offset, 0.0), width)
    scores = value + offset * (slope + offset * curve) - prices * metric.cost(offset - start)
    return np.minimum(left + offset, cells.right[index]), scores


def _balance(slope: Array, curve: Array, width: Array, start: Array, prices: Array, metric: Metric) -> Array:
    """Where in a narrow curved cell the marginal cost meets the slope: bisection, then false position."""
    slopes = slope, slope + 2 * curve * width
    ends = [np.minimum(np.maximum(start + metric.shift_on_slope(s, prices), 0.0), width) for s in slopes]
    offsets = np.minimum(*ends)
    unsettled = ends[0] != ends[1]
    low, high, slope, curve, start, prices = (
        np.broadcast_to(part, offsets.shape)[unsettled] if part.shape != offsets.shape else part[unsettled]
        for part in (offsets, np.maximum(*ends), slope, 2 * curve, start, prices)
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
