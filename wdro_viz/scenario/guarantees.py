"""Settings of the guarantees page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GuaranteeSettings:
    pass
