"""Drifts to try: three simulated ones, and a real one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wdro_viz.core import checks, datasets
from wdro_viz.core.draws import Draws
from wdro_viz.core.inputs import bounded_array
from wdro_viz.core.shift.domains import Domains, from_arrays
from wdro_viz.core.types import Array

TARGET_POINTS = 500
USUAL_SIZE = 150
YEARS = tuple(range(1952, 2008, 5))


@dataclass(frozen=True)
class Drift:
    """Mirror feature 1, scale and rotate about the origin, then shift. Each point keeps its label."""

    right: float = 0.0
    up: float = 0.0
    scale: float = 1.0
    angle: float = 0.0  # degrees, anticlockwise
    mirrored: bool = False

    def __call__(self, points: Array) -> Array:
        right, up, scale, angle = bounded_array("The drift", [self.right, self.up, self.scale, self.angle])
        plane = (-1 if self.mirrored else 1) * points[:, 0] + 1j * points[:, 1]
        moved = plane * scale * np.exp(1j * np.radians(angle)) + right + 1j * up
        return np.column_stack([moved.real, moved.imag])


@dataclass(frozen=True)
class DriftExample:
    """Two normal classes of equal size, centred on ±`centre`, and a drift."""

    centre: tuple[float, float]
    spread: tuple[float, float]
    drift: Drift

    def draw(self, size: int, generator: Draws) -> tuple[Array, Array]:
        labels = np.resize([1.0, -1.0], size)
        return np.outer(labels, self.centre) + generator.normal((size, 2)) * self.spread, labels


PRESETS = {
    "helps": DriftExample((2.0, 0.3), (1.3, 0.25), Drift(up=0.8)),
    "certifies": DriftExample((2.0, 0.0), (1.1, 0.7), Drift(up=0.7)),
    "reflection": DriftExample((2.0, 0.0), (1.1, 0.7), Drift(mirrored=True)),
}


def simulate(preset: str, n: int = USUAL_SIZE, seed: int = 0, **drift: Any) -> Domains:
    """A simulated drift of two normal classes in the plane.

    Args:
        preset: "helps", "certifies" or "reflection".
        n, seed: The source has n labelled points. The target is a law on 500, of which n are seen unlabelled.
        drift: Any of `right`, `up`, `scale`, `angle` (in degrees) and `mirrored`, in place of the preset's.

    Returns:
        `Domains`. A larger n keeps the earlier points.

    Example:
        >>> import wdro_viz as wv
        >>> wv.shift.simulate("helps", n=50, up=0.4).unlabelled.shape
        (50, 2)
    """
    if not isinstance(preset, str) or preset not in PRESETS:
        raise ValueError(f"Unknown preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    chosen, n = PRESETS[preset], checks.whole_number("n", n, 2, TARGET_POINTS)
    if unknown := set(drift) - set(vars(chosen.drift)):
        raise ValueError(f"A drift has no {min(unknown)!r}. Choose from {', '.join(vars(chosen.drift))}.")
    source, source_labels = chosen.draw(n, checks.generator(seed, 3))
    target, target_labels = chosen.draw(TARGET_POINTS, checks.generator(seed, 4))
    target = replace(chosen.drift, **drift)(target)
    return Domains(source, source_labels, target, target_labels, target[:n], ("feature 1", "feature 2"))


def _countries(year: int) -> tuple[Array, Array]:
    table = datasets.read_shipped("gapminder", "year", (str(year),))
    features = np.column_stack([np.log(table["gdpPercap"].astype(float)), table["lifeExp"].astype(float)])
    return features, table["continent"] == "Africa"


def gapminder(year: int = YEARS[-1]) -> Domains:
    """A real drift: is a country in Africa, from its income and life expectancy? The source is 1952.

    Args:
        year: The target's, from 1952 to 2007 in steps of 5.

    Returns:
        `Domains`, both standardised with the means and scales of 1952.

    Example:
        >>> import wdro_viz as wv
        >>> wv.shift.gapminder(1977).target.shape
        (142, 2)
    """
    if (chosen := checks.number("year", year)) not in YEARS:
        raise ValueError(f"year must be one of {', '.join(map(str, YEARS))}, not {year!r}.")
    (early, early_labels), (late, late_labels) = _countries(YEARS[0]), _countries(int(chosen))
    means, scales = early.mean(axis=0), early.std(axis=0)
    return replace(
        from_arrays((early - means) / scales, early_labels, (late - means) / scales, late_labels),
        feature_names=("log GDP per person", "life expectancy"),
        is_standardised=True,
        class_names=("elsewhere", "Africa"),
        notes=(f"Countries: {datasets.PRESETS['gapminder'].credit}.",),
    )
