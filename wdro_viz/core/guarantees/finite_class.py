"""A finite class F: one loss at evenly spaced θ. What is bounded and what is simulated are both this class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.formula.parsing import parse_formula
from wdro_viz.core.line.family import Support
from wdro_viz.core.line.hypothesis import Hypothesis, hypothesis
from wdro_viz.core.line.populations import as_atoms, tidy
from wdro_viz.core.line.scoring import Points
from wdro_viz.core.line.tracing import TracedLoss
from wdro_viz.core.losses import find_loss
from wdro_viz.core.types import Array, Progress, ignore_progress

MAX_MEMBERS = 501
MAX_ATOMS = 2_000


@dataclass(frozen=True, eq=False)
class LossClass:
    """The hypotheses f_θ of one loss on one interval. Build one with `loss_class`."""

    loss: str
    members: tuple[Hypothesis, ...]
    support: Support
    labels: tuple[int, ...]  # (−1, 1), or (1,) for points without labels

    @property
    def thetas(self) -> Array:
        return np.array([member.theta for member in self.members])

    @property
    def diameter(self) -> float:
        """D. Labels are frozen, so only distances within one class count."""
        return self.support[1] - self.support[0]

    def traces(self, member: Hypothesis) -> list[TracedLoss]:
        return [member.traced(self.support, label) for label in self.labels]

    def arrange(self, law: Any) -> tuple[Points, Array]:
        """The points of a law, given as for `convergence`, and their weights in the same order."""
        atoms = as_atoms(law, self.support)
        if atoms.positions.size > MAX_ATOMS:
            raise ValueError(
                f"The law has {atoms.positions.size:,} atoms; the limit is {MAX_ATOMS:,}. Pool them."
            )
        points, weights = Points.of(atoms, self.support)
        if not set(points.classes) <= set(self.labels):
            raise ValueError("The points have labels, but the class has none. Build it with labelled=True.")
        return points, weights


def loss_class(
    loss: str,
    support: Support,
    count: int = 41,
    labelled: bool = False,
    build: Callable[[str, float], Hypothesis] = hypothesis,
    progress: Progress = ignore_progress,
) -> LossClass:
    """A catalogue loss or a formula at `count` values of θ, from one end of the support to the other.

    A formula without `theta` makes a class of one. `build` is for callers that keep hypotheses between calls.
    """
    if not isinstance(loss, str):
        raise ValueError("loss must be a catalogue name or a formula: the assumptions are read from it.")
    low, high = checks.support(support, checks.vector("support", support))
    count = checks.whole_number("count", count, 1, MAX_MEMBERS)
    hypothesis(loss)  # a misspelt name gets the catalogue's message
    is_family = count > 1 and (find_loss(loss) is not None or parse_formula(loss).uses_theta)
    thetas = np.linspace(low, high, count) if is_family else np.array([(low + high) / 2])
    members = tuple(build(loss, theta) for theta in tidy(thetas, high - low).tolist())
    family = LossClass(loss, members, (low, high), (-1, 1) if labelled else (1,))
    for index, member in enumerate(members):
        progress(index / len(members))
        family.traces(member)
    return family
