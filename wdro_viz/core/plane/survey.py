"""The loss on a fine grid over the whole box, and the nodes from which each point's best move may be climbed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wdro_viz.core.formula.intervals import Interval
from wdro_viz.core.plane.box import axes_of, lattice
from wdro_viz.core.plane.hypothesis import PlaneHypothesis
from wdro_viz.core.plane.moves import Moves, Sources, Toll, joined
from wdro_viz.core.types import Array, Box

NODES = 128  # along each side
FINE_NODES = 512

_COARSEST = 8  # blocks along each side, at the top of the pyramid
_MAX_PAIRS = 1 << 18  # of a point and a block, at once
_QUARTERS = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
_NEIGHBOURS = np.array(
    [[[-1, 1], [0, 0]], [[0, 0], [-1, 1]], [[-1, 1], [-1, 1]], [[-1, 1], [1, -1]]]
)  # opposite pairs
_CLIFF = 2
_ZOOM = np.linspace(-0.5, 0.5, 7)
_MOST_ZOOMED = 512
_MOST_HUNTED = 1024
_HUNT_DEPTH = 24


class _Blocks(NamedTuple):
    """Pairs of a point and a square block of nodes."""

    points: Array
    across: Array
    up: Array
    per_side: int

    def take(self, rows: Array) -> "_Blocks":
        return _Blocks(self.points[rows], self.across[rows], self.up[rows], self.per_side)


def _block_maxima(table: Array) -> Array:
    rows = np.maximum(table[::2], table[1::2])
    return np.maximum(rows[:, ::2], rows[:, 1::2])


def _highest_beside(table: Array) -> Array:
    """The highest of each entry and its eight neighbours."""
    table = np.pad(table, 1, mode="edge")
    table = np.maximum(np.maximum(table[:-2], table[2:]), table[1:-1])
    return np.maximum(np.maximum(table[:, :-2], table[:, 2:]), table[:, 1:-1])


def _hidden_rise(heights: Array) -> Array:
    """How far a ridge or a peak beside each node may stand above it, judged by how the heights bend there."""
    rise = np.zeros_like(heights)
    rise[1:-1] -= np.minimum(np.diff(heights, 2, axis=0), 0)
    rise[:, 1:-1] -= np.minimum(np.diff(heights, 2, axis=1), 0)
    return rise / 2


def _drops(losses: Array) -> Array:
    """The height of any cliff that each node stands on: a step to a neighbour that dwarfs the steps on either side."""
    drops = np.zeros_like(losses)
    for table, found in ((losses, drops), (losses.T, drops.T)):
        steps = np.diff(table, axis=0)
        sizes = np.abs(steps)
        before, along = np.nonzero(sizes[1:-1] > _CLIFF * (sizes[:-2] + sizes[2:]))
        step = steps[before + 1, along]
        np.maximum.at(found, (before + 1 + (step > 0), along), np.abs(step))
    return drops


class Survey:
    """One class's loss at the nodes. A node stands aside where a higher place was found hidden next to it."""

    def __init__(self, hypothesis: PlaneHypothesis, label: int, axes: Array, values: Array) -> None:
        self.axes, self.spacing = axes, axes[:, 1] - axes[:, 0]
        heights = hypothesis.heights(values, label)
        self.losses, self._aside = np.array(hypothesis.loss_of(heights)), np.zeros((*heights.shape, 2))
        lowest = self.losses.min()
        tops = hypothesis.loss_of(heights + _hidden_rise(heights))
        if hypothesis.formula:
            self._hunt(hypothesis)
        elif hypothesis.margin_loss:
            self._zoom(hypothesis, label, heights, np.flatnonzero((tops > lowest) & (self.losses == lowest)))
        drops = _drops(self.losses)
        self._leeways = np.where(drops > 0, drops / 2, np.inf)
        self.bounds = lowest, self.losses.max()
        self._tops = np.maximum(tops, self.losses)
        self._pyramids: dict[bool, list[Array]] = {}

    def places(self, across: Array, up: Array) -> Array:
        return self._inside(
            np.stack([self.axes[0, across], self.axes[1, up]], axis=-1) + self._aside[across, up]
        )

    def nearest(self, places: Array) -> tuple[Array, Array]:
        across, up = np.rint((places - self.axes[:, 0]) / self.spacing).astype(int).T
        return across, up

    def leeway(self, places: Array) -> Array:
        """How far the loss may fall from these places before it is half way down a cliff; inf where there is none."""
        return self._leeways[self.nearest(places)]

    def _inside(self, places: Array) -> Array:
        return np.clip(places, self.axes[:, 0], self.axes[:, -1])

    def _record(self, places: Array, losses: Array) -> None:
        """Let the node nearest each place stand there, if the loss there is higher."""
        nodes = np.ravel_multi_index(self.nearest(places), self.losses.shape)
        is_higher = losses > self.losses.take(nodes)
        np.maximum.at(self.losses.reshape(-1), nodes, losses)
        is_best = is_higher & (losses == self.losses.take(nodes))
        across, up = self.nearest(places[is_best])
        self._aside[across, up] = places[is_best] - np.column_stack([self.axes[0, across], self.axes[1, up]])

    def _zoom(self, hypothesis: PlaneHypothesis, label: int, heights: Array, nodes: Array) -> None:
        """Where the loss is flat, the score shows whether a sliver of the other class may lie between nodes."""
        nodes = nodes[np.argsort(-heights.ravel()[nodes])[:_MOST_ZOOMED]]
        places = self.places(*np.divmod(nodes, len(heights)))
        for span in (1.0, 0.25):
            tried = self._inside(places[:, None] + span * self.spacing * lattice(_ZOOM, _ZOOM))
            found = hypothesis.heights(hypothesis(tried).reshape(tried.shape[:-1]), label)
            places = tried[np.arange(nodes.size), found.argmax(axis=1)]
        self._record(places, hypothesis.loss_of(found.max(axis=1)))

    def _hunt(self, hypothesis: PlaneHypothesis) -> None:
        """Interval arithmetic shows where a formula may rise above the nodes round it. Quarter those cells."""
        assert hypothesis.formula
        near = _highest_beside(self.losses) + 1e-3 * np.ptp(self.losses)
        middles, half = self.axes.mean(axis=1)[None], np.ptp(self.axes, axis=1) / 2
        for _ in range(_HUNT_DEPTH):
            half = half / 2
            middles = (middles[:, None] + half * _QUARTERS).reshape(-1, 2)
            across, up = map(Interval, (middles - half).T, (middles + half).T)
            bounds = np.broadcast_to(hypothesis.formula.enclose(across, up).high, len(middles))
            if (half > self.spacing).any():
                continue
            nodes, losses = self.nearest(middles), hypothesis(middles)
            is_higher = losses > near[nodes]
            self._record(middles[is_higher], losses[is_higher])
            excess = bounds - np.maximum(near[nodes], self.losses[nodes] + 1e-3 * np.abs(self.losses[nodes]))
            kept = np.argsort(-excess)[: min(np.count_nonzero(excess > 0), _MOST_HUNTED)]
            middles, bounds = middles[kept], bounds[kept]
            if not kept.size:
                return
        if bounds[0] == np.inf and self.losses.max() > near.max() + np.ptp(near) / 10:
            raise hypothesis.refusal(middles[0].round(5), "unbounded")

    def opening(self) -> tuple[Array, Array]:
        """A few places all over the box, the highest among them, and their losses."""
        picks = np.linspace(0, len(self.losses) - 1, 24).round().astype(int)
        top = np.unravel_index(self.losses.argmax(), self.losses.shape)
        across, up = (
            np.append(picks.repeat(picks.size), top[0]),
            np.append(np.tile(picks, picks.size), top[1]),
        )
        return self.places(across, up), self.losses[across, up]

    def peaks(self, sources: Sources, points: Array, to_beat: Array, toll: Toll) -> Moves:
        """The nodes that suit a point better than their neighbours, near which its surplus may pass `to_beat`."""
        whole_box = _Blocks(points, 0 * points, 0 * points, per_side=1)
        found = self._descend(whole_box, sources, sources.losses + to_beat, toll)
        return joined(*(self._local_peaks(nodes, sources, toll) for nodes in found))

    def _pyramid(self, is_wall: bool) -> list[Array]:
        """The top of the loss in blocks of each size, largest first.

        Between a wall and the last node before it, the loss may climb to that of the next node.
        """
        if is_wall not in self._pyramids:
            levels = self._pyramids[is_wall] = [_highest_beside(self._tops) if is_wall else self._tops]
            while len(levels[0]) > _COARSEST:
                levels.insert(0, _block_maxima(levels[0]))
        return self._pyramids[is_wall]

    def _descend(self, blocks: _Blocks, sources: Sources, to_beat: Array, toll: Toll) -> Iterator[_Blocks]:
        """Split the blocks down to nodes, and drop those whose top, less the least toll, is not above `to_beat`."""
        for tops in (level for level in self._pyramid(toll.is_wall) if len(level) > blocks.per_side):
            parts, size = len(tops) // blocks.per_side, len(self.losses) // len(tops)
            if blocks.points.size * parts**2 > _MAX_PAIRS:
                for half in np.array_split(np.arange(blocks.points.size), 2):
                    yield from self._descend(blocks.take(half), sources, to_beat, toll)
                return
            # Shapes are (parts, blocks). A block reaches one spacing past its outer nodes.
            across, up = (parts * each + np.arange(parts)[:, None] for each in (blocks.across, blocks.up))
            middles = (
                self.axes[side, 0] + self.spacing[side] * (size * each + (size - 1) / 2)
                for side, each in enumerate((across, up))
            )
            gap_x, gap_y = (
                np.maximum(np.abs(middle - source[blocks.points]) - spacing * (size + 1) / 2, 0)
                for middle, source, spacing in zip(middles, (sources.x, sources.y), self.spacing, strict=True)
            )
            room = tops.take(len(tops) * across[:, None] + up) - to_beat[blocks.points]
            first, second, kept = np.nonzero(room > toll(np.sqrt(gap_x[:, None] ** 2 + gap_y**2)))
            blocks = _Blocks(blocks.points[kept], across[first, kept], up[second, kept], len(tops))
        yield blocks

    def _local_peaks(self, nodes: _Blocks, sources: Sources, toll: Toll) -> Moves:
        """A neighbour at the foot of a cliff is no rival, as a climber that starts on top stays on top."""

        def assess(steps: Array) -> tuple[Array, Array]:
            across, up = (np.array([nodes.across, nodes.up])[:, None] + steps[..., None]).clip(
                0, nodes.per_side - 1
            )
            gains = self.losses.take(across * nodes.per_side + up) - sources.losses[nodes.points]
            return gains, toll.merit(
                gains, sources.distances(nodes.points, self.axes[0].take(across), self.axes[1].take(up))
            )

        (gains,), (merits,) = assess(np.zeros((2, 1), dtype=int))
        kept = np.flatnonzero(gains > 0)
        for steps in _NEIGHBOURS:
            nodes, gains, merits = nodes.take(kept), gains[kept], merits[kept]
            beside, rivals = assess(steps)
            is_below = beside < gains - self._leeways[nodes.across, nodes.up]
            kept = np.flatnonzero(((merits >= rivals) | is_below).all(axis=0))
        return Moves(nodes.points[kept], self.places(nodes.across[kept], nodes.up[kept]), gains[kept])


