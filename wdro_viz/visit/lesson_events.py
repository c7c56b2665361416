"""Moving through a lesson."""

from dataclasses import replace
from typing import Any

from wdro_viz.lessons import MAX_BYTES, check_numbers
from wdro_viz.scenario import DEFAULT, LINKED
from wdro_viz.settings.tables import File
from wdro_viz.visit.answers import LONGEST_ANSWER, read_number
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import LESSONS, Visit, find_lesson, step_of, view_name

_CHECKING_SECONDS = 2.0
_LONGEST_NAME = 100


def answer_key(visit: Visit) -> str:
    return f"{visit.scenario.lesson}/{visit.scenario.step}"


def go_to(visit: Visit, site: Site, key: str, number: int, revealed: bool = False) -> Visit:
    """Open a step afresh. The visitor's tables wait outside, as a step's words know nothing of them."""
    lesson = find_lesson(key, visit, site)
    if lesson is None:
        return visit
    number = min(number, len(lesson.steps))
    step = lesson.steps[number - 1]
    settings = replace(
        step.scenario(revealed), lesson=key, step=number, revealed=revealed or not step.question
    )
    return replace(visit, page=LESSONS, before_lesson=visit.own_scenario).starting_from(settings)


def start(visit: Visit, site: Site, lesson: str, step: int = 1, revealed: bool = False) -> Visit:
    """From the first step on, earlier answers are forgotten."""
    answers, marked = (
        {key: text for key, text in given.items() if step > 1 or not key.startswith(f"{lesson}/")}
        for given in (visit.answers, visit.marked)
    )
    return go_to(replace(visit, answers=answers, marked=marked), site, lesson, step, revealed)


def leave(visit: Visit, site: Site) -> Visit:
    """Remember the place in the lesson, and give the visitor their own settings back."""
    scenario, bookmarks = visit.scenario, dict(visit.bookmarks)
    if not scenario.lesson:
        return visit
    if lesson := find_lesson(scenario.lesson, visit, site):
        is_finished = scenario.step >= len(lesson.steps) and scenario.revealed
        bookmarks[scenario.lesson] = 1 if is_finished else scenario.step
    return replace(
        visit.starting_from(visit.before_lesson),
        bookmarks=bookmarks,
        before_lesson=DEFAULT,
        is_presenting=False,
    )


def forward(visit: Visit, site: Site) -> Visit:
    scenario, step = visit.scenario, step_of(visit, site)
    if step is None:
        return visit
    if not scenario.revealed:
        typed = visit.answers.get(answer_key(visit), "")
        if step.guess and typed.strip() and read_number(typed) is None:
            return visit.with_notice("Type a number, such as 0.9, 9/10 or 90%.")
        marked = {answer_key(visit): typed.strip(), **visit.marked}
        return replace(visit, scenario=scenario.changed(**step.then, revealed=True), marked=marked)
    lesson = find_lesson(scenario.lesson, visit, site)
    is_last = lesson is None or scenario.step >= len(lesson.steps)
    return visit if is_last else go_to(visit, site, scenario.lesson, scenario.step + 1)


def back(visit: Visit, site: Site) -> Visit:
    scenario, step = visit.scenario, step_of(visit, site)
    if step and scenario.revealed and step.question:
        return go_to(visit, site, scenario.lesson, scenario.step)
    return go_to(visit, site, scenario.lesson, scenario.step - 1, True) if scenario.step > 1 else visit


def answer(visit: Visit, site: Site, view: str, value: Any) -> Visit:
    if view != view_name(visit, site) or visit.scenario.revealed:
        return visit
    return replace(visit, answers={**visit.answers, answer_key(visit): str(value)[:LONGEST_ANSWER]})


def sign(visit: Visit, _site: Site, value: str) -> Visit:
    return replace(visit, student=" ".join(value.split())[:_LONGEST_NAME])


def kept(visit: Visit) -> dict[str, Any]:
    """What the browser keeps through a reload, and hands to `restore`."""
    return {"answers": visit.answers, "marked": visit.marked, "student": visit.student}


def restore(
    visit: Visit, _site: Site, answers: dict[str, str], marked: dict[str, str], student: str
) -> Visit:
    return replace(
        visit, answers={**answers, **visit.answers}, marked={**visit.marked, **marked}, student=student
    )


def load(visit: Visit, site: Site, value: dict[str, Any]) -> Visit:
    file = File(**value)
    if file.size > MAX_BYTES:
        raise ValueError(f"A lesson file may have at most {MAX_BYTES:,} bytes.")
    lesson = site.shelf.lesson(file)
    checked = site.shelf.once(
        (file, "checked"), lambda: check_numbers(lesson, site.progress, _CHECKING_SECONDS)
    )
    visit = start(replace(visit, own_lesson=file, bookmarks={**visit.bookmarks, "own": 1}), site, "own")
    if checked == len(lesson.steps):
        return visit
    return visit.with_notice(
        f"The steps from {checked + 1} on are slow to check, so each is computed when you reach it. "
        "wdro-viz --lesson FILE checks them all."
    )


def follow_link(visit: Visit, site: Site, linked: Visit, given: list[str]) -> Visit:
    """A short link such as ?lesson=talk&step=3 takes the step's own settings. A full one brings its own."""
    scenario = linked.scenario
    lesson = find_lesson(scenario.lesson, visit, site)
    if lesson is None:
        outside = replace(linked, scenario=scenario.unchecked(lesson="", step=1, revealed=False))
        if site.holds_back(scenario.lesson):
            return outside.with_notice(
                "The teacher is giving this lesson now. It opens again when the class ends."
            )
        return outside.with_notice("This link's lesson is not on this server. Load its file below.")
    opened = go_to(
        replace(visit, notices=linked.notices), site, scenario.lesson, scenario.step, scenario.revealed
    )
    names = [name for name in LINKED if name in given or "loss" in given]
    if scenario.step > len(lesson.steps):
        opened, names = opened.with_notice(f"This lesson ends at step {len(lesson.steps)}."), []
    names = [name for name in (*names, "talk", "hide") if name not in ("section", "step", "revealed")]
    kept = {name: getattr(scenario, name) for name in names}
    return replace(opened, scenario=replace(opened.scenario, **kept))
