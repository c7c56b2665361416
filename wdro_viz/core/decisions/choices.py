"""What a decision problem must do to be judged out of sample."""

from typing import NamedTuple, Protocol

from wdro_viz.core.draws import Draws
from wdro_viz.core.types import Array, Progress


class Choices(NamedTuple):
    """Each array starts with the shape (radii, samples)."""

    decisions: Array
    certificates: Array  # the decision's worst-case risk round its own sample
    converged: Array


class DecisionProblem(Protocol):
    """Samples have the shape (samples, n, ...), and decisions that of `Choices`."""

    def draw(self, n: int, repeats: int, rng: Draws) -> Array:
        """Samples from the true law. A larger n keeps the earlier draws."""

    def choose(self, samples: Array, radii: Array, progress: Progress) -> Choices: ...

    def risks_on(self, decisions: Array, samples: Array) -> Array:
        """Each decision's risk under the matching sample's own law."""

    def true_risks(self, decisions: Array) -> Array: ...

    def covering_radius(self, n: int, rng: Draws) -> float:
        """How large a ball round a sample must be to hold the true law."""