class Surveys:
    """A hypothesis on a grid over a box. One pass over the grid serves both classes, and any number of searches."""

    def __init__(self, hypothesis: PlaneHypothesis, box: Box) -> None:
        self.hypothesis, self.box = hypothesis, box
        hypothesis.check_elementwise(box)
        # A flat stretch gives no hint of what it hides, so a function that has one gets the finer grid.
        for self.nodes in (NODES, FINE_NODES):
            self._axes = np.array(axes_of(box, self.nodes, self.nodes))
            self._values = values = hypothesis(lattice(*self._axes)).reshape(self.nodes, self.nodes)
            if ((values[1:, 1:] == values[1:, :-1]) & (values[1:, 1:] == values[:-1, 1:])).mean() < 0.02:
                break
        self.lowest = float(values.min())
        with np.errstate(over="ignore"):  # a model in single precision is noisy in its seventh digit
            self.precision = (
                1e-7 if self.nodes == NODES and (values == values.astype(np.float32)).all() else 1e-14
            )
        self.spacing = self._axes[:, 1] - self._axes[:, 0]
        self._classes: dict[int, Survey] = {}

    def of(self, label: int) -> Survey:
        if label not in self._classes:
            self._classes[label] = Survey(self.hypothesis, label, self._axes, self._values)
        return self._classes[label]
