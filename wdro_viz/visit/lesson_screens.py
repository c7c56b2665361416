"""The list of lessons, and the bar that asks and then reveals above a step's panels."""

from markupsafe import Markup

from wdro_viz.lessons import BUILT_IN, FOLDER, MAX_BYTES, Lesson, Step, glossary
from wdro_viz.scenario import Scenario
from wdro_viz.text import counted, rich
from wdro_viz.visit import controls
from wdro_viz.visit.answers import is_right
from wdro_viz.visit.board import signature
from wdro_viz.visit.elements import Element, button, element, event, group, notices, words
from wdro_viz.visit.lesson_events import answer_key
from wdro_viz.visit.score import score_card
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
                ),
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


def _filled(step: Step, template: str, scenario: Scenario, site: Site) -> Markup:
    try:
        return step.fill(template, scenario, site.progress)
    except ValueError as error:
        return rich("<b>These words cannot be shown:</b> {error}", error=str(error))


def _verdict(step: Step, typed: str, site: Site) -> Markup:
    try:
        right = is_right(typed, step.answer(site.progress))
    except ValueError as error:
        return rich("This answer cannot be marked: {error}", error=str(error))
    template = "<c-minimax><b>✓ {x} is right.</b></c>" if right else "<c-adversary><b>✗ Not {x}.</b></c>"
    return rich(template, x=typed.strip())


def _answers(step: Step, visit: Visit, site: Site) -> list[Element | None]:
    given, revealed = visit.answers.get(answer_key(visit), ""), visit.scenario.revealed
    sends = event("lesson-answer", view=view_name(visit, site))
    if step.guess and revealed:
        return [words("verdict", _verdict(step, given, site), "verdict") if given.strip() else None]
    if step.guess:
        return [element("answer", answer_key(visit), label="Your answer", value=given, event=sends)]
    made: list[Element | None] = []
    for number, choice in enumerate(step.choices, 1):
        picked, right = given == str(number), revealed and number == step.correct
        mark = "✓ " if right else "✗ " if revealed and picked and step.correct else ""
        state = {"pressed": picked, "disabled": revealed, "then_focus": "next"}
        made.append(
            button(
                str(number), mark + step.heading(choice), sends | {"value": number}, "right" * right, **state
            )
        )
    return made


def lesson_bar(lesson: Lesson, step: Step, visit: Visit, site: Site) -> Element:
    scenario, before, after = visit.scenario, step.scenario(False), step.scenario(True)
    revealed, count = scenario.revealed, len(lesson.steps)
    outcome = Markup()
    if revealed and not step.page:
        outcome = _filled(step, f"{step.reveal} {step.live}".strip(), after, site)
    elif revealed:
        # The live words would only repeat the reveal until a control has moved.
        here, there = (signature(step.page, step.view, at, without="talk") for at in (scenario, after))
        live = "" if step.reveal and here == there else _filled(step, step.live, scenario, site)
        outcome = Markup(" ").join(filter(None, (_filled(step, step.reveal, after, site), live)))
    onward = "Finish" if revealed and scenario.step >= count else "Next →" if revealed else "Reveal →"
    heading = rich(
        "<h1><small>{at} of {count}</small> {title}</h1>",
        at=scenario.step,
        count=count,
        title=step.heading(step.title),
    )
    is_first = scenario.step == 1 and not (revealed and step.question)
    question = words("ask", _filled(step, step.question, before, site), "question")
    return group(
        "lesson",
        group(
            "lesson-head",
            words("heading", heading, "lesson-title"),
            button("leave", "Leave", event("lesson-leave"), "quiet"),
            button("back", "← Back", event("lesson-back"), disabled=is_first),
            button(
                "next", onward, event("lesson-leave" if onward == "Finish" else "lesson-forward"), "primary"
            ),
        ),
        group(
            "lesson-words",
            words("say", _filled(step, step.say, before, site), "said"),
            question and group("ask", question, group("choices", *_answers(step, visit, site))),
            words("reveal", outcome, "said"),
            score_card(lesson, visit, site) if step.score else None,
            live=not step.score,
        ),
        look="lesson" if step.page else "lesson slide",
        tag="section",
        label="Lesson step",
    )
