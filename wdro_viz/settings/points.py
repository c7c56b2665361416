"""The settings behind points that the visitor places in the plane."""

from collections.abc import Callable
from typing import Any

from wdro_viz.settings.kinds import Choice, Numbers, setting

MAX_EDITED = 200


def points_box(help: str, when: Callable[[Any], bool], belongs_to: tuple[str, ...]) -> Any:
    return setting(
        (),
        Numbers(
            "Your points: across, up, class", 3 * MAX_EDITED, 3, help=help, when=when, belongs_to=belongs_to
        ),
    )


def new_class_menu(when: Callable[[Any], bool]) -> Any:
    options = {"nearest": "the nearest point's class", "1": "the round class", "-1": "the square class"}
    return setting("nearest", Choice("A click adds a point of", options, when=when))
