"""Lemmas 1 and 2, Theorems 2 and 3, and the finite-class bound B2, which is not from the paper."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.guarantees.assumptions import Constants
from wdro_viz.core.records import Result


def check_delta(value: Any) -> float:
    delta = checks.number("delta", value)
    if not 0 < delta < 1:
        raise ValueError(
            f"delta is {delta:g}, but is a chance of failure. Give one between 0 and 1, such as 0.05."
        )
    return delta


def _scaled(factor: float, *powers: tuple[float, float]) -> float:
    """factor · Π base^exponent for positive bases. It is inf if it overflows, whatever its parts do."""
    if factor == 0:
        return 0.0
    log = math.log(factor) + sum(exponent * math.log(base) for base, exponent in powers)
    return math.exp(log) if log < 709 else math.inf


@dataclass(frozen=True)
class Caps:
    """Upper bounds on λ*, or None where their assumptions fail."""

    lemma_1: float | None  # L ϱ^(1−p)
    lemma_2: float | None  # C₀ 2^(p−1) (1 + (D/ϱ)^p), for a minimiser of the worst-case risk only
    elementary: float | None  # M/ϱ^p, which is not from the paper

    @property
    def least(self) -> float:
        return min((cap for cap in vars(self).values() if cap is not None), default=math.inf)


def _lemma_1(known: Constants, radius: float, *more: tuple[float, float]) -> float:
    assert known.lipschitz is not None
    return _scaled(known.lipschitz, (radius, 1 - known.order), *more)


def _lemma_2(known: Constants, radius: float, *more: tuple[float, float]) -> float:
    assert known.growth is not None
    factor, order = known.growth.constant, known.order
    powers = (2, order - 1), *more
    return _scaled(factor, *powers) + _scaled(factor, (known.diameter, order), (radius, -order), *powers)


@checks_results
def multiplier_caps(known: Constants, radius: float) -> Caps:
    """How large the best price λ* can be, for any law: Lemmas 1 and 2, and M/ϱ^p, which is not from the paper.

    Args:
        known: A result of `constants`.
        radius: ϱ.

    Returns:
        `Caps`, each None where its assumptions fail.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> known = wv.guarantees.constants(family)
        >>> round(wv.guarantees.multiplier_caps(known, 0.1).least, 2)
        1.0
    """
    radius = checks.radius(radius)
    return Caps(
        None if known.failing("A2", "A3", radius=radius) else _lemma_1(known, radius),
        None if known.failing("A2", "A4", radius=radius) else _lemma_2(known, radius),
        None if known.failing(radius=radius) else _scaled(known.height, (radius, -known.order)),
    )


@dataclass(frozen=True, repr=False)
class Bound(Result):
    """With probability 1 − δ the excess worst-case risk is at most the sum of `terms`, over √n."""

    name: str
    trivial: float  # M, which no excess can pass
    failing: tuple[str, ...] = ()  # the assumptions that are not met; there are then no terms
    terms: Mapping[str, float] = field(default_factory=dict)  # "complexity", "multiplier", "confidence"

    @property
    def applies(self) -> bool:
        return not self.failing

    def at(self, n: Any) -> Any:
        """The bound at one sample size or many, or None if it does not apply."""
        sizes = checks.finite_array("n", n)
        if sizes.min() < 1:
            raise ValueError("n must be at least 1.")
        return (sum(self.terms.values()) / np.sqrt(sizes))[()] if self.applies else None

    @property
    def beats_trivial_at(self) -> float | None:
        """The first n at which the bound is below M; None if it does not apply or M = 0."""
        if self.failing or not self.trivial:
            return None
        size = _scaled(1, (sum(self.terms.values()), 2), (self.trivial, -2))
        return math.floor(size) + 1 if size < 2**53 else size


def _theorem(name: str, known: Constants, radius: float, delta: float, need: str) -> Bound:
    radius, delta = checks.radius(radius), check_delta(delta)
    if failing := known.failing("A2", need, radius=radius):
        return Bound(name, known.height, failing)
    cap = _lemma_1 if need == "A3" else _lemma_2
    terms = {
        "complexity": 48 * known.entropy,
        "multiplier": 48 * cap(known, radius, (known.diameter, known.order)),
        "confidence": 3 * known.height * math.sqrt(math.log(2 / delta) / 2),
    }
    return Bound(name, known.height, terms=terms)


@checks_results
def theorem_2(known: Constants, radius: float, delta: float = 0.05) -> Bound:
    """Theorem 2, under A1, A2 and A3: [48ℭ + 48 L D^p / ϱ^(p−1) + 3M √(log(2/δ)/2)] / √n.

    Args:
        known: A result of `constants`.
        radius, delta: ϱ, and the chance δ that the bound fails.

    Returns:
        A `Bound` on the excess worst-case risk. Its `at(n)` is None if it does not apply.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> known = wv.guarantees.constants(family)
        >>> wv.guarantees.theorem_2(known, radius=0.1).applies
        True
    """
    return _theorem("Theorem 2", known, radius, delta, "A3")


@checks_results
def theorem_3(known: Constants, radius: float, delta: float = 0.05) -> Bound:
    """Theorem 3, under A1, A2 and A4: [48ℭ + 24 C₀ (2D)^p (1 + (D/ϱ)^p) + 3M √(log(2/δ)/2)] / √n.

    Args:
        known: A result of `constants`.
        radius, delta: ϱ, and the chance δ that the bound fails.

    Returns:
        A `Bound` on the excess worst-case risk. Its `at(n)` is None if it does not apply.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> known = wv.guarantees.constants(family)
        >>> wv.guarantees.theorem_3(known, radius=0).failing
        ('ϱ > 0',)
    """
    return _theorem("Theorem 3", known, radius, delta, "A4")


@checks_results
def finite_class_bound(known: Constants, delta: float = 0.05) -> Bound:
    """B2, not from the paper: 2M [√(π/2) + √(log(K/δ)/2)] / √n, for K bounded losses at any ϱ and p.

    The proof is in docs/guarantees.md.

    Args:
        known: A result of `constants`.
        delta: The chance δ that the bound fails.

    Returns:
        A `Bound` on the excess worst-case risk.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> known = wv.guarantees.constants(family)
        >>> wv.guarantees.finite_class_bound(known).beats_trivial_at
        29
    """
    terms = {
        "complexity": 2 * known.height * math.sqrt(math.pi / 2),
        "confidence": 2 * known.height * math.sqrt(math.log(known.count / check_delta(delta)) / 2),
    }
    return Bound("B2", known.height, terms=terms)
