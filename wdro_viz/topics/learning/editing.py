"""The chart of the sample, and what dragging or clicking on it does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wdro_viz.core.types import Array
from wdro_viz.figures.plane import PlaneCanvas, drawn_rows, frame_round
from wdro_viz.figures.projection import NamedModel, project
from wdro_viz.scenario import Scenario
from wdro_viz.settings.points import MAX_EDITED
from wdro_viz.topics.learning import data as rows
from wdro_viz.topics.learning.models import named, own_model
from wdro_viz.views.page import Gesture
from wdro_viz.views.points import edited


def canvas_of(s: Scenario, lines: Sequence[NamedModel]) -> PlaneCanvas:
    """A frame round the unedited sample, which grows only for a point that has left it."""
    data = rows.data_of(s)
    projection = project(data, lines, rows.is_standardised(s))
    frames = []
    for each, margin in ((rows.source_of(s)[0], 0.14), (data, 1e-3)):
        drawn = drawn_rows(each.y, projection.classifies)
        places = projection.place(each.X[drawn], each.y[drawn], drawn)
        frames.append(frame_round(places, margin))
    is_even = (rows.is_standardised(s) or not s.learns_from_table) and len(projection.basis) == 2
    width, height = np.ptp(frames[0], axis=1)
    if is_even and height < width / 4:
        # To one scale, flat data would be a sliver of the picture.
        frames[0][1] += np.array([-0.35, 0.35]) * height
        across, up = projection.titles
        is_even, projection = False, replace(projection, titles=(across, f"{up}, stretched"))
    return PlaneCanvas(data, projection, frame_round(np.hstack(frames), 0.0), same_scale=is_even)


def is_editable(s: Scenario) -> bool:
    return s.is_planar and rows.data_of(s).y.size <= MAX_EDITED


def _points(s: Scenario) -> Array:
    """Rows of (across, up, class), where regression has one class."""
    data = rows.data_of(s)
    return np.column_stack([data.X, data.y, np.ones(data.y.size)])[:, :3]


def _move_model(s: Scenario, gesture: Gesture) -> Scenario:
    """The line through the dragged handle and the other, as steep as before and facing the same way."""
    line = named("own", own_model(s))
    canvas = canvas_of(s, [line])
    ends = canvas.ends(line, canvas.HANDLE_REACH)
    if (
        ends is None
        or canvas.projection.is_partial
        or gesture.action != "move"
        or gesture.index not in (0, 1)
    ):
        return s
    ends[:, gesture.index] = gesture.x, gesture.y
    across, up = ends[:, 1] - ends[:, 0]
    if canvas.projection.has_lanes:
        weights = np.append(line.coef, -line.coef * gesture.x)
    elif canvas.projection.classifies and (across or up):
        coef = np.array([up, -across]) * np.linalg.norm(line.coef) / np.hypot(across, up)
        weights = np.append(coef, -coef @ ends[:, 0])
    elif across:
        weights = np.array([up / across, gesture.y - up / across * gesture.x])
    else:
        return s
    return s.changed(own_model=[float(f"{weight:.5g}") for weight in weights])


def on_gesture(s: Scenario, gesture: Gesture) -> Scenario:
    """Move, add or remove a point, after which the sample is the user's own list; or move their model."""
    if gesture.group == "model":
        return _move_model(s, gesture)
    if not is_editable(s):
        return s
    return s.changed(edited=edited(_points(s), gesture, s.new_class if s.classifies else "nearest"))
