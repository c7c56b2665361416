"""The envelope of the logistic loss ℓ at p = 2, which both the attack and the fit need.

With a = −ℓ′ at the target and H the binary entropy,

    sup_s ℓ(m − s) − s²/(4u) = max_a a(u − m) + H(a) − u a(1 − a),    at s = 2ua.

The best a lies on the side of ½ where u − m lies of 0. For u > 2 it jumps across ½ at m = u.
"""

import numpy as np

from wdro_viz.core.types import Array

JUMP_ONSET = 2.0
_MAX_ROUNDS = 60


def best_logit(distance: Array, reach: float) -> Array:
    """|logit a| at the best a, for distance = |u − m| and reach = u.

    It is the largest root of x − u tanh(x/2) = |u − m|. The left side is convex, so Newton's
    method from above falls to that root.
    """
    logit = distance + reach
    if reach < JUMP_ONSET:
        logit = np.minimum(logit, distance / (1 - reach / 2))
    for _ in range(_MAX_ROUNDS):
        tilt = np.tanh(logit / 2)
        slope = np.maximum(1 - reach / 2 + reach / 2 * tilt**2, 1e-12)
        step = (logit - reach * tilt - distance) / slope
        logit -= step
        if step.max() < 1e-8:  # the error after a step is about its square
            break
    return logit
