"""Controls and gestures that the pages on the line share."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from wdro_viz.core.line.populations import tidy
from wdro_viz.core.types import Progress
from wdro_viz.figures.mass import MAX_DOTS
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.views import line
from wdro_viz.views.learners import learned
from wdro_viz.views.line_words import loss_formula, loss_story, order_in_words, radius_in_words
from wdro_viz.views.page import Action, Aside, Gesture

MAX_DRAGGED = MAX_DOTS


def _snap_theta(s: Scenario, progress: Progress) -> Scenario:
    if not line.has_parameter(s):
        raise ValueError("The formula has no theta in it, so there is nothing to choose.")
    return s.changed(theta=learned(line.problem_of(s), progress).hypothesis.theta)


NEW_SAMPLE = Action(
    "new-sample",
    "New sample",
    lambda s, _: s.changed(seed=(s.seed + 1) % 10**9),
    when=lambda s: not (s.has_own_points or s.uses_column),
)
DROP_POINTS = Action(
    "drop-points",
    "Back to a random sample",
    lambda s, _: s.changed(points=(), negatives=()),
    when=lambda s: s.has_own_points,
)
SNAP_THETA = Action("snap-theta", "Snap θ to the minimax choice", _snap_theta)

LOSS = ("loss", "formula", Aside("loss", loss_story))
LOSS_FAMILY = ("loss", "formula", Aside("loss", lambda s: loss_story(s, theta_is_learned=True)))
RADIUS = ("radius", Aside("radius", radius_in_words))
ORDER = ("order", Aside("order", order_in_words))
FORMULA = Aside("formula", loss_formula)
CONTROLS = (*LOSS, *RADIUS, "n", "order", NEW_SAMPLE, DROP_POINTS)
OWN_TABLE = ("table", "column", "class_column", "standardise")
MORE = (FORMULA, "theta", SNAP_THETA, "population", "points", "negatives", "low", "high", *OWN_TABLE)
STOPS = {"radius": line.radius_stops, "theta": line.theta_stops}
VALUES_IN_EFFECT = {"theta": line.theta_of}


def drag_group(s: Scenario) -> str:
    """The name under which the sample can be dragged, or "" if it is too large for that."""
    return "sample" if not s.uses_column and line.sample_size(s) <= MAX_DRAGGED else ""


def how_to_drag(s: Scenario) -> Markup:
    return rich(
        "Drag a dot, click on the loss to add one, or double-click to remove one." * bool(drag_group(s))
    )


def edit_sample(s: Scenario, gesture: Gesture) -> Scenario:
    """Move, add or remove a point. The sample then becomes the user's own list."""
    if not drag_group(s):
        return s
    classes, (low, high) = line.values_by_class(s), line.support_of(s)
    label = -1 if gesture.group.endswith("-1") else 1
    values, place = classes[label], np.clip(tidy(np.array(gesture.x), (high - low) * 1000), low, high)
    distinct = np.unique(values)
    if gesture.action == "add":
        classes[label] = np.append(values, place)
    elif (grabbed := gesture.grabbed(distinct[:, None])) is None:
        return s
    elif gesture.action == "move":
        values[values.searchsorted(distinct[grabbed])] = place  # one dot of a stack
    elif line.sample_size(s) > 1:
        classes[label] = np.delete(values, values.searchsorted(distinct[grabbed]))
    return replace(
        s, points=tuple(sorted(classes[1].tolist())), negatives=tuple(sorted(classes[-1].tolist()))
    )
