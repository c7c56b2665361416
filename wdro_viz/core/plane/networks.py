"""Small fully connected networks of two features, with their gradients."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from wdro_viz.core.draws import Draws
from wdro_viz.core.records import Record
from wdro_viz.core.types import Array, Box, Function

MAX_WIDTH, MAX_DEPTH = 128, 6

_RATE = 0.04


class Activation(NamedTuple):
    name: str
    function: Function
    slope: Function  # from its own output
    gain: float  # of the first weights, so that the layers start neither flat nor saturated


ACTIVATIONS = {
    "tanh": Activation("tanh", np.tanh, lambda output: 1 - output * output, 1.0),
    "relu": Activation("ReLU", lambda sums: np.maximum(sums, 0), lambda output: output > 0, 1.4),
}


@dataclass(frozen=True, eq=False, repr=False)
class Network(Record):
    """A score of (m, 2) places. Each of `layers` has one row a unit: its weights, and last its bias."""

    _SHOWN: ClassVar[tuple[str, ...]] = ("widths", "activation")

    parameters: Array
    widths: tuple[int, ...]  # of the hidden layers
    activation: str
    centre: Array  # the first layer reads (place − centre) / spread
    spread: Array

    @classmethod
    def start(cls, X: Array, box: Box, widths: tuple[int, ...], activation: str, rng: Draws) -> "Network":
        layers = [
            np.column_stack(
                [
                    rng.normal((units, inputs)) * ACTIVATIONS[activation].gain / np.sqrt(inputs),
                    np.zeros(units),
                ]
            )
            for inputs, units in pairwise((2, *widths, 1))
        ]
        layers[0][:, :2] *= 1.5  # the first units' boundaries then start spread across the data
        layers[0][:, 2] = rng.normal(widths[0])
        layers[-1] *= 0.3  # and the score near 0
        # A feature that hardly varies is not magnified, as the adversary can still move along it.
        spread = np.maximum(X.std(axis=0), np.minimum(np.ptp(box, axis=1) / 8, X.std(axis=0).max() or np.inf))
        return cls(np.concatenate(layers, axis=None), widths, activation, X.mean(axis=0), spread)

    @cached_property
    def layers(self) -> list[Array]:
        layers, start = [], 0
        for inputs, units in pairwise((2, *self.widths, 1)):
            layers.append(self.parameters[start : (start := start + units * (inputs + 1))].reshape(units, -1))
        return layers

    def _outputs(self, places: Array) -> list[Array]:
        """Of the input and of each layer, with one row a unit, in the precision of the parameters."""
        outputs = [
            ((places.T - self.centre[:, None]) / self.spread[:, None]).astype(
                self.parameters.dtype, order="C"
            )
        ]
        for depth, layer in enumerate(self.layers):
            sums = layer[:, :-1] @ outputs[-1]
            sums += layer[:, -1:]
            outputs.append(sums if depth == len(self.widths) else ACTIVATIONS[self.activation].function(sums))
        return outputs

    def __call__(self, places: Any) -> Array:
        return self._outputs(np.reshape(places, (-1, 2)))[-1][0]

    def gradient(self, places: Array, labels: Array, masses: Array, slope: Function) -> Array:
        """Of the mean loss in the parameters, for a margin loss of this `slope`."""
        *outputs, scores = self._outputs(places)
        pull, parts = (masses * labels * slope(labels * scores)).astype(scores.dtype), []
        for layer, inputs in zip(self.layers[::-1], outputs[::-1], strict=True):
            parts.append(np.concatenate([pull @ inputs.T, pull.sum(axis=1, keepdims=True)], axis=1))
            if inputs is not outputs[0]:
                pull = (layer[:, :-1].T @ pull) * ACTIVATIONS[self.activation].slope(inputs)
        return np.concatenate(parts[::-1], axis=None)

    @property
    def decayed(self) -> Array:
        """Which parameters weight decay shrinks: all but the biases."""
        return np.concatenate(
            [
                np.broadcast_to(np.arange(layer.shape[1]) < layer.shape[1] - 1, layer.shape)
                for layer in self.layers
            ],
            axis=None,
        )

    def frozen(self) -> "Network":
        """A copy in full precision, which further steps leave alone."""
        return replace(self, parameters=self.parameters.astype(float))

    def descend(self, momentum: Array, squares: Array, pace: float) -> None:
        """One step of Adam, in place."""
        rate = (
            _RATE / max(1, max(self.widths) * len(self.widths) / 32) ** 0.75
        )  # large networks need short steps
        self.parameters[:] -= rate * pace * momentum / (np.sqrt(squares) + 1e-8)
