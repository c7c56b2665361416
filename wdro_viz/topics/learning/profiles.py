"""The joint objective of minimax ERM over a parameter θ and the price λ, for a family on the line."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from wdro_viz.core.line.duality import dual_curve
from wdro_viz.core.line.family import Support
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.populations import Atoms
from wdro_viz.core.line.scoring import Points, ScoredPoints
from wdro_viz.core.line.wasserstein import WassersteinBall
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, within


@dataclass(frozen=True, eq=False)
class Valley:
    """The floor of the landscape: for each θ, the least over λ, which is the worst-case risk."""

    thetas: Array
    risks: Array
    nominal_risks: Array
    multipliers: Array  # λ*, or 0 at p = ∞

    @classmethod
    def of(cls, solutions: Iterable[WorstCase]) -> "Valley":
        rows = [(s.theta, s.risk, s.nominal_risk, s.multiplier or 0.0) for s in solutions]
        return cls(*np.array(rows).T)

    def through(self, *solutions: WorstCase) -> "Valley":
        """This floor with the θ of each solution put in its place, so that a curve passes through it."""
        table = np.hstack([astuple(Valley.of(solutions)), astuple(self)])
        return Valley(*table[:, np.unique(table[0], return_index=True)[1]])


@dataclass(frozen=True, eq=False)
class Slices:
    """Hypotheses in order of θ, and the sample that scores them."""

    hypotheses: Sequence[Hypothesis]
    sample: Atoms
    support: Support

    def _solutions(self, radius: float, order: float, progress: Progress) -> Iterator[WorstCase]:
        points, weights = Points.of(self.sample, self.support)
        for done, hypothesis in enumerate(self.hypotheses):
            progress(done / len(self.hypotheses))
            yield WassersteinBall().solve(ScoredPoints(hypothesis, points), weights, radius, order)

    def valley(self, radius: float, order: float, progress: Progress) -> Valley:
        return Valley.of(self._solutions(radius, order, progress))

    def envelopes(self, multipliers: Array, order: float, progress: Progress) -> Array:
        """E φ_{λ,θ}, of shape (λ, θ). Adding λϱ^p gives the objective at any radius."""
        step = 1 / len(self.hypotheses)
        return np.column_stack(
            [
                dual_curve(solution, multipliers, within(progress, done * step, (done + 1) * step)).envelope
                for done, solution in enumerate(self._solutions(0.0, order, progress))
            ]
        )
