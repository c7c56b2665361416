"""What the page draws and says, also at settings that other pages and links may leave."""

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wdro_viz as wv
from tests.tables_in_use import table_of
from wdro_viz.figures.chart import Chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import number
from wdro_viz.topics import load_page
from wdro_viz.topics.guarantees import setup
from wdro_viz.views.page import Aside
from wdro_viz.visit.wire import encode

PAGE = load_page("guarantees")
KEYS = [section.key for section in PAGE.sections]

B2 = "finite-class bound"


def scene(key, **settings):
    return PAGE.section(key).scene(Scenario().changed(**{"class_size": 5, "repeats": 20} | settings))


def names(chart):
    return {trace.get("name") for trace in chart.data}


@pytest.mark.parametrize(
    ("settings", "drawn", "words"),
    [
        ({"loss": "ramp"}, {"Theorem 2", "Theorem 3"}, ""),
        ({"loss": "zero-one"}, {"Theorem 3"}, "needs a Lipschitz loss"),
        ({"loss": "logistic"}, {"Theorem 2"}, "needs slow growth from a zero"),
        ({"loss": "absolute", "order": 2}, {"Theorem 2"}, "needs slow growth from a zero"),
        ({"loss": "typed", "formula": "abs(z - theta) > 1"}, set(), "needs a semicontinuous loss ≥ 0"),
        ({"loss": "typed", "formula": "z - theta"}, set(), "needs a semicontinuous loss ≥ 0"),
        ({"loss": "ramp", "radius": 0}, set(), "needs ϱ &gt; 0"),
        ({"loss": "ramp", "order": "inf"}, set(), "needs p &lt; ∞"),
    ],
)
def test_a_theorem_that_does_not_apply_is_named_and_not_drawn(settings, drawn, words):
    panels = scene("bounds", **settings).panels
    assert names(panels["bounds"]) & {"Theorem 2", "Theorem 3", B2} == drawn | {B2}
    assert isinstance(panels["terms"], Chart) == bool(drawn)
    assert words in panels["headline"].html
    assert "Finite-class bound, not from the paper" in panels["headline"].html


def test_each_crossing_is_marked_on_the_trivial_bound():
    shown = scene("bounds", loss="ramp")
    marks = {trace.get("name"): trace for trace in shown.panels["bounds"].data}
    for name, fact in (("Theorem 2", "theorem_2"), ("Theorem 3", "theorem_3"), (B2, "b2")):
        mark = marks[f"{name} beats M"]
        assert (mark["x"][0], mark["y"][0]) == (shown.facts[f"{fact}_beats_at"], shown.facts["height"])


def test_only_caps_that_apply_are_drawn():
    assert names(scene("multiplier", loss="zero-one").panels["caps"]) & {"Lemma 1", "Lemma 2"} == {"Lemma 2"}
    assert names(scene("multiplier", loss="logistic").panels["caps"]) & {"Lemma 1", "Lemma 2"} == {"Lemma 1"}


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("loss", wv.CATALOGUE)
def test_the_marked_pair_is_the_joint_minimum(loss, order):
    shown = scene("proof", loss=loss, order=order)
    assert shown.facts["best_risk"] <= min(map(min, shown.panels["joint"].data[0]["z"])) + 1e-7
    assert shown.panels["joint"].data[1]["y"] == pytest.approx([shown.facts["best_multiplier"]])
    assert shown.facts["best_multiplier"] <= shown.facts["cap"]


def test_the_class_of_envelopes_does_not_blow_up_as_the_radius_shrinks():
    small, large = (scene("complexity", radius=radius).facts for radius in (0.001, 0.1))
    assert small["cap"] == pytest.approx(100 * large["cap"])
    assert small["rademacher_losses"] * 0.99 <= small["rademacher_envelopes"] <= small["rademacher_psi"]
    assert small["rademacher_psi"] < 1.5 * large["rademacher_psi"]


def test_theorem_1_comes_down_to_the_classical_bound_plus_a_gap():
    facts = scene("data", radius=1e-9, n=1000).facts
    assert facts["theorem_1"] == pytest.approx(facts["classical"] + facts["limit_gap"], abs=1e-5)
    assert 0 < facts["extra_term"] <= facts["limit_gap"]


