"""Settings of the learning page."""

import math
from dataclasses import dataclass, replace
from typing import Any

from wdro_viz.core.datasets import PRESETS
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.scenario.kinds import Choice, Flag, Names, Numbers, Pick, Slider, as_options, setting

MAX_EDITED = 200
MODELS = {"minimax": "Minimax ERM", "plain": "Plain ERM", "own": "Your model"}

_MOST_CLASSES_LISTED = 200


def _losses(*keys: str) -> dict[str, str]:
    return {key: CATALOGUE[key].name for key in keys}


def _without_edits(s: Any) -> Any:
    return replace(s, edited=(), own_model=())


def _uses_table(s: Any) -> bool:
    return bool(s.learns_from_table)


def feature_options(s: Any) -> dict[str, str]:
    from wdro_viz.core.tables import numeric_columns

    return as_options(name for name in numeric_columns(s.table.frame) if name != s.predicted_column)


def _label_options(s: Any) -> dict[str, str]:
    """A menu falls back on its first entry, and the label falls back on the last column."""
    columns = list(s.table.frame.columns)
    return as_options([columns[-1], *columns])


def class_options(s: Any) -> dict[str, str]:
    from wdro_viz.core.tables import label_classes

    classes = label_classes(s.table.frame, s.predicted_column)
    return as_options([*classes[-1:], *classes[:_MOST_CLASSES_LISTED]])


def chosen_features(s: Any) -> tuple[str, ...]:
    if not s.learns_from_table:
        return PRESETS[s.dataset].feature_names
    options = feature_options(s)
    return tuple(dict.fromkeys(name for name in s.features if name in options)) or tuple(options)


def _drift_options(s: Any) -> dict[str, str]:
    names = chosen_features(s)
    return as_options([*names[-1:], *names])


@dataclass(frozen=True)
class LearningSettings:
    dataset: str = setting(
        "fragile",
        Choice(
            "Data",
            {key: preset.name for key, preset in PRESETS.items()},
            when=lambda s: not s.learns_from_table,
            then=_without_edits,
        ),
    )
    classifier: str = setting(
        "hinge",
        Choice("Loss", _losses("hinge", "logistic", "zero-one", "ramp"), when=lambda s: s.classifies),
    )
    regressor: str = setting(
        "absolute", Choice("Loss", _losses("absolute", "squared"), when=lambda s: not s.classifies)
    )
    ground_norm: str = setting(
        "2",
        Choice(
            "Length of a move",
            {"2": "ℓ₂: as the crow flies", "1": "ℓ₁: sum over features", "inf": "ℓ∞: largest change"},
        ),
    )
    label_cost: float = setting(
        math.inf,
        Slider(
            "Label cost κ",
            1e-12,
            1e15,
            or_infinite=True,
            help="The distance that one label flip, or one unit of y, counts as. At ∞ labels are frozen.",
        ),
    )
    against: str = setting("minimax", Choice("Show the attack on", MODELS))
    own_model: tuple[float, ...] = setting(
        (),
        Numbers("Your weights, then the intercept", most=1001, when=lambda s: s.against == "own"),
    )
    edited: tuple[float, ...] = setting(
        (),
        Numbers(
            "Your points: across, up, class",
            most=3 * MAX_EDITED,
            columns=3,
            help="One point a row. The class is 1 or −1, and is ignored in regression.",
            when=lambda s: s.is_planar,
        ),
    )
    new_class: str = setting(
        "nearest",
        Choice(
            "A click adds a point of",
            {"nearest": "the nearest point's class", "1": "the round class", "-1": "the square class"},
            when=lambda s: s.is_planar and s.classifies,
        ),
    )
    test_drift: float = setting(
        0.0,
        Slider("Drift", -1e15, 1e15, help="Added to one feature of every test row. The fits do not know."),
    )
    drift_feature: str = setting("", Pick("Feature that drifts", options=_drift_options))
    cross_validate: bool = setting(False, Flag("Cross-validate ϱ"))

    use_table: bool = setting(True, Flag("Learn from your table", when=lambda s: s.table is not None))
    features: tuple[str, ...] = setting(
        (), Names("Features (all, if none is chosen)", feature_options, when=_uses_table)
    )
    label_column: str = setting("", Pick("Column to predict", options=_label_options, when=_uses_table))
    task: str = setting(
        "auto",
        Choice(
            "Treat that column as",
            {"auto": "Work it out", "classification": "Classes", "regression": "A quantity"},
            when=_uses_table,
        ),
    )
    positive: str = setting(
        "",
        Pick(
            "Class to set against the rest",
            options=class_options,
            when=lambda s: s.learns_from_table and s.classifies,
        ),
    )

    @property
    def learns_from_table(self: Any) -> bool:
        return self.table is not None and self.use_table

    @property
    def predicted_column(self: Any) -> str:
        columns = self.table.frame.columns
        return str(self.label_column if self.label_column in columns else columns[-1])

    @property
    def classifies(self: Any) -> bool:
        if not self.learns_from_table:
            return PRESETS[self.dataset].class_names is not None
        if self.task != "auto":
            return bool(self.task == "classification")
        from wdro_viz.core.tables import numeric_columns

        label = self.table.frame[[self.predicted_column]]
        return not (numeric_columns(label) and label.nunique().item() > 2)

    @property
    def is_planar(self) -> bool:
        """Whether this is built-in data that a chart shows in full, so that its points can be edited."""
        preset = PRESETS[self.dataset]
        return not self.learns_from_table and len(preset.feature_names) == 1 + bool(preset.class_names)
