"""The picture on the line: the sample rests on the loss, and the adversary carries it uphill."""

import math
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core.arguments import checks_results
from wdro_viz.core.line.duality import require_transport
from wdro_viz.core.metric import power
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.mass import MAX_ARROWS, MAX_DOTS, Ground, density, draws_behind
from wdro_viz.figures.theme import CLASS_CONCEPTS, axis, colour, layout
from wdro_viz.stops import even_stops
from wdro_viz.text import counted, number, percent

_MAX_UNEQUAL_DOTS = 40


class Moves(NamedTuple):
    sources: Array
    targets: Array
    masses: Array
    labels: Array

    @classmethod
    def of(cls, solution: WorstCase) -> "Moves":
        require_transport(solution)
        return cls(solution.sources, solution.targets, solution.masses, solution.target_labels)


@dataclass(frozen=True)
class Story:
    """What a page knows of the sample and the loss, beyond the solve."""

    n: int = 0  # the number of draws
    quantity: str = ""  # what z stands for
    reading: str = ""  # what the loss stands for


@dataclass(frozen=True)
class LineCanvas:
    """Axes for one solve, with a panel for each class."""

    solution: WorstCase
    story: Story = field(default_factory=Story)
    headroom: float = 0.35  # above the loss, as a share of its range
    can_crowd: bool = True  # whether many points may be drawn as a density

    @property
    def classes(self) -> list[int]:
        return list(self.solution.scored.traces)

    @cached_property
    def grounds(self) -> dict[int, Ground]:
        solution, points = self.solution, self.solution.scored.points
        n = self.story.n if 0 < self.story.n <= MAX_DOTS else draws_behind(points.weights)
        crowds = (
            density(points.positions[part], points.weights[part], solution.support)
            for part in points.classes.values()
        )
        peak = 1.0 if n else max(heights.max() for _, heights in crowds)
        ground = partial(
            Ground,
            support=solution.support,
            scale=solution.scored.scale,
            n=n,
            distinct=points.positions.size,
            is_crowd=self.can_crowd and not n and points.positions.size > _MAX_UNEQUAL_DOTS,
            pixels=720 / len(self.classes),
            peak=peak,
        )
        return {label: ground(partial(solution.hypothesis, label=label)) for label in self.classes}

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
        return np.unique(np.concatenate([np.linspace(*self.solution.problem.ball.interval, count), marked]))

    def loss(self, label: int, drag: str = "") -> Trace:
        """The loss as a hill. With `drag`, a click on it adds a point."""
        z = self.grid(label)
        z, f = self.thinned(z, self.solution.hypothesis(z, label))
        hill = (
            {"fill": "tozeroy", "fillcolor": colour("guide", 0.11)}
            if self.solution.scored.lowest >= 0
            else {}
        )
        line = marks.labelled(
            marks.curve(z, f, "loss", "loss f") | hill, f"loss f: {self.story.reading}".removesuffix(": ")
        )
        return marks.given(marks.ground_of(line, f"{drag}{label:+d}"))

    def thinned(self, z: Array, values: Array) -> tuple[Array, Array]:
        """Drop points that lie on the line between their neighbours."""
        chord = values[:-2] + (values[2:] - values[:-2]) * ((z[1:-1] - z[:-2]) / (z[2:] - z[:-2]))
        bends = np.abs(chord - values[1:-1]) > 1e-7 * self.solution.scored.scale
        at_jump = np.minimum(z[1:-1] - z[:-2], z[2:] - z[1:-1]) < 1e-6 * (z[-1] - z[0])
        keep = np.concatenate([[True], bends | at_jump, [True]])
        return z[keep], values[keep]

    def psi(self, label: int, multiplier: float | None) -> Trace:
        z = self.grid(label)
        trace = marks.curve(*self.thinned(z, self.solution.psi(z, multiplier, label)), "psi", "ψ", width=3)
        if self.solution.order == math.inf:
            return marks.labelled(trace, "ψ: the highest loss within ϱ")
        return marks.labelled(trace, "dual function ψ")

    def transport(self, label: int, moves: Moves, drag: str = "") -> list[Trace]:
        """The arrows, the sample, what has left it, and where that lands. With `drag`, its dots are handles."""
        ground, mine = self.grounds[label], (moves.labels == label) & (moves.masses > 0)
        sources, targets, masses = moves.sources[mine], moves.targets[mine], moves.masses[mine]
        moved, (places, groups) = sources != targets, np.unique(sources, return_inverse=True)
        if not places.size:
            return []
        weights = np.bincount(groups, masses)
        sample = marks.given(ground.sample(places, weights, CLASS_CONCEPTS[label]))
        if drag and not ground.is_crowd:
            sample = marks.draggable(sample, f"{drag}{label:+d}", editable=True)
        share = percent(moves.masses[moves.sources != moves.targets].sum())
        words = f"in all, {share} of<br>the data is moved"
        return [
            ground.arrows(sources[moved], targets[moved], masses[moved]),
            marks.labelled(sample, "the data"),
            ground.vacated(sample, places, weights, np.bincount(groups, masses * moved) / weights),
            *(
                marks.labelled(trace, words) | ({} if moved.any() else {"showlegend": False})
                for trace in ground.arrived(targets[moved], masses[moved], "moved mass")
            ),
        ]

    def key(self, moves: int) -> str:
        """How to read the mass, when there are this many moves."""
        ground = self.grounds[self.classes[0]]
        if ground.is_crowd:
            return "The band's thickness is the data's density." + " Its pale part has moved." * bool(moves)
        dots = (
            f"{counted(ground.n, 'data point')}, one dot each." if ground.n else "A dot's area is its mass."
        )
        hollow = " Hollow ones have moved" + ", and a thick ring in part" * bool(self.solution.splits.any())
        return dots + (hollow + "; some arrows are left out" * (moves > MAX_ARROWS) + ".") * bool(moves)

    def chart(self, title: str, description: str, traces: list[Trace], gloss: str = "") -> Chart:
        scored = self.solution.scored
        low, high = self.solution.support
        pad, top = (high - low) / 60, scored.lowest + (1 + self.headroom) * scored.scale
        ticks = even_stops(scored.lowest, scored.lowest + scored.scale, 3)
        yaxis = axis(
            "loss",
            (scored.lowest - 0.02 * scored.scale, top),
            tickvals=list(ticks),
            ticktext=[number(tick, 9) for tick in ticks],
            fixedrange=True,
            showline=False,
        )
        panels = [axis(f"{self.story.quantity or 'data point'}, z", (low - pad, high + pad), showline=False)]
        if self.classes != [1]:
            domains = [(0, 0.485), (0.515, 1)] if len(self.classes) == 2 else [(0, 1)]
            names = [f"x, for class {label:+d}".replace("-", "−") for label in self.classes]
            panels = [
                axis(name, (low - pad, high + pad), domain=part, showline=False, anchor="y")
                for name, part in zip(names, domains, strict=True)
            ]
        more: dict[str, Any] = {"xaxis2": panels[1]} if len(panels) == 2 else {}
        traces = sorted(traces, key=lambda trace: trace.get("fill") != "toself")  # no density hides a curve
        left = 34 + 8 * max(map(len, yaxis["ticktext"]), default=1)
        return Chart(
            title, description, _labelled_once(traces), layout(panels[0], yaxis, left, **more), gloss
        )


