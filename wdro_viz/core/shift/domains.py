"""A labelled source and a target whose labels, if any, are used for scoring only."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.inputs import feature_names, read_sample
from wdro_viz.core.problem import digest_of
from wdro_viz.core.records import Record
from wdro_viz.core.shift.coupling import subsample
from wdro_viz.core.transport import MAX_POINTS, read_target
from wdro_viz.core.types import Array

USUAL_ROWS = 1_000


@dataclass(frozen=True, eq=False, repr=False)
class Domains(Record):
    """The target law Q is uniform on the rows of `target`. The learner sees only `unlabelled`."""

    source: Array  # (n, d)
    source_labels: Array  # (n,), −1 or +1
    target: Array  # (rows, d)
    target_labels: Array | None
    unlabelled: Array  # (m, d): all of `target`, or a sample of it
    feature_names: tuple[str, ...]
    class_names: tuple[str, str] = ("class −1", "class +1")
    notes: tuple[str, ...] = ()  # on rows that were left out, and where the data come from
    is_standardised: bool = False

    @cached_property
    def digest(self) -> bytes:
        return digest_of(self.source, self.source_labels, self.target, self.target_labels, self.unlabelled)


def from_arrays(
    X: Any, y: Any, target_X: Any, target_y: Any = None, max_rows: int = USUAL_ROWS, seed: int = 0
) -> Domains:
    """A labelled source and a target, from arrays.

    Args:
        X, y: The source, with any two labels.
        target_X, target_y: The target. Its labels, if any, only score the result.
        max_rows, seed: Past this many rows a side, every result is that of a subsample, which `notes` says.

    Returns:
        `Domains`.

    Example:
        >>> import wdro_viz as wv
        >>> domains = wv.shift.from_arrays([0, 1], [0, 1], target_X=[2, 3], target_y=[0, 1])
        >>> domains.source_labels.tolist()
        [-1.0, 1.0]
    """
    source, names = read_sample(X, y, classifies=True)
    target = read_target(X, target_X, source.positions.shape[1], "target_X")
    labels = (
        None if target_y is None else read_sample(target, target_y, True, classes=names.classes)[0].labels
    )
    most, generator = checks.whole_number("max_rows", max_rows, 2, MAX_POINTS), checks.generator(seed, 1)
    source_rows, source_notes = subsample("source", len(source.positions), most, generator)
    target_rows, target_notes = subsample("target", len(target), most, generator)
    source, target = source.take(source_rows), target[target_rows]
    assert source.labels is not None and names.classes is not None
    if np.ptp(source.labels) == 0:
        raise ValueError(
            f"One class is so rare that {most:,} random source rows miss it. Thin out the other."
        )
    return Domains(
        source.positions,
        source.labels,
        target,
        None if labels is None else labels[target_rows],
        unlabelled=target,
        feature_names=feature_names(getattr(X, "columns", None), target.shape[1]),
        class_names=(str(names.classes[0]), str(names.classes[1])),
        notes=source_notes + target_notes,
    )


def from_tables(
    source: Any,
    target: Any,
    features: Sequence[str],
    label: str,
    positive: object = None,
    standardise: bool = True,
    max_rows: int = USUAL_ROWS,
    seed: int = 0,
) -> Domains:
    """A labelled source and a target, from two DataFrames with the same feature columns.

    Args:
        source, target: The tables. The target may lack the label, or leave it empty.
        features, label, positive: As for `select_columns`.
        standardise: Use the source's means and scales for both. The target's own would hide the drift.
        max_rows, seed: As for `from_arrays`.

    Returns:
        `Domains`.

    Example:
        >>> import wdro_viz as wv
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"size": [1.5, 2.5, 0.5, 4.0], "kind": ["a", "b", "a", "b"]})
        >>> wv.shift.from_tables(frame, frame[["size"]], ["size"], "kind").target_labels is None
        True
    """
    from wdro_viz.core.tables import label_classes, select_columns

    chosen = select_columns(
        source, features, label, task="classification", standardise=standardise, positive=positive
    )
    assert chosen.class_names is not None
    try:
        points, labels = _target_rows(
            spelled_like(target, [*chosen.feature_names, label]),
            features,
            label,
            chosen.class_names[1],
            label_classes(source, label),
        )
    except ValueError as error:
        raise ValueError(f"In the target table: {error}") from None
    with np.errstate(over="ignore"):
        points = (points - chosen.means) / chosen.scales
    made = from_arrays(chosen.X, chosen.y, points, labels, max_rows, seed)
    left_out = chosen.rows_left_out + len(target) - len(points)
    gaps = (f"Rows left out for gaps: {left_out:,}.",) if left_out else ()
    return replace(
        made,
        feature_names=chosen.feature_names,
        class_names=chosen.class_names,
        notes=made.notes + gaps,
        is_standardised=standardise,
    )


def matching_names(columns: Sequence[Any], names: Sequence[str]) -> dict[Any, str]:
    """The columns that are one of `names` but for capitals, spaces or underscores, and which name each is."""

    def key(name: Any) -> str:
        return re.sub(r"[\s_.]", "", str(name)).casefold()

    others = {key(column): column for column in columns if column not in names}
    return {others[key(name)]: name for name in names if name not in columns and key(name) in others}


def spelled_like(frame: Any, names: Sequence[str]) -> Any:
    return (
        frame.rename(columns=matching_names(list(frame.columns), names))
        if hasattr(frame, "columns")
        else frame
    )


def _target_rows(
    frame: Any, features: Sequence[str], label: str, positive: str, known: list[str]
) -> tuple[Array, Array | None]:
    from wdro_viz.core.tables import label_classes, select_columns
    from wdro_viz.core.tables.columns import classes_of

    classes = label_classes(frame, label) if label in getattr(frame, "columns", ()) else []
    if not classes:
        return select_columns(frame, features).X, None
    if unknown := sorted(set(classes) - set(known)):
        raise ValueError(
            f"The class “{unknown[0][:40]}” is not in the source. Spell the classes alike, or remove the label column."
        )
    if len(classes) > 1 and positive in classes:
        chosen = select_columns(frame, features, label, task="classification", positive=positive)
        return chosen.X, chosen.y
    points = select_columns(frame[classes_of(frame[label])[0] >= 0], features).X
    return points, np.full(len(points), 1.0 if positive in classes else -1.0)
