"""The proof's three steps, and λ* under its caps."""

from collections.abc import Mapping, Sequence

import numpy as np

from wdro_viz.core.guarantees import Caps, Minimiser
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.surface import minimum_star, objective_surface
from wdro_viz.figures.theme import axis, colour, layout, loggable, marked_axis
from wdro_viz.text import number

_PRICE = "price λ"


def _bundle(x: Array, rows: Array, name: str, opacity: float) -> Trace:
    """Many faint curves in one trace."""
    gap = np.full((len(rows), 1), np.nan)
    made = marks.curve(np.tile(np.append(x, np.nan), len(rows)), np.hstack([rows, gap]).ravel(), "psi", name)
    return made | {"line": {"color": colour("psi", opacity), "width": 1}}


def dual_step_chart(
    prices: Array, means: Array, best: int, minimum: tuple[float, float], limits: Array
) -> Chart:
    """E_n ψ against λ. `means` has shape (members, prices), and `minimum` is (λ*, risk) of member `best`."""
    shown = marks.evenly(len(means), 11)
    at = prices.searchsorted(minimum[0])
    traces = [
        _bundle(prices, means[shown], "other hypotheses", 0.4),
        marks.curve(
            np.insert(prices, at, minimum[0]),
            np.insert(means[best], at, minimum[1]),
            "minimax",
            "the best",
            3,
        ),
        marks.dots(
            [minimum[0]],
            [minimum[1]],
            "minimax",
            "its worst-case risk",
            12,
            cliponaxis=False,
            showlegend=False,
        ),
    ]
    description = (
        "The mean of ψ against λ for several hypotheses. For the best its least value is "
        f"{number(minimum[1])}."
    )
    frame = layout(axis(f"{_PRICE}, up to its cap Λ", prices[[0, -1]]), axis("mean of ψ", limits))
    return Chart("A worst case is a minimum over λ", description, traces, frame)


def joint_step_chart(
    thetas: Array,
    prices: Array,
    means: Array,
    best: Minimiser,
    support: Sequence[float],
    top: float,
) -> Chart:
    """E_n ψ over the pairs (θ, λ), with the joint minimum at `best`. The shading ends at `top`."""
    where = f"θ = {number(best.theta)} and " * (thetas.size > 1)
    if thetas.size == 1:
        thetas, means = np.array(support), means.repeat(2, axis=0)
    traces = [
        objective_surface(thetas, prices, means.T, best.risk, min(means.max(), top)),
        minimum_star(best.theta, min(best.multiplier, prices[-1]), "least mean of ψ"),
    ]
    description = f"The mean of ψ is least at {where}λ = {number(best.multiplier)}."
    frame = layout(axis("hypothesis θ", support), axis(_PRICE, prices[[0, -1]]))
    return Chart("Learning is one minimum over (f, λ)", description, traces, frame)


def bundle_chart(z: Array, bundle: Array, loss: Array, best: Array, limits: Array, title: str) -> Chart:
    """Some of the functions in Ψ, one a row of `bundle`, with f̂ and its own ψ."""
    traces = [
        _bundle(z, bundle, f"{len(bundle)} members of Ψ", 0.3) | {"showlegend": False},
        marks.curve(z, loss, "loss", "best loss"),
        marks.curve(z, best, "minimax", "its ψ at λ*", 3),
    ]
    description = (
        f"{len(bundle)} curves ψ, for several hypotheses and prices. Each lies on or above its loss."
    )
    return Chart(title, description, traces, layout(axis("z", z[[0, -1]]), axis("ψ(z)", limits)))


_CAPS: Mapping[str, tuple[str, str, str]] = {
    "lemma_1": ("Lemma 1", "bound", "dash"),
    "lemma_2": ("Lemma 2", "bound", "solid"),
    "elementary": ("M/ϱᵖ (not from the paper)", "guide", "dot"),
}


def multiplier_chart(
    radii: Array, multipliers: Array, caps: Sequence[Caps], radius: float, unit: float
) -> Chart:
    """λ* of the minimiser against ϱ. `unit` is M/D^p, the scale of a price that moves mass right across."""
    traces, heights = [], [np.array([unit])]
    for field, (name, concept, dash) in _CAPS.items():
        if getattr(caps[0], field) is not None:
            values = loggable([getattr(cap, field) for cap in caps])
            heights.append(values)
            traces.append(
                marks.curve(
                    radii, values, concept, name + (" is 0" if not getattr(caps[0], field) else ""), dash=dash
                )
            )
    floor = np.nanmin(loggable(np.append(multipliers, unit / 10))) / 4
    top = 3 * np.nanmax(np.concatenate(heights))
    traces.append(marks.curve(radii, loggable(multipliers), "psi", "best price λ*", 2.5, marked=True))
    if (free := multipliers == 0).any():
        zeros = marks.dots(
            radii[free],
            np.full(free.sum(), floor),
            "psi",
            "λ* = 0",
            9,
            "triangle-down-open",
            cliponaxis=False,
        )
        traces.append(marks.exported_as(zeros | marks.NO_HOVER, radius=radii[free]))
    xaxis, shapes = marked_axis("radius ϱ", radii, radius)
    frame = layout(xaxis, axis("price λ", (floor, top), log=True), 66, 170, shapes=shapes)
    description = (
        f"λ* against ϱ on log scales, from {number(multipliers[0])} to {number(multipliers[-1])}, under "
        "its caps."
    )
    return Chart("The best price λ* stays under every cap that applies", description, traces, frame)
