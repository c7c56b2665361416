"""The box within which mass may move, and points in it."""

from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.types import Array, Box

MAX_POINTS = 100_000

_THINNEST = 1e-9  # of its distance from 0: floats must resolve a search within a side


def is_in_the_plane(points: Any, support: Any) -> bool:
    """Whether a user means the plane: the support lists intervals, or the points are several rows of two."""
    try:
        if support is None:
            return np.shape(points)[1:] == (2,)
        return any(np.shape(each)[1:] == (2,) and len(each) > 1 for each in (support, points))
    except ValueError:  # rows of unequal length
        return False


def check_points(name: str, points: Array) -> None:
    if points.ndim != 2 or points.shape[1] != 2:
        columns = f"{points.shape[1]:,} feature{'s' * (points.shape[1] != 1)}" if points.ndim == 2 else ""
        raise ValueError(
            f"{name} has {columns or f'shape {points.shape}'}, but the search covers a plane. "
            "Give one row a point, with two features."
        )
    if len(points) > MAX_POINTS:
        raise ValueError(f"{name} has {len(points):,} rows; the limit in the plane is {MAX_POINTS:,}.")


def read_box(support: Any, points: Array) -> Box:
    """A box that holds every point."""
    form = "[(low, high), (low, high)], the box where mass may move"
    if support is None:
        raise ValueError(f"support is missing. Give support={form}.")
    sides = checks.finite_array("support", support)
    if sides.shape != (2, 2) or not (sides[:, 0] < sides[:, 1]).all():
        raise ValueError(
            f"For points of shape {points.shape}, support must be {form}, with each low < high, not {support!r}."
        )
    for low, high in sides:
        if checks.magnitude("support", high - low) < _THINNEST * max(abs(low), abs(high)):
            raise ValueError(
                f"The side [{low:.15g}, {high:.15g}] is too short for its size. Centre the data."
            )
    if (outside := checks.strays(points, *sides.T).any(axis=1)).any():
        place = ", ".join(f"{value:.15g}" for value in points[outside.argmax()])
        box = " × ".join(f"[{low:.15g}, {high:.15g}]" for low, high in sides)
        raise ValueError(
            f"The point ({place}) lies outside the box {box}. Widen the support or remove the point."
        )
    across, up = (
        (float(min(low, column.min())), float(max(high, column.max())))
        for (low, high), column in zip(sides, points.T, strict=True)
    )
    return across, up


def axes_of(box: Box, across: int, up: int) -> tuple[Array, Array]:
    return np.linspace(*box[0], across), np.linspace(*box[1], up)


def lattice(across: Array, up: Array) -> Array:
    """Every pair, of shape (across.size * up.size, 2). Values there reshape to [across, up]."""
    places = np.empty((across.size, up.size, 2))
    places[..., 0], places[..., 1] = across[:, None], up
    return places.reshape(-1, 2)
