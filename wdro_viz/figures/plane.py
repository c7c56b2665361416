"""Points, models and an attack in one chart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.datasets import Dataset
from wdro_viz.core.inputs import feature_names
from wdro_viz.core.results import Fit, WorstCase
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.projection import NamedModel, Projection, line_ends, project, short
from wdro_viz.figures.theme import CLASS_CONCEPTS, LEARNERS, axis, layout
from wdro_viz.text import chart_text, rise_in_words

MAX_POINTS = 200

_FAR = 40  # lines run this many frames past the data, for wide screens and zooming out


def drawn_rows(y: Array, classifies: bool, probabilities: Array | None = None) -> Array:
    """Every row that has weight, or a seeded random subset that favours heavy rows and misses neither class."""
    rows = np.arange(y.size) if probabilities is None else np.flatnonzero(probabilities)
    if rows.size <= MAX_POINTS:
        return rows
    chosen = np.random.RandomState(0).choice(y.size, MAX_POINTS, replace=False, p=probabilities)
    if classifies and np.ptp(y[chosen]) == 0:
        chosen[0] = rows[(y[rows] != y[chosen[0]]).argmax()]
    return np.unique(chosen)


def _size(rows: Array) -> int:
    return 11 if rows.size <= 80 else 7


def frame_round(places: Array, margin: float = 0.14) -> Array:
    """The limits of both axes, of shape (2, 2)."""
    low, high = places.min(axis=1), places.max(axis=1)
    room = margin * np.where(high > low, high - low, np.maximum(np.abs(low), 1.0))
    return np.column_stack([low - room, high + room])


def regions(normal: Array, intercept: float, middle: Array, reach: float) -> list[Trace]:
    """Half-planes shaded by the sign of normal · place + intercept, for `reach` round `middle`."""
    across = normal / np.linalg.norm(normal) if normal.any() else np.array([1.0, 0.0])
    # How far the middle is on the positive side. A constant model puts it deep inside one class.
    depth = (
        (normal @ middle + intercept) / np.linalg.norm(normal)
        if normal.any()
        else reach * (intercept > 0 or -1)
    )
    foot, along = (
        middle - np.clip(depth, -reach / 2, reach / 2) * across,
        reach * np.array([-across[1], across[0]]),
    )
    traces = []
    for sign, concept in CLASS_CONCEPTS.items():
        out = sign * reach * across
        x, y = (foot + np.array([-along, along, along + out, out - along])).T
        traces.append(marks.polygon(x, y, concept, opacity=0.12, uid=f"region{concept}"))
    return traces


@dataclass(frozen=True, eq=False)
class PlaneCanvas:
    """A projection of the data, and the part of it that is in view."""

    HANDLE_REACH = 0.4

    data: Dataset
    projection: Projection
    frame: Array
    same_scale: bool = False  # of both axes, so that lengths and right angles look true
    probabilities: Array | None = None  # of the rows, if they differ

    def _sizes(self, masses: Array, rows: Array) -> Array:
        """Area follows mass. An ordinary row gets the usual marker, unless the heaviest would then be huge."""
        drawn = np.array([1 / self.data.y.size]) if self.probabilities is None else self.probabilities[rows]
        return np.sqrt(masses / max(drawn.mean(), drawn.max() / 9)) * _size(rows)

    @property
    def caveats(self) -> str:
        """What a title must add about features and rows that are not shown."""
        rows, features = self.data.X.shape
        rows = rows if self.probabilities is None else int(np.count_nonzero(self.probabilities))
        hidden = f", projected from {features} features" * self.projection.is_partial
        return hidden + f": {MAX_POINTS} of {rows:,} rows" * (rows > MAX_POINTS)

    def points(self, X: Array, y: Array, draggable: bool = False, opacity: float = 1) -> list[Trace]:
        rows = drawn_rows(y, self.projection.classifies, self.probabilities)
        places, size = self.projection.place(X[rows], y[rows], rows), _size(rows)
        groups = [("1", "data", "data", np.ones(rows.size, dtype=bool))]
        if names := self.data.class_names:
            groups = [
                (str(sign), concept, chart_text(short(names[sign > 0], 16)), y[rows] == sign)
                for sign, concept in CLASS_CONCEPTS.items()
            ]
        traces = []
        for group, concept, name, members in groups:
            across, up = places[:, members]
            sizes = (
                size
                if self.probabilities is None
                else self._sizes(self.probabilities[rows], rows)[members].clip(2)
            )
            trace = marks.dots(
                across, up, concept, name, sizes, opacity=opacity, uid=concept, cliponaxis=False
            )
            trace = marks.given(marks.outlined(trace))
            traces.append(marks.draggable(trace, group, "xy", editable=True) if draggable else trace)
        return traces

    def ends(self, line: NamedModel, reach: float) -> Array | None:
        """Two places on the line, `reach` half-frames from its point nearest the middle; shape (2, 2)."""
        normal, middle = self.projection.equation(line), self.frame.mean(axis=1)
        if normal is None or not normal.any():
            return None
        half = np.ptp(self.frame, axis=1) / 2
        half = np.full(2, half.max()) if self.same_scale else half
        return line_ends(normal, line.intercept, middle, half, reach)

    def regions(self, line: NamedModel) -> list[Trace]:
        """Each side of a classifier's boundary, in the colour of the class that it predicts there."""
        normal = self.projection.equation(line)
        if normal is None or not self.projection.classifies:
            return []
        return regions(
            normal, line.intercept, self.frame.mean(axis=1), _FAR * np.ptp(self.frame, axis=1).max()
        )

    def model(self, line: NamedModel, X: Array, is_faint: bool = False) -> list[Trace]:
        """A boundary or regression line; or its predictions, for a regression that is no line in this view."""
        ends = self.ends(line, _FAR)
        if ends is not None:
            style = (1.2, "dash") if is_faint else (3, "solid")
            return [marks.curve(ends[0], ends[1], line.concept, line.name, *style) | marks.NO_HOVER]
        if self.projection.classifies:
            why = "not in this plane" if line.coef.any() else "no boundary"
            return [marks.curve([np.nan], [np.nan], line.concept, f"{line.name}: {why}")]
        rows = drawn_rows(X[:, 0], False, self.probabilities)
        across, up = self.projection.place(X[rows], X[rows] @ line.coef + line.intercept, rows)
        return [marks.dots(across, up, line.concept, f"{line.name}: predictions", size=4)]

    def handles(self, line: NamedModel) -> list[Trace]:
        """Two markers that turn and shift the line."""
        ends = self.ends(line, self.HANDLE_REACH)
        if ends is None:
            return []
        return [marks.draggable(marks.dots(ends[0], ends[1], line.concept, size=14), "model", "xy")]

    def attack(self, attack: WorstCase) -> list[Trace]:
        """Arrows, landing places with an area that shows their mass, flips, and the escaping sliver."""
        place, classifies = self.projection.place, self.projection.classifies
        drawn = drawn_rows(self.data.y, classifies, self.probabilities)
        listed = np.isin(attack.indices, drawn)
        rows, flipped = attack.indices[listed], attack.flipped[listed]
        starts = place(self.data.X[rows], self.data.y[rows], rows)
        ends = place(
            attack.targets[listed], self.data.y[rows] if classifies else attack.target_labels[listed], rows
        )
        sizes = self._sizes(attack.masses[listed], drawn)
        moved, traces = (starts != ends).any(axis=0), []
        if moved.any():
            (x0, y0), (x1, y1) = starts[:, moved], ends[:, moved]
            traces += [
                marks.arrows(x0, y0, x1, y1, legendgroup="moved"),
                self._exits(starts[:, moved], ends[:, moved]),
                marks.dots(
                    x1,
                    y1,
                    "adversary",
                    "moved",
                    np.maximum(0.7 * sizes[moved], 3),
                    opacity=0.25,
                    legendgroup="moved",
                    showlegend=False,
                ),
            ]
        if classifies and flipped.any():
            x, y = ends[:, flipped]
            size = np.maximum(2.2 * sizes[flipped], 12)
            traces.append(marks.dots(x, y, "adversary", "label flipped", size, "circle-x-open"))
        return traces + self._sliver(attack)

    def _exits(self, starts: Array, ends: Array) -> Trace:
        """A second head where an arrow leaves the frame, or it would pass for a boundary."""
        inside = np.clip(ends, self.frame[:, :1], self.frame[:, 1:])
        shares = np.divide(inside - starts, ends - starts, out=np.ones_like(ends), where=ends != starts).min(
            axis=0
        )
        leaving = (shares > 0) & (shares < 1) & (not self.same_scale)
        (x0, y0), (x1, y1) = starts[:, leaving], (starts + 0.97 * shares * (ends - starts))[:, leaving]
        return marks.arrows(x0, y0, x1, y1, legendgroup="moved")

    def _sliver(self, attack: WorstCase) -> list[Trace]:
        if attack.escape is None:
            return []
        rows = np.array([attack.escape.index] * 2)
        start = self.projection.place(self.data.X[rows], self.data.y[rows], rows)[:, 0]
        escape = attack.escape
        heading = np.append(self.projection.basis @ escape.direction, escape.label_direction)[:2]
        if not heading.any():
            return []
        frame = self.frame
        if self.same_scale:  # a flat frame gets more height than it asks for
            least = np.ptp(frame[0]) / 4
            frame = np.array(
                [frame[0], frame[1].mean() + max(least, np.ptp(frame[1]) / 2) * np.array([-1, 1])]
            )
        walls, moving = np.where(heading > 0, frame[:, 1], frame[:, 0]), heading != 0
        reach = np.abs((walls - start)[moving] / heading[moving]).min()
        x, y = start[:, None] + np.outer(heading, reach * np.linspace(0, 0.9, 7))
        trail = marks.curve(x, y, "adversary", "mass leaving for ∞", 1.2, "dot", showlegend=False)
        fading = marks.dots(x, y, "adversary", size=9 / np.sqrt(np.arange(1, 8)), opacity=0.6)
        return [
            trail,
            fading,
            marks.labels(
                x[-1:], y[-1:], ["to ∞"], "adversary", "bottom center" if heading[0] else "middle right"
            ),
        ]

    def chart(self, title: str, description: str, traces: Sequence[Trace], gloss: str = "") -> Chart:
        across, up = (axis(*pair) for pair in zip(self.projection.titles, self.frame, strict=True))
        if self.same_scale:
            up["scaleanchor"] = "x"
        if self.projection.has_lanes:
            up |= {"showticklabels": False, "showgrid": False, "title": {"text": "one lane a class"}}
        return Chart(title, description, list(traces), layout(across, up), gloss)


