"""Settings of the guarantees page."""

from dataclasses import dataclass

from wdro_viz.settings.kinds import Slider, setting
from wdro_viz.stops import geometric_stops


@dataclass(frozen=True)
class GuaranteeSettings:
    class_size: int = setting(
        41,
        Slider(
            "Hypotheses K",
            2,
            101,
            whole=True,
            stops=(2, 3, 5, 11, 21, 41, 61, 101),
            help="How many values of θ make up the class F. They are evenly spaced across the support.",
        ),
    )
    delta: float = setting(
        0.05,
        Slider(
            "Chance of failure δ",
            0.001,
            0.5,
            stops=(0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5),
            help="Each bound holds on all but this share of samples",
        ),
    )
    two_height: float = setting(
        10.0,
        Slider(
            "Step height α", 1.1, 100, stops=(2, 3, 4, 5, 7, 10, 15, 20), help="The loss of f₁ from z = 1 on"
        ),
    )
    two_radius: float = setting(
        0.01,
        Slider(
            "Radius ϱ",
            0,
            1,
            stops=geometric_stops(0.0005, 0.5),
            help="How far the data may move on average. One point may go further.",
        ),
    )
