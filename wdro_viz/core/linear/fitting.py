"""Minimax ERM: the linear model with the least worst-case risk."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.linear.attacking import attack_sample, risk_of
from wdro_viz.core.linear.convex_fits import fit_convex
from wdro_viz.core.linear.model import Model
from wdro_viz.core.linear.results import Fit
from wdro_viz.core.linear.sample import Sample, read_sample
from wdro_viz.core.linear.search import search
from wdro_viz.core.linear.settings import SUPPORTED, Settings, check_magnitude, read_settings
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.types import Progress, ignore_progress

_FAINT_RADII = (0.3, 3e-3, 3e-5)  # times the features' spread, over the number of rows
_SAME_RISK = 1e-7  # of a constant model's; no solver here is more exact
_MANY_ROWS = 2_000  # past this, boundaries that make the fewest mistakes, if any, all but coincide
_SURE_MARGIN = 25.0  # its logistic loss is 10⁻¹¹


def read_width(ramp_width: Any) -> float | None:
    if ramp_width is None:
        return None
    width = checks.number("ramp_width", ramp_width)
    if width <= 0:
        raise ValueError(
            f"ramp_width is {width:g}, but must be a positive distance. Leave it out for a default."
        )
    return check_magnitude("ramp_width", width)


def solve(sample: Sample, settings: Settings, ramp_width: float | None, progress: Progress) -> Model:
    done = 0.0

    def advance(fraction: float) -> None:
        """A second method may take over from the first, and progress must not run backwards."""
        nonlocal done
        done = max(done, fraction)
        progress(done)

    advance(0.0)
    model = _minimiser(sample, settings, ramp_width, advance)
    return model if settings.radius else _limit_at_zero(sample, settings, model, ramp_width, advance)


def _minimiser(sample: Sample, settings: Settings, ramp_width: float | None, progress: Progress) -> Model:
    if SUPPORTED[settings.loss.key].convex:
        return fit_convex(sample, settings, progress)
    return search(sample, settings, ramp_width, progress)


def _limit_at_zero(
    sample: Sample, settings: Settings, plain: Model, ramp_width: float | None, progress: Progress
) -> Model:
    """Of the models with the least plain risk, the one that minimax ERM tends to as the radius falls to 0.

    Any other would be an arbitrary baseline. On separable data this is the boundary of widest margin.
    """
    least = risk_of(sample, plain.coef, plain.intercept, settings)
    separates = settings.classifies and sample.scores(plain.coef, plain.intercept).min() > 0
    if separates and (plain.separable or least <= _SAME_RISK):
        widest = _faint_minimiser(sample, replace(settings, loss=CATALOGUE["hinge"]), 0.0, None, progress)
        if widest and (margin := sample.scores(widest.coef, widest.intercept).min()) > 0:
            stretch = (_SURE_MARGIN if plain.separable else 1 + 1e-9) / margin
            if plain.resolution:  # a search holds the length of w
                stretch = float(settings.steepness(plain.coef) / settings.steepness(widest.coef))
            return replace(plain, coef=widest.coef * stretch, intercept=widest.intercept * stretch)
    is_crowded = plain.resolution and least > 0 and sample.response.size > _MANY_ROWS
    if plain.unique or plain.separable or is_crowded or not plain.coef.any():
        return plain
    if not (near := _faint_minimiser(sample, settings, least, ramp_width, progress)):
        return plain
    cost = risk_of(sample, near.coef, near.intercept, settings) - least
    return replace(plain, coef=near.coef, intercept=near.intercept, gap=plain.gap + max(cost, 0.0))


def _faint_minimiser(
    sample: Sample, settings: Settings, least: float, ramp_width: float | None, progress: Progress
) -> Model | None:
    """Minimax ERM at a radius so small that its plain risk is still `least`, if one can be found."""
    unit, middle = (
        sample.spread() / sample.response.size,
        0.0 if settings.classifies else sample.response.mean(),
    )
    constant = risk_of(sample, np.zeros(sample.features.shape[1]), middle, settings)
    order = 2.0 if settings.loss.key == "squared" else 1.0  # at p = 1 its risk is infinite
    # Any such radius gives a convex loss its limit. For the others it must also move no more than one point.
    for share in _FAINT_RADII[0 if SUPPORTED[settings.loss.key].convex else 1 :]:
        faint = replace(settings, radius=share * unit, order=order, label_cost=math.inf)
        near = _minimiser(sample, faint, ramp_width, progress)
        if not near.converged:
            break
        if risk_of(sample, near.coef, near.intercept, settings) - least <= _SAME_RISK * constant:
            return near
    return None


def _notes(model: Model, settings: Settings) -> list[str]:
    notes = []
    if not model.converged:
        notes.append(
            "The solver did not converge. The risk is right for this model, but a better one may exist."
        )
    if model.separable:
        notes.append(
            "The infimum is not attained: a boundary separates the classes, wholly or in part, so the risk "
            "keeps falling as the coefficients grow. Their size is only where the solver stopped."
        )
    if settings.loss.key == "squared" and settings.order == 1 and settings.radius:
        notes.append(
            "At p = 1 every non-constant model has infinite worst-case squared loss, "
            "so the best model is a constant."
        )
    if model.resolution:
        notes.append(
            f"A global search covered {model.resolution.directions:,} directions by "
            f"{model.resolution.offsets:,} offsets. No boundary has a risk more than {model.gap:.2g} lower."
        )
    if settings.loss.key == "ramp" and model.coef.any():
        notes.append(f"The ramp's width is held at a distance of {1 / settings.steepness(model.coef):.3g}.")
    return notes


def fit(
    X: Any,
    y: Any,
    loss: str = "hinge",
    radius: float = 0.1,
    order: float = 1,
    norm: float = 2,
    label_cost: float = math.inf,
    progress: Progress = ignore_progress,
    *,
    ramp_width: float | None = None,
) -> Fit:
    """min over (w, b) of sup E_Q loss, over the laws Q within `radius` of the sample in W_p.

    X is (n, d), or (n,) for one feature, and y is (n,): any two labels for a margin loss, numbers for a
    residual loss. Features may move anywhere in R^d, at the distance `norm` (1, 2 or inf). `label_cost`
    is the distance of one flip, or of one unit of y; inf freezes the labels. A radius of 0 is plain ERM;
    among its minimisers, the one returned is the limit as the radius falls to 0 with frozen labels, at
    p = 1 (or 2, for the squared loss).
    `SUPPORTED` lists the losses with their orders.

    The ramp loss would steepen into the 0-1 loss, so its width 1/‖w‖_* is held at `ramp_width`,
    by default a quarter of the features' standard deviation.
    """
    settings = read_settings(loss, radius, order, norm, label_cost)
    sample = read_sample(X, y, settings.classifies)
    model = solve(sample, settings, read_width(ramp_width), progress)
    worst = attack_sample(sample, model.coef, model.intercept, settings)
    progress(1.0)
    revised: dict[str, Any] = {
        "attained": worst.attained and not model.separable,
        "notes": (*_notes(model, settings), *worst.notes),
    }
    return Fit(
        **vars(worst) | revised,
        converged=bool(model.converged),
        gap=min(float(model.gap), worst.risk),  # no loss is negative
        separable=model.separable,
        resolution=model.resolution,
    )
