"""The score at the end of a lesson, and the sheet that a student hands in."""

from typing import NamedTuple

from markupsafe import Markup

from wdro_viz.lessons import Lesson, Step
from wdro_viz.text import number, rich
from wdro_viz.visit.answers import is_right
from wdro_viz.visit.elements import Element, element, event, group, notices, words
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import Visit


class Mark(NamedTuple):
    number: int
    step: Step
    given: str  # empty if there was no answer
    expected: str  # empty until the step has been revealed
    is_right: bool

    @property
    def verdict(self) -> str:
        return "right" if self.is_right else "wrong" if self.given else "not answered"


def _mark(at: int, step: Step, given: str | None, site: Site) -> Mark:
    if given is None:
        return Mark(at, step, "", "", False)
    if step.guess:
        answer = step.answer(site.progress)
        return Mark(at, step, given, number(answer), is_right(given, answer))
    picked = {str(place): choice for place, choice in enumerate(step.choices, 1)}.get(given, "")
    return Mark(at, step, picked, step.choices[step.correct - 1], given == str(step.correct))


def _sheet(lesson: Lesson, student: str, marks: list[Mark], site: Site) -> str:
    """Plain text, which opens anywhere, and in which no spreadsheet takes 1/3 for a date."""
    lines = [
        lesson.title,
        f"Name: {student}",
        f"Score: {sum(mark.is_right for mark in marks)} of {len(marks)}",
    ]
    for mark in marks:
        step = mark.step
        question = step.as_text(f"{step.say} {step.question}", step.scenario(False), site.progress)
        lines += [
            "",
            f"{mark.number}. {step.title}",
            question.strip(),
            f"Answer: {mark.given or '–'} ({mark.verdict})",
        ]
    return "\n".join(lines) + "\n"


def score_card(lesson: Lesson, visit: Visit, site: Site) -> Element:
    try:
        marks = [
            _mark(at, step, visit.marked.get(f"{visit.scenario.lesson}/{at}"), site)
            for at, step in enumerate(lesson.steps, 1)
            if step.guess or step.correct
        ]
        sheet = _sheet(lesson, visit.student, marks, site)
    except ValueError as error:
        return notices([f"These answers cannot be marked: {error}"])
    row = "<tr><td>{at}. {title}</td><td>{given}</td><td>{expected}</td><td>{verdict}</td></tr>"
    rows = Markup().join(
        rich(
            row,
            at=mark.number,
            title=mark.step.heading(mark.step.title),
            given=mark.given if mark.step.guess else mark.step.heading(mark.given),
            expected=mark.step.heading(mark.expected),
            verdict=rich("<c-minimax>✓ right</c>") if mark.is_right else mark.verdict,
        )
        for mark in marks
    )
    table = rich(
        "<p>You got <b>{right} of {count}</b> right.</p><table><tr><th>Question</th><th>Your first answer</th>"
        "<th>Right answer</th><th>Mark</th></tr>{rows}</table>",
        right=sum(mark.is_right for mark in marks),
        count=len(marks),
        rows=rows,
    )
    name = {"label": "Your name", "form": "text", "placeholder": "", "value": visit.student}
    hand_in = group(
        "line",
        element("box", "student", event=event("lesson-name"), **name),
        element(
            "download", "sheet", label="Download your answers", look="primary", name="answers.txt", text=sheet
        ),
    )
    return group("score", words("marks", table, "marks"), hand_in)
