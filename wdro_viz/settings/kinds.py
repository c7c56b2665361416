"""Kinds of setting. Each checks a value, spells it for a link, and tells the page which control to draw."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from wdro_viz.core.numerals import DECIMAL_COMMA
from wdro_viz.settings.tables import Table


def _always(_scenario: Any) -> bool:
    return True


def as_options(names: Iterable[str]) -> dict[str, str]:
    """Options that are their own labels."""
    return {name: name for name in names}


def spell_number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


@dataclass(frozen=True)
class Kind:
    label: str
    help: str = field(default="", kw_only=True)
    when: Callable[[Any], bool] = field(default=_always, kw_only=True)  # whether a Scenario shows the control
    # Settings without which this one means nothing. When the user changes one, this goes back to its default.
    belongs_to: tuple[str, ...] = field(default=(), kw_only=True)
    # The role of the table's columns that it names, if any: "label", "features" or "sample".
    role: str = field(default="", kw_only=True)

    def read(self, raw: Any) -> Any:
        """The value for a link's text, a lesson's entry or a control's state, or ValueError."""
        raise NotImplementedError

    def spell(self, value: Any) -> str:
        return str(value)


def setting(default: Any, kind: Kind) -> Any:
    """Declare a field of a settings dataclass. Its name is its link parameter, and must never change."""
    return field(default=default, metadata={"kind": kind})


@dataclass(frozen=True)
class Number(Kind):
    """A number box. With `optional`, None is spelled "auto"."""

    least: float
    most: float
    whole: bool = False
    optional: bool = False

    def read(self, raw: Any) -> Any:
        if self.optional and raw in (None, "auto"):
            return None
        try:
            value = math.nan if isinstance(raw, bool) else float(raw) + 0.0
        except (TypeError, ValueError, OverflowError):
            value = math.nan
        if not self.least <= value <= self.most or (self.whole and not value.is_integer()):
            what = "a whole number" if self.whole else "a number"
            raise ValueError(f"must be {what} from {self.least:g} to {self.most:g}")
        return int(value) if self.whole else value

    def spell(self, value: Any) -> str:
        return "auto" if value is None else spell_number(value)


@dataclass(frozen=True)
class Slider(Number):
    """A slider over `stops`, which a section may replace. A link may give any value within the limits."""

    stops: Sequence[float] = ()
    or_infinite: bool = False

    def read(self, raw: Any) -> Any:
        return math.inf if self.or_infinite and raw in (math.inf, "inf", "∞") else super().read(raw)


@dataclass(frozen=True)
class Flag(Kind):
    def read(self, raw: Any) -> bool:
        if str(raw).lower() not in ("true", "false", "1", "0"):
            raise ValueError("must be true or false")
        return str(raw).lower() in ("true", "1")

    def spell(self, value: Any) -> str:
        return "true" if value else "false"


@dataclass(frozen=True)
class Text(Kind):
    longest: int = 300

    def read(self, raw: Any) -> str:
        if not isinstance(raw, str) or len(raw) > self.longest:
            raise ValueError(f"must be text of at most {self.longest:,} characters")
        return raw


@dataclass(frozen=True)
class Choice(Kind):
    """One of `options`, which maps stable identifiers to labels."""

    options: Mapping[str, str]

    def read(self, raw: Any) -> str:
        raw = spell_number(raw) if type(raw) is float else str(raw) if type(raw) is int else raw
        if not isinstance(raw, str) or raw not in self.options:
            raise ValueError(f"must be one of {', '.join(self.options)}")
        return raw


@dataclass(frozen=True)
class Pick(Text):
    """One of options that depend on the scenario, such as a table's columns. `chosen` is the one in effect."""

    options: Callable[[Any], Mapping[str, str]] = field(kw_only=True)
    chosen: Callable[[Any], str] = field(kw_only=True)


@dataclass(frozen=True)
class Names(Kind):
    """Several of `options`. A link separates them with commas, and writes a comma in a name as %2C."""

    options: Callable[[Any], Mapping[str, str]] | None = None
    chosen: Callable[[Any], Sequence[str]] | None = None  # the ones in effect
    most: int = 1000

    def read(self, raw: Any) -> tuple[str, ...]:
        if isinstance(raw, str):
            raw = [name.replace("%2C", ",").replace("%25", "%") for name in raw.split(",", self.most) if name]
        if not isinstance(raw, list | tuple) or len(raw) > self.most:
            raise ValueError(f"must be a list of at most {self.most:,} names")
        return tuple(Text(self.label).read(name) for name in raw)

    def spell(self, value: Any) -> str:
        return ",".join(name.replace("%", "%25").replace(",", "%2C") for name in value)


@dataclass(frozen=True)
class Numbers(Kind):
    """A list of numbers, typed or pasted, shown in rows of `columns`."""

    most: int = 1000
    columns: int = 1

    def read(self, raw: Any) -> tuple[float, ...]:
        if isinstance(raw, str):
            raw = self._split(raw) if len(raw) <= 40 * self.most else range(self.most + 1)
        if not isinstance(raw, list | tuple) or len(raw) > self.most:
            raise ValueError(f"must be a list of at most {self.most:,} numbers; only a table can hold more")
        if len(raw) % self.columns:
            raise ValueError(f"must have {self.columns} numbers in each row")
        return tuple(map(self._entry, raw))

    def spell(self, value: Any) -> str:
        return " ".join(map(spell_number, value))

    @staticmethod
    def _split(text: str) -> list[str]:
        words = re.split(r"[\s;]+", text.replace("−", "-").strip("[]() \r\n\t"))
        joined = next((word for word in words if re.fullmatch(DECIMAL_COMMA + ",?", word)), None)
        if joined:
            raise ValueError(
                f"has “{joined[:20]}”, which may be one number or two. Write decimals with a point, "
                "and put a space after each comma"
            )
        return [entry for word in words for entry in word.split(",") if entry]

    @staticmethod
    def _entry(entry: Any) -> float:
        try:
            return float(Number("", -1e12, 1e12).read(entry))
        except ValueError:
            raise ValueError(f"has “{str(entry)[:20]}”, which is not a number within ±10¹²") from None


@dataclass(frozen=True)
class Upload(Kind):
    implies: Mapping[str, Any] = field(default_factory=dict)  # settings that loading a table brings with it

    def read(self, raw: Any) -> Table | None:
        if raw is None or isinstance(raw, Table):
            return raw
        frame, roles = raw if isinstance(raw, tuple) and len(raw) == 2 else (raw, None)
        if not hasattr(frame, "columns"):
            raise ValueError("can only be loaded in the app, or given to wv.view as a DataFrame")
        return Table.of(frame, roles)


def is_typed(kind: Kind) -> bool:
    """Whether the control is a box, whose text may be anything."""
    return isinstance(kind, Text | Number | Numbers) and not isinstance(kind, Slider | Pick)
