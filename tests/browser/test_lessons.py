"""Lessons in the browser."""

import re
import sys

import pytest

from tests import harness
from wdro_viz.lessons import BUILT_IN, built_in

OWN = """version = 1
title = "Mine"
[[step]]
title = "<i>Text</i> stays text"
page = "adversary"
say = "<img src=x> The risk is {risk}."
settings = { loss = "absolute", points = [-1, 0, 2], radius = 0.25 }
"""
THEOREM = r"""version = 2
title = "Mine"
[[step]]
title = 'The ball in $W_p$'
say = 'Duality: $$\sup_{Q} \mathbb{E}_Q f = \min_\lambda \text{<img src=x>}$$'
[[step]]
title = "A picture"
page = "dual"
"""


def load(tab, text):
    file = {"name": "mine.toml", "mimeType": "text/plain", "buffer": text.encode()}
    tab.page.locator("input[type=file]").set_input_files(file)


def right_answer(step):
    if not step.guess:
        return step.choices[step.correct - 1]
    return f"{step.answer():.4f}".rstrip("0").rstrip(".").replace("-", "−")  # as the keypad spells it


def starter(tab, key):
    heading = tab.page.get_by_role("heading", name=built_in(key).title, exact=True)
    return tab.page.locator(".wv-lesson-card", has=heading).get_by_role("button", name="Start")


def check_step(tab, number, step):
    words = tab.bar.inner_text()
    assert f"{number} of" in words and step.title in words and "✗" not in words
    assert (f"✓ {right_answer(step)}" in words) if step.ask else ("✓" in words) == step.score
    assert not step.score or re.search(r"You got (\d+) of \1 right", words)
    assert not tab.page.locator(".wv-fault, .wv-veiled").count()


@pytest.mark.parametrize("is_published", [False, True])
@pytest.mark.parametrize("key", BUILT_IN)
def test_a_whole_lesson_by_keyboard_alone_fits_in_talk_mode(visit, request, key, is_published):
    tab, steps = visit(base=request.getfixturevalue("site")) if is_published else visit(), built_in(key).steps
    if is_published:
        harness.wait_for_python(tab.page)
    tab.tab_to(tab.page.get_by_role("link", name="Lessons")).press("Enter")
    tab.tab_to(tab.page.get_by_role("checkbox", name="Talk mode")).press("Space")
    tab.tab_to(starter(tab, key)).press("Enter")
    for number, step in enumerate(steps, 1):
        assert tab.overflow() == [0, 0]
        if step.guess:
            tab.keyboard.type(right_answer(step))
            tab.press("Enter")
        elif step.ask:
            tab.tab_to(tab.bar.get_by_role("button", name=right_answer(step), exact=True)).press(
                "Enter", "Enter"
            )
        check_step(tab, number, step)
        assert tab.overflow() == [0, 0]
        assert all(
            stage.bounding_box()["height"] > 170
            for stage in tab.page.locator(".wv-row:not(.wv-row-slim) .wv-stage:visible").all()
        ), step.title
        tab.tab_to(tab.bar.locator(".wv-primary").first).press("Enter")
    assert tab.page.get_by_role("heading", name="Where to start").is_visible()


@pytest.mark.parametrize("key", BUILT_IN)
def test_a_whole_lesson_by_mouse_alone(visit, key):
    steps = built_in(key).steps
    tab = visit().click("Lessons", "link")
    starter(tab, key).click()
    tab.settle()
    for number, step in enumerate(steps, 1):
        if step.ask:
            for label in right_answer(step) if step.guess else [right_answer(step)]:
                tab.bar.get_by_role("button", name=label, exact=True).click()
            tab.click("Reveal →")
        check_step(tab, number, step)
        tab.click("Finish" if number == len(steps) else "Next →")
    assert tab.page.get_by_role("heading", name="Where to start").is_visible()


@pytest.mark.firefox
def test_the_talk_asks_reveals_and_turns(visit):
    tab = visit("lessons?lesson=talk")
    assert tab.page.get_by_role("slider").count() == 1
    words = tab.click("1/4").press("ArrowRight").bar.inner_text()
    assert "✓ 1/3" in words and "✗ 1/4" in words and "0.333" in words
    tab.slider("Radius").focus()
    assert (tab.press("ArrowRight").link["radius"], "step" in tab.link) == ("0.06", False)
    tab.assert_same_as(visit(tab.url))
    assert "2 of" in tab.press("PageDown").bar.inner_text()
    assert "1 of" in tab.press("PageUp").bar.inner_text()
    assert "2 of" in tab.click("Talk mode", "checkbox").press("ArrowRight").bar.inner_text()


