"""A4: some f₀ and z₀ with f₀(z) ≤ C₀ |z − z₀|^p for every z. Ratios are kept as logarithms."""

import math
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.guarantees.finite_class import LossClass
from wdro_viz.core.line.tracing import TracedLoss
from wdro_viz.core.types import Array, Progress, ignore_progress, in_turn

_HALVINGS = 0.5 ** np.arange(48, -1, -1)  # distances from z₀, as shares of the support
_FINE_STEP = 1.001
_MAX_ZEROS = 16
_NOISE = 1e-9  # a loss below this says nothing about its rate of growth
_UNDERFLOW = 1e-290


@dataclass(frozen=True)
class Growth:
    """A witness for A4. With frozen labels f₀ has one zero in each class, and distances stay within it."""

    constant: float  # C₀
    theta: float  # of f₀
    zeros: tuple[float, ...]  # z₀


def _zeros(loss: TracedLoss, theta: float) -> Array:
    """Exact zeros worth trying: the ends and middles of the stretches where the loss is 0."""
    corners = loss.cells.corners
    if loss.bounds[0] > loss.tolerance:
        return np.empty(0)
    flat = np.concatenate([[False], loss.corner_values <= max(loss.bounds[0], 0), [False]])
    starts, ends = corners[flat[1:-1] & ~flat[:-2]][:_MAX_ZEROS], corners[flat[1:-1] & ~flat[2:]][:_MAX_ZEROS]
    middles = (starts + ends) / 2
    tried = np.concatenate([[theta], middles, middles.round(7), starts, ends]).clip(corners[0], corners[-1])
    return np.unique(tried[loss.function(tried) == 0])


def _floor(loss: TracedLoss) -> float:
    return _NOISE * min(loss.bounds[1], 1.0)


def _log_ratios(values: Array, distances: Array, order: float, floor: float) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values > floor, np.log(values) - order * np.log(distances), -np.inf)


def _rough_logs(loss: TracedLoss, zeros: Array, order: float) -> Array:
    """About log C₀ for each zero, or inf where f/|z − z₀|^p keeps rising on the way to it."""
    corners, floor = loss.cells.corners, _floor(loss)
    low, high = corners[0], corners[-1]
    steps = _HALVINGS * (high - low)
    steps = steps[steps > 8 * np.spacing(max(abs(low), abs(high)))]
    z = (zeros[:, None, None] + np.outer([-1, 1], steps)).clip(low, high)
    values = loss.function(z)
    logs = _log_ratios(values, np.abs(z - zeros[:, None, None]), order, floor)

    first = (values > floor).argmax(axis=2)[..., None]
    inner, middle, outer = np.take_along_axis(logs, np.minimum(first + np.arange(3), steps.size - 1), 2).T
    is_flat_within = (np.take_along_axis(values, np.maximum(first - 1, 0), 2) <= 0).T[0]
    with np.errstate(invalid="ignore"):
        # A ratio with a limit rises less at each halving of the distance. A power rises as much.
        diverges = ~is_flat_within & (inner - middle > 1e-6) & (inner - middle > 0.7 * (middle - outer))
    at_corners = _log_ratios(loss.corner_values, np.abs(corners - zeros[:, None]), order, floor)
    return np.where(diverges.any(axis=0), np.inf, np.maximum(logs.max(axis=(1, 2)), at_corners.max(axis=1)))


def _only_underflows(loss: TracedLoss, zero: float) -> bool:
    """Whether the loss fades through the smallest floats on the way to `zero`, as the logistic loss does."""
    near, far = zero, loss.cells.corners[loss.corner_values.argmax()]
    for _ in range(6):
        z = np.linspace(near, far, 257)
        values = loss.function(z)
        if not (at := int((values > 0).argmax())):
            return False
        near, far = z[at - 1], z[at]
        if values[at] < _UNDERFLOW:
            return True
    return False


def _safe_log(loss: TracedLoss, zero: float, order: float) -> float:
    """An upper bound on log C₀: between close probes, the higher loss over the shorter distance."""
    corners, floor = loss.cells.corners, _floor(loss)
    low, high = corners[0], corners[-1]
    coarse = (high - low) * _HALVINGS
    rises = (loss.function((zero + np.outer([-1, 1], coarse)).clip(low, high)) > floor).any(axis=0)
    nearest = np.abs(corners[loss.corner_values > floor] - zero).min(initial=high - low)
    nearest = max(min(nearest, coarse[rises].min(initial=nearest)) / 2, coarse[0])
    steps = np.exp(np.arange(math.log(nearest), math.log(high - low), math.log(_FINE_STEP)))
    z = np.sort(
        np.concatenate([zero - steps[::-1], [zero], zero + steps, corners]).clip(low, high), kind="stable"
    )
    values, distances = loss.function(z), np.abs(z - zero)
    higher, shorter = np.maximum(values[:-1], values[1:]), np.minimum(distances[:-1], distances[1:])
    return float(_log_ratios(higher, shorter, order, floor).max())


def find_growth(
    family: LossClass, order: float, progress: Progress = ignore_progress
) -> tuple[Growth | None, bool]:
    """The witness with about the least C₀, if one is found; and whether any hypothesis reaches 0 at all."""
    reaching = []
    for index, (member, _) in enumerate(in_turn(family.members, progress)):
        traces = family.traces(member)
        candidates = [_zeros(loss, member.theta) for loss in traces]
        if all(zeros.size for zeros in candidates):
            logs = [_rough_logs(loss, zeros, order) for loss, zeros in zip(traces, candidates, strict=True)]
            best = tuple(float(zeros[log.argmin()]) for zeros, log in zip(candidates, logs, strict=True))
            reaching.append((max(log.min() for log in logs), index, best))
    has_zero = False
    for rough, index, zeros in sorted(reaching):
        progress(1.0)
        pairs = list(zip(family.traces(family.members[index]), zeros, strict=True))
        if any(_only_underflows(*pair) for pair in pairs):
            continue
        has_zero = True
        if rough == math.inf:
            break
        if (log := max(_safe_log(loss, zero, order) for loss, zero in pairs)) < 700:
            return Growth(math.exp(log), family.members[index].theta, zeros), True
    return None, has_zero
