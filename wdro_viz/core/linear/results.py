"""What `fit` and `attack` return."""

from dataclasses import dataclass
from typing import Any

from wdro_viz.core.linear.sample import as_labels, in_order_of, read_features
from wdro_viz.core.types import Array


@dataclass(frozen=True, eq=False)
class Escape:
    """A vanishing sliver of one row's mass that leaves for infinity.

    Mass `budget / s` sent a distance s along `direction` adds a risk that tends to `risk` as s grows.
    """

    index: int  # the row of X
    direction: Array  # (d,), of ground norm 1
    budget: float
    risk: float  # inf for the squared loss


@dataclass(frozen=True, eq=False)
class Attack:
    """A linear model, its worst-case risk, and the law behind that risk as k parcels of mass.

    The parcels are in row order and include unmoved mass. Their masses sum to 1, and their
    mean loss is `risk`, less `escape.risk` if there is an escape.
    """

    coef: Array  # (d,)
    intercept: float
    classes: Array | None  # the labels predicted where w·x + b ≤ 0 and > 0; None in regression
    feature_names: tuple[Any, ...] | None  # if X was a DataFrame
    risk: float
    nominal_risk: float
    multiplier: float | None  # λ*; None at p = ∞, and inf where no finite λ is optimal
    attained: bool  # False if `risk` is only a limit
    escape: Escape | None
    indices: Array  # (k,): the row that each parcel starts from
    masses: Array  # (k,)
    sources: Array  # (k, d)
    targets: Array  # (k, d)
    source_labels: Array  # (k,), in the values of y
    target_labels: Array  # (k,)
    flipped: Array  # (k,): True where the label changed
    notes: tuple[str, ...]  # plain sentences on whatever qualifies the numbers

    def decision_function(self, X: Any) -> Array:
        """w·x + b for each row, of shape (n,). A DataFrame's columns are matched by name."""
        return read_features(in_order_of(self.feature_names, X), self.coef.size) @ self.coef + self.intercept

    def predict(self, X: Any) -> Array:
        """One of the two labels for each row, or the fitted value in regression."""
        return as_labels(self.decision_function(X), self.classes)


@dataclass(frozen=True)
class Resolution:
    """The finest grid on which a search tried every boundary, or proved it no better."""

    directions: int
    offsets: int  # for each direction, across the data


@dataclass(frozen=True, eq=False)
class Fit(Attack):
    """The model with the least worst-case risk. `attained` is False with an `escape` or if `separable`."""

    converged: bool
    gap: float  # how far `risk` may lie above the least possible
    separable: bool  # the risk keeps falling as w grows, so no best model exists
    resolution: Resolution | None  # of the search, for the 0-1 and ramp losses

    @property
    def status(self) -> str:
        """All that a reader should know about this fit, in plain words."""
        return " ".join(self.notes) or "The solver converged, and the worst case is attained."
