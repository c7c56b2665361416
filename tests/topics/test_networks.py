"""The Networks page: its pictures show its numbers, and its sentences fit the case."""

import math

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from pytest import approx

import wdro_viz as wv
from tests.tables_in_use import drawn, table_of
from wdro_viz.core.plane.shapes import BOX
from wdro_viz.figures.field import Field
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics import STARTS, load_page
from wdro_viz.views.page import Gesture

START = DEFAULT.changed(**STARTS["networks"]).changed(n=40)


def scene(section="training", **settings):
    return load_page("networks").section(section).scene(START.changed(**settings))


def finding(shown):
    return Markup(shown.panels["headline"].html).striptags()


def trace(chart, name):
    return next(each for each in chart.data if each.get("name") == name)


def fit(**changes):
    data = wv.datasets.load("moons", 40)
    return wv.train(data.X, data.y, **{"radius": 0.25, "support": BOX} | changes)


def test_the_arrows_and_the_boundary_are_those_of_the_library():
    shown, model = scene(), fit()
    chart = shown.panels["minimax"]
    assert shown.facts["minimax_risk"] == model.risk
    moves = np.hstack([[trace(chart, name)[axis] for axis in "xy"] for name in ("moves", "part moves")]).T
    is_long = np.linalg.norm(model.targets - model.sources, axis=1) > 0.2
    assert sorted(moves[1::3].tolist()) == sorted(model.targets[is_long].tolist()) and is_long.sum() > 2
    line = np.column_stack([trace(chart, "boundary")[axis] for axis in "xy"])
    assert np.abs(model.decision_function(line[np.isfinite(line[:, 0])])).max() < 0.05


def test_a_boundary_is_joined_up_and_keeps_its_pieces_apart():
    line = Field(lambda Z: (np.hypot(*Z.T) - 1.01) * (Z[:, 0] - 2.01), BOX).boundary("loss")
    steps = np.hypot(np.diff(line["x"]), np.diff(line["y"]))
    assert np.isnan(line["x"]).sum() == 2 and np.nansum(steps) == approx(2 * math.pi * 1.01 + 6, rel=0.005)


@pytest.mark.parametrize("order", [1, 2, math.inf])
@pytest.mark.parametrize(("background", "label"), [("psi", 1), ("psi-square", -1)])
def test_the_shading_of_psi_is_psi(order, background, label):
    shading = trace(scene(background=background, order=order).panels["minimax"], "dual ψ")
    places = np.stack(np.meshgrid(shading["x"][::6], shading["y"][::6]), axis=-1)
    exact = fit(order=order).psi(places, label=label)
    assert shading["z"][::6, ::6].clip(max=4) == approx(
        exact.clip(max=4), abs=0.15 if order == math.inf else 0.05
    )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "cuts the worst-case loss"),
        ({"training_step": 0}, "Before training the two models are the same"),
        ({"training_step": 195}, "after 196 steps"),
        ({"radius": 0}, "With no adversary"),
        ({"radius": 2}, "a blind guess would get 0.693"),
        ({"radius": 0.02, "order": math.inf}, "gains little or nothing here"),
        ({"model": "kernel", "norm_bound": 1}, "gains little or nothing here"),
    ],
)
def test_the_sentence_says_when_robustness_does_not_help(settings, words):
    assert words in finding(scene(**settings))


def test_the_gradient_attack_is_said_to_miss_only_when_it_does():
    missed, found = scene("gradient", order=1), scene("gradient", order=math.inf, attacked_model="minimax")
    assert (
        "but searching" in finding(missed)
        and trace(missed.panels["ascent"], "stuck")["x"].size == missed.facts["stuck"] > 0
    )
    assert "misses little or nothing" in finding(found) and "ringed" not in found.panels["note"].html


