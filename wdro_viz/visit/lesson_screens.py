"""The list of lessons, and the bar that asks and then reveals above a step's panels."""

from markupsafe import Markup

from wdro_viz.lessons import BUILT_IN, FOLDER, MAX_BYTES, Lesson, Step, glossary
from wdro_viz.text import counted, rich
from wdro_viz.visit import controls, teaching
from wdro_viz.visit.answers import is_right
from wdro_viz.visit.elements import Element, Event, button, element, event, group, notices, text, words
from wdro_viz.visit.lesson_events import answer_key
from wdro_viz.visit.score import score_card
from wdro_viz.visit.script import Script
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import Visit, find_lesson, view_name


def _card(key: str, lesson: Lesson, visit: Visit, is_first: bool) -> Element:
    number = min(visit.bookmarks.get(key, 1), len(lesson.steps))
    label = f"Start ({counted(len(lesson.steps), 'step')})"
    begin = button("start", label, event("lesson-start", lesson=key), "primary" * is_first)
    if number > 1:
        onward = event("lesson-start", lesson=key, step=number)
        again = button("again", "Start again", event("lesson-start", lesson=key), "quiet")
        begin = group(
            "resume",
            button("start", f"Continue at step {number}", onward, "primary" * is_first),
            again,
            look="line",
        )
    about = rich("<h2>{title}</h2><p>{summary}</p>", title=lesson.title, summary=lesson.summary)
    return group(key, words("about", about, "prose"), begin, look="lesson-card")


def lesson_list(visit: Visit, site: Site) -> Element:
    found = {key: lesson for key in ("file", *BUILT_IN, "own") if (lesson := find_lesson(key, visit, site))}
    opening = "<h1>Where to start</h1><p>Make a prediction, then see the answer. Move with → and ←, or a clicker.</p>"
    own = (
        "<h2>Teach your own lesson</h2><p>A lesson is a small TOML file. It can hold mathematics. On any "
        "page, <b>More</b> has a button that gives the view as a step to paste in.</p>"
    )
    example = (FOLDER / "talk.toml").read_text(encoding="utf-8")
    entry = "<div><dt>{term}</dt><dd>{meaning}</dd></div>"
    entries = Markup().join(rich(entry, **each) for each in glossary())
    return group(
        "lessons",
        words("opening", rich(opening), "prose"),
        teaching.desk(site),
        group(
            "cards", *(_card(key, lesson, visit, at == 0) for at, (key, lesson) in enumerate(found.items()))
        ),
        group(
            "below",
            group(
                "stack",
                words("own", rich(own), "prose"),
                notices(visit.notices),
                element(
                    "download",
                    "example",
                    label="The talk as a file to start from",
                    name="lesson.toml",
                    text=example,
                )
                if "talk" in found
                else None,
                element("file", "lesson", label="Load a lesson", most=MAX_BYTES, event=event("lesson-load")),
                controls.setting("talk", visit),
            ),
            words(
                "glossary",
                rich('<h2>Glossary</h2><dl class="wv-glossary">{entries}</dl>', entries=entries),
                "prose",
            ),
        ),
        tag="main",
    )


def _verdict(script: Script, typed: str) -> Markup:
    if script.solution is None:
        return rich("This answer cannot be marked: {error}", error=script.fault)
    right = is_right(typed, script.solution)
    template = "<c-minimax><b>✓ {x} is right.</b></c>" if right else "<c-adversary><b>✗ Not {x}.</b></c>"
    return rich(template, x=typed.strip())


def answers(
    step: Step, script: Script, given: str, sends: Event, revealed: bool, is_open: bool, submit: str = ""
) -> list[Element | None]:
    """The choices, or the box for a number. A button named `submit` is then the only way to send one."""
    if step.guess and revealed:
        return [words("verdict", _verdict(script, given), "verdict") if given.strip() else None]
    if step.guess:
        return [
            element("answer", repr(sends), label="Your answer", value=given, event=sends, submit=submit)
            if is_open
            else None
        ]
    made: list[Element | None] = []
    for number, choice in enumerate(script.choices, 1):
        picked, right = given == str(number), revealed and number == step.correct
        mark = "✓ " if right else "✗ " if revealed and picked and step.correct else ""
        state = {"pressed": picked, "disabled": not is_open, "then_focus": "next"}
        made.append(button(str(number), mark + choice, sends | {"value": number}, "right" * right, **state))
    return made


def lesson_words(
    script: Script, asked: list[Element | None], *below: Element | None, live: bool = True
) -> Element:
    question = words("ask", script.question, "question")
    return group(
        "lesson-words",
        words("say", script.say, "said"),
        question and group("ask", question, group("choices", *asked)),
        words("reveal", script.outcome, "said"),
        *below,
        live=live,
    )


def lesson_bar(lesson: Lesson, step: Step, script: Script, visit: Visit, site: Site) -> Element:
    scenario, has_class = visit.scenario, teaching.is_presenting(visit, site)
    revealed = scenario.revealed
    onward = button("next", "Next →" if revealed else "Reveal →", event("lesson-forward"), "primary")
    if revealed and scenario.step >= len(lesson.steps):
        onward = button("next", "Finish", event("class-end" if has_class else "lesson-leave"), "primary")
    is_first = scenario.step == 1 and not (revealed and step.question)
    given, sends = (
        visit.answers.get(answer_key(visit), ""),
        event("lesson-answer", view=view_name(visit, site)),
    )
    # In a class it is the phones that answer.
    asked = answers(step, script, "" if has_class else given, sends, revealed, not (revealed or has_class))
    score = None
    if step.score:
        score = (
            text("score", "Each phone shows its own score.", "said")
            if has_class
            else score_card(lesson, visit, site)
        )
    return group(
        "lesson",
        group(
            "lesson-head",
            words("heading", script.heading, "lesson-title"),
            teaching.opener(visit, site),
            button("leave", "Leave", event("lesson-leave"), "quiet"),
            button("back", "← Back", event("lesson-back"), disabled=is_first),
            onward,
        ),
        lesson_words(script, asked, score, live=not step.score),
        look="lesson" if step.page else "lesson slide",
        tag="section",
        label="Lesson step",
    )
