"""Which columns are features and which is the label, when no one has said. Every page uses this one choice."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from wdro_viz.core.arguments import checks_results
from wdro_viz.core.tables.columns import as_floats, classes_of, column_named, is_numeric
from wdro_viz.core.types import Array

Role = Literal["feature", "label", "unused"]

_MOST_CLASSES = 30
_FEWEST_COUNTED = 5  # rows before 1, 2, 3, … is taken for a row number
_LEAST_KEPT = 2 / 3  # of the labelled rows
_UNNAMED = re.compile(r"column \d+|Unnamed: \d+|")
_ID = re.compile(r"(?i:(.*[\W_])?id(_.*)?|index|idx|row ?names?)|.*[a-z](Id|ID)")
_CODE = re.compile(r"(?![<>~≤≥≈]|[a-z]+\.? ).*\d.*")  # K-714, but not a remark such as <5 or about 5
_NUMBERING = re.compile(r"(.*[\W_])?(no|nr|num|number|code|key|row|obs|case|subject|#)\.?", re.I)
_DATED = re.compile(r"(.*[\W_])?(date|datum|timestamp)([\W_].*)?", re.I)
_YEARLY = re.compile(r"year|yr|jahr|année|año", re.I)
_REMARK = re.compile(r"(comment|note|remark)s?", re.I)
_WRITTEN_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}([-/.]\d{1,4})?([ T].*)?")

CONSTANT, DATE, GAPS, YOUR_CHOICE = "constant", "a date", "too many gaps", "your choice"
_COUNTER, _TEXT = "a row number", "text"


@dataclass(frozen=True)
class Roles:
    """`inputs` may serve as features, and include the label if it is a number."""

    inputs: tuple[str, ...]
    label: str | None
    unused: Mapping[str, str]  # why each column that is not among the inputs is not
    numeric: tuple[str, ...]  # every column of numbers, fit for use or not
    class_counts: Mapping[str, int]  # of the columns that could be read as classes

    def features(self, label: str | None) -> tuple[str, ...]:
        """The features for predicting this column."""
        return tuple(name for name in self.inputs if name != label)

    def is_quantity(self, name: str) -> bool:
        return name in self.numeric and self.class_counts.get(name, np.inf) > 2

    def holds_classes(self, name: str) -> bool:
        return self.class_counts.get(name, 0) > 1 and not self.is_quantity(name)

    def role(self, name: str) -> Role:
        return "label" if name == self.label else "feature" if name in self.inputs else "unused"


def _is_date(name: str, values: Array) -> bool:
    """Whole numbers such as 2007 under a name that says so, or 192607 and 19260701 under any."""
    digits = len(str(int(values[0])))
    years, months = values // 10 ** (digits - 4), values // 10 ** (digits - 6) % 100
    if digits not in (4, 6, 8) or not ((years >= 1800) & (years <= 2100)).all():
        return False
    if digits == 4:
        return bool(_YEARLY.search(name) or _UNNAMED.fullmatch(name))
    return bool(((months >= 1) & (months <= 12)).all())


def _flaw_of_numbers(name: str, column: pd.Series, values: Array, is_first: bool) -> str | None:
    words, values = column[np.isnan(values)].dropna().head(1000), values[np.isfinite(values)]
    if _DATED.fullmatch(name):
        return DATE
    if (values != values.round()).any():
        return None
    if any(_CODE.fullmatch(str(word)) for word in words):
        return "codes"
    if _ID.fullmatch(name):
        return "an identifier"
    if _is_date(name, values):
        return DATE
    distinct, is_index = np.unique(values).size, is_first and _UNNAMED.fullmatch(name)
    if distinct == values.size == np.ptp(values) + 1 and (is_index or distinct >= _FEWEST_COUNTED):
        return _COUNTER
    if distinct >= max(0.9 * values.size, _FEWEST_COUNTED):
        if _NUMBERING.fullmatch(name):
            return "an identifier"
        if is_index and ((np.diff(values) > 0).all() or np.median(values) >= 1e5):
            return "an identifier"
    return None


def _flaw_of_words(name: str, classes: list[str], present: int) -> str:
    if classes and all(map(_WRITTEN_DATE.fullmatch, classes)):
        return DATE
    is_varied = len(classes) > min(max(present / 2, 3), _MOST_CLASSES)
    return "names or remarks" if is_varied or _REMARK.fullmatch(name) else _TEXT


def _thin_out(inputs: list[str], present: Mapping[str, Array], labelled: Array) -> list[str]:
    """The inputs to drop, gappiest first, so that most labelled rows stay."""
    kept, rows = list[str](), labelled
    for name in sorted(inputs, key=lambda name: -present[name].sum()):
        if not kept or (rows & present[name]).sum() >= _LEAST_KEPT * labelled.sum():
            kept, rows = [*kept, name], rows & present[name]
    return [name for name in inputs if name not in kept]


@checks_results
def column_roles(frame: pd.DataFrame, corrections: Mapping[str, str] | None = None) -> Roles:
    """The pages' choice of columns: the label is the last that is fit for it, and the features hold numbers.

    Row numbers, identifiers, dates, codes, text and columns full of gaps are left unused.

    Args:
        frame: A DataFrame.
        corrections: Gives some columns the role "feature", "label" or "unused" instead.

    Returns:
        `Roles`, which also says why each unused column is.

    Example:
        >>> from wdro_viz.core.tables import column_roles
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"size": [1.5, 2.5, 0.5, 4.0], "kind": ["a", "b", "a", "b"]})
        >>> column_roles(frame).label
        'kind'
    """
    flaws: dict[str, str | None] = {}
    present, numeric, counts = {}, [], {}
    for index, (name, column) in enumerate(frame.items()):
        values = as_floats(column)
        if is_numeric(column, values):
            numeric.append(name)
            present[name], count = np.isfinite(values), np.unique(values[np.isfinite(values)]).size
            flaws[name] = _flaw_of_numbers(str(name), column, values, index == 0)
        else:
            codes, classes = classes_of(column)
            present[name], count = codes >= 0, len(classes)
            flaws[name] = _flaw_of_words(str(name), classes, int(present[name].sum()))
        if count <= _MOST_CLASSES:
            counts[name] = count
        if count < min(2, len(frame)):
            flaws[name] = CONSTANT if count else "empty"

    told = {} if corrections is None else corrections
    if not isinstance(told, Mapping) or any(role not in get_args(Role) for role in told.values()):
        raise ValueError('corrections must be a dict from columns to "feature", "label" or "unused".')
    for name in told.keys() - flaws:
        column_named(frame, name)  # raises
    flaws |= {name: YOUR_CHOICE for name, role in told.items() if role == "unused"}
    flaws |= {name: None for name, role in told.items() if role != "unused" and name in numeric}
    inputs = [name for name, flaw in flaws.items() if flaw is None]
    labels = [name for name, role in told.items() if role == "label"] or [
        name
        for name, flaw in flaws.items()
        if flaw in (None, _TEXT) and name not in told and 2 * present[name].sum() >= len(frame)
    ]
    label = labels[-1] if labels else None
    if set(inputs) <= {label} and (label is None or label in numeric):
        # With nothing else to learn from, a named 1, 2, 3, … is a dose or a day. It comes last for a sample.
        inputs += [
            name
            for name, flaw in flaws.items()
            if flaw == _COUNTER and (not inputs or not _UNNAMED.fullmatch(str(name)))
        ]
    labelled = np.ones(len(frame), dtype=bool) if label is None else present[label]
    for name in _thin_out([name for name in inputs if name != label and name not in told], present, labelled):
        inputs.remove(name)
        flaws[name] = GAPS
    unused = {name: flaw for name, flaw in flaws.items() if flaw and name not in inputs}
    return Roles(tuple(inputs), label, unused, tuple(numeric), counts)
