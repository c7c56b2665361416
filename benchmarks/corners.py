"""The slow corners, through Python, each beside the same work at its usual size."""

import io
import math
from collections.abc import Iterator
from functools import partial

import numpy as np

import wdro_viz as wv
from benchmarks.timing import Row, best_of
from tests.oracles.fits import make_data
from wdro_viz.core.tables import parse_table

_FORMULA = "(abs(z) >= 1) + sin(3*z)^2 / 4"


def _solve(loss: str, size: int, order: float) -> float:
    points = np.random.default_rng(1).uniform(-2.5, 2.5, size)
    return best_of(3, partial(wv.worst_case, loss, points, 0.1, order, (-3, 3)))[0]


def _csv(rows: int) -> bytes:
    text = io.BytesIO()
    header = ",".join(f"column {index}" for index in range(50))
    np.savetxt(
        text, np.random.default_rng(2).normal(size=(rows, 50)), "%.5f", ",", header=header, comments=""
    )
    return text.getvalue()


def rows() -> Iterator[Row]:
    """Slow corners: the time at the large size, beside the time at a tenth of it"""
    for order in (1, 1.5, 2, math.inf):
        timings = {loss: _solve(loss, 100_000, order) for loss in (*wv.CATALOGUE, _FORMULA)}
        slowest = max(timings, key=timings.__getitem__)
        name = "the typed formula" if slowest == _FORMULA else slowest
        yield (
            f"100,000 points at p = {order:g}, slowest of 11 losses ({name})",
            timings[slowest],
            _solve(slowest, 10_000, order),
        )
    for loss, size, features in (("zero-one", 2_000, 2), ("zero-one", 100_000, 2), ("hinge", 100_000, 50)):
        fits = (partial(wv.fit, *make_data(loss, count, features), loss) for count in (size, size // 10))
        yield f"{loss} fit, {size:,} × {features}", *(best_of(2, fit)[0] for fit in fits)
    yield (
        "reading a CSV of 100,000 × 50",
        *(best_of(2, partial(parse_table, _csv(count)))[0] for count in (100_000, 10_000)),
    )
