"""The loss catalogue. Menus, the Python interface and the shared tests all read `CATALOGUE`."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wdro_viz.core.types import Array, Function

PINBALL_LEVEL = 0.8


@dataclass(frozen=True)
class Loss:
    """A loss ℓ of one number, and the learning problem that goes with it.

    A margin loss learns a threshold from labelled points, f_θ(x, y) = ℓ(y(x − θ)).
    A residual loss learns a location, f_θ(z) = ℓ(z − θ).
    """

    key: str
    name: str
    kind: Literal["margin", "residual"]
    function: Function
    formula: str  # plain text in the margin m or the residual r
    story: str
    breakpoints: tuple[float, ...] = ()  # jumps and kinks
    turning_points: tuple[float, ...] = ()  # one in each peak or well; between all these the loss is monotone


def _huber(residual: Array) -> Array:
    size = np.abs(residual)
    return np.where(size <= 1, size**2 / 2, size - 0.5)


CATALOGUE: dict[str, Loss] = {
    loss.key: loss
    for loss in (
        Loss(
            key="zero-one",
            name="0-1",
            kind="margin",
            function=lambda margin: (margin <= 0).astype(float),
            formula="1 if m ≤ 0, else 0",
            story="A point on the wrong side of the threshold, or on it, is one mistake.",
            breakpoints=(0.0,),
        ),
        Loss(
            key="ramp",
            name="Ramp",
            kind="margin",
            function=lambda margin: np.clip(1 - margin, 0.0, 1.0),
            formula="min(1, max(0, 1 − m))",
            story="A mistake costs 1, and a narrow escape costs part of that.",
            breakpoints=(0.0, 1.0),
        ),
        Loss(
            key="hinge",
            name="Hinge",
            kind="margin",
            function=lambda margin: np.maximum(1 - margin, 0.0),
            formula="max(0, 1 − m)",
            story="The support vector machine pays for every step short of a margin of 1.",
            breakpoints=(1.0,),
        ),
        Loss(
            key="logistic",
            name="Logistic",
            kind="margin",
            function=lambda margin: np.logaddexp(0.0, -margin),
            formula="log(1 + exp(−m))",
            story="Logistic regression pays for its surprise at the true label.",
        ),
        Loss(
            key="absolute",
            name="Absolute",
            kind="residual",
            function=np.abs,
            formula="|r|",
            story="Place a depot so that the mean trip is short: plain ERM picks a median.",
            breakpoints=(0.0,),
        ),
        Loss(
            key="squared",
            name="Squared",
            kind="residual",
            function=np.square,
            formula="r²",
            story="Large misses hurt most: plain ERM picks the mean.",
            turning_points=(0.0,),
        ),
        Loss(
            key="huber",
            name="Huber",
            kind="residual",
            function=_huber,
            formula="r²/2 if |r| ≤ 1, else |r| − ½",
            story="Squared for small misses and linear for outliers.",
            breakpoints=(-1.0, 1.0),
            turning_points=(0.0,),
        ),
        Loss(
            key="pinball",
            name="Pinball (newsvendor)",
            kind="residual",
            function=lambda residual: np.maximum(PINBALL_LEVEL * residual, (PINBALL_LEVEL - 1) * residual),
            formula=f"max({PINBALL_LEVEL:g} r, −{1 - PINBALL_LEVEL:g} r)",
            story="Stock θ papers for a demand z: a lost sale costs more than an unsold copy.",
            breakpoints=(0.0,),
        ),
        Loss(
            key="band",
            name="0-1 tolerance band",
            kind="residual",
            function=lambda residual: (np.abs(residual) >= 1).astype(float),
            formula="1 if |r| ≥ 1, else 0",
            story="A part is scrapped when it misses its nominal size θ by 1 or more.",
            breakpoints=(-1.0, 1.0),
            turning_points=(0.0,),
        ),
        Loss(
            key="welsch",
            name="Welsch (smooth, non-convex)",
            kind="residual",
            function=lambda residual: -np.expm1(-np.square(residual)),
            formula="1 − exp(−r²)",
            story="A smooth well that stops caring about far outliers.",
            turning_points=(0.0,),
        ),
    )
}


def find_loss(name: str) -> Loss | None:
    """The catalogue entry with this key or display name, in any case and with `_` for `-`."""
    wanted = name.strip().lower().replace("_", "-")
    return next((loss for loss in CATALOGUE.values() if wanted in (loss.key, loss.name.lower())), None)
