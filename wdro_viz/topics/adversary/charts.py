"""The learner's own attack."""

import numpy as np

from wdro_viz.core.results import WorstCase
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.line import LineCanvas, Moves, Story
from wdro_viz.text import number, percent
from wdro_viz.topics.adversary.attempts import Attempt


def attempt_chart(best: WorstCase, attempt: Attempt, story: Story) -> Chart:
    """The sample on the loss, with a handle on each dot, wherever it has gone."""
    canvas, points, weights = (
        LineCanvas(best, story, can_crowd=False),
        best.scored.points,
        best.scored.points.weights,
    )
    moves = Moves(
        np.tile(points.positions, 2),
        np.concatenate([attempt.targets, points.positions]),
        np.concatenate([weights * attempt.shares, weights * (1 - attempt.shares)]),
        np.tile(points.labels, 2),
    )
    traces = []
    for label, part in points.classes.items():
        # Unseen, so that a dot looks the same whether or not it has been moved.
        ground, ranks = canvas.grounds[label], part.start + attempt.targets[part].argsort()
        handles = ground.sample(attempt.targets[ranks], weights[ranks], "adversary") | marks.NO_HOVER
        handles |= {"uid": "handles", "opacity": 0, "name": "", "showlegend": False}
        traces += canvas.on(
            label,
            canvas.loss(label),
            *canvas.transport(label, moves),
            marks.draggable(handles, f"{label:+d}"),
        )
    description = (
        f"Your attack spends {percent(attempt.spent)} of the budget and reaches a risk of "
        f"{number(attempt.risk)}."
    )
    return canvas.chart("Your attack", description, traces, "Drag a dot sideways. A stack moves as one.")
