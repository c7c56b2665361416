"""Round numbers for sliders and axes."""

import math

_FINE = (1, 1.2, 1.4, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
_SERIES = (_FINE, (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,))


def geometric_stops(least: float, most: float, limit: int = 56) -> tuple[float, ...]:
    """0, then at most `limit` round numbers from `least` to `most`, spaced about evenly on a log scale."""
    powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
    for series in _SERIES:
        stops = [
            stop
            for power in powers
            for digits in series
            if least <= (stop := float(f"{digits}e{power}")) <= most
        ]
        if len(stops) <= limit:
            break
    return (0.0, *stops[:: math.ceil(len(stops) / limit) or 1])


def round_step(rough: float) -> float:
    """The least of 1, 2 or 5 times a power of ten that is not below `rough`."""
    power = math.floor(math.log10(rough))
    return next(
        step for digits in (1, 2, 5, 10) if (step := float(f"{digits}e{power}")) >= rough * (1 - 1e-9)
    )


def even_stops(low: float, high: float, limit: int = 120) -> tuple[float, ...]:
    """The multiples of a round step from `low` to `high`: at most `limit` steps."""
    step = round_step((high - low) / limit)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return tuple(float(f"{count * step:.15g}") for count in counts)
