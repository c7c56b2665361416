"""Data to learn from: synthetic presets, public data that plotly ships, and a split for any table."""

import csv
import gzip
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import distribution
from typing import TYPE_CHECKING

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.plane import shapes
from wdro_viz.core.problem import Atoms
from wdro_viz.core.records import Record
from wdro_viz.core.types import Array

if TYPE_CHECKING:
    from wdro_viz.core.tables import Selection

__all__ = ["PRESETS", "SHAPES", "Dataset", "load", "split"]

MIN_ROWS = 4
MAX_ROWS = 1_000_000
TEST_ROWS = 2_000  # of a synthetic preset
TEST_SHARE = 0.3  # of real data


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Record):
    """Training and test rows. In classification y is −1 or +1."""

    X: Array  # (n, d)
    y: Array  # (n,)
    X_test: Array
    y_test: Array
    feature_names: tuple[str, ...]
    label_name: str
    class_names: tuple[str, str] | None  # of −1 and +1; None in regression
    held_out: bool = True  # False if rows were too few to spare any, so that the test rows are the sample

    @cached_property
    def sample(self) -> Atoms:
        return _equally_weighted(self.X, self.y)

    @cached_property
    def test_sample(self) -> Atoms:
        return _equally_weighted(self.X_test, self.y_test)


def _equally_weighted(X: Array, y: Array) -> Atoms:
    return Atoms(X, np.full(y.size, 1 / y.size), y)


@dataclass(frozen=True)
class Preset:
    """`make` turns rows of standard normals into (X, y), or else takes nothing and reads real data."""

    name: str
    story: str
    make: Callable[..., tuple[Array, Array]]
    feature_names: tuple[str, ...] = ("x₁", "x₂")
    label_name: str = "y"
    class_names: tuple[str, str] | None = ("class −1", "class +1")
    credit: str = ""  # real data has one
    normals: int = 2  # a row


def _every(period: int, rows: Array) -> Array:
    """+1 in the first of every `period` rows, and −1 in the others."""
    return np.where(np.arange(len(rows)) % period, -1.0, 1.0)


def _fragile(noise: Array) -> tuple[Array, Array]:
    y = _every(2, noise)
    return y[:, None] * (0.9, 0.15) + noise * (0.6, 0.03), y


def _rare(noise: Array) -> tuple[Array, Array]:
    y = _every(5, noise)
    return y[:, None] * (0.14, 0.1) + noise * 0.05, y


