"""The Wasserstein distance with its plan, beside POT."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import ot

import wdro_viz as wv
from benchmarks.timing import Row, best_of
from wdro_viz.core.types import Array


def _pot(a: Array, b: Array) -> float:
    if a.ndim == 1:
        return ot.emd_1d(a, b, metric="sqeuclidean", dense=False, log=True)[1]["cost"] ** 0.5
    return ot.emd([], [], ot.dist(a, b), numItermax=10**9, log=True)[1]["cost"] ** 0.5


def rows() -> Iterator[Row]:
    """W₂ and its plan beside POT's emd_1d on the line, and its emd in the plane"""
    for shape in ((100,), (10_000,), (1_000_000,), (100, 2), (1_000, 2)):
        rng = np.random.default_rng(shape)
        a, b = rng.normal(size=shape), rng.exponential(size=(shape[0] * 3 // 4, *shape[1:]))
        ours, found = best_of(7, partial(wv.wasserstein, a, b, 2))
        theirs, distance = best_of(7, partial(_pot, a, b))
        assert abs(found.distance - distance) < 1e-9
        yield " × ".join(f"{size:,}" for size in shape), ours, theirs
