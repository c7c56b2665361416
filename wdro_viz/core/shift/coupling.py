"""Optimal transport between a source and a target, subsampled if they are large."""

from dataclasses import replace
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.draws import Draws
from wdro_viz.core.inputs import feature_names, read_features
from wdro_viz.core.transport import MAX_POINTS, Coupling, read_target, wasserstein
from wdro_viz.core.types import Array


def subsample(name: str, size: int, most: int, generator: Draws) -> tuple[Array, tuple[str, ...]]:
    """At most `most` rows in order, and a note if that is not all of them."""
    if size <= most:
        return np.arange(size), ()
    note = f"Uses {most:,} random {name} rows of {size:,}."
    return np.sort(generator.permutation(size)[:most]), (note,)


def couple(source: Any, target: Any, order: float = 1, max_points: int = 2_000, seed: int = 0) -> Coupling:
    """W_p between two samples in the Euclidean distance, with an optimal coupling.

    Args:
        source, target: Shapes (n, d) and (m, d).
        order: p ≥ 1.
        max_points, seed: A side with more rows than this, at most 5,000, is subsampled, which `notes` says.

    Returns:
        A `Coupling`.

    Example:
        >>> import wdro_viz as wv
        >>> round(wv.shift.couple([0, 1], [3, 4]).distance, 9)
        3.0
    """
    points = read_features(source, name="source")
    others = read_target(source, target, points.shape[1], "target")
    most, generator = checks.whole_number("max_points", max_points, 1, MAX_POINTS), checks.generator(seed, 0)
    source_rows, source_notes = subsample("source", len(points), most, generator)
    target_rows, target_notes = subsample("target", len(others), most, generator)
    found = wasserstein(points[source_rows], others[target_rows], order)
    return replace(
        found,
        source=points,
        target=others,
        source_rows=source_rows[found.source_rows],
        target_rows=target_rows[found.target_rows],
        feature_names=feature_names(getattr(source, "columns", None), points.shape[1]),
        notes=source_notes + target_notes,
    )
