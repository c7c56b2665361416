"""A function over a box in the plane: its shading, its boundary, and the moves that it invites."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from wdro_viz.core.datasets import Dataset
from wdro_viz.core.inputs import feature_names
from wdro_viz.core.plane.box import axes_of, lattice
from wdro_viz.core.plane.hypothesis import hypothesis_of
from wdro_viz.core.results import Fit, WorstCase
from wdro_viz.core.types import Array, Box, Function
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.plane import PlaneCanvas, drawn_rows
from wdro_viz.figures.projection import Projection, short
from wdro_viz.figures.theme import CLASS_CONCEPTS, colour
from wdro_viz.text import chart_text, number, rise_in_words

SHORTEST_ARROW = (
    0.02  # of the box's diagonal, unless all are about as short: its head would be all that shows
)

NODES = 129, 97  # for a boundary; every other one is shaded


def _chained(pieces: Array) -> list[int]:
    """Pairs of ends, joined into paths with −1 between them."""
    links: dict[int, list[int]] = defaultdict(list)
    for first, second in pieces.tolist():
        links[first].append(second)
        links[second].append(first)
    path = []
    for at in sorted(links, key=lambda end: len(links[end])):  # open paths start from one of their ends
        if links[at]:
            while links[at]:
                path.append(at)
                at = links[at].pop()
                links[at].remove(path[-1])
            path += [at, -1]
    return path


class Field:
    """A function's values at the nodes, as [across, up]."""

    def __init__(self, function: Function, box: Box) -> None:
        self.axes = axes_of(box, *NODES)
        self._places = lattice(*self.axes).reshape(*NODES, 2)
        self.values = function(self._places.reshape(-1, 2)).reshape(NODES)

    def boundary(self, concept: str) -> Trace:
        """Where the values change sign. Each triangle of nodes with both signs holds one straight piece."""
        places, values = self._places.reshape(-1, 2), self.values.ravel()
        corner, step = np.arange(values.size).reshape(NODES)[:-1, :-1].ravel(), NODES[1]
        triangles = np.concatenate([corner[:, None] + (0, side, step + 1) for side in (1, step)])
        triangles = triangles[(values[triangles] > 0).sum(axis=1) % 3 > 0]
        sides = np.sort(np.dstack([triangles, np.roll(triangles, 1, axis=1)]), axis=2)
        crossed, pieces = np.unique(
            sides[np.not_equal(*(values[sides] > 0).transpose(2, 0, 1))], axis=0, return_inverse=True
        )
        start, end = crossed.T
        crossings = (
            places[start]
            + (places[end] - places[start]) * (values[start] / (values[start] - values[end]))[:, None]
        )
        x, y = np.vstack([crossings, [np.nan, np.nan]])[_chained(pieces.reshape(-1, 2))].T
        return marks.curve(x, y, concept, "boundary", dash="solid", showlegend=False) | marks.NO_HOVER

    def _shading(self, name: str, values: Array, limits: Sequence[float], colours: Sequence[str]) -> Trace:
        return {
            "type": "heatmap",
            "name": name,
            "x": self.axes[0][::2],
            "y": self.axes[1][::2],
            "z": values.T.astype(np.float32),  # fewer digits compress better
            "zmin": limits[0],
            "zmax": limits[1],
            "zsmooth": "fast",
            "colorscale": [[at / (len(colours) - 1), each] for at, each in enumerate(colours)],
            "showscale": False,
            "hoverinfo": "skip",
        }

    def regions(self) -> Trace:
        """Each class's colour where the score predicts it, paler where the score is near 0."""
        negative, positive = (CLASS_CONCEPTS[sign] for sign in (-1, 1))
        colours = [
            colour(negative, 0.22),
            colour(negative, 0.04),
            colour(positive, 0.04),
            colour(positive, 0.24),
        ]
        made = self._shading("tanh(score / 2)", np.tanh(self.values[::2, ::2] / 2), (-1, 1), colours)
        return made | {
            "colorscale": [list(pair) for pair in zip((0, 0.4999, 0.5001, 1), colours, strict=True)]
        }

    def relief(self, values: Array, name: str, concept: str, limits: Sequence[float]) -> Trace:
        """`values` at every other node, with a key. The darkest shade takes in all that is above it."""
        ticks = np.linspace(limits[0], limits[1], 3)
        words = [number(tick, 2) for tick in ticks]
        words[-1] = "≥ " * bool(values.max() > limits[1]) + words[-1]
        key = {"thickness": 8, "outlinewidth": 0, "xpad": 2, "tickvals": ticks.tolist(), "ticktext": words}
        return self._shading(name, values, limits, [colour(concept, 0.04), colour(concept, 0.42)]) | {
            "showscale": True,
            "colorbar": key,
        }


