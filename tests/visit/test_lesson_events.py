"""Playing lessons."""

import pytest

from wdro_viz.lessons import built_in
from wdro_viz.visit import lesson_events
from wdro_viz.visit.answers import is_right, read_number

HEAD = 'version = 1\ntitle = "Mine"\n'
STEP = '[[step]]\ntitle = "One"\npage = "adversary"\n'
QUIZ = f'{HEAD}{STEP}ask = "Which?"\nchoices = ["a", "b"]\ncorrect = 1\n'


def load(one, text):
    return one.do("lesson-load", value=one.offer(text, "mine.toml"))


def answer(one, value):
    return one.do("lesson-answer", view=one.screen["board"]["view"], value=value)


@pytest.mark.parametrize(
    "again", [lambda one: load(one, QUIZ), lambda one: one.do("lesson-start", lesson="own")]
)
def test_a_new_or_restarted_lesson_has_no_picks(visitor, again):
    one = answer(load(visitor("lessons"), QUIZ), 2).do("lesson-forward")
    assert "✗ b" in one.words
    assert "✗" not in again(one.do("lesson-leave")).do("lesson-forward").words


def test_a_step_with_no_question_has_its_words_and_charts_at_one_setting(visitor):
    one = load(visitor("lessons"), f'{HEAD}{STEP}say = "It is {{risk}}."\nthen = {{ radius = 0 }}\n')
    assert "It is 0.3." in one.words and one.link["radius"] == "0"


def test_a_guess_needs_no_question(visitor):
    one = load(visitor("lessons"), f'{HEAD}{STEP}guess = "risk"\n')
    assert "Your answer" in one.words and "0.7 is right" in answer(one, "0.7").do("lesson-forward").words


@pytest.mark.parametrize("more", ["", "&loss=band&radius=0.1"])
def test_a_step_past_the_end_is_the_last(visitor, more):
    past, last = visitor(f"lessons?lesson=class&step=18{more}"), visitor("lessons?lesson=class&step=17")
    assert (past.link, past.panels) == (last.link, last.panels)
    assert "ends at step 17" in past.words


def test_a_lesson_that_is_not_here_says_so(visitor):
    assert "not on this server" in visitor("lessons?lesson=own&step=2").words


def test_a_table_waits_outside_a_lesson(visitor):
    one = visitor("learning").upload(
        "a,b,y\n" + "".join(f"{i % 7}.5,{i % 5}.5,{'pq'[i % 2]}\n" for i in range(30))
    )
    own = one.panels
    one.do("lesson-start", lesson="class", step=9)
    assert one.panels == visitor("lessons?lesson=class&step=9").panels
    assert one.do("page", value="learning").panels == own


def test_a_slow_lesson_opens_without_waiting_for_every_step(visitor, monkeypatch):
    monkeypatch.setattr(lesson_events, "_CHECKING_SECONDS", 1e-4)
    one = load(visitor("lessons"), HEAD + STEP * 3 + 'say = "{rusk}"\n')
    assert "steps from 2 on" in one.words
    assert "no number “rusk”" in one.do("lesson-forward").do("lesson-forward").words


def test_a_lesson_that_is_too_large_is_refused_unread(visitor):
    file = {"key": "never sent", "name": "big.toml", "size": 10**9}
    assert "at most 500,000 bytes" in visitor("lessons").do("lesson-load", value=file).words


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("0.5", 0.5),
        (" 1/4 ", 0.25),
        ("50 %", 0.5),
        ("0,5", 0.5),
        ("−1e-2", -0.01),
        (".5", 0.5),
        ("1/0", None),
        ("0x10", None),
        ("", None),
    ],
)
def test_typed_numbers(typed, value):
    assert read_number(typed) == value


def test_an_answer_is_right_within_two_percent():
    assert [is_right(typed, 2) for typed in ("2.03", "2.05", "x")] == [True, False, False]
    assert is_right("0", 0) and is_right("∞", float("inf")) and not is_right("9", float("inf"))


def hand_in(one, value):
    one.do("lesson-answer", view=one.screen["board"]["view"], value=value)
    return one.do("lesson-forward")


def test_exercises_end_on_a_score_of_the_first_answers_and_a_sheet(visitor):
    one = visitor("lessons?lesson=exercises")
    hand_in(one, "1/2").do("lesson-forward")
    hand_in(hand_in(one, "7").do("lesson-back"), "2").do(
        "lesson-forward"
    )  # too late: the answer has been seen
    one.send(*[{"type": "lesson-forward"}] * 20).do("lesson-name", value=" <b>A.\n Student ")
    assert "1 of 12" in one.words and one.screen["board"] is None
    sheet = one.element("sheet", "download")["text"]
    assert "Name: <b>A. Student\nScore: 1 of 12" in sheet and sheet.count("(not answered)") == 10
    assert "Answer: 1/2 (right)" in sheet and "at ϱ = 0.15?\nAnswer: 7 (wrong)" in sheet
    reloaded = visitor(one.screen["link"]).do("lesson-restore", **one.screen["answers"])
    assert reloaded.element("sheet", "download")["text"] == sheet
    assert (
        "0 of 12"
        in one.do("lesson-start", lesson="exercises").do("lesson-start", lesson="exercises", step=13).words
    )


def test_links_to_the_steps_of_the_first_release_land_on_the_same_idea(visitor):
    pages = {
        "talk": "adversary dual guarantees convergence guarantees explore",
        "class": "adversary " * 3
        + "dual " * 2
        + "adversary " * 3
        + "learning " * 2
        + "convergence " * 3
        + "guarantees " * 2
        + "shift balls",
        "exercises": "adversary adversary dual adversary adversary adversary explore adversary adversary balls",
    }
    for key, names in pages.items():
        assert [step.page for step in built_in(key).steps[: len(names.split())]] == names.split()
    assert "A loss that jumps" in visitor("lessons?lesson=talk&step=5").words


def test_a_step_of_format_1_shows_the_panels_that_are_now_details(visitor):
    for version, shows_details in ((1, True), (2, False)):
        one = visitor("lessons")
        one.do(
            "lesson-load",
            value=one.offer(f'version = {version}\ntitle = "T"\n[[step]]\ntitle = "A"\npage = "adversary"'),
        )
        assert {"line", "budget", "risk"} <= one.panels.keys() and ("orders" in one.panels) == shows_details
