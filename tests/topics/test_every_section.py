"""Every section, at its defaults and at seeded random settings that include each control's extremes."""

import math
import random
import re
from numbers import Real

import numpy as np
import pytest
from markupsafe import Markup

from wdro_viz.core.types import ignore_progress
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import CONCEPTS
from wdro_viz.panels import python_code
from wdro_viz.scenario import KINDS, Scenario
from wdro_viz.settings.kinds import Choice, Flag, Pick, Slider
from wdro_viz.topics import TITLES, load_page
from wdro_viz.views.page import Action, Aside
from wdro_viz.visit.wire import encode

SECTIONS = [(page, section.key) for page in TITLES for section in load_page(page).sections]
FORMULAS = [
    "z >= 0.8",
    "3",
    "sin(3*z) + theta*z",
    "sqrt(abs(z - theta))",
    "1e6*(z - theta)^2 - 5",
    "floor(z)",
]
COLOURS = {",".join(map(str, style.light)) for style in CONCEPTS.values()}
RANDOM_RUNS = 8


def random_scenario(section, seed):
    rng = random.Random(seed)
    scenario = Scenario(section=section.key).changed(formula=rng.choice(FORMULAS), seed=seed)
    if rng.random() < 0.3:
        low, high = rng.choice([(0, 1), (-1000, 3000), (0.001, 0.003)])
        scenario = scenario.changed(low=low, high=high)
    for name in section.controls + section.more:
        kind = KINDS.get(name) if isinstance(name, str) else None
        if kind is None or not kind.when(scenario) or rng.random() < 0.2:
            continue
        if isinstance(kind, Slider):
            stops = section.stops_of(name, scenario)
            value = rng.choice([stops[0], stops[-1], rng.choice(stops), rng.choice(stops)])
            value = stops[0] if name == "repeats" else value
        elif isinstance(kind, Choice | Pick):
            value = rng.choice(list(kind.options if isinstance(kind, Choice) else kind.options(scenario)))
        elif isinstance(kind, Flag):
            value = rng.random() < 0.5
        else:
            continue
        scenario = scenario.changed(**{name: value}).following(scenario)
    return scenario


def strings(value):
    if isinstance(value, dict | list | tuple):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from strings(entry)
    elif isinstance(value, str):
        yield value


def check_scene(section, scenario):
    scene = section.scene(scenario)
    assert set(scene.panels) == {name for row in section.rows for name in row.panels}
    assert not [name for name, fact in scene.facts.items() if isinstance(fact, Real) and math.isnan(fact)]
    (finding,) = re.findall(r'<p class="wv-finding">(.*?)</p>', scene.panels["headline"].html)
    assert re.fullmatch(r"[A-Z].{20,200}\.", Markup(finding).striptags())
    for name, panel in scene.panels.items():
        encode(vars(panel))
        words = " ".join(strings(vars(panel)))
        assert not re.search(r"\b(nan|inf|None)\b(?!<sub>)|\$|\\", words), (name, words)
        shown = panel.title + panel.gloss if isinstance(panel, Chart) else panel.html
        names = " ".join(trace.get("name", "") for trace in getattr(panel, "data", ()))
        assert not re.search(
            r"\b(parcel|lift|allowance|ceiling|plain risk|B2|upright)", f"{shown} {names}"
        ), name
        if isinstance(panel, Chart):
            assert panel.title and panel.description
            assert set(re.findall(r"rgba\((\d+,\d+,\d+)", words)) <= COLOURS
            assert not any(
                np.isinf(trace[axis]).any()
                for trace in panel.data
                for axis in "xy"
                if isinstance(trace.get(axis), np.ndarray)
            )
    for control in section.controls + section.more:
        if isinstance(control, Aside):
            assert "nan" not in control.text(scenario).split()
    return scene


def check_snippet(page, section, scenario, scene):
    variables, facts = {}, scene.facts
    exec(python_code(page, section, scenario, ignore_progress).replace("chart.show()", ""), variables)
    shared = [name for name in facts if name in variables]
    assert shared
    for name in shared:
        expected = None if facts[name] is None else pytest.approx(facts[name], rel=1e-6, abs=1e-9)
        assert variables[name] == expected, name
    if isinstance(main := scene.panels[section.main_panel], Chart):
        assert (variables["chart"].title, variables["chart"].description) == (main.title, main.description)
        assert [trace.get("name") for trace in variables["chart"].data] == [
            trace.get("name") for trace in main.data
        ]


@pytest.mark.parametrize(("page", "key"), SECTIONS)
def test_defaults(page, key):
    section, scenario = load_page(page).section(key), Scenario(section=key)
    scene = check_scene(section, scenario)
    check_snippet(page, section, scenario, scene)
    for panel in scene.panels.values():
        if isinstance(panel, Chart):
            assert sum(None not in trace.x for trace in panel.figure().data) == len(panel.data)
    for control in section.controls + section.more:
        if isinstance(control, Action) and control.when(scenario):
            check_scene(section, control.apply(scenario, ignore_progress))


@pytest.mark.parametrize("seed", range(RANDOM_RUNS))
@pytest.mark.parametrize(("page", "key"), SECTIONS)
def test_random_settings(page, key, seed):
    section = load_page(page).section(key)
    scenario = random_scenario(section, seed)
    scene = check_scene(section, scenario)
    if seed < 3:
        check_snippet(page, section, scenario, scene)
