"""Settings of the learning page."""

import math
from dataclasses import dataclass
from typing import Any

from wdro_viz.core.datasets import PRESETS
from wdro_viz.core.losses import SUPPORTED
from wdro_viz.settings.columns import LearningColumns, named_or_usual
from wdro_viz.settings.kinds import Choice, Flag, Numbers, Pick, Slider, as_options, setting
from wdro_viz.settings.points import new_class_menu, points_box

MODELS = {"minimax": "Minimax ERM", "plain": "Plain ERM", "own": "Your model"}

_TABLE = ("table",)
_DATA = ("dataset", "table", "use_table", "features", "label_column", "task")


COLUMNS = LearningColumns(
    ("label_column", "positive", "features"),
    _TABLE,
    when=lambda s: s.learns_from_table,
    usual_label=lambda s: s.table.roles.label or s.table.frame.columns[-1],
    usable=lambda s: s.table.roles.numeric,
    usual_features=lambda s, label: s.table.roles.features(label),
)


def _losses(classifies: bool) -> dict[str, str]:
    return {key: loss.name for key, loss in SUPPORTED.items() if loss.classifies == classifies}


def chosen_features(s: Any) -> tuple[str, ...]:
    return COLUMNS.features(s) if s.learns_from_table else PRESETS[s.dataset].feature_names


def drifting_feature(s: Any) -> str:
    names = chosen_features(s)
    return named_or_usual(s.drift_feature, names, *names[-1:])


@dataclass(frozen=True)
class LearningSettings:
    dataset: str = setting(
        "fragile",
        Choice(
            "Data",
            {key: preset.name for key, preset in PRESETS.items()},
            when=lambda s: not s.learns_from_table,
        ),
    )
    classifier: str = setting(
        "hinge",
        Choice("Loss", _losses(classifies=True), when=lambda s: s.classifies),
    )
    regressor: str = setting(
        "absolute", Choice("Loss", _losses(classifies=False), when=lambda s: not s.classifies)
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
            belongs_to=_TABLE,
        ),
    )
    against: str = setting("minimax", Choice("Model on the right", MODELS))
    own_model: tuple[float, ...] = setting(
        (),
        Numbers(
            "Your weights, then the intercept", most=1001, when=lambda s: s.against == "own", belongs_to=_DATA
        ),
    )
    edited: tuple[float, ...] = points_box(
        "One point a row. The class is 1 or −1, and is ignored in regression.",
        lambda s: s.is_planar,
        ("dataset",),
    )
    new_class: str = new_class_menu(lambda s: s.is_planar and s.classifies)
    test_drift: float = setting(
        0.0,
        Slider(
            "Drift",
            -1e15,
            1e15,
            help="Added to one feature of every test row. The fits do not know.",
            belongs_to=_TABLE,
        ),
    )
    drift_feature: str = setting(
        "",
        Pick(
            "Feature that drifts",
            options=lambda s: as_options(chosen_features(s)),
            chosen=drifting_feature,
            belongs_to=_TABLE,
        ),
    )
    cross_validate: bool = setting(False, Flag("Cross-validate ϱ, even if slow"))

    use_table: bool = setting(
        True, Flag("Learn from your table", when=lambda s: s.table is not None, belongs_to=_TABLE)
    )
    features: tuple[str, ...] = COLUMNS.feature_menu()
    label_column: str = COLUMNS.label_menu("Column to predict")
    task: str = setting(
        "auto",
        Choice(
            "Treat that column as",
            {"auto": "Work it out", "classification": "Classes", "regression": "A quantity"},
            when=COLUMNS.when,
            belongs_to=("table", "label_column"),
        ),
    )
    positive: str = COLUMNS.class_menu(
        "Class to set against the rest", lambda s: s.learns_from_table and s.classifies
    )

    @property
    def learns_from_table(self: Any) -> bool:
        return self.table is not None and self.use_table

    @property
    def classifies(self: Any) -> bool:
        if not self.learns_from_table:
            return PRESETS[self.dataset].class_names is not None
        if self.task != "auto":
            return bool(self.task == "classification")
        return not self.table.roles.is_quantity(COLUMNS.label(self))

    @property
    def is_planar(self) -> bool:
        """Whether this is built-in data that a chart shows in full, so that its points can be edited."""
        preset = PRESETS[self.dataset]
        return not self.learns_from_table and len(preset.feature_names) == 1 + bool(preset.class_names)