def canvas_of(data: Dataset, box: Box, probabilities: Array | None = None) -> PlaneCanvas:
    across, up = (chart_text(short(name)) for name in data.feature_names)
    is_square = np.ptp(box, axis=1).max() < 4 * np.ptp(box, axis=1).min()
    return PlaneCanvas(
        data, Projection(np.eye(2), True, (across, up), False), np.array(box), bool(is_square), probabilities
    )


def arrows(canvas: PlaneCanvas, indices: Array, targets: Array, shares: Array | None = None) -> list[Trace]:
    """The moves of the rows that are drawn. One that takes only a share of its point is dotted."""
    sources, shares = canvas.data.X[indices], np.ones(indices.size) if shares is None else shares
    lengths = np.linalg.norm(targets - sources, axis=1)
    is_long = lengths > min(SHORTEST_ARROW * np.hypot(*np.ptp(canvas.frame, axis=1)), lengths.max() / 2)
    is_drawn = is_long & np.isin(indices, drawn_rows(canvas.data.y, True, canvas.probabilities))
    traces = []
    for name, dash, rows in (
        ("moves", "solid", shares > 1 - 1e-9),
        ("part moves", "dot", shares <= 1 - 1e-9),
    ):
        (x0, y0), (x1, y1) = sources[is_drawn & rows].T, targets[is_drawn & rows].T
        made = marks.arrows(x0, y0, x1, y1, name=name, showlegend=False)
        made["line"]["dash"] = dash
        traces.append(made | marks.NO_HOVER)
    return traces


def worst_arrows(canvas: PlaneCanvas, found: WorstCase) -> list[Trace]:
    shares = found.masses / found.problem.sample.probabilities[found.indices].clip(1e-300)
    return arrows(canvas, found.indices, found.targets, shares)


def field_chart(found: WorstCase) -> Chart:
    """A loss or a classifier over its box, with its worst case."""
    (X, probabilities, y), (classes, features, _), box = (
        found.problem.sample,
        found.problem.names,
        found.support,
    )
    labels, names = (
        np.ones(len(X)) if y is None else y,
        None if classes is None else (str(classes[0]), str(classes[1])),
    )
    data = Dataset(
        X, labels, X, labels, ("z1", "z2") if y is None else feature_names(features, 2), "y", names
    )
    canvas = canvas_of(data, box, probabilities if np.ptp(probabilities) else None)
    field = Field(hypothesis_of(found.problem, found.hypothesis), box)
    if y is None:
        low, high = field.values.min(), field.values.max()
        ground = [
            field.relief(field.values[::2, ::2], "loss f", "loss", (low, high if high > low else low + 1))
        ]
    else:
        ground = [
            field.regions(),
            field.boundary("loss" if not isinstance(found, Fit) else "minimax" if found.radius else "plain"),
        ]
    risks = rise_in_words(found.radius, found.nominal_risk, found.risk)
    return canvas.chart(
        risks + canvas.caveats,
        risks + ".",
        [*ground, *worst_arrows(canvas, found), *canvas.points(X, labels)],
    )
