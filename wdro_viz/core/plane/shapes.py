"""Two classes that no straight line separates. Each shape turns four standard normals a row into (X, y)."""

import numpy as np

from wdro_viz.core.types import Array, Box

BOX: Box = ((-4.0, 4.0), (-3.0, 3.0))  # holds every shape


def _parts(noise: Array) -> tuple[Array, Array]:
    """Labels that alternate, and a uniform share of the way along the shape."""
    return np.where(np.arange(len(noise)) % 2, -1.0, 1.0), np.arctan2(noise[:, 2], noise[:, 3]) / (
        2 * np.pi
    ) + 0.5


def _polar(radii: Array | float, turns: Array) -> Array:
    return (radii * np.array([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])).T


def _blurred(places: Array, spread: float, noise: Array) -> Array:
    return np.clip(places + spread * noise[:, :2], *np.transpose(BOX))


def moons(noise: Array) -> tuple[Array, Array]:
    y, along = _parts(noise)
    return _blurred(y[:, None] * (_polar(2.2, along / 2) - (1.1, 0.5)), 0.22, noise), y


def rings(noise: Array) -> tuple[Array, Array]:
    y, along = _parts(noise)
    return _blurred(_polar(np.where(y > 0, 0.8, 2.3), along), 0.2, noise), y


def xor(noise: Array) -> tuple[Array, Array]:
    y, _ = _parts(noise)
    side = np.where(np.arange(y.size) // 2 % 2, -1.0, 1.0)
    return _blurred(np.column_stack([1.6 * side, 1.3 * side * y]), 0.5, noise), y


def spiral(noise: Array) -> tuple[Array, Array]:
    y, along = _parts(noise)
    out = np.sqrt(0.03 + 0.97 * along)  # so that the points are about evenly spaced
    return _blurred(_polar(2.9 * y * out, 1.1 * out), 0.12, noise), y
