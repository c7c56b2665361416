"""Minimax ERM for linear models, whose features may move anywhere in R^d."""

from wdro_viz.core.linear.attacking import attack, attack_curve
from wdro_viz.core.linear.fitting import fit
from wdro_viz.core.linear.posing import NORMS
from wdro_viz.core.linear.selection import CoefficientPath, CrossValidation, coefficient_path, cross_validate
from wdro_viz.core.losses import SUPPORTED

__all__ = [
    "NORMS",
    "SUPPORTED",
    "CoefficientPath",
    "CrossValidation",
    "attack",
    "attack_curve",
    "coefficient_path",
    "cross_validate",
    "fit",
]
