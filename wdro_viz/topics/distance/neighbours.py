"""Laws within a radius of a sample, and how far the true law is from samples of each size."""

import math
from typing import NamedTuple

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.problem import Atoms
from wdro_viz.core.transport import monotone_pairing, power_mean
from wdro_viz.core.types import Array, Progress, Support, in_turn

_LITTLE = 0.05  # of the mass
_PIECES = np.linspace(-1, 1, 41)  # into which a point is smeared


class Law(NamedTuple):
    name: str
    atoms: Atoms
    distance: float  # from the sample


def distance(a: Atoms, b: Atoms, order: float) -> float:
    rows, columns, masses = monotone_pairing(a.positions, b.positions, a.probabilities, b.probabilities)
    return power_mean(np.abs(a.positions[rows] - b.positions[columns]), masses, order)


def neighbours(sample: Atoms, n: int, radius: float, order: float, support: Support) -> list[Law]:
    """Three ways to spend the radius. Each is a plan that costs no more, and stops at the support's ends."""
    z, weights, _ = sample
    share = math.ceil(_LITTLE * n) / n if n >= 5 else 0.2  # whole points, unless they are too few
    start = (1 - share) * n // 2 / n
    sent = np.diff(np.clip(weights.cumsum(), start, start + share), prepend=start)
    far = radius / share ** (1 / order)
    way = 1 if weights @ z <= sum(support) / 2 else -1
    spread = radius / power_mean(np.abs(_PIECES), np.full(_PIECES.size, 1 / _PIECES.size), order)
    moved = {
        "all of it shifted": (z + way * radius, weights),
        "a little sent " + ("further" if order < math.inf else "as far"): (
            np.append(z, z + way * far),
            np.append(weights - sent, sent),
        ),
        "smeared out": (
            np.add.outer(z, spread * _PIECES).ravel(),
            (weights / _PIECES.size).repeat(_PIECES.size),
        ),
    }
    laws = {
        name: Atoms(np.clip(places[masses > 1e-12], *support), masses[masses > 1e-12], None)
        for name, (places, masses) in moved.items()
    }
    return [Law(name, atoms, distance(sample, atoms, order)) for name, atoms in laws.items()]


def sampling_distances(
    population: Atoms, order: float, sizes: tuple[int, ...], repeats: int, seed: int, progress: Progress
) -> Array:
    """W(Pₙ, P), of shape (sizes, repeats)."""
    generator = checks.generator(seed)
    return np.array(
        [
            [
                distance(population._replace(probabilities=counts / n), population, order)
                for counts in generator.counts(np.full(repeats, n), population.probabilities)
            ]
            for n, _ in in_turn(sizes, progress)
        ]
    )
