"""Each convex fit, with its worst-case law, beside CVXPY with Clarabel. Run: python -m benchmarks.fits"""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from statistics import geometric_mean
from typing import Any

import numpy as np

from benchmarks.cvxpy_fits import cvxpy_fit
from wdro_viz.core.linear import fit
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.types import Array

RADIUS = 0.1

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
    ("squared", 2, math.inf),
    ("squared", math.inf, math.inf),
)


def make_data(loss: str, size: int, features: int, seed: int = 0, noise: float = 1.0) -> tuple[Array, Array]:
    """Normal features and a noisy linear response, or its sign for a margin loss."""
    generator = np.random.default_rng(seed)
    X, direction = generator.normal(size=(size, features)), generator.normal(size=features)
    y = 2 * X @ direction / np.linalg.norm(direction) + 0.3 + noise * generator.normal(size=size)
    return X, np.sign(y) if CATALOGUE[loss].kind == "margin" else y


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The best time of up to seven runs, or of as many as start within 0.3 s, and the result."""
    times: list[float] = []
    while len(times) < 7 and sum(times) < 0.3:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def rows(quick: bool = False) -> Iterator[tuple[str, float, float]]:
    """(label, our seconds, CVXPY's seconds), each from raw arrays to the answer."""
    sizes = (200,) if quick else (200, 2_000, 20_000)
    for (loss, order, label_cost), size, features in product(PROBLEMS, sizes, (2, 30)):
        arguments = (*make_data(loss, size, features), loss, RADIUS, order, 2, label_cost)
        ours, model = _timed(partial(fit, *arguments))
        theirs, (risk, _, _) = _timed(partial(cvxpy_fit, *arguments))
        flips = f", label cost {label_cost:g}" if label_cost < math.inf else ""
        label = f"{loss}, p = {order:g}{flips}, {size:,} × {features}"
        if not model.converged or abs(model.risk - risk) > 1e-6 * max(risk, 1):
            raise RuntimeError(f"{label}: our risk is {model.risk}, and CVXPY's is {risk}.")
        yield label, ours, theirs


def main() -> None:
    ratios = []
    for label, ours, theirs in rows():
        ratios.append(theirs / ours)
        print(f"{label:46} {1e3 * ours:8.2f} ms {1e3 * theirs:9.1f} ms {ratios[-1]:7.1f}×", flush=True)
    print(f"Worst row {min(ratios):.1f}×, geometric mean {geometric_mean(ratios):.1f}×")


if __name__ == "__main__":
    main()
