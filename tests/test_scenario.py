"""The link format: round trips, junk, and links that users have stored."""

import math
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wdro_viz.panels import _watched
from wdro_viz.scenario import DEFAULT, LINKED, Scenario
from wdro_viz.topics import load_page

STORED = Path(__file__).parent / "stored"
VALUES = (
    st.text(max_size=20)
    | st.floats().map(repr)
    | st.integers().map(str)
    | st.sampled_from(["", "auto", "1 2", "a%2C,b"])
)


def reopened(query):
    return DEFAULT.with_link(dict(parse_qsl(query, keep_blank_values=True)))


@pytest.mark.parametrize("in_full", [False, True])
def test_round_trip(in_full):
    scenario = DEFAULT.changed(
        loss="typed",
        formula="z % 1 > .5 & θ",
        order=math.inf,
        points=[0.1, -1e-9],
        multiplier=1 / 3,
        hide=["a,b", "%2C"],
        step=3,
    )
    assert reopened(urlencode(scenario.to_link(in_full))) == (scenario, [])


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.dictionaries(st.sampled_from([*LINKED, "v", "table", "self"]), VALUES, max_size=6))
def test_any_link_gives_a_scenario_that_survives_sharing(parameters):
    scenario, _ = DEFAULT.with_link(parameters)
    assert reopened(urlencode(scenario.to_link(in_full=True))) == (scenario, [])


@pytest.mark.parametrize(
    "query",
    [
        "n=100001",
        "n=2.5",
        "radius=-1",
        "radius=inf",
        "order=nan",
        "repeats=1e6",
        "points=1,5",
        "points=" + "1+" * 10**6,
        "formula=" + "z" * 301,
        "v=2",
    ],
    ids=lambda query: query[:20],
)
def test_what_is_past_a_limit_falls_back_and_says_so(query):
    scenario, faults = reopened(query)
    assert (scenario, len(faults)) == (DEFAULT, 1)


def test_stored_links_of_version_1_still_open():
    """The address bar leaves defaults out, so they are part of the format."""
    assert reopened((STORED / "defaults-v1.txt").read_text(encoding="utf-8").strip()) == (Scenario(), [])
    scenario, faults = reopened("v=1&loss=band&radius=0.1&n=20&order=1&seed=0")
    assert not faults
    assert load_page("adversary").sections[0].scene(scenario).facts["risk"] == pytest.approx(
        0.702804, abs=1e-6
    )


def test_a_changed_copy_is_still_watched_for_what_it_reads():
    watched, read = _watched(DEFAULT)
    assert watched.changed(n=7).radius == DEFAULT.radius and "radius" in read
