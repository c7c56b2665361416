"""The loss catalogue. Menus, the Python interface and the shared tests all read `CATALOGUE`."""

from wdro_viz.core.losses.base import LinearLoss, Loss
from wdro_viz.core.losses.huber import Huber
from wdro_viz.core.losses.logistic import Logistic
from wdro_viz.core.losses.mistakes import Ramp, ZeroOne
from wdro_viz.core.losses.piecewise import Absolute, Hinge, Pinball
from wdro_viz.core.losses.squared import Squared
from wdro_viz.core.losses.wells import Band, Welsch

CATALOGUE: dict[str, Loss] = {
    loss.key: loss
    for loss in (
        ZeroOne(),
        Ramp(),
        Hinge(),
        Logistic(),
        Absolute(),
        Squared(),
        Huber(),
        Pinball(),
        Band(),
        Welsch(),
    )
}

# The losses that linear models take, in the order of a menu.
SUPPORTED: dict[str, LinearLoss] = {
    loss.key: loss
    for loss in sorted(
        (loss for loss in CATALOGUE.values() if isinstance(loss, LinearLoss)),
        key=lambda loss: (loss.kind, not loss.convex),
    )
}


def find_loss(name: str) -> Loss | None:
    """The catalogue entry with this key or display name, in any case and with `_` for `-`."""
    wanted = name.strip().lower().replace("_", "-")
    return next((loss for loss in CATALOGUE.values() if wanted in (loss.key, loss.name.lower())), None)
