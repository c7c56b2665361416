"""The learner's own attack."""

import numpy as np

from wdro_viz.core.results import WorstCase
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.line import LineCanvas, Moves, Story
from wdro_viz.text import number, percent
from wdro_viz.topics.adversary.attempts import Attempt


def attempt_chart(best: WorstCase, attempt: Attempt, story: Story) -> Chart:
    """The sample on the loss, with one handle for each place that holds mass."""
    canvas, points, weights = LineCanvas(best, story), best.scored.points, best.scored.points.weights
    moves = Moves(
        np.tile(points.positions, 2),
        np.concatenate([attempt.targets, points.positions]),
        np.concatenate([weights * attempt.shares, weights * (1 - attempt.shares)]),
        np.tile(points.labels, 2),
    )
    traces = []
    for label, part in points.classes.items():
        # Unseen, so that a dot looks the same whether or not it has been moved.
        handles = canvas.grounds[label].dots(
            attempt.targets[part],
            weights[part] / canvas.grounds[label].copies(weights[part]),
            "adversary",
            "",
        )
        handles = handles | marks.NO_HOVER | {"uid": "handles", "opacity": 0}
        traces += canvas.on(
            label,
            *canvas.loss(label),
            *canvas.transport(label, moves),
            marks.draggable(handles, f"{label:+d}"),
        )
    description = (
        f"Your attack spends {percent(attempt.spent)} of the budget and reaches a risk of "
        f"{number(attempt.risk)}."
    )
    return canvas.chart("Your attack", description, traces, "Drag a dot sideways. A stack moves as one.")
