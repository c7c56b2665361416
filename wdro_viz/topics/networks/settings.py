"""Settings of the Networks page."""

from dataclasses import dataclass
from typing import Any

from wdro_viz.core.datasets import SHAPES
from wdro_viz.core.plane.networks import ACTIVATIONS
from wdro_viz.core.plane.training import STEPS, TRAINABLE, checkpoint_steps
from wdro_viz.settings.columns import LearningColumns, column_menu, named_or_usual
from wdro_viz.settings.kinds import Choice, Flag, Slider, as_options, setting
from wdro_viz.settings.points import new_class_menu, points_box

CLASSES = "classes"  # the section on the paper's classes, which has a kernel whatever the model

_DATA = ("shape", "table", "use_table", "network_label", "network_positive", "across_column", "up_column")
_MODEL = ("model", "width", "depth", "activation", "bandwidth", "norm_bound", "margin_loss")


def _uses_table(s: Any) -> bool:
    return bool(s.learns_from_table)


def _is_network(s: Any) -> bool:
    return bool(s.model == "network")


def _has_kernel(s: Any) -> bool:
    return bool(s.model == "kernel" or s.section == CLASSES)


def _usual_label(s: Any) -> str:
    """The table's usual label if it holds classes, and else the last column that does."""
    roles = s.table.roles
    names = (roles.label, *reversed(list(s.table.frame.columns)))
    return str(next(filter(roles.holds_classes, names), roles.label or names[1]))


COLUMNS = LearningColumns(
    ("network_label", "network_positive", ""),
    ("table",),
    when=_uses_table,
    usual_label=_usual_label,
    usable=lambda s: s.table.roles.numeric,
    usual_features=lambda s, label: s.table.roles.features(label),
)


def _numeric(s: Any) -> list[str]:
    """The columns that may be drawn, the likeliest first."""
    label = COLUMNS.label(s)
    return [
        name
        for name in dict.fromkeys((*s.table.roles.features(label), *s.table.roles.numeric))
        if name != label
    ]


def across_column(s: Any) -> str:
    return named_or_usual(s.across_column, _numeric(s), *_numeric(s)[:1])


def _other_columns(s: Any) -> list[str]:
    return [name for name in _numeric(s) if name != across_column(s)]


def up_column(s: Any) -> str:
    return named_or_usual(s.up_column, _other_columns(s), *_other_columns(s)[:1])


@dataclass(frozen=True)
class NetworkSettings:
    shape: str = setting(
        "moons",
        Choice(
            "Data", {key: preset.name for key, preset in SHAPES.items()}, when=lambda s: not _uses_table(s)
        ),
    )
    placed: tuple[float, ...] = points_box(
        "One point a row. The class is 1 or −1.", lambda s: not _uses_table(s), ("shape",)
    )
    placed_class: str = new_class_menu(lambda s: not _uses_table(s))
    network_label: str = COLUMNS.label_menu("Column to predict")
    network_positive: str = COLUMNS.class_menu("Class to set against the rest", _uses_table)
    across_column: str = column_menu(
        "Column across", lambda s: as_options(_numeric(s)), across_column, _uses_table
    )
    up_column: str = column_menu("Column up", lambda s: as_options(_other_columns(s)), up_column, _uses_table)

    model: str = setting(
        "network", Choice("Model", {"network": "Neural network", "kernel": "Gaussian kernel"})
    )
    width: int = setting(
        16, Slider("Units in a layer", 1, 32, whole=True, stops=(1, 2, 4, 8, 16, 32), when=_is_network)
    )
    depth: int = setting(2, Slider("Hidden layers", 1, 4, whole=True, stops=(1, 2, 3, 4), when=_is_network))
    activation: str = setting(
        "tanh", Choice("Activation", {key: each.name for key, each in ACTIVATIONS.items()}, when=_is_network)
    )
    bandwidth: float = setting(
        1.5,
        Slider(
            "Bandwidth σ",
            0.3,
            5,
            stops=(0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5),
            help="About how far one point's influence reaches.",
            when=_has_kernel,
        ),
    )
    norm_bound: float = setting(
        20.0,
        Slider(
            "Norm bound r",
            1,
            100,
            stops=(1, 2, 5, 10, 20, 50, 100),
            help="The most that the model's norm may be. It caps how steep the model can get.",
            when=_has_kernel,
        ),
    )
    margin_loss: str = setting(
        "logistic", Choice("Loss", {key: loss.name for key, loss in TRAINABLE.items()})
    )
    training_step: int = setting(
        STEPS, Slider("Training step", 0, STEPS, whole=True, stops=checkpoint_steps(STEPS))
    )
    background: str = setting(
        "prediction",
        Choice(
            "Background",
            {
                "prediction": "Prediction",
                "loss": "Loss f of a round point",
                "psi": "Dual ψ of a round point",
                "loss-square": "Loss f of a square point",
                "psi-square": "Dual ψ of a square point",
            },
        ),
    )
    attacked_model: str = setting(
        "plain", Choice("Model under attack", {"plain": "Plain training", "minimax": "Robust training"})
    )
    run_experiment: bool = setting(
        False, Flag("Run the experiment", belongs_to=(*_DATA, *_MODEL, "radius", "order", "seed"))
    )
    input_radius: float = setting(1.0, Slider("Bound r₀ on ‖x‖", 0.1, 10, stops=(0.1, 0.2, 0.5, 1, 2, 5, 10)))
