"""One sample and loss under several balls, on the same axes: mass that moves, and mass that is reweighted."""

import numpy as np

from wdro_viz.core.ambiguity import BALLS
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.divergences import Reweighting
from wdro_viz.core.results import WorstCase
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.line import LineCanvas, Moves, Story
from wdro_viz.figures.mass import density, pooled
from wdro_viz.figures.theme import CLASS_CONCEPTS, colour
from wdro_viz.text import number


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
    """The same points, grown or shrunk. Their old size stays as an outline."""
    ground, concept = canvas.grounds[label], CLASS_CONCEPTS[label]
    mine = (solution.target_labels == label) & (solution.weights > 0)
    places, before = pooled(solution.sources[mine], solution.weights[mine], solution.support)
    after = pooled(solution.sources[mine], solution.masses[mine], solution.support)[1]
    if not places.size:
        return []
    if ground.is_crowd:
        z, old = density(places, before, solution.support)
        new = old * np.interp(z, places, after / before)
        return [
            marks.given(ground.layer(z, 0.0, old, concept, "sample", 0.15)) | {"showlegend": False},
            ground.layer(z, 0.0, np.minimum(old, new), concept, "the rest", 0.5) | {"showlegend": False},
            ground.layer(z, old, np.maximum(old, new), "adversary", "heavier", 0.55),
        ]
    copies = ground.copies(before)
    places, before, after = (
        places.repeat(copies),
        (before / copies).repeat(copies),
        (after / copies).repeat(copies),
    )
    lifts, heavier = ground.lifts(places, np.maximum(before, after)), after > before * (1 + 1e-9)
    outline = ground.dots(places, before, concept, "sample", lifts)
    outline["showlegend"] = False
    outline["marker"]["color"] = colour(concept, 0.3)
    rest = ~heavier & (after > 0)
    return [
        marks.given(outline),
        ground.dots(places[rest], after[rest], concept, "the rest", lifts[rest]) | {"showlegend": False},
        ground.dots(places[heavier], after[heavier], "adversary", "heavier", lifts[heavier]),
    ]


@checks_results
def ball_chart(solution: WorstCase, story: Story | None = None) -> Chart:
    """f and the dual's ψ, over the sample and the worst-case law of any ambiguity set.

    Args:
        solution: A result of `worst_case`.
        story: For the app: what the points stand for.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.ball_chart(found)
    """
    canvas, traces = LineCanvas(solution, story or Story(), headroom=0.6), []
    for label in canvas.classes:
        law = (
            _reweighted(canvas, solution, label)
            if isinstance(solution, Reweighting)
            else canvas.transport(label, Moves.of(solution))
        )
        traces += canvas.on(label, _psi(canvas, label), canvas.loss(label), *law)
    verb = "can only reweight the data" if isinstance(solution, Reweighting) else "can move the data"
    title = f"A {BALLS[solution.problem.ball.ambiguity].name} ball {verb}"
    description = (
        f"{title}: a share of {number(shifted_mass(solution))} at radius {number(solution.radius)}. "
        f"The risk goes from {number(solution.nominal_risk)} to {number(solution.risk)}."
    )
    return canvas.chart(title, description, traces, f"Worst-case risk {number(solution.risk)}.")
