"""The base of every result: a frozen value that prints short, pickles and plots."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

if TYPE_CHECKING:
    from wdro_viz.figures.chart import Chart

_MOST_LISTED = 6


def _as_call(value: Any, names: Iterable[str]) -> str:
    return f"{type(value).__name__}({', '.join(f'{name}={_brief(getattr(value, name))}' for name in names)})"


def _brief(value: Any) -> str:
    if hasattr(value, "_fields"):
        return _as_call(value, value._fields)
    if (isinstance(value, np.ndarray | tuple) and len(value) > _MOST_LISTED) or getattr(value, "ndim", 0) > 1:
        return f"<{' × '.join(f'{length:,}' for length in getattr(value, 'shape', [len(value)]))} values>"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key!r}: {_brief(each)}' for key, each in value.items())}}}"
    if isinstance(value, np.ndarray):
        return f"[{', '.join(map(_brief, value.tolist()))}]"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """A frozen value. It prints the attributes in `_SHOWN`, or else every field, and pickles its fields alone."""

    _SHOWN: ClassVar[tuple[str, ...]] = ()

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __repr__(self) -> str:
        return _as_call(self, self._SHOWN or self.__getstate__())


class Result(Record):
    def plot(self) -> "Chart":
        """This result as a chart, which shows itself in a notebook. In a script, call its `show()`."""
        from wdro_viz.figures.results import chart_of

        return chart_of(self)
