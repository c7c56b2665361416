"""Settings of the Distance page."""

from dataclasses import dataclass

from wdro_viz.settings.kinds import Numbers, Slider, setting
from wdro_viz.settings.line import LARGEST
from wdro_viz.stops import even_stops

MAX_PILE = 40


@dataclass(frozen=True)
class DistanceSettings:
    pile_a: tuple[float, ...] = setting(
        (-3.0, -3.0, -3.0, -3.0, -2.0, -2.0, -2.0, -1.0), Numbers("Pile A", most=MAX_PILE)
    )
    pile_b: tuple[float, ...] = setting(
        (1.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0, 3.0), Numbers("Pile B", most=MAX_PILE)
    )
    slide: float = setting(
        0.0, Slider("Slide pile B", -LARGEST, LARGEST, help="Added to every point of pile B")
    )
    travel: float = setting(
        0.0,
        Slider(
            "Move the mass", 0, 1, stops=even_stops(0, 1, 20), help="How much of its way the mass has gone"
        ),
    )