def _mirror(noise: Array) -> tuple[Array, Array]:
    """Rows come in fours, the images of one point in both axes."""
    seeds = (noise[::4] * (0.7, 0.6) + (0.7, 0.0)).repeat(4, axis=0)
    signs = np.tile([[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]], (len(seeds) // 4, 1))
    return seeds * signs, signs[:, 0]


def _overlap(noise: Array) -> tuple[Array, Array]:
    y = _every(2, noise)
    return y[:, None] * (0.6, 0.2) + noise @ np.array([[0.7, 0.45], [0.0, 0.4]]), y


def _trend(noise: Array) -> tuple[Array, Array]:
    return 0.5 * noise[:, :1], 0.6 * noise[:, 0] + 0.3 * noise[:, 1]


def read_shipped(name: str, column: str = "", kept: tuple[str, ...] = ()) -> dict[str, Array]:
    """One of plotly's tables as columns of text, found without importing plotly."""
    path = distribution("plotly").locate_file(f"plotly/package_data/datasets/{name}.csv.gz")
    with gzip.open(str(path), "rt", encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if not column or row[column] in kept]
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def _standardised(*columns: Array) -> Array:
    values = np.column_stack(columns).astype(float)
    return (values - values.mean(axis=0)) / values.std(axis=0)


def _iris(*features: str) -> tuple[Array, Array]:
    table = read_shipped("iris", "species", ("versicolor", "virginica"))
    X = _standardised(*(table[name.replace(" ", "_")] for name in features))
    return X, np.where(table["species"] == "virginica", 1.0, -1.0)


def _tips() -> tuple[Array, Array]:
    table = read_shipped("tips")
    return _standardised(table["total_bill"]), _standardised(table["tip"])[:, 0]


def _gapminder() -> tuple[Array, Array]:
    table = read_shipped("gapminder", "year", ("2007",))
    X = _standardised(*(np.log(table[name].astype(float)) for name in ("gdpPercap", "pop")))
    return X, _standardised(table["lifeExp"])[:, 0]


def _iris_preset(name: str, *features: str) -> Preset:
    return Preset(
        name,
        "Two species of iris, 50 flowers of each.",
        lambda: _iris(*features),
        features,
        "species",
        ("versicolor", "virginica"),
        "Anderson (1935) and Fisher (1936)",
    )


PRESETS = {
    "fragile": Preset(
        "Helps: a fragile feature",
        "x₂ tells the classes apart by a hair. x₁ is noisier, but harder to fake.",
        _fragile,
    ),
    "rare": Preset(
        "Hurts: a small, close class",
        "One point in five is of class +1. Once ϱ makes it too dear to defend, clean data pays.",
        _rare,
    ),
    "mirror": Preset(
        "Changes nothing: a mirror",
        "The points mirror each other in both axes. With a convex loss, ϱ can rescale w but not turn it.",
        _mirror,
    ),
    "overlap": Preset("Two overlapping clouds", "Two tilted normal clouds that overlap.", _overlap),
    "trend": Preset("Regression: a noisy line", "y = 1.2 x plus normal noise.", _trend, ("x",), "y", None),
    "iris": _iris_preset("Iris: petals", "petal length", "petal width"),
    "iris-all": _iris_preset(
        "Iris: all four features", "sepal length", "sepal width", "petal length", "petal width"
    ),
    "tips": Preset(
        "Regression: tips",
        "The tip left on each of 244 restaurant bills.",
        _tips,
        ("total bill",),
        "tip",
        None,
        "Bryant and Smith (1995)",
    ),
    "gapminder": Preset(
        "Regression: life expectancy",
        "142 countries in 2007.",
        _gapminder,
        ("log GDP per person", "log population"),
        "life expectancy",
        None,
        "free data from gapminder.org, CC BY",
    ),
}

SHAPES = {
    "moons": Preset("Two moons", "Two half circles that interlock.", shapes.moons, normals=4),
    "rings": Preset("Rings", "One class surrounds the other.", shapes.rings, normals=4),
    "xor": Preset("XOR", "Opposite corners share a class.", shapes.xor, normals=4),
    "spiral": Preset("Spiral", "Two arms wind round each other.", shapes.spiral, normals=4),
}


def _split(
    X: Array, y: Array, features: tuple[str, ...], label: str, classes: tuple[str, str] | None, seed: int
) -> Dataset:
    shuffled = checks.generator(seed).permutation(y.size)
    groups = [shuffled] if classes is None else [shuffled[y[shuffled] == sign] for sign in (-1, 1)]
    is_test = np.zeros(y.size, dtype=bool)
    for rows in groups:
        is_test[rows[: math.floor(TEST_SHARE * rows.size)]] = True
    if not is_test.any():
        return Dataset(X, y, X, y, features, label, classes, held_out=False)
    return Dataset(X[~is_test], y[~is_test], X[is_test], y[is_test], features, label, classes)


@checks_results
def split(chosen: "Selection", seed: int = 0) -> Dataset:
    """Hold out 30% of a table's rows for testing, class by class and rounded down.

    Args:
        chosen: A result of `select_columns` that has a label.
        seed: Of the split.

    Returns:
        A `Dataset`. If no row can be spared, its test rows are the sample and `held_out` is False.

    Example:
        >>> import wdro_viz as wv
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"size": [1.5, 2.5, 0.5, 4.0], "kind": ["a", "b", "a", "b"]})
        >>> wv.datasets.split(wv.select_columns(frame)).held_out
        False
    """
    if chosen.y is None or chosen.label_name is None:
        raise ValueError("The selection has no label. Give select_columns the column to predict.")
    return _split(chosen.X, chosen.y, chosen.feature_names, chosen.label_name, chosen.class_names, seed)


def load(name: str, n: int = 20, seed: int = 0) -> Dataset:
    """One of the data sets of Linear models or of Networks.

    A synthetic one has 2,000 test rows. Real data is standardised as a whole, and is split as by `split`.

    Args:
        name: A key of `PRESETS`, or of `SHAPES`, which lie in the box [(-4, 4), (-3, 3)].
        n: The training rows of a synthetic set, which a larger n keeps. "mirror" rounds it up to a multiple
            of 4.
        seed: Of the rows, or of the split.

    Returns:
        A `Dataset`.

    Example:
        >>> import wdro_viz as wv
        >>> wv.datasets.load("iris").X.shape
        (70, 2)
    """
    offered = PRESETS | SHAPES
    if not isinstance(name, str) or name not in offered:
        raise ValueError(f"There is no data set {name!r}. Choose one of: {', '.join(offered)}.")
    preset = offered[name]
    names = preset.feature_names, preset.label_name, preset.class_names
    if preset.credit:
        X, y = preset.make()
        return _split(X, y, *names, seed)
    sizes = checks.whole_number("n", n, MIN_ROWS, MAX_ROWS), TEST_ROWS
    streams = checks.generator(seed).spawn(2)
    (X, y), (X_test, y_test) = (
        preset.make(rng.normal((size, preset.normals))) for rng, size in zip(streams, sizes, strict=True)
    )
    return Dataset(X, y, X_test, y_test, *names)
