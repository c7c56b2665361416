"""One sample and loss under several balls, on the same axes: mass that moves, and mass that is reweighted."""

import numpy as np

from wdro_viz.core.ambiguity import BALLS
from wdro_viz.core.divergences import Reweighting
from wdro_viz.core.results import WorstCase
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.line import MAX_ARROWS, LineCanvas, Parcels
from wdro_viz.figures.theme import CLASS_CONCEPTS
from wdro_viz.text import number

_SAMPLE_LANE, _WORST_LANE = 0.24, 0.8


def shifted_mass(solution: WorstCase) -> float:
    """The share of the mass that is moved, or that passes from some points to others."""
    if isinstance(solution, Reweighting):
        return float(np.abs(solution.masses - solution.weights).sum() / 2)
    return solution.moved_mass


def _psi(canvas: LineCanvas, label: int) -> Trace:
    z, scored = canvas.grid(label), canvas.solution.scored
    off_the_chart = scored.highest + 3 * scored.scale
    psi = np.minimum(canvas.solution.psi(z, label=label), off_the_chart)
    z, psi = canvas.thinned(z, psi)
    return marks.exported_as(
        marks.curve(z, psi, "psi", "ψ", width=3) | marks.NO_HOVER,
        z=z[psi < off_the_chart],
        psi=psi[psi < off_the_chart],
    )


def _reweighted(canvas: LineCanvas, solution: Reweighting, label: int) -> list[Trace]:
    mine = (solution.target_labels == label) & (solution.weights > 0)
    places, before, after = solution.sources[mine], solution.weights[mine], solution.masses[mine]
    heavier = after > before * (1 + 1e-9)
    rest, concept = ~heavier & (after > 0), CLASS_CONCEPTS[label]
    stems = np.sort(places)[marks.evenly(places.size, MAX_ARROWS)]
    ends = (np.full(stems.size, canvas.lane(depth)) for depth in (_SAMPLE_LANE, _WORST_LANE))
    return [
        marks.curve(marks.segments(stems, stems), marks.segments(*ends), "guide", width=0.7),
        canvas.bubbles(places, before, _SAMPLE_LANE, concept, "sample", 0.55) | {"showlegend": False},
        canvas.bubbles(places[rest], after[rest], _WORST_LANE, concept, "the rest", 0.1)
        | {"showlegend": False},
        canvas.bubbles(places[heavier], after[heavier], _WORST_LANE, "adversary", "heavier", 0.75),
    ]


def _moved(canvas: LineCanvas, label: int) -> list[Trace]:
    arrows, sample, stays, moved = canvas.transport(label, Parcels.of(canvas.solution))
    is_subset = arrows["name"] != "moves"
    return [
        arrows | {"showlegend": is_subset},
        sample,
        stays | {"showlegend": False},
        moved | {"name": "moved"},
    ]


def ball_chart(solution: WorstCase) -> Chart:
    """f and the dual's ψ, over the sample and the worst-case law of any ambiguity set.

    Args:
        solution: A result of `worst_case`.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.ball_chart(found)
    """
    canvas, traces = LineCanvas(solution, headroom=0.6, lanes=1.1), []
    for label in canvas.classes:
        law = (
            _reweighted(canvas, solution, label)
            if isinstance(solution, Reweighting)
            else _moved(canvas, label)
        )
        traces += canvas.on(label, _psi(canvas, label), canvas.loss(label) | {"name": "f"}, *law)
    verb = "reweights" if isinstance(solution, Reweighting) else "moves mass"
    title = f"{BALLS[solution.problem.ball.ambiguity].name} {verb}"
    description = (
        f"{title}: a share of {number(shifted_mass(solution))} at radius {number(solution.radius)}. "
        f"The risk goes from {number(solution.nominal_risk)} to {number(solution.risk)}."
    )
    return canvas.chart(title, description, traces, after="worst")