def _labelled_once(traces: list[Trace]) -> list[Trace]:
    """Twins in the two panels share one label: that of the first with anything to show."""
    listed, result = set(), []
    for trace in traces:
        is_listed = trace.get("showlegend", True) and len(trace["x"]) > 0 and trace["name"] not in listed
        result.append(trace | {"showlegend": is_listed})
        if is_listed:
            listed.add(trace["name"])
    return result


def lift_of(solution: WorstCase, multiplier: float | None) -> float:
    """λϱ^p, by which ψ lies above the envelope φ."""
    return multiplier * power(solution.radius, solution.order) if multiplier and solution.radius else 0.0


def headroom_for(solution: WorstCase, multiplier: float | None) -> float:
    """Room for ψ, in steps large enough that the axis rarely moves."""
    lift = lift_of(solution, multiplier) / solution.scored.scale
    return 0.35 if lift <= 0.28 else 0.65 if lift <= 0.58 else 1.1


def _attack_chart(canvas: LineCanvas, drag: str, title: str, with_psi: bool) -> Chart:
    solution, traces = canvas.solution, []
    moves = Moves.of(solution)
    for label in canvas.classes:
        psi = [canvas.psi(label, solution.multiplier)] if with_psi else []
        traces += canvas.on(label, *psi, canvas.loss(label, drag), *canvas.transport(label, moves, drag))
    description = (
        f"The sample rests on the loss. At radius {number(solution.radius)}, mass {number(solution.moved_mass)} "
        f"moves, and the risk goes from {number(solution.nominal_risk)} to {number(solution.risk)}."
    )
    usual = (
        "The adversary carries data to where the loss is higher"
        if solution.moved.any()
        else "Each point rests on its loss, and the risk is their mean"
    )
    return canvas.chart(title or usual, description, traces, canvas.key(int(solution.moved.sum())))


@checks_results
def envelope_chart(solution: WorstCase, drag: str = "", story: Story | None = None) -> Chart:
    """The loss with the sample on it, the adversary's moves, and ψ at λ*.

    Args:
        solution: A result of `worst_case`.
        drag, story: For the app: the name under which points can be dragged, and what they stand for.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.envelope_chart(found)
    """
    return _attack_chart(
        LineCanvas(solution, story or Story(), headroom_for(solution, solution.multiplier)),
        drag,
        "",
        with_psi=True,
    )


@checks_results
def plan_chart(solution: WorstCase, drag: str = "", title: str = "", story: Story | None = None) -> Chart:
    """The loss with the sample on it, and the adversary's moves.

    Args:
        solution: A result of `worst_case`.
        drag, story: For the app: the name under which points can be dragged, and what they stand for.
        title: In place of the usual one.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.plan_chart(found)
    """
    return _attack_chart(LineCanvas(solution, story or Story()), drag, title, with_psi=False)