def test_leaving_a_lesson_gives_the_settings_back(visit):
    tab = (
        visit("?points=1+2&radius=0.3")
        .click("Take the tour")
        .press("PageDown", "PageDown")
        .click("Dual", "link")
    )
    assert (tab.link["points"], tab.link["radius"], tab.link["loss"]) == ("1 2", "0.3", "band")
    assert "points" not in tab.click("More").click("Reset all").link
    assert "2 of" in tab.click("Lessons", "link").click("Continue at step 2").bar.inner_text()


@pytest.mark.firefox
def test_an_exercise_takes_typed_keys_and_marks_them(visit):
    tab = visit("lessons?lesson=exercises")
    assert sorted(tab.labels("line")) == ["loss f", "the data"] and len(tab.points("line", "sample")) == 4
    shown = (
        tab.plot("line")
        .locator(".scatter")
        .evaluate_all("all => all.filter(e => e.style.opacity !== '0').length")
    )
    assert shown == 2 and "0.5" not in tab.panel("line").locator(".wv-stage").get_attribute("aria-label")
    tab.keyboard.type("half")
    assert "Type a number" in tab.press("Enter").notices
    for typed, verdict in (("50%", "✓ 50% is right"), ("0,5", "is right"), ("1.5", "✗ Not 1.5")):
        tab.keyboard.press("Control+a")
        tab.keyboard.type(typed)
        assert verdict in tab.press("Enter").bar.inner_text()
        tab.press("PageUp")
    assert "2 of" in tab.press("Enter", "Shift").press("Enter").bar.inner_text()
    assert "1 of" in tab.press("ArrowLeft").bar.inner_text()  # an empty box has no use for arrows


def test_a_teachers_lesson_by_upload(visit):
    tab = visit("lessons")
    load(tab, OWN.replace("{risk}", "{rusk}"))
    tab.page.get_by_text("Step 1, field “say”").wait_for()
    load(tab, OWN)
    tab.bar.filter(has_text="<img src=x> The risk is 1.25.").wait_for()
    assert "<i>Text</i>" in tab.bar.inner_text()


def test_a_teachers_lesson_from_the_command_line(visit, tmp_path):
    (tmp_path / "mine.toml").write_text(OWN)
    with harness.serve([sys.executable, "-m", "wdro_viz", "--lesson", "mine.toml"], tmp_path) as server:
        tab = visit(base=server.url)
        assert "The risk is 1.25." in tab.bar.inner_text()
        assert "0.703" in tab.click("Explore", "link").headline


@pytest.mark.firefox
def test_a_theorem_is_a_step_of_words_and_mathematics(visit):
    tab = visit("lessons")
    load(tab, THEOREM)
    tab.bar.locator("math[display=block]").wait_for()
    base, index = (tab.bar.locator("h1 mi").nth(at).bounding_box() for at in (0, 1))
    assert index["height"] < base["height"] and index["y"] > base["y"]
    assert "\\" not in tab.bar.inner_text() and not tab.page.locator(".wv-panel, .wv-lesson img").count()
    assert tab.press("ArrowRight").plot("line").is_visible()
    assert tab.press("ArrowLeft").bar.locator("math").count() == 2


def test_the_answer_sheet_survives_a_reload_and_has_the_name_just_typed(visit):
    tab = visit("lessons?lesson=exercises")
    tab.keyboard.type("1/2")
    tab.press("Enter", *["PageDown"] * 23).page.reload()
    assert "You got 1 of 12 right" in tab.settle().bar.inner_text()
    tab.page.get_by_role("textbox", name="Your name").click()
    tab.keyboard.type("Desk 7")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Download your answers").click()
    assert "Name: Desk 7\nScore: 1 of 12" in download.value.path().read_text(encoding="utf-8")
    tab.click("Finish").page.reload()
    assert (
        "You got 0 of 12" in tab.settle().click("Start (13 steps)").press(*["PageDown"] * 24).bar.inner_text()
    )
