"""A visit as a screen: the menu, the controls, the lesson bar, any dialog, and the plan of the board."""

from typing import Any

from wdro_viz.figures.theme import CONCEPTS
from wdro_viz.lessons import Step
from wdro_viz.scenario import KINDS
from wdro_viz.settings.kinds import Upload
from wdro_viz.text import rich
from wdro_viz.topics import load_page
from wdro_viz.views.page import Section, control_key
from wdro_viz.visit import board, controls, sharing
from wdro_viz.visit.elements import Element, button, element, event, group, menu, notices, words
from wdro_viz.visit.lesson_screens import lesson_bar, lesson_list
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import HOME, MENU, Visit, find_lesson, link_to, step_of, view_name, view_of

_PALETTE = {name: [style.light, style.dark] for name, style in CONCEPTS.items()}
_WELCOME = (
    "<h1>wdro-viz: learning against the worst nearby distribution</h1>"
    '<p class="wv-aside">After Lee &amp; Raginsky, NeurIPS 2018</p>'
)
_DIALOGS = {
    "share": ("Share this view", sharing.share),
    "python": ("This view in Python", sharing.python),
    "step": ("This view as a lesson step", sharing.lesson_step),
}


def _page_menu(visit: Visit) -> Element:
    return menu("page", "Page", MENU, visit.page, event("page"), look="page-menu")


def _navigation(visit: Visit) -> Element:
    """Links on a wide screen, and a menu on a narrow one."""
    settings = visit.own_scenario.changed(section="")
    links = (
        element(
            "link",
            key,
            label=title,
            href=link_to(key, settings),
            current=key == visit.page,
            event=event("page", value=key),
        )
        for key, title in MENU.items()
    )
    return group("navigation", *links, _page_menu(visit), tag="nav", label="Pages")


def _signpost(visit: Visit) -> list[Element | None]:
    if visit.scenario.talk:
        return [None if "menu" in visit.scenario.hide else _page_menu(visit)]
    if visit.page == HOME and not visit.scenario.hide:
        tour = button("tour", "New here? Take the tour", event("lesson-start", lesson="talk"), "primary")
        return [words("question", rich(_WELCOME), "signpost"), tour]
    return [
        words("question", rich("<h1>{question}</h1>", question=load_page(visit.page).question), "signpost")
    ]


def _tools(visit: Visit) -> Element:
    def tool(name: str, label: str) -> Element:
        return button(name, label, event("dialog", name=name), "quiet")

    is_desk = not visit.scenario.talk
    return group(
        "tools",
        tool("share", "Share"),
        *((tool("python", "Python"), tool("step", "As a step")) if is_desk else ()),
        controls.setting("talk", visit),
        button("reset", "Reset all", event("reset"), "quiet")
        if is_desk and not visit.scenario.lesson
        else None,
    )


def _controls(visit: Visit, site: Site, page: str, section: Section, step: Step | None) -> Element:
    scenario = visit.scenario
    if step:
        shown = [each for each in section.controls + section.more if control_key(each) in step.controls]
        made = [
            sharing.invitation(site) if step.share else None,
            *controls.elements_for(shown, visit, page, section),
        ]
    else:
        made = [*_signpost(visit), *controls.elements_for(section.controls, visit, page, section)]
        if not scenario.talk and any(controls.is_shown(control, scenario) for control in section.more):
            made.append(button("more", "More", event("more"), "folder", expanded=visit.more))
            made += controls.elements_for(section.more, visit, page, section) if visit.more else []
    return group("controls", *made, _tools(visit), tag="section", label="Controls")


def _tabs(visit: Visit, shown: Section) -> Element | None:
    sections = load_page(visit.page).sections
    if len(sections) == 1 or {"all", "section"} & set(visit.scenario.hide):
        return None
    tabs = (
        button(each.key, each.title, event("set", name="section", value=each.key), pressed=each is shown)
        for each in sections
    )
    return group("tabs", *tabs, role="group", label="Section")


def _dialog(visit: Visit, site: Site, page: str, section: Section) -> Element | None:
    if isinstance(KINDS.get(visit.dialog), Upload):
        from wdro_viz.visit.table_dialog import table_dialog  # loads pandas

        title, content = KINDS[visit.dialog].label, table_dialog(visit, site)
    elif visit.dialog in _DIALOGS:
        title, build = _DIALOGS[visit.dialog]
        try:
            content = build(visit, site, page, section)
        except ValueError as error:
            content = [notices([str(error)])]
    else:
        return None
    return element(
        "dialog",
        visit.dialog,
        label=title,
        event=event("dialog", name=""),
        children=list(filter(None, content)),
    )


def shown_panels(section: Section, step: Step | None) -> tuple[str, ...]:
    everything = tuple(name for row in section.rows for name in row.panels)
    return everything if step is None else step.panels or tuple(name for name in everything if name != "note")


def _board(visit: Visit, site: Site, page: str, section: Section, step: Step | None) -> dict[str, Any]:
    scenario, shown, veiled = visit.scenario, shown_panels(section, step), tuple[str, ...]()
    if step and not scenario.revealed:
        # Hide what would give the answer away. With `then`, the picture itself is the question.
        veiled = step.veil or (() if step.then else shown)
    return {
        "section": f"{page}/{section.key}",
        "view": view_name(visit, site),
        "signature": f"{board.signature(page, section, scenario)} {' '.join(shown)}",
        "reels": {name: board.signature(page, section, scenario, without=name) for name in section.sweeps},
        "rows": [vars(row) for row in board.rows_of(section, shown)],
        "veiled": veiled,
        "caption": board.caption_of(section, scenario),
    }


def screen_of(visit: Visit, site: Site) -> dict[str, Any]:
    """All but the panels themselves, which follow a part at a time."""
    scenario, view, step = visit.scenario, view_of(visit, site), step_of(visit, site)
    has_menu = "menu" not in scenario.hide and not (scenario.talk and view)
    elements, plan = [_navigation(visit) if has_menu else None], None
    if view is None:
        elements.append(lesson_list(visit, site))
    else:
        lesson = find_lesson(scenario.lesson, visit, site)
        above = lesson_bar(lesson, step, visit, site) if lesson and step else _tabs(visit, view[1])
        main = group(
            "main",
            above,
            notices(() if visit.dialog else visit.notices),
            element("board", "board"),
            tag="main",
        )
        side = None if "all" in scenario.hide else _controls(visit, site, *view, step)
        elements += [group("bench", side, main), _dialog(visit, site, *view)]
        plan = _board(visit, site, *view, step)
    return {
        "link": link_to(visit.page, scenario),
        "title": f"{MENU[visit.page]} · wdro-viz",
        "talk": scenario.talk,
        "palette": _PALETTE,
        "elements": list(filter(None, elements)),
        "board": plan,
    }
