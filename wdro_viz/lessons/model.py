"""A lesson, its steps, and the numbers that fill their words."""

import math
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from numbers import Real
from typing import Any

import tomli_w
from markupsafe import Markup

from wdro_viz.core.types import Progress, ignore_progress, within
from wdro_viz.lessons import markup
from wdro_viz.scenario import DEFAULT, LINKED, Scenario
from wdro_viz.settings.presentation import PRESENTATION
from wdro_viz.text import rich
from wdro_viz.topics import load_page
from wdro_viz.views.page import Section


@dataclass(frozen=True)
class Step:
    title: str
    page: str = ""  # none for a step of words alone
    section: str = ""
    say: str = ""
    ask: str = ""
    choices: tuple[str, ...] = ()
    correct: int = 0  # which choice, counted from 1
    guess: str = ""  # the number that a typed answer is compared with
    reveal: str = ""
    live: str = ""
    controls: tuple[str, ...] = ()
    panels: tuple[str, ...] = ()
    veil: tuple[str, ...] = ()
    share: bool = False
    score: bool = False
    version: int = 1  # of its file's format
    settings: Mapping[str, Any] = field(default_factory=dict)
    then: Mapping[str, Any] = field(default_factory=dict)

    @property
    def view(self) -> Section:
        return load_page(self.page).section(self.section)

    @property
    def question(self) -> str:
        """What the step asks before its reveal. A step with no question shows everything at once."""
        return self.ask or ("Your answer?" if self.guess or self.choices else "")

    def scenario(self, revealed: bool) -> Scenario:
        then = self.then if revealed or not self.question else {}
        return DEFAULT.changed(**{**self.settings, **then}, section=self.section)

    def numbers(
        self, scenario: Scenario, names: set[str], progress: Progress = ignore_progress
    ) -> dict[str, Any]:
        """Settings and facts, computing only as many parts as `names` need."""
        found = {name: getattr(scenario, name) for name in LINKED}
        for index, part in enumerate(self.view.parts if self.page else ()):
            if index == 0 or not names <= found.keys():
                found |= part(scenario, progress).facts
        return {
            name: value for name, value in found.items() if value is None or isinstance(value, Real | str)
        }

    def _figures(
        self, text: str, scenario: Scenario, progress: Progress
    ) -> Callable[[re.Match[str]], Markup]:
        names = {
            match[1]
            for run in markup.split(text, self.version)[0]
            for match in markup.PLACEHOLDER.finditer(run)
        }
        numbers = self.numbers(scenario, names, progress) if names else {}
        if unknown := names - numbers.keys():
            offered = ", ".join(name for name in numbers if name not in LINKED)
            raise ValueError(
                f"this page has no number “{min(unknown)[:40]}”. It has {offered or 'none'}, and the settings."
            )

        def figure(match: re.Match[str]) -> Markup:
            value = numbers[match[1]]
            return rich("{x" + (match[2] or "") + "}", x="none" if value is None else value)

        return figure

    def fill(self, text: str, scenario: Scenario, progress: Progress = ignore_progress) -> Markup:
        """A teacher's words as HTML, with their numbers."""
        return markup.as_html(text, self.version, self._figures(text, scenario, progress))

    def heading(self, text: str) -> Markup:
        """A title or a choice as HTML."""
        return markup.as_html(text, self.version)

    def as_text(self, text: str, scenario: Scenario, progress: Progress = ignore_progress) -> str:
        """The words with their numbers, for a file. Mathematics stays as it was written."""
        figure, (prose, formulas) = self._figures(text, scenario, progress), markup.split(text, self.version)
        filled = (markup.PLACEHOLDER.sub(lambda match: figure(match).unescape(), run) for run in prose)
        written = zip_longest(filled, (formula[0] for formula in formulas), fillvalue="")
        return "".join(run.replace("**", "") + formula for run, formula in written)

    def answer(self, progress: Progress = ignore_progress) -> float:
        """The number that `guess` names."""
        value = self.numbers(self.scenario(revealed=True), {self.guess}, progress).get(self.guess)
        if not isinstance(value, Real):
            raise ValueError(f"this page has no number “{self.guess[:40]}” at these settings.")
        return float(value)


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: tuple[Step, ...]

    @property
    def is_scored(self) -> bool:
        return any(step.score for step in self.steps)


def check_numbers(lesson: Lesson, progress: Progress = ignore_progress, seconds: float = math.inf) -> int:
    """Compute the steps, so that a mistake shows when the lesson is loaded and not in front of a class.

    Returns how many were begun within `seconds`.
    """
    deadline = time.monotonic() + seconds
    for index, step in enumerate(lesson.steps):
        if time.monotonic() > deadline:
            return index
        report = within(progress, index / len(lesson.steps), (index + 1) / len(lesson.steps))
        name = "settings"
        try:
            for name, stage in (("settings", replace(step, then={})), ("then", step)):  # noqa: B007 - for the message
                step.numbers(stage.scenario(True), set(), report)
            for name in ("say", "ask", "reveal", "live"):
                step.fill(getattr(step, name), step.scenario(name in ("reveal", "live")), report)
            if step.guess:
                name = "guess"
                step.answer(report)
        except ValueError as error:
            raise ValueError(f"Step {index + 1}, field “{name}”: {error}") from None
    return len(lesson.steps)


def step_as_toml(page: str, section: Section, scenario: Scenario) -> str:
    """A view as a step. It lists the main settings and all that differ from their defaults."""
    names = (name for name in scenario.to_link() if name not in PRESENTATION)
    settings = {name: getattr(scenario, name) for name in names}
    step = {
        "title": "A title",
        "page": page,
        "section": section.key,
        "say": "What the class is looking at.",
        "ask": "What do you predict?",
        "reveal": "What happens, and why.",
        "controls": list(section.sweeps[:1]),
    }
    return f"[[step]]\n{tomli_w.dumps(step)}\n[step.settings]\n{tomli_w.dumps(settings)}"
