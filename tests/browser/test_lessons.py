"""Lessons in the browser."""

import sys

import pytest

from benchmarks import harness
from wdro_viz.lessons import BUILT_IN, built_in

OWN = """version = 1
title = "Mine"
[[step]]
title = "<i>Text</i> stays text"
page = "adversary"
say = "<img src=x> The risk is {risk}."
settings = { loss = "absolute", points = [-1, 0, 2], radius = 0.25 }
"""


def bar(tab):
    return tab.page.get_by_role("region", name="Lesson step")


def press(tab, key, expected):
    tab.page.keyboard.press(key)
    bar(tab).filter(has_text=expected).wait_for()
    tab.settle()


def test_the_tour_asks_reveals_and_turns_by_keyboard(visit):
    tab = visit().click("Take the tour")
    bar(tab).wait_for()
    assert tab.settle().page.get_by_role("slider").count() == 1
    bar(tab).get_by_role("button", name="1/4").click()
    press(tab, "ArrowRight", "✓ 1/3")
    assert "✗ 1/4" in bar(tab).inner_text()
    assert "0.333" in tab.headline
    tab.slider("Radius").press("ArrowRight")
    assert (tab.settle().link["radius"], "step" in tab.link) == ("0.06", False)
    assert bar(visit(tab.page.url)).inner_text() == bar(tab).inner_text().replace("✗ ", "")
    press(tab, "PageDown", "2 of")
    press(tab, "PageUp", "1 of")


@pytest.mark.parametrize("key", BUILT_IN)
def test_every_step_fits_in_talk_mode(visit, key):
    tab, steps = visit(f"lessons?lesson={key}&talk=true"), built_in(key).steps
    for number, step in enumerate(steps, 1):
        if step.ask:
            assert tab.overflow() == [0, 0]
            press(tab, "PageDown", "Finish" if number == len(steps) else "Next →")
        assert tab.overflow() == [0, 0]
        assert not tab.page.locator(".wv-fault, .wv-veiled").count()
        assert all(
            stage.bounding_box()["height"] > 170 for stage in tab.page.locator(".wv-stage:visible").all()
        ), step.title
        if number < len(steps):
            press(tab, "PageDown", f"{number + 1} of")


def test_leaving_a_lesson_gives_the_settings_back(visit):
    tab = visit("?points=1+2&radius=0.3").click("Take the tour")
    bar(tab).wait_for()
    press(tab, "PageDown", "Next")
    press(tab, "PageDown", "2 of")
    tab.click("Dual", "link")
    assert (tab.link["points"], tab.link["radius"], tab.link["loss"]) == ("1 2", "0.3", "band")
    assert "points" not in tab.click("Reset all").link
    tab.click("Lessons", "link").click("Continue at step 2")


def test_an_exercise_marks_the_answer(visit):
    tab = visit("lessons?lesson=exercises")
    assert not tab.panel("headline").get_by_text("risk").first.is_visible()
    answer = built_in("exercises").steps[0].answer()
    for typed, verdict in ((f"{100 * answer:.0f}%", "is right"), (f"{answer + 1}", "✗ Not")):
        tab.page.get_by_role("textbox", name="Your answer").fill(typed)
        press(tab, "Enter", verdict)
        press(tab, "PageUp", "Reveal")


def test_a_teachers_lesson_by_upload(visit):
    tab = visit("lessons")

    def load(text):
        file = {"name": "mine.toml", "mimeType": "text/plain", "buffer": text.encode()}
        tab.page.locator("input[type=file]").set_input_files(file)

    load(OWN.replace("{risk}", "{rusk}"))
    tab.page.get_by_text("Step 1, field “say”").wait_for()
    load(OWN)
    bar(tab).filter(has_text="<img src=x> The risk is 1.25.").wait_for()
    assert "<i>Text</i>" in bar(tab).inner_text()


def test_a_teachers_lesson_from_the_command_line(visit, tmp_path):
    (tmp_path / "mine.toml").write_text(OWN)
    with harness.serve([sys.executable, "-m", "wdro_viz", "--lesson", "mine.toml"], tmp_path) as server:
        assert "The risk is 1.25." in bar(visit(base=server.url)).inner_text()
