"""POT cannot run in a browser, so its transport plans for the presets are found when the site is published.

The costs in a browser differ by rounding, so a plan is known by what it costs. The solver's own check of the dual
then proves it optimal, as it does POT's.
"""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from wdro_viz import cache
from wdro_viz.core import transport
from wdro_viz.core.types import Array

_NOT_STORED = (
    "These settings need a transport solver that cannot run in a browser. This site holds only the presets, and "
    "the steps of a lesson that is published with it. For the rest, install wdro-viz and run it on your computer."
)


@contextmanager
def recorded() -> Iterator[list[dict[str, Any]]]:
    """Every plan that POT finds within the block, as JSON data."""
    plans, solve = list[dict[str, Any]](), transport.network_simplex

    def recording(costs: Array, weights_a: Array, weights_b: Array) -> tuple[transport.Pairing, Array]:
        pairing, prices = solve(costs, weights_a, weights_b)
        plan = {
            "shape": list(costs.shape),
            "cost": float(pairing.masses @ costs[pairing[:2]]),
            "pairing": [part.tolist() for part in pairing],
            "prices": prices.tolist(),
        }
        plans.extend([] if plan in plans else [plan])
        return pairing, prices

    cache.clear()  # a result that is already known would leave no plan
    transport.network_simplex = recording
    try:
        yield plans
    finally:
        transport.network_simplex = solve


def stored_solver(text: str) -> Any:
    """What takes the place of `transport.network_simplex`, from the JSON of the recorded plans."""

    def solve(costs: Array, weights_a: Array, weights_b: Array) -> tuple[transport.Pairing, Array]:
        for plan in json.loads(text):
            if tuple(plan["shape"]) != costs.shape:
                continue
            rows, columns, masses = pairing = transport.Pairing(*map(np.array, plan["pairing"]))
            fits = np.allclose(np.bincount(rows, masses), weights_a) and np.allclose(
                np.bincount(columns, masses), weights_b
            )
            if fits and math.isclose(masses @ costs[rows, columns], plan["cost"], rel_tol=1e-12):
                return pairing, np.array(plan["prices"])
        raise ValueError(_NOT_STORED)

    return solve