@pytest.mark.parametrize("key", ["proof", "complexity", "multiplier"])
def test_a_substituted_setting_is_announced(key):
    words = scene(key, radius=0, order="inf").panels["note"].html
    assert "this shows <i>p</i> = 8" in words
    assert "this shows ϱ = 0.006" in words


TABLE = table_of(pd.DataFrame({"x": [i**0.5 for i in range(300)], "y": [0, 1, 1] * 100}))


@pytest.mark.parametrize(
    "settings",
    [
        {"radius": 1e12, "order": 20, "n": 1, "two_radius": 1, "two_height": 1.1},
        {"radius": 1e-300, "order": 20, "n": 100_000, "loss": "hinge", "two_radius": 1e-300},
        {"low": -1e12, "high": 1e12, "order": 20, "loss": "squared", "delta": 0.001},
        {"low": 0, "high": 2e-9, "order": 20, "loss": "zero-one"},
        {"low": 0, "high": 0.5, "order": 1.7},  # every loss is 0
        {"points": (0.1, 0.2), "negatives": (-1,), "loss": "ramp"},
        {"table": TABLE, "column": "x", "class_column": "y", "loss": "zero-one"},
        {"table": TABLE, "column": "x", "loss": "hinge"},
    ],
)
@pytest.mark.parametrize("key", KEYS)
def test_awkward_settings(key, settings):
    shown = scene(key, **settings)
    assert not any(fact is not None and math.isnan(fact) for fact in shown.facts.values())
    for panel in shown.panels.values():
        encode(vars(panel))
        assert not re.search(r"\b(nan|inf)\b", str(panel.layout) if isinstance(panel, Chart) else panel.html)


def test_the_example_in_the_manual_runs():
    manual = (Path(__file__).parents[2] / "docs" / "guarantees.md").read_text(encoding="utf-8")
    variables = {}
    exec(manual.split("```python")[1].split("```")[0], variables)
    assert variables["excess"][0] < variables["bound"].at(1000)


def test_a_zero_in_one_label_only_is_not_reported_as_no_zero():
    assert wv.hypothesis("ramp", 0)(np.array([1.5]))[0] == 0
    found = wv.view("guarantees", section="bounds", loss="ramp", low=0, high=1.5, class_size=5, repeats=20)
    assert found.facts["growth"] is None
    assert "a zero in each label" in found.panels["checklist"].html


def test_a_formula_without_theta_still_says_that_own_points_are_not_the_sample():
    story = next(control for control in setup.CONTROLS if isinstance(control, Aside))
    own = Scenario().changed(loss="typed", formula="z >= 1", points=(0.1, 0.2))
    assert "not your own points" in story.text(own)


def said(section, **settings):
    panels = PAGE.section(section).scene(Scenario(section=section).changed(**settings)).panels.values()
    return " ".join(
        f"{p.title} {p.description}" if isinstance(p, Chart) else p.html.striptags() for p in panels
    )


def test_theorem_1_owns_up_when_it_is_no_better_than_the_top_loss():
    assert "no better than the trivial bound" in said("data", class_size=5, n=20)
    assert "no better than the trivial bound" not in said("data", class_size=5, n=100_000, radius=0.01)


@pytest.mark.parametrize("section", ["data", "proof", "bounds"])
def test_no_theta_is_named_for_a_formula_without_one(section):
    assert "θ =" not in said(section, loss="typed", formula="abs(z)", repeats=20)


def test_rounding_error_is_not_shown_as_a_finding():
    flat = {"loss": "typed", "formula": "3", "repeats": 20}
    assert "×10⁻¹" not in said("data", n=100_000, order=8, **flat)
    assert "harder to fit" not in said("complexity", **flat)
    wide = {"low": -1000, "high": 3000, "population": "skewed", "class_size": 11, "repeats": 20}
    assert "the losses themselves to 0." in said("complexity", n=100_000, radius=40, **wide)


def test_numbers_are_not_rounded_into_false_claims():
    assert "Exact chance: under 0.1%" in said("two", n=100, two_height=4, two_radius=0.1)
    assert "1 for f0, 1.0001 for f1" in said("two", two_radius=0.005001)
    assert "at least 98% of 20 runs" in said("bounds", class_size=3, delta=0.02, repeats=20)
    assert number(450.3, 2) == "450"
