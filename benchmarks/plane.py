"""The worst case in the plane beside a dense dual, and training beside PyTorch with gradient attacks."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

import wdro_viz as wv
from benchmarks.timing import Row, best_of
from tests.oracles.line import dense_dual
from tests.oracles.plane import grid_over
from wdro_viz.core.plane.shapes import BOX
from wdro_viz.core.types import Array, Function

ROWS, RADIUS, STEPS = 200, 0.25, 400
# The attack's steps, its step length in radii, whether it starts from its last result, and Adam's rate.
TUNINGS = list(product((1, 3, 10), (0.3, 1.5), (False, True), (0.015, 0.04)))


def _on_a_grid(score: Function, X: Array, y: Array, loss: str, order: float) -> float:
    grid = np.vstack([grid_over(BOX, 501), X])
    scores, function = score(grid), wv.CATALOGUE[loss].function
    costs = ((X[:, :1] - grid[:, 0]) ** 2 + (X[:, 1:] - grid[:, 1]) ** 2) ** (order / 2)
    values = np.where(y[:, None] > 0, function(scores), function(-scores))
    return dense_dual(values, costs, np.full(y.size, 1 / y.size), RADIUS**order, tolerance=1e-5)


def against_the_dense_dual() -> Iterator[Row]:
    """Worst case in the plane beside the dense NumPy dual with Brent's method: 200 points, a 501 × 501 grid"""
    data = wv.datasets.load("spiral", ROWS, seed=7)
    plain = partial(wv.train, data.X, data.y, radius=0, support=BOX)
    scores = {
        "tanh network": plain().hypothesis,
        "ReLU network": plain(activation="relu").hypothesis,
        "kernel": plain(model="kernel").hypothesis,
    }
    for (name, score), (loss, order) in product(
        scores.items(), (("logistic", 1), ("logistic", 2), ("zero-one", 2))
    ):
        ours, found = best_of(7, partial(wv.attack_model, score, data.X, data.y, loss, RADIUS, order, BOX))
        theirs, risk = best_of(1, partial(_on_a_grid, score, data.X, data.y, loss, order))
        assert -1e-4 < found.risk - risk < 0.01, "a grid can only fall short, and by little"
        yield f"{name}, {loss}, p = {order}", ours, theirs


def _adversarial_training(
    X: Array, y: Array, attack_steps: int, pace: float, is_warm: bool, rate: float
) -> Function:
    """The same network, budget and number of steps, against projected gradient ascent at p = 2."""
    import torch
    from torch import nn

    torch.set_num_threads(1)
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(2, 16), nn.Tanh(), nn.Linear(16, 16), nn.Tanh(), nn.Linear(16, 1))
    points, labels = torch.tensor(X, dtype=torch.float32), torch.tensor(y[:, None], dtype=torch.float32)
    low, high = torch.tensor(BOX).T
    optimiser = torch.optim.Adam(network.parameters(), rate, betas=(0.85, 0.99), fused=True)
    shifts, budget = torch.zeros_like(points), RADIUS * len(X) ** 0.5

    def loss(shifts: torch.Tensor) -> torch.Tensor:
        return nn.functional.softplus(-labels * network(torch.clamp(points + shifts, low, high))).mean()

    for step in range(STEPS):
        shifts = shifts if is_warm else torch.zeros_like(points)
        for _ in range(attack_steps):
            (slopes,) = torch.autograd.grad(loss(shifts.requires_grad_()), shifts)
            shifts = shifts.detach() + pace * budget * slopes / (slopes.norm() + 1e-30)
            shifts *= budget / shifts.norm().clamp(min=budget)
        optimiser.param_groups[0]["lr"] = rate * min(1, 0.01 + 1.5 * (1 - step / STEPS))
        optimiser.zero_grad()
        loss(shifts).backward()
        optimiser.step()
    network.double().requires_grad_(False)
    return lambda places: network(torch.from_numpy(places)).numpy()


def against_pytorch() -> Iterator[Row]:
    """Robust training beside PyTorch on gradient attacks, at the best of 24 tunings for each shape: 200 points"""
    for shape in wv.datasets.SHAPES:
        data = wv.datasets.load(shape, ROWS, seed=7)
        ours, model = best_of(5, partial(wv.train, data.X, data.y, radius=RADIUS, order=2, support=BOX))
        judge = partial(wv.attack_model, X=data.X, y=data.y, radius=RADIUS, order=2, support=BOX)
        risks = {tuning: judge(_adversarial_training(data.X, data.y, *tuning)).risk for tuning in TUNINGS}
        best = min(risks, key=risks.__getitem__)
        quickest = min((tuning for tuning in TUNINGS if tuning[0] == 1), key=risks.__getitem__)
        for tuning in dict.fromkeys((best, quickest)):
            theirs, _ = best_of(3, partial(_adversarial_training, data.X, data.y, *tuning))
            yield (
                f"{shape}, attack steps {tuning[0]}: risk {model.risk:.3f} against {risks[tuning]:.3f}",
                ours,
                theirs,
            )
