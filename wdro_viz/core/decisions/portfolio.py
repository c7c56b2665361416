"""The robust mean-CVaR portfolio of Mohajerin Esfahani and Kuhn (2018), and their simulated market.

Distances are ℓ1, p = 1, and returns may move anywhere. The worst case is then the sample's own objective plus
ϱ(1 + γ/α) times the largest weight.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, ClassVar

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.decisions.choices import Choices
from wdro_viz.core.decisions.simplex import minimise, tail_shares
from wdro_viz.core.draws import Draws
from wdro_viz.core.inputs import names_of, read_features
from wdro_viz.core.losses.scores import Scores
from wdro_viz.core.problem import AmbiguitySet, Atoms, ColumnNames, Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, ignore_progress, in_turn

ASSETS = 10  # in the simulated market
MEANS, OWN_SPREADS, SHARED_SPREAD = 0.03 * np.arange(1, ASSETS + 1), 0.025 * np.arange(1, ASSETS + 1), 0.02

_GAP = 1e-8  # of the objective's size, within which a solve has converged
_BATCH = 1 << 20  # entries of returns at once
_PRICES_NOTE = (
    "The returns are all large and positive. If they are prices, give each period's change instead."
)
_UNCONVERGED_NOTE = "The solver did not converge, so another portfolio may have a lower risk."


def looks_like_prices(returns: Array) -> bool:
    return bool(returns.min() > 0 and np.median(returns) > 0.8)


@dataclass(frozen=True)
class MeanCVaR:
    """For weights x ≥ 0 that sum to 1, the risk is the mean of −x·z plus γ times the mean of its worst share α."""

    risk_aversion: float = 10.0  # γ
    tail: float = 0.2  # α

    @classmethod
    def read(cls, risk_aversion: Any, tail: Any) -> "MeanCVaR":
        if not 0 <= (aversion := checks.number("risk_aversion", risk_aversion)) <= 1e6:
            raise ValueError(f"risk_aversion is {aversion:g}, but must be from 0 to 1,000,000.")
        if not 1e-6 <= (share := checks.number("tail", tail)) <= 1:
            raise ValueError(
                f"tail is {share:g}, but must be a share from 0.000001 to 1, such as 0.2 for the worst 20%."
            )
        return cls(aversion, share)

    @property
    def steepest(self) -> float:
        """The most that the risk can gain for each unit of loss that the adversary adds."""
        return 1 + self.risk_aversion / self.tail

    def risks_on(self, decisions: Array, samples: Array) -> Array:
        n = samples.shape[1]
        shares = 1 / n + self.risk_aversion * tail_shares(n, self.tail)
        return -(np.sort(decisions.swapaxes(0, 1) @ samples.swapaxes(1, 2)) @ shares).T

    def choose(self, samples: Array, radii: Array, progress: Progress) -> Choices:
        size = max(
            1, _BATCH // (samples.shape[1] * max(samples.shape[2], radii.size) + 3 * samples.shape[2] ** 2)
        )
        batches = [
            self._choose(samples[start : start + size], radii, stage)
            for start, stage in in_turn(range(0, len(samples), size), progress)
        ]
        return Choices(*(np.concatenate(parts, axis=1) for parts in zip(*batches, strict=True)))

    def _choose(self, samples: Array, radii: Array, progress: Progress) -> Choices:
        # The weights sum to 1, so neither the returns' unit nor a shift of them all changes the answer.
        centres = np.median(samples, axis=(1, 2), keepdims=True)
        units = np.abs(samples - centres).mean(axis=(1, 2), keepdims=True)
        returns, size = (samples - centres) / np.where(units > 0, units, 1), 1 + self.risk_aversion
        falling = np.argsort(-radii)
        # Past this penalty equal weights are best, and a larger one would only drown the rest in rounding.
        enough = 4 * samples.shape[2] * np.abs(returns).max(axis=(1, 2))[:, None]
        penalties = np.minimum(
            radii[falling] * self.steepest / size / np.where(units > 0, units, 1)[:, 0], enough
        )
        best = minimise(returns, penalties, self.risk_aversion / size, self.tail, progress)
        weights, rising = best.weights.swapaxes(0, 1), falling.argsort()
        gaps = self.risks_on(weights, returns) / size + penalties.T * weights.max(axis=2) - best.floors.T
        weights = weights[rising]
        certificates = self.risks_on(weights, samples) + self.steepest * radii[:, None] * weights.max(axis=2)
        return Choices(weights, certificates, (gaps <= _GAP * (1 + penalties.T))[rising])

    def draw(self, n: int, repeats: int, rng: Draws) -> Array:
        noise = rng.normal((n, repeats, ASSETS + 1)).swapaxes(0, 1)
        return MEANS + OWN_SPREADS * noise[..., 1:] + SHARED_SPREAD * noise[..., :1]

    def true_risks(self, decisions: Array) -> Array:
        """A portfolio's return is normal, so its CVaR has a closed form."""
        normal = NormalDist()
        depth = normal.pdf(normal.inv_cdf(self.tail)) / self.tail if self.tail < 1 else 0.0
        spreads = np.sqrt(SHARED_SPREAD**2 + decisions**2 @ OWN_SPREADS**2)
        return self.risk_aversion * depth * spreads - (1 + self.risk_aversion) * decisions @ MEANS

    def covering_radius(self, n: int, rng: Draws) -> float:
        """An estimated lower bound on the mean of W₁(P_n, P): at best, mass comes from the nearest sample point."""
        count = max(2, min(100, 10_000 // n))
        pairs = zip(self.draw(n, count, rng), self.draw(4000 // count, count, rng), strict=True)
        distances = (
            sum(np.abs(np.subtract.outer(*asset)) for asset in zip(fresh.T, sample.T, strict=True))
            for sample, fresh in pairs
        )
        return float(np.mean([np.min(each, axis=1) for each in distances]))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Portfolio(WorstCase):
    """The weights with the least worst-case risk. Their worst case has the returns `targets`, with chances `masses`."""

    _SHOWN: ClassVar[tuple[str, ...]] = ("weights", "risk", "nominal_risk", "radius", "converged")

    converged: bool

    @property
    def weights(self) -> Array:
        return self.hypothesis

    @property
    def assets(self) -> tuple[Any, ...] | None:
        """The columns of a DataFrame that the weights belong to."""
        return self.problem.names.features


def _assets_of(frame: Any) -> tuple[Any, tuple[str, ...]]:
    """A DataFrame's columns of returns, and a note on the others."""
    from wdro_viz.core.tables.roles import column_roles
    from wdro_viz.core.tables.series import return_columns

    if not frame.columns.is_unique:
        raise ValueError("Some columns of returns share a name. Give each its own.")
    if frame.empty or not (columns := return_columns(frame, column_roles(frame))):
        raise ValueError("returns has no column of numbers other than dates and row numbers.")
    others = ", ".join(str(name) for name in frame.columns if name not in columns)
    return frame[columns], (
        f"These columns do not look like returns, and were passed over: {others}.",
    ) * bool(others)


def portfolio(returns: Any, radius: float, risk_aversion: float = 10, tail: float = 0.2) -> Portfolio:
    """The long-only portfolio with the least worst-case risk: mean loss + risk_aversion × CVaR, where loss = −return.

    Args:
        returns: One row a period and one column an asset, up to 1,000 of them. In a DataFrame, columns of dates,
            row numbers, levels and text are passed over, and `notes` names them.
        radius: ϱ, in the returns' own units, for the W₁ distance with the ℓ1 norm.
        risk_aversion, tail: The weight of the CVaR, and the share of the worst periods that it averages.

    Returns:
        A `Portfolio`.

    Example:
        >>> import wdro_viz as wv
        >>> returns = [[0.05, 0.01], [0.03, 0.02]]
        >>> wv.portfolio(returns, radius=0).weights.tolist(), wv.portfolio(returns, radius=0.1).weights.tolist()
        ([1.0, 0.0], [0.5, 0.5])
    """
    task, radius = MeanCVaR.read(risk_aversion, tail), checks.magnitude("radius", checks.radius(radius))
    returns, notes = _assets_of(returns) if hasattr(returns, "columns") else (returns, ())
    rows = read_features(returns, name="returns")
    n = len(rows)
    ((weights,),), ((risk,),), ((converged,),) = task.choose(rows[None], np.array([radius]), ignore_progress)

    # The worst share of the periods takes the whole budget, in the assets of the largest weight.
    worst = Scores(rows @ weights, np.ones(n), 0.0).shares(
        (rows @ weights).argsort(kind="stable"), task.tail * n
    ) * bool(radius)
    is_largest = weights > weights.max() * (1 - 1e-10)
    indices, moves = np.nonzero((shares := np.column_stack([1 - worst, worst])) > 1e-12 * task.tail)
    problem = Problem(
        "mean-CVaR",
        Atoms(rows, np.full(n, 1 / n)),
        AmbiguitySet(radius, norm=1.0),
        ColumnNames(features=names_of(returns) if hasattr(returns, "columns") else None),
    )
    return Portfolio(
        problem=problem,
        hypothesis=weights,
        risk=float(risk),
        nominal_risk=task.risks_on(weights[None, None], rows[None]).item(),
        multiplier=task.steepest * float(weights.max()),
        gap=0.0 if converged else math.inf,
        indices=indices,
        masses=shares[indices, moves] / n,
        targets=rows[indices] - np.outer(moves, is_largest * radius / (task.tail * is_largest.sum())),
        target_labels=np.ones_like(indices),
        moved_mass=float(worst.mean()),
        notes=notes + (_PRICES_NOTE,) * looks_like_prices(rows) + (_UNCONVERGED_NOTE,) * (not converged),
        converged=bool(converged),
    )
