"""What a solver hands back, before its worst-case law is built."""

from dataclasses import dataclass

from wdro_viz.core.linear.results import Resolution
from wdro_viz.core.types import Array


@dataclass(frozen=True)
class Model:
    coef: Array
    intercept: float
    gap: float = 0.0
    converged: bool = True
    separable: bool = False
    resolution: Resolution | None = None
    unique: bool = True  # False if other weights may have the same risk
