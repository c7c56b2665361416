"""Controls, gestures and snippets that the pages on the line share."""

from dataclasses import replace

import numpy as np

from wdro_viz.core.line.populations import tidy
from wdro_viz.core.types import Progress
from wdro_viz.scenario import Scenario
from wdro_viz.views import line
from wdro_viz.views.learners import learned
from wdro_viz.views.line_words import loss_story
from wdro_viz.views.page import Action, Aside, Gesture

MAX_DRAGGED = 200  # fewer than the chart starts pooling at, so each marker is one place


def _snap_theta(s: Scenario, progress: Progress) -> Scenario:
    if not line.has_parameter(s):
        raise ValueError("The formula has no theta in it, so there is nothing to choose.")
    return s.changed(theta=learned(s, s.radius, s.order, progress=progress).theta)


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
CONTROLS = (*LOSS, "radius", "n", "order", NEW_SAMPLE, DROP_POINTS)
OWN_TABLE = ("table", "column", "class_column", "standardise")
MORE = ("theta", SNAP_THETA, "population", "points", "negatives", "low", "high", *OWN_TABLE)
STOPS = {"radius": line.radius_stops, "theta": line.theta_stops}
AUTOMATIC = {"theta": line.theta_of}


def drag_group(s: Scenario) -> str:
    """The name under which the sample can be dragged, or "" if it is too large for that."""
    return "sample" if not s.uses_column and line.sample_size(s) <= MAX_DRAGGED else ""


def edit_sample(s: Scenario, gesture: Gesture) -> Scenario:
    """Move, add or remove a point. The sample then becomes the user's own list."""
    if not drag_group(s):
        return s
    atoms, (low, high), label = (
        line.sample_of(s),
        line.support_of(s),
        -1 if gesture.group.endswith("-1") else 1,
    )
    counts = (atoms.probabilities * line.sample_size(s)).round().astype(int)
    labels = np.ones(counts.size) if atoms.labels is None else atoms.labels
    classes = {
        sign: np.sort(atoms.positions[labels == sign].repeat(counts[labels == sign])) for sign in (1, -1)
    }
    values, place = classes[label], np.clip(tidy(np.array(gesture.x), (high - low) * 1000), low, high)
    distinct = np.unique(values)
    if gesture.action == "add":
        classes[label] = np.append(values, place)
    elif (grabbed := gesture.grabbed(distinct[:, None])) is None:
        return s
    elif gesture.action == "move":
        classes[label] = np.where(values == distinct[grabbed], place, values)
    elif counts.sum() > 1:
        classes[label] = np.delete(values, values.searchsorted(distinct[grabbed]))
    return replace(
        s, points=tuple(sorted(classes[1].tolist())), negatives=tuple(sorted(classes[-1].tolist()))
    )


def literal(value: float) -> str:
    return 'float("inf")' if value == np.inf else repr(value)


def _column_code(s: Scenario) -> str:
    assert s.table is not None
    label = s.column_of_classes
    task = ', task="classification"' if label else ""
    return (
        f"table = {s.table.code()}\n"
        f"chosen = wv.select_columns(table, [{s.column!r}], {label!r}{task}, standardise={s.standardise})\n"
        "points, weights, labels = chosen.X[:, 0], None, chosen.y\n"
    )


def population_code(s: Scenario) -> str:
    """Python that defines `support` and `population`."""
    code = f"import numpy as np\nimport wdro_viz as wv\n\nsupport = {line.support_of(s)}\n"
    if s.uses_column:
        positions, masses, labels = line.population_of(s)
        return (
            code
            + f"population = ({positions.tolist()}, {masses.tolist()}, {None if labels is None else labels.tolist()})\n"
        )
    return code + f"population = wv.population({s.population!r}, support, labelled={s.is_labelled})\n"


def sample_code(s: Scenario) -> str:
    """Python that also defines the sample, as `points`, `weights` and `labels`, and the hypothesis `f`."""
    if s.uses_column:
        sample = _column_code(s)
    elif s.has_own_points:
        labels = f"[1] * {len(s.points)} + [-1] * {len(s.negatives)}" if s.is_labelled else None
        sample = f"points, weights, labels = {list(s.points + s.negatives)}, None, {labels}\n"
    else:
        sample = f"points, weights, labels = wv.sample(population, n={s.n}, seed={s.seed})\n"
    return population_code(s) + sample + f"f = wv.hypothesis({line.loss_of(s)!r}, theta={line.theta_of(s)})\n"


def worst_case_code(s: Scenario) -> str:
    return sample_code(s) + (
        f"radius, order = {s.radius}, {literal(s.order)}\n"
        "found = wv.worst_case(f, points, radius, order, support, weights, labels=labels)\n"
        "risk, nominal_risk, multiplier = found.risk, found.nominal_risk, found.multiplier\n"
        "print(risk, nominal_risk, multiplier)\n"
    )
