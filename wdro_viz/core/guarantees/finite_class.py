"""A finite class F: one loss at evenly spaced θ. What is bounded and what is simulated are both this class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.line.family import uses_theta
from wdro_viz.core.line.hypothesis import Hypothesis, hypothesis
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.populations import as_atoms, tidy
from wdro_viz.core.line.tracing import TracedLoss
from wdro_viz.core.records import Record
from wdro_viz.core.types import Array, Progress, Support, ignore_progress, in_turn

MAX_MEMBERS = 501
MAX_ATOMS = 2_000


@dataclass(frozen=True, eq=False, repr=False)
class LossClass(Record):
    """The hypotheses f_θ of one loss on one interval. Build one with `loss_class`."""

    _SHOWN = ("loss", "thetas", "support", "labels")

    loss: str
    members: tuple[Hypothesis, ...]
    support: Support
    labels: tuple[int, ...]  # (−1, 1), or (1,) for points without labels

    @property
    def digest(self) -> tuple[Any, ...]:
        return self.loss, len(self.members), self.support, self.labels

    @property
    def thetas(self) -> Array:
        return np.array([member.theta for member in self.members])

    @property
    def diameter(self) -> float:
        """D. Labels are frozen, so only distances within one class count."""
        return self.support[1] - self.support[0]

    def traces(self, member: Hypothesis) -> list[TracedLoss]:
        return [member.traced(self.support, label) for label in self.labels]

    def arrange(self, law: Any) -> Points:
        """The points of a law, given as for `convergence`."""
        atoms = as_atoms(law, self.support)
        if atoms.positions.size > MAX_ATOMS:
            raise ValueError(
                f"The law has {atoms.positions.size:,} atoms; the limit is {MAX_ATOMS:,}. Pool them."
            )
        points = Points.of(atoms, self.support)
        if not set(points.classes) <= set(self.labels):
            raise ValueError("The points have labels, but the class has none. Build it with labelled=True.")
        return points


def loss_class(
    loss: str,
    support: Support,
    count: int = 41,
    labelled: bool = False,
    build: Callable[[str, float], Hypothesis] = hypothesis,
    progress: Progress = ignore_progress,
) -> LossClass:
    """A finite class F: one loss at evenly spaced θ, from one end of the support to the other.

    Args:
        loss: A catalogue name or a formula. One without `theta` makes a class of one.
        support, count: The interval, and the number of hypotheses, up to 501.
        labelled: Whether points have labels.
        build: Makes each hypothesis, for callers that keep them between calls.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        A `LossClass`.

    Example:
        >>> import wdro_viz as wv
        >>> family = wv.guarantees.loss_class("absolute", (0, 1), count=3)
        >>> family.thetas.tolist()
        [0.0, 0.5, 1.0]
    """
    if not isinstance(loss, str):
        raise ValueError("loss must be a catalogue name or a formula: the assumptions are read from it.")
    low, high = checks.support(support, checks.vector("support", support))
    count = checks.whole_number("count", count, 1, MAX_MEMBERS)
    is_family = uses_theta(loss) and count > 1
    thetas = np.linspace(low, high, count) if is_family else np.array([(low + high) / 2])
    members = tuple(build(loss, theta) for theta in tidy(thetas, high - low).tolist())
    family = LossClass(loss, members, (low, high), (-1, 1) if labelled else (1,))
    for member, _ in in_turn(members, progress):
        family.traces(member)
    return family
