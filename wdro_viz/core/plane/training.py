"""Minimax ERM for networks and kernel models: joint gradient descent on the weights and λ."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, repeat
from typing import Any, ClassVar, NamedTuple

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.draws import Draws
from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.losses.base import ConvexLoss
from wdro_viz.core.metric import power
from wdro_viz.core.plane.attacking import pose_classifier, solve
from wdro_viz.core.plane.kernels import MOST_BANDWIDTHS, KernelModel
from wdro_viz.core.plane.networks import ACTIVATIONS, MAX_DEPTH, MAX_WIDTH, Network
from wdro_viz.core.plane.sparring import BATCH, Model, SparringPartner
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import Fit, WorstCase
from wdro_viz.core.types import Array, Progress, ignore_progress

STEPS = 400
MAX_STEPS = 100_000
TRAINABLE = {key: loss for key, loss in CATALOGUE.items() if isinstance(loss, ConvexLoss) and loss.classifies}

_CHECKPOINTS = 20
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
_MOMENTUM, _SQUARES = 0.85, 0.99  # the share of each of Adam's averages that a step keeps
_NETWORK_NOTE = (
    "Training a network is not convex, so this is the model that it reached, and others may be better."
)
_KERNEL_NOTE = "Descent stops after a set number of steps, so others in this class may be better."


class Recipe(NamedTuple):
    """A class of models, and how to train one. Fields are named as `train` names them."""

    model: str = "network"
    width: int = 16
    depth: int = 2
    activation: str = "tanh"
    bandwidth: float | None = None
    norm_bound: float = 20.0
    weight_decay: float = 0.0
    steps: int = STEPS
    seed: int = 0


class Checkpoint(NamedTuple):
    step: int
    model: Model
    multiplier: float | None  # the λ of the descent; None with no budget to price


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Trained(Fit):
    """The model that training reached, under its own worst case. It makes no claim to be the best."""

    _SHOWN: ClassVar[tuple[str, ...]] = ("problem", "risk", "nominal_risk", "hypothesis")

    history: tuple[Checkpoint, ...]


def checkpoint_steps(steps: int) -> tuple[int, ...]:
    """Closer together at first, where the model changes fastest."""
    return tuple(sorted({round(steps * (index / _CHECKPOINTS) ** 2) for index in range(_CHECKPOINTS + 1)}))


def _start(problem: Problem, recipe: Recipe, rng: Draws) -> Model:
    if recipe.model == "network":
        return Network.start(
            problem.sample.positions, problem.ball.box, (recipe.width,) * recipe.depth, recipe.activation, rng
        )
    longest = float(np.ptp(problem.ball.box, axis=1).max())
    bandwidth = recipe.bandwidth or longest / 6
    if longest > MOST_BANDWIDTHS * bandwidth:
        raise ValueError(
            f"bandwidth is {bandwidth:g}, but must be at least 1/{MOST_BANDWIDTHS} of the box's longer side, "
            f"{longest / MOST_BANDWIDTHS:.3g}. Raise it, or narrow the support."
        )
    return KernelModel.start(problem.ball.box, bandwidth, recipe.norm_bound)


def _batches(weights: Array, rng: Draws) -> Iterator[tuple[Array | slice, Array]]:
    """Each step's rows and their masses. A batch has one row from each of `BATCH` equal shares of the weight.

    Its place in a share moves on by the golden ratio, so rows take turns and Adam's momentum evens out the noise.
    """
    if weights.size <= BATCH:
        yield from repeat((slice(None), weights))
    shares, firsts, masses = weights.cumsum(), rng.random(BATCH), np.full(BATCH, 1 / BATCH)
    for turn in count():
        places = firsts + turn * _GOLDEN_RATIO
        yield (
            shares.searchsorted(shares[-1] * (np.arange(BATCH) + (places - np.floor(places))) / BATCH),
            masses,
        )


def descend(problem: Problem, recipe: Recipe, progress: Progress = ignore_progress) -> Iterator[Checkpoint]:
    """Each step moves the weights down the loss at the adversary's targets, which is the gradient of E ψ."""
    problem = replace(
        problem, sample=problem.sample.take(np.asarray(problem.sample.labels).argsort(kind="stable"))
    )
    (X, weights, labels), ball, loss = problem.sample, problem.ball, TRAINABLE[str(problem.loss)]
    assert labels is not None
    rng, saved = checks.generator(recipe.seed), checkpoint_steps(recipe.steps)
    model = _start(problem, recipe, rng)
    model = replace(model, parameters=model.parameters.astype(np.float32))
    partner = SparringPartner(problem, loss.function, rng)
    decay = np.float32(2 * recipe.weight_decay) * model.decayed
    momentum, squares, batches = 0 * model.parameters, 0 * model.parameters, _batches(weights, rng)

    def checkpoint(step: int) -> Checkpoint:
        is_priced = ball.radius and ball.order < math.inf
        return Checkpoint(
            step, model.frozen(), partner.price / power(partner.unit, ball.order) if is_priced else None
        )

    yield checkpoint(0)
    for step in range(1, recipe.steps + 1):
        pace = min(1, step / 10, 0.01 + 1.5 * (1 - step / recipe.steps))
        rows, masses = next(batches)
        if ball.radius:
            outputs = partner.respond(model, rows, masses, step - 1, pace)
        else:
            if step == 1 or len(X) > BATCH:
                inputs = model.read(X[rows].T)
            outputs = model.forward(inputs)
        pull = masses * labels[rows] * loss.slope(labels[rows] * outputs[-1])
        gradient = model.backward(outputs, pull.astype(np.float32)) + decay * model.parameters
        momentum += (1 - _MOMENTUM) * (gradient - momentum)
        squares += (1 - _SQUARES) * (gradient * gradient - squares)
        model.descend(momentum / (1 - _MOMENTUM**step), squares / (1 - _SQUARES**step), pace)
        if step % 20 == 0:
            progress(step / recipe.steps)
        if step in saved:
            yield checkpoint(step)