@pytest.mark.slow
def test_weight_decay_is_tuned_and_can_match_robust_training():
    facts = scene("comparison").facts
    assert (
        facts["minimax_risk"] < facts["decay_risk"] < facts["plain_risk"] and 0 < facts["weight_decay"] < 0.3
    )
    assert all(facts[f"{key}_test"] < facts[f"{key}_attacked"] for key in ("plain", "decay", "minimax"))
    assert "about level in loss" in finding(scene("comparison", model="kernel", norm_bound=1))


@pytest.mark.slow
def test_the_experiment_waits_to_be_asked_and_its_code_gives_its_numbers():
    section = load_page("networks").section("convergence")
    asked = START.changed(run_experiment=True, width=4, depth=1)
    shown, variables = section.scene(asked), {}
    assert (
        "best model found" in finding(shown)
        and 0 < shown.facts["last_excess"] < shown.facts["first_excess"] / 3
    )
    exec(section.snippet(asked), variables)
    assert variables["best_risk"] == approx(shown.facts["best_risk"])
    assert np.mean(variables["risks"][:5]) - variables["best_risk"] == approx(shown.facts["first_excess"])
    assert not asked.changed(radius=0.5).following(asked).run_experiment


def test_a_point_that_is_dragged_out_of_the_box_stops_at_its_side():
    section, first = load_page("networks").section("training"), wv.datasets.load("moons", 40).X[0]
    moved = section.on_gesture(START, Gesture("move", "1", 0, 9.0, 1.0, tuple(first)))
    assert moved.placed[:3] == (4, 1, 1) and len(moved.placed) == 120
    with pytest.raises(ValueError, match=r"\(5, 0\) lies outside the box"):
        scene(placed=[5, 0, 1, 0, 0, -1])


def table(rows=90):
    data = wv.datasets.load("rings", rows)
    kinds = np.where(data.y > 0, "<b>in", "out")
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "a<i>": 100 * data.X[:, 0],
            "kind": kinds,
            "b": data.X[:, 1] + 7,
            "c": data.X.sum(axis=1),
        }
    )


def test_two_columns_of_a_table():
    shown = scene(table=table_of(table()), up_column="c")
    chart = shown.panels["minimax"]
    assert [chart.layout[axis]["title"]["text"] for axis in ("xaxis", "yaxis")] == [
        "a&lt;i&gt;, standardised",
        "c, standardised",
    ]
    assert b"<b>" not in drawn(chart) and shown.facts["minimax_test"] < 0.1


@pytest.mark.parametrize("rows", [6, 90, 4000])
@pytest.mark.slow
def test_the_code_for_a_table_gives_the_same_numbers(rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(rows).to_csv("mine.csv", index=False)
    section, scenario, variables = (
        load_page("networks").section("training"),
        START.changed(table=table_of(table(rows))),
        {},
    )
    exec(section.snippet(scenario), variables)
    assert variables["minimax_risk"] == approx(
        section.parts[0](scenario, lambda _: None).facts["minimax_risk"]
    )


@pytest.mark.parametrize(
    ("columns", "cause"), [(["kind", "b"], "two columns of numbers"), (["a<i>", "b", "c"], "is a quantity")]
)
def test_a_table_that_does_not_suit_gets_the_reason(columns, cause):
    with pytest.raises(ValueError, match=cause):
        scene(table=table_of(table()[columns]))


def test_a_descent_that_fails_is_not_called_a_tie():
    reports = [
        scene(shape="xor", width=2, margin_loss="hinge", order=math.inf, seed=seed) for seed in range(8)
    ]
    failed = [each for each in reports if each.facts["minimax_risk"] > 1.1 * each.facts["plain_risk"]]
    assert failed and all("has got stuck" in finding(each) for each in failed)


def test_the_sign_of_a_score_near_zero_is_not_reported_as_a_result():
    assert "undecided" in scene(radius=2).panels["minimax"].gloss
    sentence = finding(scene("comparison", shape="spiral", margin_loss="hinge", radius=1, order=1))
    assert "blind guess" in sentence and "beats" not in sentence
