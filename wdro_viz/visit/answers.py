"""Read and mark a learner's typed answer."""

import math
import re

from wdro_viz.core.numerals import FINITE

LONGEST_ANSWER = 40
_TOLERANCE = 0.02
_ANSWER = re.compile(rf"({FINITE})(?:/({FINITE}))?(%)?")


def read_number(typed: str) -> float | None:
    """A decimal, a fraction or a percentage."""
    plain = "".join(typed.split()).replace(",", ".").replace("−", "-")
    if plain.lower() in ("inf", "infinity", "∞"):
        return math.inf
    match = _ANSWER.fullmatch(plain)
    if match is None or float(match[2] or 1) == 0:
        return None
    return float(match[1]) / float(match[2] or 1) / (100 if match[3] else 1)


def is_right(typed: str, answer: float) -> bool:
    value = read_number(typed)
    if value is None or math.isinf(answer):
        return value == answer
    return abs(value - answer) <= _TOLERANCE * abs(answer) + 1e-9
