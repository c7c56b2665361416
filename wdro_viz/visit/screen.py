"""A visit as a screen: the menu, the controls, the lesson bar, any dialog, and the plan of the board."""

from typing import Any

from wdro_viz.figures.theme import CONCEPTS
from wdro_viz.lessons import Step, glossary
from wdro_viz.scenario import KINDS, Scenario
from wdro_viz.settings.kinds import Upload
from wdro_viz.views.page import Section
from wdro_viz.visit import board, controls, lesson_events, menus, sharing, teaching
from wdro_viz.visit.control_panel import control_panel, tools
from wdro_viz.visit.elements import Element, element, event, group, notices
from wdro_viz.visit.lesson_screens import lesson_bar, lesson_list
from wdro_viz.visit.room import Slide
from wdro_viz.visit.script import script_of
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import MENU, Visit, find_lesson, link_to, step_of, view_name, view_of

_PALETTE = {name: [style.light, style.dark] for name, style in CONCEPTS.items()}
_DIALOGS = {
    "share": ("Share this view", sharing.share),
    "python": ("This view in Python", sharing.python),
    "step": ("Add this view to a lesson", sharing.lesson_step),
}


def _dialog(
    visit: Visit, site: Site, view: tuple[str, Section] | None, slide: Slide | None
) -> Element | None:
    if visit.dialog == teaching.DIALOG and slide:
        title, content = "Join the class", teaching.dialog(slide, site)
    elif view is None:
        return None
    elif isinstance(KINDS.get(visit.dialog), Upload) and site.is_published:
        title, content = KINDS[visit.dialog].label, controls.in_place_of_a_table(visit, view[1])
    elif isinstance(KINDS.get(visit.dialog), Upload):
        from wdro_viz.visit.table_dialog import table_dialog  # loads pandas

        title, content = KINDS[visit.dialog].label, table_dialog(visit, site)
    elif visit.dialog in _DIALOGS:
        title, build = _DIALOGS[visit.dialog]
        try:
            content = build(visit, site, *view)
        except ValueError as error:
            content = [notices([str(error)])]
    else:
        return None
    closing = event("dialog", name="")
    return element("dialog", visit.dialog, label=title, event=closing, children=list(filter(None, content)))


def shown_panels(section: Section, step: Step | None, scenario: Scenario) -> tuple[str, ...]:
    if step is None:
        spare = {name for row in section.rows if row.is_spare and scenario.talk for name in row.panels}
        return tuple(name for name in section.panels(scenario.details) if name not in spare)
    # Format 1 knew no details, so its steps show them all.
    return step.panels or tuple(name for name in section.panels(step.version == 1) if name != "note")


def _board(visit: Visit, site: Site, page: str, section: Section, step: Step | None) -> dict[str, Any]:
    scenario, shown, veiled = visit.scenario, shown_panels(section, step, visit.scenario), tuple[str, ...]()
    if step and not scenario.revealed:
        # Hide what would give the answer away. With `then`, the picture itself is the question.
        veiled = step.veil or (() if step.then else shown)
    veil = "".join(f" ?{name}" for name in veiled)
    return {
        "section": f"{page}/{section.key}",
        "view": view_name(visit, site),
        "signature": f"{board.signature(page, section, scenario)} {' '.join(shown)}{veil}",
        "reels": {
            name: board.signature(page, section, scenario, without=name) + veil for name in section.sweeps
        },
        "rows": [vars(row) for row in board.rows_of(section, shown, is_wide=scenario.talk or bool(step))],
        "lead": section.main_panel if section.main_panel in shown else shown[-1],
        "veiled": veiled,
        "caption": board.caption_of(section, scenario),
    }


def framed(
    link: str, title: str, elements: list[Element | None], plan: dict[str, Any] | None
) -> dict[str, Any]:
    """A screen of these elements, with the plan of its board."""
    return {
        "link": link,
        "title": f"{title} · wdro-viz",
        "talk": False,
        "palette": _PALETTE,
        "elements": list(filter(None, elements)),
        "board": plan,
        "glossary": glossary(),
        "answers": None,
    }


def screen_of(visit: Visit, site: Site, has_acted: bool = False) -> dict[str, Any]:
    """All but the panels, which follow a part at a time. A teacher who `has_acted` takes the phones along."""
    scenario, view, step = visit.scenario, view_of(visit, site), step_of(visit, site)
    lesson, is_full_screen = find_lesson(scenario.lesson, visit, site), scenario.talk and bool(view or step)
    plan = _board(visit, site, *view, step) if view else None
    above, beside, slide = (
        menus.tabs(visit, view[1]) if view and not (step or scenario.talk) else None,
        None,
        None,
    )
    if lesson and step:
        script = script_of(lesson, step, scenario, site.progress)
        above = lesson_bar(lesson, step, script, visit, site)
        if site.room and teaching.is_presenting(visit, site):
            if has_acted:
                teaching.show(visit, site, script, plan)
            slide = site.room.slide
        beside = teaching.panel(slide, site) if slide else sharing.invitation(site) if step.share else None
    elements = [
        None if is_full_screen or "menu" in scenario.hide else menus.navigation(visit, site),
        None if is_full_screen or "all" in scenario.hide or not (view or step) else tools(visit, bool(view)),
        teaching.way_back(site),
    ]
    if view or step:
        showing = group("showing", element("board", "board"), beside) if view else beside
        main = group("main", above, notices(() if visit.dialog else visit.notices), showing, tag="main")
        look = "wide" if step or scenario.talk else "bench"
        elements += [
            group("bench", control_panel(visit, view, step), main, look=look),
            _dialog(visit, site, view, slide),
        ]
    else:
        elements.append(lesson_list(visit, site))
    return framed(link_to(visit.page, scenario, site), MENU[visit.page], elements, plan) | {
        "talk": scenario.talk,
        "answers": lesson_events.kept(visit) if lesson and lesson.is_scored else None,
    }
