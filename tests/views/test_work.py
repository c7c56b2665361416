"""Past the limit of work a view is refused before the work starts."""

import numpy as np
import pandas as pd
import pytest

import wdro_viz as wv
from tests.tables_in_use import table_of
from wdro_viz import cache
from wdro_viz.core import tables
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics import load_page

WAVE = {"loss": "typed", "formula": "sin(40*(z-theta))", "order": 1.01}


class Started(Exception):
    pass


def stop_at_once(_fraction):
    raise Started


def table(rows, columns):
    values = np.random.default_rng(0).integers(0, 99, (rows, columns)) / 4
    return table_of(pd.DataFrame(values).add_prefix("x").assign(y=np.resize(["no", "yes"], rows)))


@pytest.mark.parametrize(
    ("page", "section", "part"),
    [
        ("convergence", "radii", 0),
        ("convergence", "experiment", 0),
        ("guarantees", "multiplier", 1),
        ("guarantees", "complexity", 1),
    ],
)
def test_a_heavy_loss_is_refused_at_once(page, section, part):
    with pytest.raises(ValueError, match="times the work"):
        load_page(page).section(section).parts[part](DEFAULT.changed(**WAVE, repeats=2000), stop_at_once)


@pytest.mark.parametrize("loss", wv.CATALOGUE)
@pytest.mark.parametrize("section", ["experiment", "radii"])
def test_no_stop_of_the_sliders_is_refused_for_a_catalogue_loss(loss, section):
    scenario = DEFAULT.changed(loss=loss, order=1.25, repeats=2000, trials=12345)
    with pytest.raises(Started):
        load_page("convergence").section(section).parts[0](scenario, stop_at_once)


def test_cross_validating_a_wide_table_is_refused_at_once():
    scenario = DEFAULT.changed(table=table(1000, 999), cross_validate=True)
    with pytest.raises(ValueError, match="times the work"):
        load_page("learning").section("path").parts[1](scenario, stop_at_once)


def test_rows_too_large_for_the_cache_are_still_selected_once(monkeypatch):
    calls, select = [], tables.select_columns
    monkeypatch.setattr(
        tables, "select_columns", lambda *given, **named: calls.append(1) or select(*given, **named)
    )
    monkeypatch.setattr(cache._RESULTS, "_Cache__maxsize", 20_000)
    cache.clear()
    assert wv.view("learning", table=table(3000, 3)).facts["minimax_risk"] > 0
    assert len(calls) == 1
