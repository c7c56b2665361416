"""Settings of the learning page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LearningSettings:
    pass
