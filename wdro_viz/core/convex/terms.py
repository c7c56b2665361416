"""How a loss describes its worst-case risk to the solvers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wdro_viz.core.types import Array


class Curve(NamedTuple):
    """Σ ω f(s) over the rows' weights ω and scores s, with its derivatives in each s."""

    total: float
    slope: Array
    curvature: Array


class Surface(NamedTuple):
    """Σ ω g(e, u) over the rows' own unknowns e. Each row's Hessian is curvature · (1, tilt)ᵀ(1, tilt)."""

    total: float
    slope: Array  # in e
    shared_slope: float  # of the sum, in u
    curvature: Array
    tilt: Array | float


Piece = tuple[float, float, float]
SIZE_OF_SCORE = ((1.0, 0.0, 0.0), (-1.0, 0.0, 0.0))  # the pieces that make e = |s|


class Objective(NamedTuple):
    """A model's worst-case risk, as a minimum over one shared unknown u and an unknown e for each row.

    With t = scale · ϱ‖w‖_*, and s = the row's score + shift · u, the risk is `unit` times

        at order 1:   mean term + u            where u ≥ t
        at order 2:   mean term + t²/(4u)
        at order ∞:   mean term                where u ≥ t

    A row's term is slope · s + curve(s) + surface(e, u), where e ≥ α s + β u + γ for each piece (α, β, γ).
    Without a surface the last part is e itself, and without pieces it is 0.

    For a smooth loss ℓ of slope at most L, and g(s) = ℓ(unit · s)/unit:

        p = 1                 Objective(1, unit, curve=g, scale=L)
        p = ∞, a margin       Objective(inf, unit, curve=g, shift=-1)
        p = ∞, a residual     Objective(inf, unit, SIZE_OF_SCORE, surface=g(e + u)), if ℓ is even

    For an even ℓ, surface=g(e) with SIZE_OF_SCORE also serves at p = 1, and is surer where y is large.
    """

    order: float
    unit: float  # choose it so that a constant model's objective is about 1
    pieces: Sequence[Piece] = ()
    curve: Callable[[Array, Array], Curve] | None = None  # takes s and ω
    surface: Callable[[Array, float, Array], Surface] | None = None  # takes e, u and ω
    scale: float = 1.0
    shift: float = 0.0
    slope: float = 0.0
    # At order 2, the u from which every term rises at one rate, and that rate. The terms may have a corner there.
    saturation: tuple[float, float] | None = None
    is_root_mean_square: bool = False  # √(mean s²) stands for the mean term
