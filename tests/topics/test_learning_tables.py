"""The learning page on a visitor's own table."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.tables_in_use import drawn, table_of
from wdro_viz.core.types import ignore_progress
from wdro_viz.figures.chart import Chart
from wdro_viz.panels import python_code
from wdro_viz.scenario import Scenario
from wdro_viz.topics.learning import words
from wdro_viz.topics.learning.data import data_of
from wdro_viz.topics.learning.page import PAGE
from wdro_viz.views.page import Gesture

SECTIONS = ("fit", "attack", "path")


def loaded(frame, **settings):
    return Scenario(table=table_of(frame)).changed(**settings)


def flowers(rows=60):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return frame.assign(
        kind=np.array(["rose", "lily", "iris"])[np.digitize(frame.a + frame.b / 2, [-0.5, 0.5])]
    )


def test_the_defaults_predict_the_last_column_from_all_numbers():
    data = data_of(loaded(flowers()))
    assert (data.feature_names, data.class_names) == (("a", "b", "c"), ("not rose", "rose"))


def test_features_label_and_class_can_be_picked():
    assert data_of(loaded(flowers(), features="c,gone,a", positive="iris")).feature_names == ("c", "a")
    assert data_of(loaded(flowers(), positive="iris")).class_names == ("not iris", "iris")
    regression = data_of(loaded(flowers(), label_column="a", features="a,b"))
    assert (regression.feature_names, regression.class_names) == (("b",), None)


def test_rows_left_out_and_units_are_on_screen():
    frame = flowers()
    frame.loc[:2, "a"] = np.nan
    assert "3 left out" in words.about_data(loaded(frame))
    assert "standard deviations" in words.about_data(loaded(frame))
    assert "own units" in words.about_data(loaded(frame, standardise=False))


def test_other_units_with_the_radius_scaled_alike_give_the_same_risks():
    frame = flowers()
    rescaled = frame.assign(**{name: 1e4 * frame[name] + 7 for name in "abc"})
    first, second = (
        PAGE.section("fit").scene(loaded(each, standardise=False, radius=radius)).facts
        for each, radius in ((frame, 0.1), (rescaled, 1e3))
    )
    for name in ("minimax_risk", "minimax_attacked"):
        assert first[name] == pytest.approx(second[name], rel=1e-5)


@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("settings", [{}, {"features": "a"}, {"label_column": "c"}])
def test_the_snippet_repeats_the_page(section, settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flowers().to_csv("mine.csv", index=False)
    s, variables = loaded(flowers(), **settings), {}
    exec(python_code("learning", PAGE.section(section), s, ignore_progress), variables)
    assert drawn(variables["chart"]) == drawn(
        PAGE.section(section).scene(s).panels[PAGE.section(section).main_panel]
    )
    assert variables["minimax_risk"] == pytest.approx(PAGE.section("fit").scene(s).facts["minimax_risk"])


@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("label", ["<img>kind", "<img>c"])
@pytest.mark.parametrize("features", ["", "<img>$%{x}"])
def test_names_stay_text(section, label, features):
    frame = flowers().assign(kind=lambda frame: "<img>" + frame.kind).rename(columns={"a": "$%{x}"})
    s = loaded(frame.add_prefix("<img>"), label_column=label, features=features)
    for panel in PAGE.section(section).scene(s).panels.values():
        shown = repr((panel.data, panel.layout)) if isinstance(panel, Chart) else panel.html
        assert "<img" not in shown and "$%{x}" not in shown


def test_a_large_table_draws_a_stated_subset_and_reports_progress():
    reports = []
    chart = PAGE.section("fit").parts[0](loaded(flowers(10_000)), reports.append).panels["plane"]
    assert "200 of 7,001 rows" in chart.gloss and "projected from 3 features" in chart.gloss
    assert chart.data[-2]["x"].size + chart.data[-1]["x"].size == 200
    assert len(reports) > 10 and reports == sorted(reports)


def test_a_tables_rows_never_enter_a_link():
    s = loaded(flowers(), features="a,b")
    assert PAGE.section("fit").on_gesture(s, Gesture("add", "1", -1, 0, 0)) == s


@pytest.mark.parametrize(
    ("frame", "cause"),
    [(flowers()[["kind"]], "no usable column of numbers"), (flowers().assign(kind="rose"), "only one class")],
)
def test_an_unusable_table_names_the_cause(frame, cause):
    with pytest.raises(ValueError, match=cause):
        PAGE.section("fit").scene(loaded(frame, label_column="kind"))


def test_corrected_roles_reach_the_chart_of_the_snippet(tmp_path, monkeypatch, opened_pages):
    monkeypatch.chdir(tmp_path)
    flowers().to_csv("mine.csv", index=False)
    table = table_of(flowers())
    s, variables = (
        Scenario(table=replace(table, reading=replace(table.reading, roles=(("a", "unused"),)))),
        {},
    )
    exec(python_code("learning", PAGE.section("fit"), s, ignore_progress), variables)
    assert drawn(variables["chart"]) == drawn(PAGE.section("fit").scene(s).panels["plane"])
    assert len(opened_pages) == 1


def test_roles_from_python_may_name_numbered_columns():
    frame = pd.DataFrame(flowers().to_numpy()[:, :3].astype(float))
    assert data_of(Scenario().changed(table=(frame, {0: "label"}))).label_name == "0"


def test_a_column_of_lists_from_python_is_left_unused():
    frame = flowers().assign(tags=[[row] for row in range(60)])
    assert data_of(Scenario().changed(table=frame)).label_name == "kind"


@pytest.mark.parametrize(
    ("table", "message"),
    [((flowers(), {"a": "ignore"}), "roles"), ((flowers(), "a"), "roles"), (pd.DataFrame(), "no columns")],
)
def test_a_bad_table_from_python_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        Scenario().changed(table=table)
