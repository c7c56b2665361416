"""Each convex fit, with its worst-case law, beside CVXPY with Clarabel."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product

from benchmarks.timing import Row, best_of
from tests.oracles.fits import cvxpy_fit, make_data
from wdro_viz.core.linear import fit

RADIUS, SEED = 0.1, 2027

# (loss, order, label cost). The absolute loss is one program at every order.
# The logistic loss at p = 2 has no conic form, so CVXPY cannot take part.
PROBLEMS = (
    ("hinge", 1, math.inf),
    ("hinge", 1, 1.0),
    ("hinge", 2, math.inf),
    ("hinge", math.inf, math.inf),
    ("logistic", 1, math.inf),
    ("logistic", 1, 1.0),
    ("logistic", math.inf, math.inf),
    ("absolute", 1, math.inf),
    ("absolute", 1, 1.0),
    ("pinball", 1, math.inf),
    ("huber", 1, math.inf),
    ("huber", 2, math.inf),
    ("squared", 2, math.inf),
    ("squared", math.inf, math.inf),
)


def rows() -> Iterator[Row]:
    """Fits beside CVXPY with Clarabel, from raw arrays to the answer"""
    for (loss, order, label_cost), size, features in product(PROBLEMS, (250, 2_000, 15_000), (2, 25)):
        arguments = (*make_data(loss, size, features, SEED), loss, RADIUS, order, 2, label_cost)
        runs = 7 if size == 250 else 2
        ours, model = best_of(runs, partial(fit, *arguments))
        theirs, (risk, _, _) = best_of(runs, partial(cvxpy_fit, *arguments))
        flips = f", label cost {label_cost:g}" if label_cost < math.inf else ""
        label = f"{loss}, p = {order:g}{flips}, {size:,} × {features}"
        if not model.converged or abs(model.risk - risk) > 1e-6 * max(risk, 1):
            raise RuntimeError(f"{label}: our risk is {model.risk}, and CVXPY's is {risk}.")
        yield label, ours, theirs
