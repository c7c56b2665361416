"""Argument checks for the public functions. Each failure names the cause and the remedy."""

import math
from typing import Any

import numpy as np

from wdro_viz.core.draws import Draws
from wdro_viz.core.types import Array

# Squares and products of numbers within this factor of 1 stay inside floating point.
MAX_MAGNITUDE = 1e50


def number(name: str, value: Any) -> float:
    """`value` as a float that is not NaN."""
    try:
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be a number, not {value!r}.") from None
    if math.isnan(result):
        raise ValueError(f"{name} is NaN. Give a number.")
    return result


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    result = number(name, value)
    if not (least <= result <= most and result.is_integer()):
        raise ValueError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(result)


def radius(value: Any) -> float:
    result = number("radius", value)
    if not 0 <= result < math.inf:
        raise ValueError(f"radius is {result:g}, but cannot be negative or infinite. Use 0 for no adversary.")
    return result


def order(value: Any) -> float:
    result = number("order", value)
    if result < 1:
        raise ValueError(f"order p is {result:g}, but a Wasserstein distance needs p ≥ 1 (inf is allowed).")
    return result


def finite_array(name: str, values: Any) -> Array:
    """A float copy of `values`, with at least one entry and neither NaN nor infinity."""
    try:
        if np.iscomplexobj(values):
            raise TypeError
        result = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold real numbers only, in rows of equal length.") from None
    except OverflowError:
        raise ValueError(f"{name} has a number that is too large for a float. Use other units.") from None
    if result.size == 0:
        raise ValueError(f"{name} is empty. Give at least one value.")
    if not np.isfinite(result).all():
        raise ValueError(f"{name} contains NaN or infinity. Remove or fill in those entries.")
    return result


def vector(name: str, values: Any) -> Array:
    """A finite array of shape (n,). A single row or column is flattened."""
    result = finite_array(name, values)
    if result.size != max(result.shape, default=1):
        raise ValueError(f"{name} has shape {result.shape}. Give one flat list of numbers.")
    return result.ravel()


def probabilities(name: str, values: Any, size: int) -> Array:
    """`size` weights scaled to sum to 1; equal ones for None."""
    if values is None:
        return np.full(size, 1 / size)
    result = vector(name, values)
    if result.size != size:
        raise ValueError(f"There are {result.size} {name} for {size} points. Give one for each point.")
    if result.min() < 0 or result.max() == 0:
        raise ValueError(f"{name} cannot be negative, and cannot all be zero.")
    result /= result.max()
    return result / result.sum()


def strays(points: Array, low: Any, high: Any) -> Array:
    """Which entries of `points` lie beyond these ends.

    In float32, 0.3 is a little more than 0.3. Such a point is on the end, and the end gives way.
    """
    with np.errstate(over="ignore"):
        return ((points < low) & (points != np.float32(low))) | (
            (points > high) & (points != np.float32(high))
        )


def support(value: Any, points: Array) -> tuple[float, float]:
    """An interval that holds every point."""
    if value is None:
        raise ValueError("support is missing. Give support=(low, high), the interval where mass may move.")
    ends = vector("support", value)
    if ends.size != 2 or not ends[0] < ends[1]:
        raise ValueError(f"support must be (low, high) with low < high, not {value!r}.")
    low, high = ends.tolist()
    if (outside := points[strays(points, low, high)]).size:
        raise ValueError(
            f"The point {outside[0]:.15g} lies outside the support [{low:.15g}, {high:.15g}]. "
            "Widen the support or remove the point."
        )
    return min(low, float(points.min())), max(high, float(points.max()))


def magnitude(name: str, size: float) -> float:
    if size and not 1 / MAX_MAGNITUDE <= size <= MAX_MAGNITUDE:
        raise ValueError(
            f"{name} has size {size:g}, outside the range {1 / MAX_MAGNITUDE:g} to {MAX_MAGNITUDE:g}. "
            "Use other units."
        )
    return size


def positive(name: str, value: Any) -> float:
    if not 0 < (result := number(name, value)) < math.inf:
        raise ValueError(f"{name} is {result:g}, but must be positive and finite.")
    return magnitude(name, result)


def generator(seed: Any, *stream: int) -> Draws:
    """The random numbers of a seed. Different `stream`s of one seed are independent."""
    checked = whole_number("seed", seed, 0, 2**53)
    return Draws([checked, *stream] if stream else checked)
