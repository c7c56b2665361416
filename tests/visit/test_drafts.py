"""A slow part shows drafts, which give way to the finished panels."""

import pytest

from wdro_viz import cache
from wdro_viz.core.types import ignore_progress
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics import load_page
from wdro_viz.visit import board

SLOW = [
    "convergence?loss=hinge",
    "convergence?section=target&loss=hinge",
    "convergence?section=radii&loss=hinge",
    "decisions?section=sizes&decision=newsvendor",
    "networks?n=30&radius=0.2&order=2",
    "networks?section=comparison&n=20&radius=0.2&order=2",
]


@pytest.fixture(autouse=True)
def every_draft(monkeypatch):
    cache.clear()
    monkeypatch.setattr(board, "_BETWEEN_DRAFTS", 0.0)


def parts(visit, is_draft):
    return [each["panels"] for each in visit.messages if each.get("is_draft") is is_draft]


@pytest.mark.parametrize("link", SLOW)
def test_drafts_are_replaced_and_are_not_sent_for_a_view_that_is_known(visitor, link):
    first, second = visitor(link), visitor(link)
    assert parts(first, True) and not parts(second, True)
    assert first.panels == second.panels
    for draft in parts(first, True):
        for name, chart in draft.items():
            assert chart == second.panels[name] or "…" in chart["title"] + chart["gloss"]


def test_a_first_look_at_convergence_is_a_true_run_of_fewer_samples(visitor):
    (draft,) = parts(visitor("convergence?radius=0.07"), True)
    fewer = visitor("convergence?radius=0.07&repeats=20")
    assert not parts(fewer, True) and draft["excess"]["gloss"] == "A first look, at 20 runs of 200…"
    assert [chart["data"] for chart in draft.values()] == [fewer.panels[name]["data"] for name in draft]


def test_work_past_the_limit_is_refused_before_any_draft(visitor):
    visit = visitor("convergence?loss=typed&formula=sin(40*(z-theta))&order=1.01&repeats=2000")
    assert not parts(visit, True) and "times the work" in visit.messages[1]["fault"]["html"]


def test_no_first_look_is_sent_at_a_run_that_another_tab_has_made():
    s = DEFAULT.changed(loss="hinge")
    target = load_page("convergence").section("target").parts[0]
    target(s, ignore_progress)
    assert not list(target.drafts(s, ignore_progress))
