"""Theorem 2 for the paper's two example classes, of squared losses (y − h(x))² at p = 1.

Points are (x, y) with ‖x‖ ≤ r₀ in the plane and |y| ≤ 1, at Euclidean distances. The constants are derived in
docs/networks.md, and are not quoted from the paper.
"""

import math

from wdro_viz.core import checks
from wdro_viz.core.guarantees.assumptions import Constants

_FEATURES = 2


def _constants(input_radius: float, height: float, lipschitz: float, entropy: float) -> Constants:
    return Constants(
        count=math.inf,
        order=1.0,
        diameter=2 * math.hypot(input_radius, 1),
        height=height,
        lowest=0.0,
        semicontinuous=True,
        lipschitz=lipschitz,
        growth=None,
        has_zero=True,
        entropy=entropy,
    )


def unit_constants(input_radius: float) -> Constants:
    """The constants of one neural unit under the squared loss: h(x) = tanh(w·x), with ‖w‖ ≤ 1.

    Args:
        input_radius: r₀, the bound on ‖x‖ in the plane. Labels have |y| ≤ 1, and may move.

    Returns:
        `Constants` at p = 1, for `theorem_2`. They are our derivation.

    Example:
        >>> import wdro_viz as wv
        >>> round(wv.guarantees.theorem_2(wv.guarantees.unit_constants(1), radius=0.1).at(1))
        1960
    """
    input_radius = checks.positive("input_radius", input_radius)
    return _constants(input_radius, 4.0, 8 * math.sqrt(2), 6 * input_radius * math.sqrt(_FEATURES))


def kernel_constants(input_radius: float, bandwidth: float, norm_bound: float) -> Constants:
    """The constants of a ball in the space of the kernel exp(−‖x − x′‖²/σ²), under the squared loss.

    Args:
        input_radius: As for `unit_constants`.
        bandwidth, norm_bound: σ, and the radius r of the ball.

    Returns:
        `Constants` at p = 1, for `theorem_2`. They are our derivation, and ℭ rests on a covering bound that we
        have not checked.

    Example:
        >>> import wdro_viz as wv
        >>> wv.guarantees.kernel_constants(1, bandwidth=1, norm_bound=2).height
        10.0
    """
    input_radius, bandwidth = (
        checks.positive("input_radius", input_radius),
        checks.positive("bandwidth", bandwidth),
    )
    r, log_2 = checks.positive("norm_bound", norm_bound), math.log(2)
    # The upper incomplete gamma function Γ(5/2, log 2).
    gamma = (
        0.75 * math.sqrt(math.pi) * math.erfc(math.sqrt(log_2)) + (log_2**1.5 + 1.5 * math.sqrt(log_2)) / 2
    )
    covering = (
        32 + 2560 * _FEATURES * checks.magnitude("input_radius / bandwidth", input_radius / bandwidth) ** 2
    ) ** 1.5
    entropy = math.sqrt(_FEATURES) * (2 * gamma + log_2**1.5) * covering * (r**2 + r)
    lipschitz = 2 * math.sqrt(2) * (r + 1) * (1 + math.sqrt(2) * r / bandwidth)
    return _constants(input_radius, 2 * (r**2 + 1), lipschitz, entropy)
