"""Events apply once and in order, whatever the server remembers."""

import base64
import json
import random
import zlib
from itertools import chain

import pytest

from wdro_viz.lessons import BUILT_IN
from wdro_viz.topics import TITLES
from wdro_viz.visit import Site, arrival, events, respond

FOUR = "loss=typed&formula=z>=0.8&low=0&high=1&points=0.1+0.3+0.5+0.7&radius=0.05"


def random_event(rng, visitor):
    element = rng.choice(
        [each for each in visitor.elements() if "event" in each and each["type"] not in ("file", "paste")]
    )
    values = {
        "slider": lambda: rng.choice(element["values"][:8]),
        "menu": lambda: rng.choice(element["options"])[0],
        "checks": lambda: [rng.choice(element["options"])[0]],
        "toggle": lambda: not element["value"],
        "box": lambda: rng.choice(["1", "-2", "0.5 1", "z^2", "oops", ""]),
        "answer": lambda: rng.choice(["0.5", "x"]),
    }
    return element["event"] | ({"value": values[element["type"]]()} if element["type"] in values else {})


@pytest.mark.parametrize("start", [*TITLES, *(f"lessons?lesson={key}" for key in BUILT_IN)])
@pytest.mark.slow
def test_events_one_by_one_or_all_at_once_to_a_new_server_give_one_screen(visitor, start, caplog):
    rng, slow, sent = random.Random(start), visitor(start), []
    for _ in range(12):
        sent.append(random_event(rng, slow))
        slow.send(sent[-1])
    quick = visitor(start)
    quick.restart()
    assert quick.send(*sent).messages == slow.messages
    assert visitor(slow.screen["link"]).panels == slow.panels
    assert not caplog.records


def test_frames_are_not_shared_between_talk_mode_and_the_desk(visitor):
    desk, talk = (
        visitor(f"learning?dataset=iris&talk={talk}").send(reel="radius") for talk in ("false", "true")
    )
    assert desk.messages[-1]["reel"] != talk.messages[-1]["reel"]
    assert desk.messages[-1]["frames"] != talk.messages[-1]["frames"]


def test_a_board_that_is_drawn_is_not_sent_again(visitor):
    one = visitor("")
    assert not one.send({"type": "more"}, drawn=one.screen["board"]["signature"]).panels


def test_an_event_that_fails_does_not_end_the_visit(visitor, monkeypatch, caplog):
    monkeypatch.setitem(events._HANDLERS, "more", lambda *_: 1 / 0)
    assert visitor("").send({"type": "more"}, {"type": "set", "name": "n", "value": 5}).link["n"] == "5"
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("change", [{"n": 30}, {"loss": "hinge"}, {"population": "skewed"}, {"seed": "1"}])
def test_a_new_sample_starts_a_new_game(visitor, change):
    game = visitor("adversary?section=game&moves=3+1&solved=true")
    assert {"moves", "solved"} <= game.set(radius=0.2).link.keys()
    assert not {"moves", "solved"} & game.set(**change).link.keys()


def test_a_refused_drag_is_forgotten(visitor):
    game = visitor(f"adversary?{FOUR}&section=game&moves=1+0.8")
    move = {"action": "move", "group": "+1", "index": 3, "x": 0.8, "y": 0}
    game.do("gesture", view=game.screen["board"]["view"], gesture=move)
    assert "budget is spent" in game.words and game.link["moves"] == "1 0.8"


def test_a_gesture_on_a_view_that_has_gone_does_nothing(visitor):
    one = visitor("learning")
    late = {
        "type": "gesture",
        "view": one.screen["board"]["view"],
        "gesture": {"action": "add", "group": "1", "index": -1, "x": 1, "y": 1},
    }
    assert "points" not in one.send({"type": "page", "value": "explore"}, late).link


def test_another_preset_drops_what_was_set_for_the_last(visitor):
    assert "edited" not in visitor("learning?edited=0+0+1+1+1+-1").set(dataset="rare").link
    assert (
        not {"drift_up", "drift_radius"}
        & visitor("shift?drift_up=1&drift_radius=2").set(drift="certifies").link.keys()
    )


def test_the_radius_axis_of_theorem_1_covers_the_slider(visitor):
    page = visitor("guarantees?section=data")
    assert (
        10 ** page.panels["whole"]["layout"]["xaxis"]["range"][1]
        >= page.element("radius", "slider")["values"][-1]
    )


def test_the_menu_opens_guarantees_on_the_theorem_and_a_stored_link_still_opens_the_proof(visitor):
    assert visitor("").do("page", value="guarantees").screen["board"]["section"] == "guarantees/bounds"
    assert visitor("guarantees").element("complexity", "button") is None
    stored = visitor("guarantees?loss=band&radius=0.1&n=20&order=1&seed=0")
    assert stored.screen["board"]["section"] == "guarantees/proof" and stored.element("complexity", "button")


def test_a_page_with_a_start_of_its_own_takes_it_away_again_and_never_overrules_the_visitor(visitor):
    def shared(one):
        return [one.link[name] for name in ("n", "radius", "order")]

    one = visitor("dual").do("page", value="networks")
    assert shared(one) == shared(visitor("networks?section=gradient")) == ["100", "0.25", "2"]
    assert shared(one.do("page", value="dual")) == ["20", "0.1", "1"]
    assert shared(one.set(n=30).do("page", value="networks")) == ["30", "0.1", "1"]
    assert shared(one.do("reset").set(radius=0.3).do("page", value="dual")) == ["100", "0.3", "2"]
    assert shared(visitor("networks?n=20&radius=0.1&order=1")) == ["20", "0.1", "1"]


def test_frames_come_from_the_pointer_outwards_and_cover_every_stop():
    (screen, *_) = respond(arrival("dual", ""), Site())
    request = {
        "state": screen["state"],
        "events": [],
        "drawn": screen["board"]["signature"],
        "reel": "radius",
    }

    def values(**more):
        sent = [each for each in respond(request | more, Site()) if each["kind"] == "frames"]
        assert [each["is_last"] for each in sent] == [False] * (len(sent) - 1) + [True]
        reels = (json.loads(zlib.decompress(base64.b64decode(each["frames"]))) for each in sent)
        return [[value for value, _ in reel] for reel in reels]

    (stops,), (first, *rest) = values(), values(near=20)
    assert sorted(first) == stops[19:22]
    assert sorted(chain(first, *rest)) == stops
