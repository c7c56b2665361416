"""Numbers and words as they appear on screen."""

import math
import re
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

from markupsafe import EscapeFormatter, Markup, escape

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_CONCEPT_TAG = re.compile(r"<(/?)c(?:-([a-z]+))?>")


def number(value: float, digits: int = 3) -> str:
    """`digits` significant digits, but every digit before the point up to a billion."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if isinstance(value, Integral) or (
        min(1e3, 10**digits) <= abs(rounded := float(f"{value:.{digits}g}")) < 1e9 and rounded.is_integer()
    ):
        return f"{value:,.0f}".replace("-", "−")
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    mantissa = mantissa.replace("-", "−")
    return f"{mantissa}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}" if exponent else mantissa


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers, with as many digits as it takes to show that they differ."""
    digits = next((digits for digits in range(3, 10) if number(first, digits) != number(second, digits)), 3)
    return number(first, digits), number(second, digits)


def place(value: float, digits: int = 3) -> str:
    """As `number`, but owning up to a hair's breadth, which matters beside a jump."""
    off = value - float(f"{value:.{digits}g}")
    is_a_hair = bool(1e-14 * abs(value) < abs(off) < 1e-7 * abs(value))
    return f"just {'above' if off > 0 else 'below'} " * is_a_hair + number(value, digits)


def percent(share: float) -> str:
    """A share that rounds to 0% or 100% only if it is that."""
    if 1e-12 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1 - 1e-9:
        return "over 99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def rise_in_words(radius: float, nominal_risk: float, risk: float) -> str:
    return f"At ϱ = {number(radius)} the risk goes from {number(nominal_risk)} to {number(risk)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(names: Sequence[str]) -> str:
    """The first few of a table's names, each cut to fit."""
    rest = f" and {len(names) - 4:,} more" if len(names) > 4 else ""
    return ", ".join(f"“{name[:30]}”" for name in names[:4]) + rest


class _Formatter(EscapeFormatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Real):
            value = percent(float(value)) if format_spec == "%" else number(value, int(format_spec or 3))  # type: ignore[arg-type]
        return str(escape(value))


_FORMATTER = _Formatter(escape=escape)


def rich(template: str, **values: Any) -> Markup:
    """HTML from a template that we wrote and values that anyone may have written.

    Text values are escaped. Numbers get three digits, `{x:5}` five, and `{x:%}` is a percentage.
    `<c-adversary>…</c>` takes the colour of that concept in `figures.theme`.
    """
    tagged = _CONCEPT_TAG.sub(lambda tag: "</span>" if tag[1] else f'<span class="wv-c-{tag[2]}">', template)
    return Markup(_FORMATTER.vformat(tagged, (), values))


def chart_text(text: str) -> str:
    """Users' text for a plotly label, which would otherwise read tags, %{templates} and $LaTeX$ in it."""
    return str(escape(text)).replace("%", "&#37;").replace("$", "&#36;")


def one_against_the_rest(positive: str, classes: Iterable[str]) -> Markup:
    """Names the classes if there are more than two, so that a stray spelling shows."""
    rest = [name for name in classes if name != positive]
    template = " <b>{one} is set against {rest}.</b>" * (len(rest) > 1)
    return rich(template, one=listing([positive]), rest=listing(rest))
