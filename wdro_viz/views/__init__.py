"""Scenario in, panels out: what each page computes and says. Nothing here imports Streamlit."""

from importlib import import_module
from typing import Any

from wdro_viz.scenario import DEFAULT, KINDS, Scenario
from wdro_viz.scenario.presentation import PRESENTATION
from wdro_viz.views.page import Page, Scene

# Each key is a module here, a script in pages/ and a URL path.
TITLES = {
    "explore": "Explore",
    "adversary": "Adversary",
    "dual": "Dual",
    "convergence": "Convergence",
    "learning": "Learning",
    "guarantees": "Guarantees",
    "shift": "Domain shift",
    "balls": "Other balls",
}


def load_page(key: str) -> Page:
    """Pages load on first use, so that the home page does not wait for the others' libraries."""
    page: Page = import_module(f"{__name__}.{key}").PAGE
    return page


def view(page: str, **settings: Any) -> Scene:
    """The panels and facts of a page, for settings named as in a link. One that has no effect is an error."""
    if page not in TITLES:
        raise ValueError(f"There is no page {page!r}. Choose from {', '.join(TITLES)}.")
    sections = {section.key: section for section in load_page(page).sections}
    scenario = DEFAULT.changed(**settings)
    if scenario.section and scenario.section not in sections:
        raise ValueError(
            f"The page {page} has no section {scenario.section!r}. Choose from {', '.join(sections)}."
        )
    section, read = load_page(page).section(scenario.section), set()

    class Watched(Scenario):
        def __getattribute__(self, name: str) -> Any:
            read.add(name)
            return super().__getattribute__(name)

    scene = section.scene(Watched(**vars(scenario)))
    for name in settings:
        is_idle = name not in read or (name in section.settings and not KINDS[name].when(scenario))
        if is_idle and name not in PRESENTATION and getattr(scenario, name) != getattr(DEFAULT, name):
            offered = ", ".join(name for name in section.settings if KINDS[name].when(scenario))
            raise ValueError(f"{name} has no effect on this view. Leave it out, or use one of {offered}.")
    return scene
