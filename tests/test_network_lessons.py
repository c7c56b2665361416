"""What the lesson and the exercises on networks claim, over many samples and first weights."""

import math
from types import SimpleNamespace

import pytest
from pytest import approx

from wdro_viz.core.types import ignore_progress
from wdro_viz.lessons import built_in

SEEDS = range(10)
STEPS = {
    step.title: step
    for key in ("networks", "exercises")
    for step in built_in(key).steps
    if step.page == "networks"
}


# For each step: the choice marked correct, and what must hold of its facts before and after the reveal.
CLAIMS = {
    "A network that fits": ("Over 0.3", lambda b, a: b.plain_risk < 0.002 and a.plain_risk > 0.3),
    "What a gradient sees": (
        "A clearly lower loss",
        lambda _, a: a.gradient_risk < 0.9 * a.risk and a.stuck > 0,
    ),
    "ψ over the plane": ("Spread over the boundary", lambda b, a: a.dark_share > b.dark_share + 0.05),
    "Train against it": ("Less than half", lambda _, a: a.minimax_risk < a.plain_risk / 2),
    "Fewer mistakes, or cheaper ones?": (
        "No",
        lambda _, a: a.minimax_risk < a.plain_risk / 2 and a.minimax_attacked > 0.6 * a.plain_attacked,
    ),
    "Too large a radius": (
        "It all but stops predicting",
        lambda b, a: (
            b.minimax_test < 0.03
            and (a.minimax_risk, a.minimax_nominal_risk) == approx([math.log(2)] * 2, rel=0.02)
        ),
    ),
    "What the theorem promises": (
        "Hundreds of thousands",
        lambda _, a: 1e5 < a.unit_size < 1e6 < a.kernel_size,
    ),
    "The best that a model can do": (
        None,
        lambda _, a: a.minimax_risk == approx(-0.9 * math.log(0.9) - 0.1 * math.log(0.1), rel=0.015),
    ),
    "A bound for one unit": (
        None,
        lambda _, a: a.unit_size == approx((288 * 2**0.5 + 1536 + 12 * 1.3581) ** 2 / 16, rel=1e-4),
    ),
}


def shown(step, scenario):
    """The facts of the step, and how much of a shaded plain model is dark."""
    if step.view.key != "training":
        return SimpleNamespace(**step.view.scene(scenario).facts)
    scene = step.view.parts[0](scenario, ignore_progress)
    return SimpleNamespace(**scene.facts, dark_share=(scene.panels["plain"].data[0]["z"] > 2).mean())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("title", STEPS)
def test_the_claim_holds(title, seed):
    step, (choice, holds) = STEPS[title], CLAIMS[title]
    assert (step.choices[step.correct - 1] if step.choices else None) == choice
    assert holds(
        *(shown(step, step.scenario(is_revealed).changed(seed=seed)) for is_revealed in (False, True))
    )
