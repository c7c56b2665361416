"""The picture on the line: the loss and its envelope above, the sample and where it goes below."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core.line.duality import require_transport
from wdro_viz.core.line.wasserstein import power
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.theme import CLASS_CONCEPTS, axis, colour, layout
from wdro_viz.stops import even_stops
from wdro_viz.text import number

MAX_MARKERS = 250
MAX_ARROWS = 40
_FULL_MASS = 46  # the diameter, in pixels, of a marker that holds all the mass
_SAME_AREA = {"data": 1.0, "other": math.sqrt(math.pi) / 2, "adversary": math.sqrt(math.pi / 2) / 1.3}


class Parcels(NamedTuple):
    sources: Array
    targets: Array
    masses: Array
    labels: Array

    @classmethod
    def of(cls, solution: WorstCase) -> "Parcels":
        require_transport(solution)
        return cls(solution.sources, solution.targets, solution.masses, solution.target_labels)


@dataclass(frozen=True)
class LineCanvas:
    """Axes for one solve: a panel for each class, with two lanes of mass under the curves."""

    solution: WorstCase
    headroom: float = 0.1  # above the loss, as a share of its range
    lanes: float = 0.5  # below it

    @property
    def classes(self) -> list[int]:
        return list(self.solution.scored.traces)

    def lane(self, depth: float) -> float:
        scored = self.solution.scored
        return scored.lowest - depth * self.lanes * scored.scale

    def on(self, label: int, *traces: Trace) -> list[Trace]:
        """Place traces in their class's panel."""
        panel = "x2" if len(self.classes) == 2 and label == 1 else "x"
        return [trace | {"xaxis": panel, "legendgroup": trace.get("name", "")} for trace in traces]

    def grid(self, label: int) -> Array:
        """Places to draw at: even ones, and both sides of every jump and kink."""
        cells = self.solution.scored.traces[label].cells
        marked = cells.landmarks[marks.evenly(cells.landmarks.size, 4000)]
        # Straight pieces are thinned out afterwards, so a fine grid costs them nothing.
        count = (240 if cells.is_curved else 720) // len(self.classes) + min(8 * marked.size, 2000)
        return np.unique(np.concatenate([np.linspace(*self.solution.support, count), marked]))

    def loss(self, label: int) -> Trace:
        z = self.grid(label)
        return marks.curve(*self.thinned(z, self.solution.hypothesis(z, label)), "loss", "loss f", width=2.2)

    def thinned(self, z: Array, values: Array) -> tuple[Array, Array]:
        """Drop points that lie on the line between their neighbours."""
        chord = values[:-2] + (values[2:] - values[:-2]) * ((z[1:-1] - z[:-2]) / (z[2:] - z[:-2]))
        bends = np.abs(chord - values[1:-1]) > 1e-7 * self.solution.scored.scale
        at_jump = np.minimum(z[1:-1] - z[:-2], z[2:] - z[1:-1]) < 1e-6 * (z[-1] - z[0])
        keep = np.concatenate([[True], bends | at_jump, [True]])
        return z[keep], values[keep]

    def envelope(self, label: int, multiplier: float | None) -> list[Trace]:
        """φ and ψ = φ + λϱ^p. They coincide at p = ∞ and at ϱ = 0."""
        solution, z = self.solution, self.grid(label)
        z, psi = self.thinned(z, solution.psi(z, multiplier, label))
        if solution.order == math.inf:
            return [marks.curve(z, psi, "psi", "ψ: highest loss within ϱ", width=3)]
        lift = (multiplier or 0.0) * power(solution.radius, solution.order) if solution.radius else 0.0
        name = "ψ = φ + λϱ" + ("" if solution.order == 1 else "<sup>p</sup>")
        return [
            marks.curve(z, psi, "psi", name, width=3),
            marks.curve(z, psi - lift, "psi", "envelope φ", width=1.6, dash="dash"),
        ]

    def bubbles(
        self, places: Array, masses: Array, depth: float, concept: str, name: str, opacity: float
    ) -> Trace:
        """One marker a place, with area in proportion to mass. A crowd of places is pooled."""
        low, high = self.solution.support
        cells = 1e9 if places.size <= MAX_MARKERS else MAX_MARKERS / 2
        bins = ((places - low) / (high - low) * cells).round()
        _, firsts, groups = np.unique(bins, return_index=True, return_inverse=True)
        pooled = np.bincount(groups, masses).astype(float)
        centres = places[firsts] + np.bincount(groups, masses * (places - places[firsts][groups])) / pooled
        return self.markers(centres, pooled, depth, concept, name, opacity)

    def markers(
        self, places: Array, masses: Array, depth: float, concept: str, name: str, opacity: float
    ) -> Trace:
        sizes = _FULL_MASS * _SAME_AREA[concept] * np.sqrt(masses)
        trace = marks.dots(
            places, np.full(places.size, self.lane(depth)), concept, name, sizes, opacity=opacity
        )
        hover = {
            "customdata": masses,
            "hovertemplate": "z = %{x:.4~g}, mass %{customdata:.3~g}<extra></extra>",
        }
        return marks.exported_as(trace | hover | {"cliponaxis": False}, z=places, mass=masses)

    def transport(self, label: int, parcels: Parcels, drag: str = "") -> list[Trace]:
        """The sample, the arrows, and the law after the move. With `drag`, the sample's points are handles."""
        mine = (parcels.labels == label) & (parcels.masses > 0)
        sources, targets, masses = parcels.sources[mine], parcels.targets[mine], parcels.masses[mine]
        moved, concept = sources != targets, CLASS_CONCEPTS[label]
        sample = self.bubbles(sources, masses, 0.24, concept, "sample", 0.55)
        if drag:
            sample = marks.draggable(sample, f"{drag}{label:+d}", editable=True)

        (movers,) = moved.nonzero()
        shown = movers[sources[movers].argsort()][marks.evenly(movers.size, MAX_ARROWS)]
        top, bottom = (np.full(shown.size, self.lane(depth)) for depth in (0.24, 0.66))
        most = max(
            int(((parcels.sources != parcels.targets) & (parcels.labels == c)).sum()) for c in self.classes
        )
        name = (
            "moves"
            if most <= MAX_ARROWS
            else f"moves ({MAX_ARROWS} drawn{' a class' * (len(self.classes) - 1)})"
        )
        arrows = marks.arrows(sources[shown], top, targets[shown], bottom, name=name) | marks.NO_HOVER
        return [
            marks.exported_as(arrows, source=sources[shown], target=targets[shown], mass=masses[shown]),
            sample | {"showlegend": False},
            self.bubbles(targets[~moved], masses[~moved], 0.8, concept, "stays", 0.1),
            self.bubbles(targets[moved], masses[moved], 0.8, "adversary", "moved mass", 0.75),
        ]

    def split_label(self, label: int) -> Trace:
        solution = self.solution
        (second,) = (solution.splits & (solution.target_labels == label)).nonzero()
        places = solution.sources[second]
        heights = np.full(second.size, self.lane(0.5))
        sides = [
            "middle left" if to > at else "middle right"
            for at, to in zip(places, solution.targets[second], strict=True)
        ]
        return marks.labels(
            places, heights, ["splits"] * second.size, "adversary", sides or "middle left", cliponaxis=False
        )

    def chart(self, title: str, description: str, traces: list[Trace], after: str = "worst case") -> Chart:
        scored = self.solution.scored
        low, high = self.solution.support
        pad, top = (high - low) / 30, scored.lowest + (1 + self.headroom) * scored.scale
        ticks = even_stops(scored.lowest, top, 4)
        yaxis = axis(
            "",
            (self.lane(1.1), top),
            tickvals=[self.lane(0.8), self.lane(0.24), *ticks],
            ticktext=[after, "sample", *(number(tick, 9) for tick in ticks)],
            fixedrange=True,
        )
        panels: list[dict[str, Any]] = [axis("z", (low - pad, high + pad), showline=True)]
        if self.classes != [1]:
            domains = [(0, 0.485), (0.515, 1)] if len(self.classes) == 2 else [(0, 1)]
            names = [f"x, for class {label:+d}".replace("-", "−") for label in self.classes]
            panels = [
                axis(name, (low - pad, high + pad), domain=part, showline=True, anchor="y")
                for name, part in zip(names, domains, strict=True)
            ]
        shade = {
            "type": "rect",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": self.lane(1.1),
            "y1": self.lane(0.06),
        }
        more: dict[str, Any] = {
            "shapes": [shade | {"fillcolor": colour("guide", 0.07), "line": {"width": 0}, "layer": "below"}]
        }
        if len(panels) == 2:
            more["xaxis2"] = panels[1]
        if np.bincount(scored.points.labels > 0).max() > MAX_MARKERS:
            title += ", neighbours pooled"
        return Chart(title, description, _listed_once(traces), layout(panels[0], yaxis, left=72, **more))


