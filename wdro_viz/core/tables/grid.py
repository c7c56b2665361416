"""The cells of a text file or a sheet, before anything is known about titles and headers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdro_viz.core.tables.cells import Column, classify
from wdro_viz.core.tables.limits import check_shape
from wdro_viz.core.types import Array

_BATCH_ROWS = 200


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    lengths: Array  # the number of cells written in each row, empty ones included
    lines: Array  # where each row starts, counted from 1 as the user's editor does
    separator: str | None  # None for a sheet
    starts_quoted: bool = False  # whether each line begins with a quote, as R writes row names

    def place(self, row: int) -> str:
        return f"{'row' if self.separator is None else 'line'} {self.lines[row]}"

    def row(self, row: int) -> list[str]:
        return [column.text[row].as_py() for column in self.columns]


def build_grid(rows: Iterable[tuple[int, list[Any]]], separator: str | None) -> Grid:
    """Gather (line, cells) pairs in batches, so that few cells are Python objects at any time."""
    lines: list[int] = []
    lengths: list[int] = []
    texts, stored, width = [], [], 0
    for batch in _batches(iter(rows)):
        lines += [line for line, _ in batch]
        lengths += [len(cells) for _, cells in batch]
        width = max(width, *lengths[-len(batch) :])
        check_shape(len(lines), width)
        cells = list(chain.from_iterable(cells for _, cells in batch))
        if separator is None:
            numbers = pa.array([cell if type(cell) is float else None for cell in cells], pa.float64())
            others = pa.array([None if type(cell) is float else str(cell) for cell in cells], pa.string())
            texts.append(pc.coalesce(numbers.cast(pa.string()), others))
            stored.append(numbers.is_valid().to_numpy(zero_copy_only=False))
        else:
            texts.append(pa.array(cells, pa.string()))
    # Short rows are padded with the empty cell at the end.
    text = pa.concat_arrays([*texts, pa.array([""])])
    del texts
    is_stored = np.concatenate([*stored, [False]]) if stored else np.zeros(len(text), dtype=bool)
    sizes = np.array(lengths, dtype=int)
    starts = np.cumsum(sizes) - sizes
    positions = (np.where(index < sizes, starts + index, len(text) - 1) for index in range(width))
    columns = [classify(text.take(position), is_stored[position]) for position in positions]
    return Grid(columns, sizes, np.array(lines), separator)


def _batches(rows: Iterator[tuple[int, list[Any]]]) -> Iterator[list[tuple[int, list[Any]]]]:
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield batch
