"""The paper's bounds with their constants, and the experiments that they are compared with."""

from wdro_viz.core.guarantees.assumptions import Constants, constants
from wdro_viz.core.guarantees.classes import kernel_constants, unit_constants
from wdro_viz.core.guarantees.data_dependent import DataBound, theorem_1
from wdro_viz.core.guarantees.envelopes import Minimiser, envelopes, minimisers
from wdro_viz.core.guarantees.finite_class import LossClass, loss_class
from wdro_viz.core.guarantees.simulation import Rademacher, excess_quantiles, rademacher
from wdro_viz.core.guarantees.theorems import (
    Bound,
    Caps,
    finite_class_bound,
    multiplier_caps,
    theorem_2,
    theorem_3,
)
from wdro_viz.core.guarantees.two import TwoHypotheses, two_hypotheses

__all__ = [
    "Bound",
    "Caps",
    "Constants",
    "DataBound",
    "LossClass",
    "Minimiser",
    "Rademacher",
    "TwoHypotheses",
    "constants",
    "envelopes",
    "excess_quantiles",
    "finite_class_bound",
    "kernel_constants",
    "loss_class",
    "minimisers",
    "multiplier_caps",
    "rademacher",
    "theorem_1",
    "theorem_2",
    "theorem_3",
    "two_hypotheses",
    "unit_constants",
]
