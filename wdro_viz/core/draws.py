"""Random numbers that a seed names for good, on every platform and under every NumPy.

NumPy promises the raw words of PCG64 and the methods of `RandomState`. It does not promise those of `Generator`,
whose multinomial counts did change after 2.4.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import chain, groupby

import numpy as np

from wdro_viz.core.types import Array

Shape = int | tuple[int, ...]

_LAYERS, _TAIL = 256, 3.6541528853610088  # of the ziggurat; its tail starts where the layers' areas agree
_LONGEST = 2**31 - 1  # `RandomState` counts in a C long


def _bell(x: float) -> float:
    return math.exp(-x * x / 2)


@cache
def _ziggurat() -> tuple[Array, Array]:
    """Each layer's width, and how much of it lies wholly under the bell. Layer 0 is the base, and 1 the top."""
    area = _TAIL * _bell(_TAIL) + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    edges = [_TAIL]
    while len(edges) < _LAYERS - 1:
        edges.append(math.sqrt(-2 * math.log(area / edges[-1] + _bell(edges[-1]))))
    return np.array([area / _bell(_TAIL), *edges[::-1]]), np.array([_TAIL, 0.0, *edges[:0:-1]])


class Draws:
    """The stream of one seed. Its numbers are those of NumPy 2.4's `default_rng`, which stored links rely on."""

    def __init__(self, seed: int | list[int] | np.random.SeedSequence) -> None:
        self._words = np.random.PCG64(seed)
        self._frozen = np.random.RandomState(self._words)

    def spawn(self, count: int) -> list["Draws"]:
        return [Draws(seed) for seed in self._words.seed_seq.spawn(count)]  # type: ignore[attr-defined]

    def random(self, size: Shape) -> Array:
        return self._frozen.random_sample(size)

    def permutation(self, items: int | Array) -> Array:
        return self._frozen.permutation(items)

    def counts(self, sizes: Array, probabilities: Array) -> Array:
        """How often each outcome comes up: one row for each sample size."""
        runs = []
        for size, run in groupby(sizes.tolist()):
            source = self._frozen if size <= _LONGEST else np.random.Generator(self._words)  # past any link's
            runs.append(source.multinomial(size, probabilities, len(list(run))))
        return np.concatenate(runs)

    def noise(self, size: Shape) -> Array:
        """Standard normals for a search. They are quicker than `normal`, but not those of stored links."""
        return self._frozen.standard_normal(size)

    def normal(self, size: Shape) -> Array:
        """Marsaglia and Tsang's ziggurat. A word gives at most one number, so none is drawn in vain."""
        found, count = np.empty(0), int(np.prod(size))
        while found.size < count:
            found = np.concatenate([found, self._normals_of(self._words.random_raw(count - found.size))])
        return found.reshape(size)

    def _normals_of(self, words: Array) -> Array:
        (widths, cores), layers = _ziggurat(), (words & 255).astype(np.intp)
        sizes = (words >> 9 & 2**52 - 1).astype(np.int64) * 2.0**-52 * widths[layers]
        is_kept, is_negative, used = np.ones(words.size, dtype=bool), words & 256 > 0, -1

        def uniforms_after(at: int) -> Iterator[float]:
            nonlocal used
            for used in range(at + 1, words.size):
                is_kept[used] = False
                yield (int(words[used]) >> 11) * 2.0**-53

        # About one word in seventy falls outside its layer's core, and takes the next ones to decide.
        for at in np.flatnonzero(sizes >= cores[layers]).tolist():
            if at <= used:
                continue
            uniforms, layer = chain(uniforms_after(at), iter(self._frozen.random_sample, None)), layers[at]
            if layer:
                low, high = _bell(widths[layer]), _bell(cores[layer])
                is_kept[at] = low + (high - low) * next(uniforms) < _bell(sizes[at])
                continue
            beyond, height = 1.0, 0.0
            while 2 * height <= beyond**2:
                beyond, height = -math.log1p(-next(uniforms)) / _TAIL, -math.log1p(-next(uniforms))
            sizes[at], is_negative[at] = _TAIL + beyond, int(words[at]) >> 17 & 1
        return np.where(is_negative, -sizes, sizes)[is_kept]