def _listed_once(traces: list[Trace]) -> list[Trace]:
    """Twins in the two panels share one legend entry: that of the first with anything to show."""
    listed, result = set(), []
    for trace in traces:
        is_listed = trace.get("showlegend", True) and len(trace["x"]) > 0 and trace["name"] not in listed
        result.append(trace | {"showlegend": is_listed})
        if is_listed:
            listed.add(trace["name"])
    return result


def _describe(solution: WorstCase) -> str:
    return (
        f"The loss, above the sample and its worst case at radius {number(solution.radius)}. "
        f"Mass {number(solution.moved_mass)} moves, and the risk goes from {number(solution.nominal_risk)} to "
        f"{number(solution.risk)}."
    )


def headroom_for(solution: WorstCase) -> float:
    """Room for ψ, in steps large enough that the axis rarely moves."""
    lift = (
        solution.multiplier * power(solution.radius, solution.order)
        if solution.multiplier and solution.radius
        else 0
    )
    return 0.4 if lift <= 0.38 * solution.scored.scale else 1.05


def envelope_chart(solution: WorstCase, drag: str = "") -> Chart:
    """f, the envelope φ and ψ at λ*, over the sample and the worst-case law.

    Args:
        solution: A result of `worst_case`.
        drag: For the app: the name under which the sample's points can be dragged.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.envelope_chart(found)
    """
    canvas, parcels = LineCanvas(solution, headroom_for(solution), lanes=0.75), Parcels.of(solution)
    traces = []
    for label in canvas.classes:
        curves = *canvas.envelope(label, solution.multiplier), canvas.loss(label)
        traces += canvas.on(
            label, *curves, *canvas.transport(label, parcels, drag), canvas.split_label(label)
        )
    return canvas.chart("The dual ψ and the moved points (area is mass)", _describe(solution), traces)


def plan_chart(
    solution: WorstCase, drag: str = "", title: str = "The transport plan (area is mass)"
) -> Chart:
    """The loss, over the sample and the worst-case law.

    Args:
        solution: A result of `worst_case`.
        drag: For the app: the name under which the sample's points can be dragged.
        title: The chart's.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.plan_chart(found)
    """
    canvas, parcels = LineCanvas(solution, lanes=1.3), Parcels.of(solution)
    traces = []
    for label in canvas.classes:
        traces += canvas.on(
            label, canvas.loss(label), *canvas.transport(label, parcels, drag), canvas.split_label(label)
        )
    return canvas.chart(title, _describe(solution), traces)
