"""What the solvers return: the worst case of a hypothesis, and the fit of the best one."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.inputs import in_order_of, read_features
from wdro_viz.core.problem import Problem
from wdro_viz.core.records import Record, Result
from wdro_viz.core.types import Array

if TYPE_CHECKING:
    from wdro_viz.core.line.scoring import ScoredPoints


@dataclass(frozen=True, eq=False, repr=False)
class Escape(Record):
    """A vanishing sliver of one row's mass that leaves for infinity.

    Mass `budget / s` sent a distance s adds a risk that tends to `risk` as s grows.
    """

    index: int  # the row of X
    direction: Array  # (d,): the change in x over a unit distance
    label_direction: float  # and in y, if that is the cheaper way to go
    budget: float
    risk: float  # inf for the squared loss


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WorstCase(Result):
    """The worst law for one hypothesis within an ambiguity set, and its risk.

    The law is a list of moves, unmoved mass included, in the order of the points. Move k takes
    `masses[k]` from point `indices[k]`, at `sources[k]`, to `targets[k]`. Masses sum to 1.
    """

    _SHOWN: ClassVar[tuple[str, ...]] = ("problem", "risk", "nominal_risk", "multiplier")

    problem: Problem
    hypothesis: Any  # a `Hypothesis` on the line, or a model such as a `LinearModel`
    risk: float  # the mean loss of the moves, plus `escape.risk` if there is an escape
    nominal_risk: float  # the mean loss of the sample
    multiplier: float | None  # λ*; None at p = ∞, and inf where no finite λ is optimal, as at radius 0
    gap: float  # how far `risk` may be from the optimum
    indices: Array
    masses: Array
    targets: Array
    target_labels: Array
    moved_mass: float
    flipped_mass: float = 0.0  # whose label changes
    escape: Escape | None = None
    notes: tuple[str, ...] = ()  # plain sentences on whatever qualifies the numbers

    @property
    def radius(self) -> float:
        return self.problem.ball.radius

    @property
    def order(self) -> float:
        return self.problem.ball.order

    @cached_property
    def sources(self) -> Array:
        return self.problem.sample.positions.take(self.indices, axis=0)

    @cached_property
    def source_labels(self) -> Array:
        """Each move's label before the attack; +1 where the points have none."""
        labels = self.problem.sample.labels
        return (
            np.ones_like(self.indices)
            if labels is None
            else self.problem.names.as_labels(labels[self.indices])
        )

    @property
    def moved(self) -> Array:
        """Which moves carry mass somewhere else."""
        return (self.targets != self.sources).reshape(self.masses.size, -1).any(axis=1) & (self.masses > 0)

    @property
    def flipped(self) -> Array:
        """Which moves change their label."""
        return self.target_labels != self.source_labels

    @property
    def splits(self) -> Array:
        """Which moves share their point with the move before them."""
        return np.concatenate([[False], self.indices[1:] == self.indices[:-1]])

    @property
    def attained(self) -> bool:
        """False if `risk` is only a limit."""
        return self.escape is None

    @property
    def status(self) -> str:
        """All that a reader should know about this result, in plain words."""
        return " ".join(self.notes) or "The solver converged, and the worst case is attained."

    @property
    def support(self) -> Any:
        """The interval or the box."""
        return self.problem.ball.box if self.problem.ball.is_box else self.problem.ball.interval

    @cached_property
    def scored(self) -> "ScoredPoints":
        """The loss as traced, at the sorted points: all that further solves on this interval need."""
        from wdro_viz.core.line.points import Points
        from wdro_viz.core.line.scoring import ScoredPoints

        return ScoredPoints(self.hypothesis, Points.of(self.problem.sample, self.problem.ball.interval))

    def psi(self, z: Any, multiplier: float | None = None, label: int = 1) -> Array:
        """ψ(z) = sup over z′ of f(z′) − λ(|z′ − z|^p − ϱ^p), at λ* unless `multiplier` is given.

        Its mean over the sample is `risk` at λ* and no less at any other λ. At p = ∞ it is the highest
        loss within ϱ of z. For a divergence ball it is the integrand of that ball's dual. In the plane,
        z has shape (..., 2).
        """
        from wdro_viz.core.ambiguity import find_ball
        from wdro_viz.core.plane import attacking

        places = checks.finite_array("z", z)
        if label not in (-1, 1):
            raise ValueError(f"label must be −1 or +1, not {label!r}.")
        if multiplier is None:
            multiplier = self.multiplier
        elif self.multiplier is None:
            raise ValueError("There is no multiplier at order p = ∞. Leave it out.")
        elif not (multiplier := checks.number("multiplier", multiplier)) >= 0:
            raise ValueError(f"multiplier is {multiplier:g}, but cannot be negative.")
        if self.problem.ball.is_box:
            return attacking.psi(self, places, multiplier, label)
        checks.support(self.support, places)
        ball = find_ball(self.problem.ball.ambiguity)
        return ball.psi(self, np.ravel(places), multiplier, label).reshape(places.shape)[()]


class Resolution(NamedTuple):
    """The finest grid on which a search tried every boundary, or proved it no better."""

    directions: int
    offsets: int  # for each direction, across the data


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Optimality(Record):
    """How well a solver knows that its model is the best."""

    gap: float = 0.0  # how far the risk may lie above the least possible
    converged: bool = True
    separable: bool = False  # the risk keeps falling as w grows, so no best model exists
    unique: bool = True  # at a radius of 0, False if other weights may have the same risk
    resolution: Resolution | None = None  # of a search


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(WorstCase, Optimality):
    """The model with the least worst-case risk, under its own worst case."""

    _SHOWN: ClassVar[tuple[str, ...]] = ("problem", "risk", "nominal_risk", "hypothesis", "converged")

    @property
    def coef(self) -> Array:
        return self.hypothesis.coef

    @property
    def intercept(self) -> float:
        return self.hypothesis.intercept

    @property
    def classes(self) -> Array | None:
        """The labels predicted where the decision function is ≤ 0 and > 0; None in regression."""
        return self.problem.names.classes

    @property
    def attained(self) -> bool:
        return self.escape is None and not self.separable

    def decision_function(self, X: Any) -> Array:
        """The score, such as w·x + b, for each row, of shape (n,). A DataFrame's columns are matched by name."""
        columns = self.problem.sample.positions.shape[1]
        return self.hypothesis(read_features(in_order_of(self.problem.names.features, X), columns))

    def predict(self, X: Any) -> Array:
        """One of the two labels for each row, or the fitted value in regression."""
        return self.problem.names.as_labels(self.decision_function(X))
