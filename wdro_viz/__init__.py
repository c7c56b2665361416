"""Wasserstein distributionally robust learning, exact and live.

Importing the package loads NumPy only. Names that need SciPy, pandas or POT load them on first use.
"""

from importlib import import_module
from typing import Any

from wdro_viz.core.line.convergence import Convergence, convergence
from wdro_viz.core.line.duality import dual_curve, risk_curve
from wdro_viz.core.line.hypothesis import Hypothesis, hypothesis
from wdro_viz.core.line.minimax import minimax_theta, thetas_around
from wdro_viz.core.line.populations import population, sample
from wdro_viz.core.line.rates import fitted_slope, near_tie
from wdro_viz.core.line.worst_case import worst_case
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.plane.attacking import attack_model
from wdro_viz.core.plane.training import train
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import Fit, WorstCase
from wdro_viz.core.transport import Coupling, wasserstein

_ON_FIRST_USE = {
    "view": "panels",
    "read_table": "core.tables",
    "select_columns": "core.tables",
    "portfolio": "core.decisions.portfolio",
    "out_of_sample": "core.decisions.experiment",
    "fit": "core.linear",
    "attack": "core.linear",
    "attack_curve": "core.linear",
    "coefficient_path": "core.linear",
    "cross_validate": "core.linear",
}
_MODULES = {
    "guarantees": "core.guarantees",
    "shift": "core.shift",
    "datasets": "core.datasets",
    "figures": "figures",
}

__all__ = [
    "CATALOGUE",
    "Convergence",
    "Coupling",
    "Fit",
    "Hypothesis",
    "Problem",
    "WorstCase",
    "attack_model",
    "convergence",
    "dual_curve",
    "fitted_slope",
    "hypothesis",
    "minimax_theta",
    "near_tie",
    "population",
    "risk_curve",
    "sample",
    "thetas_around",
    "train",
    "wasserstein",
    "worst_case",
]
__all__ += [*_ON_FIRST_USE, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{_MODULES[name]}")
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ON_FIRST_USE[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
