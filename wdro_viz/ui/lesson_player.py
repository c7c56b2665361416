"""Play a lesson: each step is a section of some page, under a bar that asks and then reveals."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from wdro_viz.cli import LESSON_VARIABLE
from wdro_viz.core.types import Progress
from wdro_viz.lessons import BUILT_IN, Lesson, Step, built_in, read_lesson
from wdro_viz.scenario import LINKED
from wdro_viz.text import rich
from wdro_viz.ui import bridge, sharing, workbench
from wdro_viz.ui.board import Framing, signature
from wdro_viz.ui.state import start_from, visit
from wdro_viz.views.page import control_key

_GUESS_TOLERANCE = 0.02


@cache
def served_lesson() -> Lesson | None:
    """The lesson that `wdro-viz --lesson` named."""
    path = os.environ.get(LESSON_VARIABLE)
    return read_lesson(Path(path).read_bytes()) if path else None


def find_lesson(key: str) -> Lesson | None:
    if key in BUILT_IN:
        return built_in(key)
    return {"file": served_lesson(), "own": visit().own_lesson}.get(key)


def go_to(key: str, number: int, revealed: bool = False) -> None:
    """Open a step afresh, or leave the lesson if there is no such step."""
    current, lesson = visit(), find_lesson(key)
    if lesson is None or not 1 <= number <= len(lesson.steps):
        step_out()
        return
    if not current.scenario.lesson:
        current.before_lesson = current.scenario
    start_from(
        replace(lesson.steps[number - 1].scenario(revealed), lesson=key, step=number, revealed=revealed)
    )


def step_out() -> None:
    """If a lesson is open, remember the place in it and give the visitor their own settings back."""
    current = visit()
    if lesson := find_lesson(current.scenario.lesson):
        step = current.scenario.step
        current.bookmarks[current.scenario.lesson] = step if step < len(lesson.steps) else 1
        start_from(current.before_lesson)


def follow_link(link: dict[str, str]) -> None:
    """A short link such as ?lesson=talk&step=3 takes the step's own settings. A full one brings its own."""
    current = visit()
    given = current.scenario
    if given.lesson and find_lesson(given.lesson) is None:
        current.notices.append("This link's lesson is not on this server. Load its file on the Lessons page.")
    elif given.lesson and "loss" not in link:
        go_to(given.lesson, given.step, given.revealed)
        current.scenario = replace(
            current.scenario, **{name: getattr(given, name) for name in LINKED if name in link}
        )


def _move(place: Any) -> None:
    """The bar asks for a step by number, so quick presses that merge into one run still add up."""
    current = visit()
    scenario, number, revealed = current.scenario, int(place["step"]), bool(place["revealed"])
    lesson = find_lesson(scenario.lesson)
    if lesson and revealed and number == scenario.step <= len(lesson.steps):
        current.scenario = scenario.changed(**lesson.steps[number - 1].then, revealed=True)
    else:
        go_to(scenario.lesson, number, revealed)


def _draw_bar(lesson: Lesson, step: Step, revealed: bool, progress: Progress) -> None:
    current = visit()
    scenario, before, after = current.scenario, step.scenario(False), step.scenario(True)

    def words(name: str, at: Any) -> str:
        try:
            return step.fill(getattr(step, name), at, progress)
        except ValueError as error:
            return rich("{error}", error=str(error))

    bar = {
        "lesson": scenario.lesson,
        "step": min(scenario.step, len(lesson.steps)),
        "asks": [bool(entry.ask) for entry in lesson.steps],
        "revealed": revealed,
        "handled": current.handled,
        "brief": scenario.talk and not step.guess,
        "title": step.title,
        "say": words("say", before),
        "ask": words("ask", before),
        "choices": step.choices,
        "guess": bool(step.guess),
    }
    if revealed:
        # The live words would only repeat the reveal until a control has moved.
        untouched = step.reveal and signature(step.page, scenario) == signature(step.page, after)
        live = "" if untouched else words("live", scenario)
        bar |= {"reveal": words("reveal", after), "live": live, "correct": step.correct}
        if step.guess:
            answer = step.answer(progress)
            slack = _GUESS_TOLERANCE * abs(answer) + 1e-9
            bar["accepted"] = [answer - slack, answer + slack] if abs(answer) < float("inf") else [1, 0]
    bridge.mount("lesson", "wv-lesson", bar, move=_move)


def _draw_invitation() -> None:
    link = sharing.home_link()
    if not sharing.warn_if_private(link):
        sharing.draw_qr_code(link, scale=8)
        st.text(link)


def draw() -> bool:
    """Draw the current step, if a lesson is open."""
    scenario = visit().scenario
    lesson = find_lesson(scenario.lesson)
    if lesson is None:
        return False
    index = min(scenario.step, len(lesson.steps)) - 1
    step = lesson.steps[index]
    section, revealed = step.view, scenario.revealed or not step.ask
    if scenario.section != step.section:
        visit().scenario = replace(scenario, section=step.section)
    # Until the reveal, hide what would give the answer away. With `then`, the picture itself is the question.
    everything = tuple(name for row in section.rows for name in row.panels)
    veiled = () if revealed else step.veil or (() if step.then else everything)
    panels = step.panels or tuple(name for name in everything if name != "note")
    shown = [control for control in section.controls + section.more if control_key(control) in step.controls]
    progress = workbench.draw(
        step.page,
        section,
        shown,
        framing=Framing(panels, veiled),
        above_controls=_draw_invitation if step.share else lambda: None,
        above_board=lambda progress: _draw_bar(lesson, step, revealed, progress),
    )
    # Compute what comes next while the speaker talks.
    for coming in lesson.steps[index : index + 2]:
        for shows_answer in (False, True):
            with suppress(ValueError):
                coming.view.scene(coming.scenario(shows_answer), progress.unseen)
    return True
