"""Getting about: the menu of pages, and the tabs of a page's sections."""

from wdro_viz.text import rich
from wdro_viz.topics import GROUPS, OPENINGS, STARTS, load_page
from wdro_viz.views.page import Section
from wdro_viz.visit.elements import Element, button, element, event, group, menu, words
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import HOME, MENU, Visit, link_to, opened, path_of


def navigation(visit: Visit, site: Site) -> Element:
    """Links on a wide screen, and a menu on a narrow one."""
    queries: dict[str, str] = {}  # most pages open with the same settings

    def link(key: str) -> Element:
        if (start := repr((STARTS.get(key), OPENINGS.get(key)))) not in queries:
            queries[start] = link_to(HOME, opened(key, visit.own_scenario, visit.page), site)
        href, sends = path_of(key, site) + queries[start], event("page", value=key)
        return element("link", key, label=MENU[key], href=href, current=key == visit.page, event=sends)

    entries = {}
    for key in MENU:
        name = next((name for name, pages in GROUPS.items() if key in pages), "")
        if not name:
            entries[key] = link(key)
        elif name not in entries:
            entries[name] = element("submenu", name, label=name, children=list(map(link, GROUPS[name])))
    narrow = menu("page", "Page", MENU, visit.page, event("page"), look="page-menu")
    brand = words("brand", rich("wdro-viz"), "brand")
    return group("navigation", brand, *entries.values(), narrow, tag="nav", label="Pages")


def _has_tabs(visit: Visit) -> bool:
    return len(load_page(visit.page).sections) > 1 and not {"all", "section"} & set(visit.scenario.hide)


def talk_menu(visit: Visit, shown: Section) -> Element | None:
    """One menu for both, with this page's sections in place of the page."""
    options, here = dict[str, str](), f"{visit.page}/{shown.key}"
    for key, title in MENU.items():
        if key == visit.page and _has_tabs(visit):
            options |= {f"{key}/{each.key}": f"› {each.title}" for each in load_page(key).sections}
        elif "menu" not in visit.scenario.hide:
            options[key] = title
    value = here if here in options else visit.page
    return menu("page", "Page", options, value, event("page"), look="page-menu") if options else None


def tabs(visit: Visit, shown: Section) -> Element | None:
    if not _has_tabs(visit):
        return None
    made = (
        button(
            each.key,
            each.title,
            event("set", name="section", value=each.key),
            "minor" * bool(each.under),
            pressed=each.key == shown.key,
        )
        for each in load_page(visit.page).sections
        if each.under in ("", shown.key, shown.under)
    )
    return group("tabs", *made, role="group", label="Section")
