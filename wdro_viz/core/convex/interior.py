"""A primal-dual interior-point method, with Mehrotra's corrector, for programs with few shared unknowns."""

import math
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.convex.cones import Constraint
from wdro_viz.core.convex.matrices import factorise
from wdro_viz.core.convex.rows import RowTerms
from wdro_viz.core.types import Array, Progress

MAX_ITERATIONS = 150
TOLERANCE = 1e-8  # the relative gap aimed at
_SMALLEST_RISK = 1e-4  # below it the tolerance is absolute
# On a curved objective the dual residual can lag behind the gap. Steps that only centre let it catch up.
_CENTRING_GAP, _MOST_CENTRING_STEPS = 1e-7, 25


@dataclass(frozen=True)
class Program:
    """Minimise (cost @ z + the rows' objective) / size under the constraints, which hold at `start`."""

    cost: Array
    rows: RowTerms | None
    constraints: list[Constraint]
    start: Array
    size: float  # the rows' total weight


@dataclass(frozen=True)
class Iterate:
    unknowns: Array
    gap: float


def tolerance(value: float) -> float:
    return TOLERANCE * max(value, _SMALLEST_RISK)


def _lengths(blocks: list[Constraint], step: Array, fraction: float) -> tuple[float, float]:
    """Primal and dual step lengths: 1, or this fraction of the way to the nearest boundary."""
    primal = dual = fraction
    for block in blocks:
        block_primal, block_dual = block.follow(step)
        primal, dual = max(primal, block_primal), max(dual, block_dual)
    return fraction / primal, fraction / dual


def _iterate(
    program: Program, blocks: list[Constraint], matrix: Array, gradient: Array, caution: float
) -> Array:
    """Move every block one step, and return the change in the unknowns."""
    solve, rows, gap = factorise(matrix), program.rows, sum([block.gap for block in blocks])
    predictor = solve(-gradient)
    length = min(_lengths(blocks, predictor, 1.0))
    # The barrier must not fade faster than Newton's method gains on a curved objective.
    lag = 0.1 * (-gradient.dot(predictor) / gap - 1) if rows and rows.curved else 0.0
    target = min(max((1 - length) ** 3, lag, caution), 1.0) * gap / sum([block.weight for block in blocks])
    right_side = sum([block.correct(target, length) for block in blocks], -gradient)
    step = solve(right_side)
    primal, dual = _lengths(blocks, step, 0.95 + 0.049 * length)  # after a short predictor, stay further in
    if rows and rows.curved:
        # Armijo's rule, which keeps the step where the quadratic model holds.
        primal = min(primal, dual)
        while rows.trial(primal) > primal * (0.9 * right_side.dot(step) + gap) and primal > 1e-6:
            primal /= 2
        dual = primal
    for block in blocks:
        block.advance(primal, dual)
    return primal * step


def minimise(program: Program, progress: Progress, caution: float = 0.0) -> Iterate:
    """The best iterate, with its duality gap, which includes what is left of the dual residual.

    No step aims below `caution` times the current gap: slower, but it keeps further from the constraints.
    """
    rows, unknowns = program.rows, program.start
    blocks = [rows, *program.constraints] if rows else program.constraints
    best = Iterate(unknowns, math.inf)
    done, centring_steps = 0.0, _MOST_CENTRING_STEPS if rows and rows.curved else 0
    for iteration in range(MAX_ITERATIONS):
        progress(done)
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise", under="ignore"):
                matrix, gradient = np.zeros((unknowns.size, unknowns.size)), program.cost.copy()
                for block in blocks:
                    block.linearise(matrix, gradient)
                gap = sum([block.gap for block in blocks])
                value = (program.cost.dot(unknowns) + (rows.value() if rows else 0.0)) / program.size
                error, step_caution = gap / program.size, caution
                if (
                    min(error, value) < max(1e3 * tolerance(value), _CENTRING_GAP)
                    or iteration == MAX_ITERATIONS - 1
                ):
                    residual = program.cost - sum([block.dual_gradient() for block in blocks])
                    infeasibility = np.abs(residual).dot(np.abs(unknowns) + 1) / program.size
                    if (
                        centring_steps
                        and error < min(_CENTRING_GAP, infeasibility / 2)
                        and best.gap > _CENTRING_GAP
                    ):
                        step_caution, centring_steps = 1.0, centring_steps - 1
                    error = min(error + infeasibility, abs(value))  # no loss is negative
                    if error < best.gap:
                        best = Iterate(unknowns, error)
                    if error < tolerance(value) or gap < 1e-5 * program.size * tolerance(value):
                        break
                done = min(math.log(error) / math.log(TOLERANCE), 1.0)
                unknowns = unknowns + _iterate(program, blocks, matrix, gradient, step_caution)
        except FloatingPointError:
            break
    return best if best.gap < math.inf else Iterate(unknowns, math.inf)