def trained(found: WorstCase, history: tuple[Checkpoint, ...]) -> Trained:
    """`found` is the worst case of the last checkpoint. All that is proved of the gap is that no loss is negative."""
    note = _NETWORK_NOTE if isinstance(found.hypothesis, Network) else _KERNEL_NOTE
    fields: dict[str, Any] = {"gap": found.risk, "notes": (note, *found.notes)}
    return Trained(**found.__getstate__() | fields, history=history, converged=False, unique=False)


def _read_recipe(given: Recipe) -> Recipe:
    for name, offered in (("model", ("network", "kernel")), ("activation", tuple(ACTIVATIONS))):
        if getattr(given, name) not in offered:
            raise ValueError(
                f"There is no {name} {getattr(given, name)!r}. Choose one of: {', '.join(offered)}."
            )
    if not 0 <= (decay := checks.number("weight_decay", given.weight_decay)) <= 1e6:
        raise ValueError(f"weight_decay is {decay:g}, but must be from 0 to 1,000,000.")
    return given._replace(
        width=checks.whole_number("width", given.width, 1, MAX_WIDTH),
        depth=checks.whole_number("depth", given.depth, 1, MAX_DEPTH),
        bandwidth=None if given.bandwidth is None else checks.positive("bandwidth", given.bandwidth),
        norm_bound=checks.positive("norm_bound", given.norm_bound),
        weight_decay=decay,
        steps=checks.whole_number("steps", given.steps, 1, MAX_STEPS),
    )


def train(
    X: Any,
    y: Any,
    model: str = "network",
    loss: str = "logistic",
    radius: float = 0.2,
    order: float = 2,
    support: Any = None,
    seed: int = 0,
    *,
    width: int = 16,
    depth: int = 2,
    activation: str = "tanh",
    bandwidth: float | None = None,
    norm_bound: float = 20.0,
    weight_decay: float = 0.0,
    steps: int = STEPS,
    classes: Any = None,
    weights: Any = None,
    progress: Progress = ignore_progress,
) -> Trained:
    """Train a classifier of two features against an adversary who searches the whole box.

    It descends on E ψ in the weights and λ together. For a network that is not convex, so the result is no optimum.

    Args:
        X, y, radius, order, support, classes, weights: As for `attack_model`. A radius of 0 gives plain training.
        model: "network" or "kernel".
        loss: "logistic" or "hinge".
        seed: Of the first weights, and of the adversary's trials.
        width, depth, activation: A network's units a layer (up to 128), hidden layers (up to 6), and "tanh" or "relu".
        bandwidth, norm_bound: σ in the kernel exp(−‖x − x′‖²/σ²), by default a sixth of the box's longer side; and
            the most that the model's norm in that kernel's space may be.
        weight_decay: Training adds this times the sum of the squared weights to the loss. The risk leaves it out.
        steps: Of gradient descent, each on at most 500 rows.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        A `Trained` model. Its `risk` is what `attack_model` finds for it.

    Example:
        >>> import wdro_viz as wv
        >>> X, y = [[1, 1], [-1, -1], [1, -1], [-1, 1]], ["same", "same", "other", "other"]
        >>> wv.train(X, y, radius=0.1, support=[(-3, 3), (-3, 3)]).predict([[1.2, 0.9], [-0.8, 1]]).tolist()
        ['same', 'other']
    """
    problem = pose_classifier(X, y, loss, radius, order, support, weights, classes=classes)
    if problem.loss not in TRAINABLE:
        raise ValueError(
            f"The {CATALOGUE[str(problem.loss)].noun} is flat on mistakes, so no gradient can train on it. Train with "
            f"{' or '.join(TRAINABLE)}, and judge the model with attack_model."
        )
    recipe = Recipe(model, width, depth, activation, bandwidth, norm_bound, weight_decay, steps, seed)
    history = tuple(descend(problem, _read_recipe(recipe), progress))
    return trained(solve(problem, history[-1].model), history)
