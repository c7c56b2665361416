import gc
import weakref

import numpy as np

from wdro_viz import cache
from wdro_viz.core.problem import AmbiguitySet, Atoms, Problem


def problem(*points, radius=0.1):
    return Problem(
        "hinge", Atoms(np.array(points), np.full(len(points), 1 / len(points))), AmbiguitySet(radius)
    )


def test_it_is_bounded_in_bytes():
    calls = []
    large = cache.cached(lambda seed: calls.append(seed) or [bytes(cache.MAX_BYTES // 3)])
    for seed in (0, 0, 1, 2, 0):
        large(seed)
    assert calls == [0, 1, 2, 0]


def test_equal_problems_share_a_result_whatever_their_progress():
    calls = []
    solve = cache.cached(lambda _problem, progress: calls.append(progress))
    for index, each in enumerate(
        [problem(1, 2), problem(1.0, 2.0), problem(2, 1), problem(1, 2, radius=0.2)]
    ):
        solve(each, progress=index)
    assert calls == [0, 2, 3]


def test_a_key_does_not_keep_the_sample_alive():
    asked = problem(1.0, 2.0)
    points = weakref.ref(asked.sample.positions)
    cache.cached(lambda _problem: 1)(asked)
    del asked
    gc.collect()
    assert points() is None
