"""Populations on the line. Each is a law on finitely many atoms, so its risks are exact sums."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.problem import Atoms
from wdro_viz.core.types import Array, Function

ATOMS = 200
MAX_ATOMS = 100_000
# A continuous law is cut at these quantiles: equal shares, and ever thinner ones far out in each tail.
_TAIL = np.geomspace(1e-9, 0.01, 108, endpoint=False)
_LEVELS = np.concatenate([[0], _TAIL, np.linspace(0.01, 0.99, 783), 1 - _TAIL[::-1], [1]])
_CLASS_SHIFT = 0.3  # each class is squeezed and pushed off centre by this much of [−1, 1]


@dataclass(frozen=True)
class Shape:
    """A density on [−1, 1], up to a constant."""

    name: str
    density: Function


def _bell(u: Array, centre: float, spread: float) -> Array:
    return np.exp(-(((u - centre) / spread) ** 2) / 2)


SHAPES = {
    "bell": Shape("Bell-shaped", lambda u: _bell(u, 0.0, 0.3)),
    "two-humped": Shape("Two-humped", lambda u: _bell(u, -0.4, 0.17) + 0.7 * _bell(u, 0.45, 0.17)),
    "uniform": Shape("Uniform", np.ones_like),
    "skewed": Shape("Skewed", lambda u: (1 + u) * (1 - u) ** 4),
}


def tidy(values: Array, length: float) -> Array:
    """Round to about a millionth of `length`, so that values print short and read back unchanged."""
    return values.round(6 - int(np.floor(np.log10(length)))) + 0.0


def population(shape: str, support: tuple[float, float], labelled: bool = False) -> Atoms:
    """A named shape as a law on 200 evenly spaced atoms.

    Args:
        shape: "bell", "two-humped", "uniform" or "skewed".
        support: The interval that it covers.
        labelled: Whether to give two classes of equal mass, which overlap in the middle.

    Returns:
        A tuple (positions, probabilities, labels), whose labels may be None.

    Example:
        >>> import wdro_viz as wv
        >>> wv.population("bell", (-3, 3))
        <200 points>
    """
    if not isinstance(shape, str) or shape not in SHAPES:
        raise ValueError(f"Unknown population {shape!r}. Choose from {', '.join(SHAPES)}.")
    low, high = checks.support(support, checks.vector("support", support))
    count = ATOMS // 2 if labelled else ATOMS
    u = (2 * np.arange(count) + 1) / count - 1
    density = SHAPES[shape].density(u)
    labels = None
    if labelled:
        labels, density = np.repeat([-1, 1], count), np.tile(density, 2)
        u = np.tile(u, 2) * (1 - _CLASS_SHIFT) + _CLASS_SHIFT * labels
    return Atoms(tidy((low + high) / 2 + u * (high - low) / 2, high - low), density / density.sum(), labels)


@checks_results
def sample(atoms: Atoms, n: int, seed: int = 0) -> Atoms:
    """Independent draws from a population, as the pages make them. A larger n keeps the earlier draws.

    Args:
        atoms: A result of `population`.
        n, seed: The number of draws, and their seed.

    Returns:
        A tuple (positions, frequencies, labels) of the distinct atoms drawn.

    Example:
        >>> import wdro_viz as wv
        >>> points, weights, labels = wv.sample(wv.population("bell", (-3, 3)), n=20)
        >>> round(float(weights.sum()), 9)
        1.0
    """
    n = checks.whole_number("n", n, 1, 10_000_000)
    uniforms = checks.generator(seed).random(n)
    cumulative = atoms.probabilities.cumsum()
    counts = np.bincount(cumulative[:-1].searchsorted(uniforms, side="right"), minlength=cumulative.size)
    drawn = counts > 0
    return Atoms(
        atoms.positions[drawn], counts[drawn] / n, None if atoms.labels is None else atoms.labels[drawn]
    )


def as_atoms(law: Any, support: Any) -> Atoms:
    """Check a user's population, putting a scipy.stats law on atoms within the support."""
    if hasattr(law, "cdf"):
        return _discretise(law, *checks.support(support, np.asarray(support or 0.0)))
    if hasattr(law, "__len__") and len(law) and np.ndim(next(iter(law))) == 0:
        law = (law, None)
    if not isinstance(law, tuple | list) or len(law) not in (2, 3):
        raise ValueError("Give a list of points, (atoms, probabilities) or a frozen scipy.stats law.")
    return read_atoms("atoms", law[0], law[1], law[2] if len(law) == 3 else None, MAX_ATOMS)


