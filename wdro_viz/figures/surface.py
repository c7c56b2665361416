"""The joint objective E ψ over θ and λ."""

from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Trace
from wdro_viz.figures.theme import colour

_LEVELS = 12


def objective_surface(thetas: Array, multipliers: Array, objective: Array, least: float, top: float) -> Trace:
    """Contours of E ψ, of shape (λ, θ). Stronger colour is lower, and the last shade takes in all above `top`."""
    height = top - least if top - least > 1e-6 * abs(least) else abs(least) or 1.0
    step = height / _LEVELS
    return {
        "type": "contour",
        "name": "E ψ",
        "x": thetas,
        "y": multipliers,
        "z": list(objective),
        "opacity": 0.6,
        "autocontour": False,
        "contours": {"start": least + step / 2, "end": least + height, "size": step},
        "colorscale": [[0, colour("psi")], [1, colour("paper")]],
        "line": {"width": 0.5, "color": colour("psi", 0.6), "smoothing": 0},
        "colorbar": {"title": {"text": "E ψ"}, "thickness": 10, "outlinewidth": 0, "tickformat": ".3~g"},
        "hovertemplate": "θ = %{x:.3~g}, λ = %{y:.3~g}: %{z:.4~g}<extra></extra>",
    }


def minimum_star(theta: float, multiplier: float, name: str) -> Trace:
    star = marks.dots([theta], [multiplier], "loss", name, 18, "star", cliponaxis=False)
    return marks.outlined(star)
