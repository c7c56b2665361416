"""The Domain shift page: its drawn ceilings and its verdicts."""

import numpy as np
import pytest

from wdro_viz.scenario import Scenario
from wdro_viz.topics.shift.page import PAGE

RISK = PAGE.section("risk")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"drift": "reflection", "drift_loss": "logistic"},
        {"drift": "gapminder", "drift_years": 12},
        {"drift": "gapminder", "drift_years": 0, "allowance": 0},
        {"drift_angle": 40, "drift_n": 11, "drift_flip": 2},
        {"drift_n": 2, "drift_radius": 1e12, "drift_flip": 1e-6},
        {"drift_radius": 1e-300, "drift_flip": 1e12, "drift_scale": 100, "drift_n": 3},
    ],
)
def test_the_drawn_ceilings_hold_beyond_the_mark(settings):
    scene = RISK.scene(Scenario().changed(**settings))
    curves = {trace["name"].split(":")[0]: trace for trace in scene.panels["risks"].data if "name" in trace}
    radii = np.linspace(scene.facts["entry_radius"], curves["minimax ERM"]["x"][-1], 500)
    for learner in ("plain", "minimax"):
        risk, ceiling = (curves[f"{learner} {kind}"] for kind in ("ERM", "certificate"))
        assert (
            np.interp(radii, risk["x"], risk["y"]) <= np.interp(radii, ceiling["x"], ceiling["y"]) + 1e-9
        ).all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, ["must hold", "Minimax ERM</span> has the lower"]),
        ({"drift": "certifies"}, ["must hold", "Plain ERM</span> has the lower"]),
        ({"drift": "reflection"}, ["it is broken"]),
        ({"drift": "reflection", "drift_angle": 180}, ["must hold"]),
        ({"drift_radius": 0.5}, ["happens to hold"]),
        ({"drift_radius": 0}, ["learners tie"]),
        ({"drift": "gapminder"}, ["ignores the features", "yet more errors"]),
        ({"drift_n": 2}, ["separable"]),
        ({"drift": "own"}, ["simulated data"]),
    ],
)
def test_the_verdict_follows_the_numbers(settings, words):
    said = RISK.parts[0](Scenario().changed(**settings), lambda _: None).panels["note"].html
    assert all(phrase in said for phrase in words), said
