"""What the second class claims, over many seeds."""

from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from wdro_viz.lessons import built_in

STEPS = {step.title: step for step in built_in("decisions").steps if step.page}
EQUAL_SHARES = -1.073464

# For each step: the choice marked correct, and what must hold of its facts before and after the reveal.
CLAIMS = {
    "A promise from thirty periods": ("Higher than reported", lambda _, a: a.true_risk > a.certificate),
    "Was that bad luck?": ("Fewer than 10", lambda _, a: a.reliability < 0.05),
    "What the adversary does to a portfolio": (
        "Spreads to equal shares",
        lambda _, a: a.largest_weight == approx(0.1),
    ),
    "Does caution cost anything?": (
        "Falls, and then rises",
        lambda _, a: (
            a.best_risk < 1.07 * a.plain_risk
            and a.best_risk < a.covering_risk - 0.1
            and a.best_risk > 1.2 * a.plain_risk
        ),
    ),
    "A good decision, or an honest promise?": (
        "About half the time",
        lambda _, a: (
            0.35 < a.reliability < 0.65
            and a.true_risk == approx(a.best_risk, rel=0.02)
            and a.reliable_radius > 0.05
        ),
    ),
    "Choose it on held-out rows": (
        "No",
        lambda _, a: a.held_out_reliability < 0.7 and a.held_out_risk < a.plain_risk,
    ),
    "Choose it so that the ball holds P": (
        "Over eight times that",
        lambda _, a: a.covering_radius > 8 * a.reliable_radius and a.covering_risk == approx(EQUAL_SHARES),
    ),
    "More data": ("Less than half", lambda b, a: a.reliable_radius < b.reliable_radius / 2),
    "The curse of dimension": (
        "About half",
        lambda _, a: 0.45 < a.market_shrinks_to < 0.62 and a.line_shrinks_to < 0.13,
    ),
    "The newsvendor": (
        "Next to nothing",
        lambda _, a: a.best_risk > 0.99 * a.plain_risk and a.reliability > 0.9,
    ),
    "Exercise: the price of more radius": (None, lambda b, a: a.certificate == approx(b.certificate + 2.55)),
    "Exercise: the risk of equal shares": (
        None,
        lambda _, a: a.true_risk == approx(-1.815 + 14 * 0.053, rel=0.002),
    ),
    "Exercise: the newsvendor's promise": (None, lambda b, a: a.certificate == approx(b.certificate + 0.08)),
    "Exercise: the same at p = 2": (
        None,
        lambda b, a: a.certificate == approx(b.certificate + 0.12, rel=0.015),
    ),
}


def facts(step, is_revealed, seed):
    """The first part of each section has all that the class quotes."""
    return SimpleNamespace(
        **step.view.parts[0](step.scenario(is_revealed).changed(seed=seed), lambda _: None).facts
    )


@pytest.mark.parametrize("title", STEPS)
@pytest.mark.slow
def test_the_claim_holds(title):
    step, (choice, holds) = STEPS[title], CLAIMS[title]
    assert (step.choices[step.correct - 1] if step.choices else None) == choice
    held = [
        holds(facts(step, False, seed), facts(step, True, seed))
        for seed in range(40 if step.view.key == "sample" else 10)
    ]
    # One sample in a hundred does keep its promise, as the next step shows.
    assert held[0] and np.mean(held) >= (0.9 if title == "A promise from thirty periods" else 1), held
