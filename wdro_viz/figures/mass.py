"""Mass that rests on a curve: one dot a point, stacked where they meet, or a density for a crowd."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from wdro_viz.core.types import Array, Support
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Trace
from wdro_viz.figures.theme import CONCEPTS, colour

MAX_DOTS = 200
MAX_ARROWS = 20
_HEAVY = 0.02  # in a crowd, a place with this much of the mass gets a dot
_BINS = 240  # of a density
_SAME_AREA = {"circle": 1.0, "square": math.sqrt(math.pi) / 2}


def draws_behind(weights: Array) -> int:
    """The least number of equal draws, up to `MAX_DOTS`, that gives these weights; 0 if there is none."""
    weights = weights[weights > 0]
    counts = np.arange(weights.size, MAX_DOTS + 1)
    copies = np.outer(counts, weights)
    fitting = counts[(np.abs(copies - copies.round().clip(1)) < 1e-9).all(axis=1)]
    return int(fitting[0]) if fitting.size else 0


def stack_levels(places: Array, heights: Array, reach: float, step: float) -> Array:
    """For rising places, each dot's level: the lowest with no other within `reach` across and `step` up."""
    last: list[tuple[float, float]] = []  # the latest dot on each level
    levels = []
    for dot in zip(places.tolist(), heights.tolist(), strict=True):
        free = (at for at, (x, y) in enumerate(last) if dot[0] - x >= reach or abs(dot[1] - y) > step)
        levels.append(level := next(free, len(last)))
        last[level : level + 1] = [dot]
    return np.array(levels, dtype=float)


def pooled(places: Array, masses: Array, support: Support) -> tuple[Array, Array]:
    """Places that differ by rounding alone, as one."""
    bins = ((places - support[0]) / (support[1] - support[0]) * 1e7).round()
    _, firsts, groups = np.unique(bins, return_index=True, return_inverse=True)
    return places[firsts], np.bincount(groups, masses).astype(float)


def density(places: Array, masses: Array, support: Support, finest: float = math.inf) -> tuple[Array, Array]:
    """A grid, and the smoothed density on it, relative to a uniform law. It is mirrored at the support's ends.

    The bandwidth is a sixtieth of the support, or `finest` if that is less.
    """
    binned, edges = np.histogram(places, _BINS, support, weights=masses)
    blur = np.clip(finest / (edges[1] - edges[0]), 0.3, 4)
    kernel = np.exp(-0.5 * (np.arange(-12, 13) / blur) ** 2)
    smooth = np.convolve(np.pad(binned, 12, "symmetric"), kernel / kernel.sum(), "valid")
    return (edges[1:] + edges[:-1]) / 2, smooth * _BINS


