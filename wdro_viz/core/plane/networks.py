"""Small fully connected networks of two features, with their gradients."""

from collections.abc import Callable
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


def _tanh(sums: Array) -> None:
    """As 1 − 2/(1 + exp 2x), which takes half the time of `np.tanh`."""
    sums += sums
    with np.errstate(over="ignore"):
        np.exp(sums, out=sums)
    sums += 1
    np.divide(-2, sums, out=sums)
    sums += 1


class Activation(NamedTuple):
    name: str
    apply: Callable[[Array], object]  # in place
    slope: Function  # from its own output
    gain: float  # of the first weights, so that the layers start neither flat nor saturated


ACTIVATIONS = {
    "tanh": Activation("tanh", _tanh, lambda output: 1 - output * output, 1.0),
    "relu": Activation("ReLU", lambda sums: np.maximum(sums, 0, out=sums), lambda output: output > 0, 1.4),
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

    def read(self, places: Array) -> Array:
        """The first layer's inputs at (2, m) places, in the precision of the parameters, over a row of ones."""
        inputs = np.empty((3, places.shape[1]), self.parameters.dtype)
        inputs[:2], inputs[2] = (places - self.centre[:, None]) / self.spread[:, None], 1
        return inputs

    def forward(self, inputs: Array) -> list[Array]:
        """Each layer's inputs, with one row a unit and a row of ones for the bias; and last the scores."""
        outputs, apply = [inputs], ACTIVATIONS[self.activation].apply
        for layer in self.layers[:-1]:
            output = np.empty((len(layer) + 1, inputs.shape[1]), inputs.dtype)
            apply(layer.dot(outputs[-1], out=output[:-1]))
            output[-1] = 1
            outputs.append(output)
        return [*outputs, self.layers[-1][0].dot(outputs[-1])]

    def __call__(self, places: Any) -> Array:
        return self.forward(self.read(np.reshape(places, (-1, 2)).T))[-1]

    def backward(self, outputs: list[Array], pull: Array) -> Array:
        """The gradient of `pull @ scores` in the parameters, from the `outputs` of `forward`."""
        pull, parts = pull[None], []
        for layer, inputs in zip(self.layers[::-1], outputs[-2::-1], strict=True):
            parts.append(pull.dot(inputs.T))
            if inputs is not outputs[0]:
                pull = layer.T[:-1].dot(pull)
                pull *= ACTIVATIONS[self.activation].slope(inputs[:-1])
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
