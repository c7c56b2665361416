"""Settings of the balls page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BallSettings:
    pass
