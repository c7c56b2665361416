"""Moving, adding and removing labelled points in the plane."""

import numpy as np

from wdro_viz.core.types import Array
from wdro_viz.settings.points import MAX_EDITED
from wdro_viz.views.page import Gesture

_DECIMALS = 3  # keeps links short; built-in data has a spread of about 1


def edited(points: Array, gesture: Gesture, new_class: str) -> list[float]:
    """Rows of (across, up, class) after a gesture, as one flat list."""
    points, place = points.copy(), (gesture.x, gesture.y)
    members = np.flatnonzero(points[:, 2] == (-1 if gesture.group == "-1" else 1))
    if gesture.action == "add":
        if len(points) == MAX_EDITED:
            raise ValueError(
                f"At most {MAX_EDITED} points can be edited. Remove one; only a table can hold more."
            )
        nearest = points[np.linalg.norm(points[:, :2] - place, axis=1).argmin(), 2]
        label = nearest if new_class == "nearest" else int(new_class)
        points = np.vstack([points, (*place, label)])
    elif (grabbed := gesture.grabbed(points[members, :2])) is None:
        pass
    elif gesture.action == "move":
        points[members[grabbed], :2] = place
    elif members.size == 1:
        raise ValueError("That is the last point of its kind, and a fit needs it. Add another first.")
    else:
        points = np.delete(points, members[grabbed], axis=0)
    return points.round(_DECIMALS).ravel().tolist()


def labelled_rows(flat: tuple[float, ...]) -> tuple[Array, Array]:
    points = np.array(flat, dtype=float).reshape(-1, 3)
    if set(points[:, 2]) != {-1, 1}:
        raise ValueError(
            "Your points need both classes, written 1 and −1. Correct them under More, or undo them."
        )
    return points[:, :2], points[:, 2]