def read_atoms(name: str, points: Any, weights: Any, labels: Any, most: int) -> Atoms:
    positions = checks.vector(name, points)
    if positions.size > most:
        raise ValueError(
            f"There are {positions.size:,} {name}; the limit is {most:,}. Pool them, with weights."
        )
    signs = None if labels is None else checks.vector("labels", labels)
    if signs is not None and (signs.size != positions.size or (np.abs(signs) != 1).any()):
        raise ValueError("labels must hold −1 or +1 for each point.")
    probabilities = checks.probabilities("weights", weights, positions.size)
    return Atoms(positions, probabilities, None if signs is None else signs.astype(int))


def _method(law: Any, frozen: str, modern: str) -> Any:
    """scipy has two kinds of law, with different names for one function."""
    return getattr(law, frozen, None) or getattr(law, modern)


def _discretise(law: Any, low: float, high: float) -> Atoms:
    below = (law.cdf, _method(law, "ppf", "icdf"))
    above = (_method(law, "sf", "ccdf"), _method(law, "isf", "iccdf"))
    if hasattr(getattr(law, "dist", law), "pmf") and law.pmf(median := below[1](0.5)) > 0:
        first, last = max(low, below[1](1e-15)), min(high, above[1](1e-15))
        if last - first > MAX_ATOMS:
            raise ValueError(f"The law has more than {MAX_ATOMS:,} atoms in the support. Narrow the support.")
        listed = getattr(getattr(law, "dist", law), "xk", None)
        if listed is None:
            positions = median + np.arange(np.ceil(first - median), np.floor(last - median) + 1)
        else:
            positions = listed + float(law.support()[0] - listed[0])
        positions = positions[(low <= positions) & (positions <= high)]
        masses = law.pmf(positions)
    else:
        # Far out in the upper tail, the distribution function rounds to 1.
        share, inverse = above if law.cdf(low) > 0.5 else below
        start, stop = share(np.array([low, high]))
        middles = (_LEVELS[:-1] + _LEVELS[1:]) / 2
        positions = np.clip(inverse(start + (stop - start) * middles), low, high)
        masses = np.diff(_LEVELS) * abs(stop - start)
    if not masses.sum() > 0:
        raise ValueError(f"The population has no mass in the support [{low:g}, {high:g}]. Widen the support.")
    return Atoms(positions, masses / masses.sum())


def coarsened(atoms: Atoms) -> Atoms:
    """At most 200 atoms: runs of neighbours, each light and short, are pooled at their centre of mass."""
    if atoms.positions.size <= ATOMS:
        return atoms
    labels = np.ones(atoms.positions.size, dtype=int) if atoms.labels is None else atoms.labels
    ranks = np.lexsort((atoms.positions, labels))
    positions, masses, labels = atoms.positions[ranks], atoms.probabilities[ranks], labels[ranks]
    # Length counts as well as mass, or an outlier would drag the last of the bulk out with it.
    lengths = np.diff(positions, prepend=positions[0]).clip(0).cumsum()
    share = 0.8 * (masses.cumsum() - masses / 2) + 0.2 * lengths / lengths[-1]
    runs = (share * (ATOMS - 1)).astype(int) + (labels > 0)
    _, firsts = np.unique(runs, return_index=True)
    pooled = np.add.reduceat(masses, firsts)
    centres = np.add.reduceat(masses * positions, firsts) / pooled
    return Atoms(centres, pooled, None if atoms.labels is None else labels[firsts])
