"""A visitor's pair of files."""

import numpy as np
import pandas as pd
import pytest

import wdro_viz as wv
from tests.tables_in_use import drawn, table_of
from wdro_viz.core.types import ignore_progress
from wdro_viz.panels import python_code
from wdro_viz.scenario import Scenario
from wdro_viz.topics.shift.page import PAGE

SOURCE = pd.DataFrame({"kind": list("aabb"), "x": [0.0, 0, 4, 4], "y": [10.0, 30, 10, 30]})


def loaded(source, target, folder, **settings):
    tables = {}
    for name, frame in (("table", source), ("target_table", target)):
        path = folder / f"{name}.csv"
        frame.to_csv(path, index=False)
        tables[name] = table_of(frame, str(path))
    return Scenario().changed(drift="own", **tables, **settings)


def test_both_are_standardised_by_the_source():
    domains = wv.shift.from_tables(SOURCE, SOURCE.assign(x=SOURCE.x + 6), ["x", "y"], "kind")
    assert domains.target - domains.source == pytest.approx(np.tile([3, 0], (4, 1)))
    assert wv.shift.labelled_distance(domains) == pytest.approx(3)


@pytest.mark.parametrize(
    ("kinds", "labels"),
    [
        (list("bbbb"), [1] * 4),
        (list("aaaa"), [-1] * 4),
        (["b", None, "a", "a"], [1, -1, -1]),
        ([None] * 4, None),
    ],
)
def test_target_labels_may_be_of_one_class_or_missing(kinds, labels):
    domains = wv.shift.from_tables(SOURCE, SOURCE.assign(kind=kinds), ["x"], "kind")
    assert (domains.target_labels is None) if labels is None else domains.target_labels.tolist() == labels
    assert bool(domains.notes) == (len(domains.target) < 4)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (SOURCE.assign(kind=list("AABB")), "target table.*not in the source"),
        (SOURCE.assign(x=list("pqrs"), y=1), "target table.*not numbers"),
        (SOURCE.add_prefix("new "), "share no column"),
    ],
)
def test_tables_that_do_not_match_say_why(target, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        PAGE.sections[0].scene(loaded(SOURCE, target, tmp_path, drift_label="kind"))


@pytest.mark.parametrize("section", PAGE.sections, ids=lambda section: section.key)
@pytest.mark.parametrize(
    ("features", "rows", "labelled", "standardise"),
    [(1, 40, True, True), (2, 40, False, False), (4, 60, True, False), (3, 1100, False, True)],
)
def test_the_page_matches_its_snippet_and_keeps_names_as_text(
    section, features, rows, labelled, standardise, tmp_path
):
    rng, hostile = np.random.default_rng(0), "<i onclick='x'>%{y}"
    kinds = np.resize([f"{hostile}1", f"{hostile}2"], rows)
    points = 100 * rng.normal(size=(rows, features)) + 300 * (kinds == kinds[0])[:, None]
    source = pd.DataFrame(points, columns=[f"{hostile}{index}" for index in range(features)])
    target = (source + 20).assign(kind=kinds) if labelled else source + 20
    scenario = loaded(source.assign(kind=kinds), target, tmp_path, standardise=standardise)
    scene, variables = section.scene(scenario), {}
    exec(python_code("shift", section, scenario, ignore_progress), variables)
    assert drawn(variables["chart"]) == drawn(scene.panels[section.main_panel])
    for name in set(scene.facts) & set(variables):
        assert variables[name] == pytest.approx(scene.facts[name])
    assert (scene.facts["entry_radius"] is not None) == labelled
    assert ("1,000 random source rows of 1,100" in scene.panels["note"].html) == (rows > 1000)
    assert "<i onclick" not in repr([vars(panel) for panel in scene.panels.values()])


def test_a_feature_is_matched_whatever_its_capitals_or_named_as_missing(tmp_path):
    moved = SOURCE.assign(x=SOURCE.x + 6)
    same, capitals, lacking = (
        PAGE.sections[0].scene(loaded(SOURCE, target, tmp_path, drift_label="kind"))
        for target in (moved, moved.rename(columns=str.upper), moved.drop(columns="x"))
    )
    assert capitals.facts == same.facts and same.facts["feature_distance"] == pytest.approx(3)
    assert "The target has no “x”" in lacking.panels["note"].html
