"""A visit and one event give the next visit."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from wdro_viz.scenario import DEFAULT, KINDS, LINKED, Scenario
from wdro_viz.settings.kinds import Names, is_typed
from wdro_viz.topics import OPENINGS, STARTS
from wdro_viz.views.page import Action, Gesture
from wdro_viz.visit import lesson_events, table_events, teaching
from wdro_viz.visit.files import Missing
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import HAD_TABLE, HOME, LESSONS, MENU, Visit, opened, view_name, view_of

_MOST_FAULTS = 4


def _open(visit: Visit, site: Site, page: str, query: str) -> Visit:
    """Arrive by a link, or by Back or Forward."""
    page, parameters = page if page in MENU else HOME, dict(parse_qsl(query, keep_blank_values=True))
    if page == HOME and not parameters and site.served_lesson:
        return teaching.resumed(lesson_events.go_to(visit, site, "file", 1), site)
    visit = replace(lesson_events.leave(visit, site), rejected={}, dialog="", draft=None)
    scenario, faults = visit.scenario.with_link(STARTS.get(page, {}) | parameters)
    if not parameters:  # a bare address opens the page as the menu does
        scenario = scenario.unchecked(section=OPENINGS.get(page, ""))
    linked = replace(visit, page=page, scenario=scenario)
    if HAD_TABLE in parameters and not scenario.tables:
        linked = linked.with_notice(
            "This view used an uploaded table, which no link can carry. Load it again."
        )
        linked = replace(linked, more=True)  # so that the button is in sight on every page
    if faults:
        words = " ".join(faults[:_MOST_FAULTS])
        linked = linked.with_notice(f"Part of this link could not be used, so defaults stand in. {words}")
    if page == LESSONS and scenario.lesson:
        return teaching.resumed(lesson_events.follow_link(visit, site, linked, list(parameters)), site)
    return replace(linked, scenario=scenario.unchecked(lesson="", step=1, revealed=False))


def _turn_to(visit: Visit, site: Site, value: str) -> Visit:
    """`value` is a page, or "page/section". Settings carry from page to page."""
    page, _, section = value.partition("/")
    if page not in MENU or (value == visit.page and not visit.scenario.lesson):
        return visit
    visit = lesson_events.leave(visit, site)
    scenario = (
        visit.scenario.changed(details=False)
        if page == visit.page
        else opened(page, visit.scenario, visit.page)
    )
    scenario = scenario.changed(section=section or OPENINGS.get(page, ""))
    visit = replace(visit, page=page, scenario=scenario, dialog="", draft=None)
    # A setting that came along, such as a new seed, must not leave a published page without its picture.
    presets = (view := view_of(visit, site)) and site.is_published and view[1].presets
    return replace(visit, scenario=presets.restored(scenario)) if presets else visit


def _fault_of(scenario: Scenario, visit: Visit, site: Site) -> str:
    """Why the view cannot be drawn at these settings, if it cannot."""
    try:
        if view := view_of(visit, site):
            view[1].parts[0](scenario, site.progress)
    except ValueError as error:
        return str(error)
    return ""


def _entered(visit: Visit, site: Site, values: Mapping[str, Any]) -> Visit:
    """Typed text is taken only if it leaves a picture, or if there was none to lose."""
    scenario = visit.scenario.changed(**values).following(visit.scenario)
    if (fault := _fault_of(scenario, visit, site)) and not _fault_of(visit.scenario, visit, site):
        raise ValueError(fault)
    rejected = {name: entry for name, entry in visit.rejected.items() if name not in values}
    return replace(visit, scenario=scenario, rejected=rejected)


def _set(visit: Visit, site: Site, name: str, value: Any) -> Visit:
    if name not in LINKED or name in ("lesson", "step", "revealed"):
        return visit
    if isinstance(KINDS[name], Names) and not value:
        raise ValueError("Keep at least one feature.")
    if name == "section" or not is_typed(KINDS[name]):
        scenario = visit.scenario.changed(**{name: value}).following(visit.scenario)
        return replace(visit, scenario=scenario)
    # Text that was refused may be right beside this, as the start of a support is once its end has moved.
    others = (other for other in visit.rejected if other != name and KINDS[other].when(visit.scenario))
    waiting = [{other: visit.rejected[other][0]} for other in others]
    for companion in [*waiting, {}]:
        try:
            return _entered(visit, site, {**companion, name: value})
        except ValueError as error:
            reason = str(error)
    return replace(visit, rejected={**visit.rejected, name: (str(value), reason)})


def _edited(visit: Visit, scenario: Scenario) -> Visit:
    """A button or a gesture has changed settings, and what it changed replaces any refused text."""
    same = {
        n: entry for n, entry in visit.rejected.items() if getattr(scenario, n) == getattr(visit.scenario, n)
    }
    return replace(visit, scenario=scenario.following(visit.scenario), rejected=same)


def _press(visit: Visit, site: Site, key: str) -> Visit:
    view = view_of(visit, site)
    for control in view[1].controls + view[1].more if view else ():
        if isinstance(control, Action) and control.key == key and control.when(visit.scenario):
            return _edited(visit, control.apply(visit.scenario, site.progress))
    return visit


def _gesture(visit: Visit, site: Site, view: str, gesture: Mapping[str, Any]) -> Visit:
    shown = view_of(visit, site)
    if shown is None or shown[1].on_gesture is None or view != view_name(visit, site):
        return visit
    return _edited(visit, shown[1].on_gesture(visit.scenario, Gesture(**gesture)))


def _reset(visit: Visit, _site: Site) -> Visit:
    return visit.starting_from(
        opened(visit.page, DEFAULT).changed(section=visit.scenario.section, **visit.scenario.tables)
    )


def _show_dialog(visit: Visit, site: Site, name: str) -> Visit:
    """The dialog of a table that is loaded opens on that table, so that its reading can be corrected."""
    visit = replace(visit, dialog=name, share_hide=visit.scenario.hide)
    return replace(visit, draft=table_events.reading_in_use(visit, site))


_HANDLERS: dict[str, Callable[..., Visit]] = {
    "open": _open,
    "page": _turn_to,
    "set": _set,
    "press": _press,
    "gesture": _gesture,
    "reset": _reset,
    "more": lambda visit, _site: replace(visit, more=not visit.more),
    "dialog": _show_dialog,
    "share-hide": lambda visit, _site, value: replace(visit, share_hide=KINDS["hide"].read(value)),
    "lesson-start": lambda visit, site, **where: teaching.resumed(
        lesson_events.start(visit, site, **where), site
    ),
    "lesson-leave": lesson_events.leave,
    "lesson-forward": lesson_events.forward,
    "lesson-back": lesson_events.back,
    "lesson-answer": lesson_events.answer,
    "lesson-name": lesson_events.sign,
    "lesson-restore": lesson_events.restore,
    "lesson-load": lesson_events.load,
    "class-start": teaching.start,
    "class-steer": teaching.steer,
    "class-end": teaching.end,
    "table-file": table_events.choose_file,
    "table-option": table_events.set_option,
    "table-role": table_events.set_role,
    "table-use": table_events.use,
    "table-remove": table_events.remove,
}


def advance(visit: Visit, event: Mapping[str, Any], site: Site) -> Visit:
    """The visit after `event`, whose "type" names a handler and whose other entries are its arguments.

    An event that cannot be applied changes nothing, and leaves a notice that says why.
    """
    visit = replace(visit, notices=())
    arguments = {name: value for name, value in event.items() if name != "type"}
    try:
        return _HANDLERS[event["type"]](visit, site, **arguments)
    except ValueError as error:
        return visit.with_notice(str(error))
    except Missing:
        raise
    except Exception:
        # The browser repeats an event until it is answered, so one that fails for good would end the visit.
        logging.getLogger(__name__).exception("The event %r failed", event["type"])
        return visit.with_notice("That did not work, through a fault of ours. Nothing has changed.")
