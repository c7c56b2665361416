"""Cholesky factors and sparse matrices. SciPy's are four times as quick, but a browser has only NumPy."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from wdro_viz.core.types import Array

HAS_SCIPY = find_spec("scipy") is not None
_SPARSE_SIZE = 20_000  # entries from which a sparse product can beat a dense one


@cache
def _lapack() -> Any:
    """An import statement at each use would take longer than a small factorisation."""
    from scipy.linalg import lapack

    return lapack


def cholesky(matrix: Array) -> Array | None:
    """The upper factor, or None unless the matrix is positive definite."""
    if HAS_SCIPY:
        factor, failed = _lapack().dpotrf(matrix)
        return None if failed else factor
    with suppress(np.linalg.LinAlgError):
        return np.linalg.cholesky(matrix, upper=True)
    return None


def factorise(matrix: Array) -> Callable[[Array], Array]:
    """A solver for this positive semi-definite matrix, which gains a ridge if rounding leaves it singular."""
    factor = cholesky(matrix)
    for ridge in (1e-14, 1e-11, 1e-8):
        if factor is None:
            factor = cholesky(matrix + np.diag(ridge * matrix.diagonal() + 1e-100))
    if factor is None:
        raise FloatingPointError("the Newton matrix is not positive definite")
    if HAS_SCIPY:
        return lambda right_side: _lapack().dpotrs(factor, right_side)[0]
    inverse = np.linalg.inv(factor)
    return lambda right_side: inverse @ (right_side @ inverse)


def sparse_if_quicker(matrix: Array) -> Any:
    if not (HAS_SCIPY and matrix.size > _SPARSE_SIZE and np.count_nonzero(matrix) < matrix.size / 20):
        return matrix
    from scipy.sparse import csr_array

    return csr_array(matrix)
