"""Minimax ERM for linear models with a free intercept and features on all of R^d."""

from wdro_viz.core.linear.attacking import attack, attack_curve
from wdro_viz.core.linear.fitting import fit
from wdro_viz.core.linear.results import Attack, Escape, Fit, Resolution
from wdro_viz.core.linear.selection import (
    CoefficientPath,
    CrossValidation,
    coefficient_path,
    cross_validate,
)
from wdro_viz.core.linear.settings import NORMS, SUPPORTED, Support

__all__ = [
    "NORMS",
    "SUPPORTED",
    "Attack",
    "CoefficientPath",
    "CrossValidation",
    "Escape",
    "Fit",
    "Resolution",
    "Support",
    "attack",
    "attack_curve",
    "coefficient_path",
    "cross_validate",
    "fit",
]
