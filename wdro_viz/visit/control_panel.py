"""Where the controls stand: in a sidebar, or in one strip for a lesson or a talk."""

from wdro_viz.lessons.model import Step
from wdro_viz.text import rich
from wdro_viz.topics import load_page
from wdro_viz.views.page import Aside, Section, control_key
from wdro_viz.visit import controls, menus
from wdro_viz.visit.elements import Element, button, event, group, words
from wdro_viz.visit.state import HOME, Visit

_WELCOME = "<h1>Learning against the worst nearby data</h1><p>After Lee &amp; Raginsky, 2018</p>"

_IN_THE_STRIP = 3  # controls that talk mode shows before "More"


def _opener(name: str, label: str, look: str = "quiet") -> Element:
    return button(name, label, event("dialog", name=name), look)


def tools(visit: Visit, has_view: bool) -> Element:
    share, python = _opener("share", "Share"), None if visit.scenario.talk else _opener("python", "Python")
    return group("tools", *((share, python) if has_view else ()), controls.setting("talk", visit))


def _more(visit: Visit) -> Element:
    return button("more", "More", event("more"), "folder", expanded=visit.more)


def _sidebar(visit: Visit, page: str, section: Section) -> list[Element | None]:
    is_welcoming = visit.page == HOME and not visit.scenario.hide
    question = rich(_WELCOME if is_welcoming else "<h1>{question}</h1>", question=load_page(page).question)
    made = [
        words("question", question, "signpost"),
        *controls.elements_for(section.controls, visit, section),
    ]
    if any(row.is_detail for row in section.rows):
        made += controls.elements_for(["details"], visit, section)
    made.append(_more(visit))
    if visit.more:
        made += controls.elements_for(section.more, visit, section)
        made += [
            _opener("step", "Add this view to a lesson…", ""),
            button("reset", "Reset all", event("reset")),
        ]
    tour = button("tour", "New here? Take the tour", event("lesson-start", lesson="tour"), "primary")
    return [*made, tour if is_welcoming else None]


def _strip(visit: Visit, section: Section) -> list[Element | None]:
    """Talk mode's controls: the slider that is swept and the first few others, until "More" is pressed."""
    offered = [
        c for c in section.controls if not isinstance(c, Aside) and controls.is_shown(c, visit.scenario)
    ]
    first = sorted(offered, key=lambda control: control != controls.main_slider(section))[:_IN_THE_STRIP]
    rest = [control for control in offered if control not in first]
    return [
        menus.talk_menu(visit, section),
        *controls.elements_for([control for control in offered if control in first], visit, section),
        _more(visit) if rest else None,
        *controls.elements_for(rest if visit.more else (), visit, section),
    ]


def control_panel(visit: Visit, view: tuple[str, Section] | None, step: Step | None) -> Element | None:
    made: list[Element | None] = []
    if view and step:
        offered = view[1].controls + tuple(each for each in view[1].more if not isinstance(each, Aside))
        shown = [each for each in offered if control_key(each) in step.controls]
        made = controls.elements_for(shown, visit, view[1])
    elif view:
        made = _strip(visit, view[1]) if visit.scenario.talk else _sidebar(visit, *view)
    made.append(tools(visit, bool(view)) if visit.scenario.talk else None)
    is_shown = any(made) and "all" not in visit.scenario.hide
    return group("controls", *made, tag="section", label="Controls") if is_shown else None