@dataclass(frozen=True)
class Ground:
    """A curve, and the scale of the mass on it. The area of a dot is its mass."""

    height: Callable[[Array], Array]
    support: Support
    _: KW_ONLY
    scale: float = 1.0  # of the curve's heights
    n: int  # equal draws behind the sample; 0 if its weights are unequal
    distinct: int  # places that hold it
    is_crowd: bool = False  # whether it is drawn as a density
    pixels: float  # the usual width of the support on screen
    peak: float = 3.0  # the density that is drawn 0.3 of `scale` thick
    largest: float = 18  # the diameter of one draw in a small sample
    tallest: float = 90  # stack, in pixels

    def diameters(self, masses: Array) -> Array:
        root = math.sqrt(self.n or self.distinct)
        return (64 if self.is_crowd else max(min(66, self.largest * root), 6.5 * root)) * np.sqrt(masses)

    def dots(
        self, places: Array, masses: Array, concept: str, name: str, lifts: Array | None = None
    ) -> Trace:
        """Each rests on the curve, or has its centre `lifts` pixels above it."""
        sizes = self.diameters(masses)
        trace = marks.dots(
            places, self.height(places), concept, name, sizes * _SAME_AREA[CONCEPTS[concept].symbol]
        )
        trace["marker"] |= {"angle": 180, "standoff": sizes / 2 + 1.5 if lifts is None else lifts}
        hover = {
            "customdata": masses,
            "hovertemplate": "z = %{x:.4~g}, mass %{customdata:.3~g}<extra></extra>",
        }
        return marks.exported_as(marks.outlined(trace) | hover | {"cliponaxis": False}, z=places, mass=masses)

    def copies(self, weights: Array) -> Array:
        return (weights * self.n).round().astype(int).clip(1)

    def lifts(self, places: Array, masses: Array) -> Array:
        """How high each of these dots must stand for none to hide another."""
        sizes = self.diameters(masses)
        size = sizes.max(initial=0)
        reach = 0.55 * size / self.pixels * (self.support[1] - self.support[0])
        levels = stack_levels(places, self.height(places), reach, self.scale / 20)
        return sizes / 2 + 1.5 + levels * min(size, self.tallest / max(levels.max(initial=0), 1))

    def layer(
        self, z: Array, below: Array | float, above: Array, concept: str, name: str, opacity: float
    ) -> Trace:
        """The band between two densities, laid on the curve."""
        ground, unit = self.height(z), 0.3 * self.scale / self.peak
        band = marks.band(z, ground + unit * below, ground + unit * above, concept, name, opacity)
        return marks.exported_as(band | marks.NO_HOVER, z=z, density=(above - below) / np.ptp(self.support))

    def sample(self, places: Array, weights: Array, concept: str) -> Trace:
        """Rising distinct places with their weights."""
        if self.is_crowd:
            z, all_of_it = density(places, weights, self.support)
            return self.layer(z, 0.0, all_of_it, concept, "sample", 0.55)
        copies = self.copies(weights)
        places, masses = places.repeat(copies), (weights / copies).repeat(copies)
        return self.dots(places, masses, concept, "sample", self.lifts(places, masses))

    def vacated(self, sample: Trace, places: Array, weights: Array, shares: Array) -> Trace:
        """Hollows out the share of each place's mass that has left, from the top of its stack down."""
        if self.is_crowd:
            z, all_of_it = density(places, weights, self.support)
            gone = all_of_it * np.interp(z, places, shares)
            hollow = self.layer(z, all_of_it - gone, all_of_it, "guide", "vacated", 1)
            return hollow | {"fillcolor": colour("paper", 0.75), "showlegend": False}
        copies = self.copies(weights)
        from_top = copies.cumsum().repeat(copies) - 1 - np.arange(copies.sum())
        gone = np.clip((shares * copies).repeat(copies) - from_top, 0, 1).round(9)
        sizes = (sample["marker"]["size"] - 4).clip(0) * np.sqrt(gone)
        hole = sample["marker"] | {"size": sizes, "color": colour("paper"), "line": {"width": 0}}
        trace = marks.dots(sample["x"], sample["y"], "paper", "vacated", showlegend=False, cliponaxis=False)
        return marks.exported_as(
            trace | marks.NO_HOVER | {"marker": hole}, z=sample["x"], mass=gone * sample["customdata"]
        )

    def arrived(self, places: Array, masses: Array, name: str) -> list[Trace]:
        """Mass where it lands, with the trace that holds most of it labelled."""
        places, masses = pooled(places, masses, self.support)
        is_dot = masses >= _HEAVY * self.is_crowd
        traces = [self.dots(places[is_dot], masses[is_dot], "adversary", name)]
        if self.is_crowd:
            z, spread = density(places[~is_dot], masses[~is_dot], self.support)
            traces.insert(0, self.layer(z, 0.0, spread, "adversary", name, 0.55))
            traces[int(masses[is_dot].sum() < masses[~is_dot].sum())]["showlegend"] = False
        return traces

    def arrows(self, sources: Array, targets: Array, masses: Array) -> Trace:
        """Every move, or a dozen of them if there are more than `MAX_ARROWS`."""
        shown = sources.argsort()[
            marks.evenly(sources.size, MAX_ARROWS if sources.size <= MAX_ARROWS else 12)
        ]
        starts, ends = (np.array([z, self.height(z)]) for z in (sources[shown], targets[shown]))
        rise = self.scale * np.minimum(0.2, 0.06 + 2 * np.abs(ends[0] - starts[0]) / np.ptp(self.support))
        peaks = np.array([0.85 * starts[0] + 0.15 * ends[0], np.maximum(starts[1], ends[1]) + rise])
        arcs = marks.arcs(starts, ends, peaks, "moves")
        return marks.exported_as(arcs, source=sources[shown], target=targets[shown], mass=masses[shown])