def model_chart(found: WorstCase) -> Chart:
    """A linear model over its sample, with its worst case. Axes and classes take the names in the user's data."""
    (X, probabilities, y), (classes, features, label) = found.problem.sample, found.problem.names
    assert y is not None
    names = feature_names(features, X.shape[1])
    class_names = None if classes is None else (str(classes[0]), str(classes[1]))
    data = Dataset(X, y, X, y, names, "y" if label is None else str(label), class_names)
    concept = "psi" if not isinstance(found, Fit) else "minimax" if found.radius else "plain"
    model = NamedModel(LEARNERS.get(concept, "your model"), concept, *found.hypothesis)
    unequal = probabilities if np.ptp(probabilities) else None
    projection, rows = project(data, [model], standardised=False), drawn_rows(y, classes is not None, unequal)
    listed = np.isin(found.indices, rows)
    landed = found.indices[listed]
    targets = projection.place(
        found.targets[listed], y[landed] if class_names else found.target_labels[listed], landed
    )
    frame = frame_round(np.hstack([projection.place(X[rows], y[rows], rows), targets]))
    is_square = len(projection.basis) == 2 and np.ptp(frame, axis=1).max() < 4 * np.ptp(frame, axis=1).min()
    canvas = PlaneCanvas(data, projection, frame, bool(is_square), unequal)
    traces = [*canvas.regions(model), *canvas.model(model, X), *canvas.attack(found), *canvas.points(X, y)]
    risks = rise_in_words(found.radius, found.nominal_risk, found.risk)
    return canvas.chart(
        risks + canvas.caveats + " (area is weight)" * (unequal is not None), risks + ".", traces
    )
