"""Settings of the shift page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ShiftSettings:
    pass
