"""Settings of the Dual page."""

import math
from dataclasses import dataclass

from wdro_viz.settings.kinds import Flag, Slider, setting


@dataclass(frozen=True)
class DualSettings:
    multiplier: float | None = setting(
        None,
        Slider(
            "Price λ",
            0,
            1e290,
            optional=True,
            help="What one unit of budget costs",
            when=lambda s: s.order < math.inf,
            belongs_to=("table",),
        ),
    )
    construction: bool = setting(True, Flag("Show how ψ is built"))
    point: int | None = setting(
        None,
        Slider(
            "Point to follow",
            1,
            10**7,
            whole=True,
            optional=True,
            help="Counted from the left",
            when=lambda s: s.construction,
            belongs_to=("table",),
        ),
    )
