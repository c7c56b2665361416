"""ψ at thousands of places at once, closely enough to shade a picture. `WorstCase.psi` is the exact one."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wdro_viz.core.metric import power
from wdro_viz.core.plane.box import lattice
from wdro_viz.core.plane.hypothesis import hypothesis_of
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array

_DIRECTIONS = 12
_MAX_TOLL = 1e30


def psi_at_alternate_nodes(found: WorstCase, label: int, across: Array, up: Array) -> Array:
    """At λ*, as [across, up]. A move ends on any node of this even grid, or on a circle of radius ϱ."""
    loss, radius, order = hypothesis_of(found.problem, found.hypothesis).losses, found.radius, found.order
    places = lattice(across, up).reshape(across.size, up.size, 2)
    losses = loss(places, label).astype(np.float32)
    if not radius:
        return losses[::2, ::2]
    # The toll depends only on the offset, so one table serves every place.
    sideways, upwards = (np.concatenate([axis[:0:-1], axis]) - axis[0] for axis in (across, up))
    distances = np.hypot(sideways[:, None], upwards)
    if found.multiplier is None:
        tolls = _MAX_TOLL * (distances > radius)
    else:
        costs = (np.minimum(distances, radius * _MAX_TOLL ** (1 / order)) / radius) ** order
        tolls = np.minimum(found.multiplier * power(radius, order) * (costs - 1), _MAX_TOLL)
    windows = sliding_window_view(tolls.astype(np.float32), losses.shape)[::-2, ::-2]
    on_nodes = np.array([(losses - row).max(axis=(1, 2)) for row in windows])
    angles = 2 * math.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
    circles = places[::2, ::2, None] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.maximum(on_nodes, loss(circles.clip(*np.transpose(found.support)), label).max(axis=2))
