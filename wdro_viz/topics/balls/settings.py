"""Settings of the Other balls page. The Wasserstein ball keeps the shared `radius`."""

from dataclasses import dataclass

from wdro_viz.settings.kinds import Slider, setting
from wdro_viz.settings.line import LARGEST
from wdro_viz.stops import geometric_stops


@dataclass(frozen=True)
class BallSettings:
    kl_radius: float = setting(
        0.1,
        Slider(
            "KL radius γ",
            0,
            LARGEST,
            stops=geometric_stops(0.001, 10),
            help="The most that Σ q log(q/w) may be, for sample weights w and new weights q",
        ),
    )
    chi2_radius: float = setting(
        0.2,
        Slider(
            "χ² radius τ",
            0,
            LARGEST,
            stops=geometric_stops(0.002, 200),
            help="The most that Σ (q − w)²/w may be. For small changes it is about twice the KL divergence.",
        ),
    )
