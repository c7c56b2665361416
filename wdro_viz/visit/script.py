"""A step's words with their numbers. A class has them worked out once, for the teacher and for every phone."""

from typing import NamedTuple

from markupsafe import Markup

from wdro_viz.core.types import Progress
from wdro_viz.lessons import Lesson, Step
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.visit.board import signature


class Script(NamedTuple):
    heading: Markup
    say: Markup
    question: Markup
    choices: tuple[Markup, ...]
    # The rest is empty until the reveal.
    outcome: Markup = Markup()
    solution: float | None = None  # of a typed answer
    fault: str = ""  # why there is no solution


def _filled(step: Step, template: str, scenario: Scenario, progress: Progress) -> Markup:
    try:
        return step.fill(template, scenario, progress)
    except ValueError as error:
        return rich("<b>These words cannot be shown:</b> {error}", error=str(error))


def _outcome(step: Step, scenario: Scenario, progress: Progress) -> Markup:
    after = step.scenario(True)
    if not step.page:
        return _filled(step, f"{step.reveal} {step.live}".strip(), after, progress)
    # The live words would only repeat the reveal until a control has moved.
    here, there = (signature(step.page, step.view, at, without="talk") for at in (scenario, after))
    live = "" if step.reveal and here == there else _filled(step, step.live, scenario, progress)
    return Markup(" ").join(filter(None, (_filled(step, step.reveal, after, progress), live)))


def script_of(lesson: Lesson, step: Step, scenario: Scenario, progress: Progress) -> Script:
    heading = rich(
        "<h1><small>{at} of {count}</small> {title}</h1>",
        at=scenario.step,
        count=len(lesson.steps),
        title=step.heading(step.title),
    )
    say, question = (
        _filled(step, text, step.scenario(False), progress) for text in (step.say, step.question)
    )
    script = Script(heading, say, question, tuple(map(step.heading, step.choices)))
    if not scenario.revealed:
        return script
    script = script._replace(outcome=_outcome(step, scenario, progress))
    try:
        return script._replace(solution=step.answer(progress) if step.guess else None)
    except ValueError as error:
        return script._replace(fault=str(error))
