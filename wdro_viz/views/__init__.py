"""Scenario in, panels out: what each page computes and says. Nothing here imports Streamlit."""

from importlib import import_module
from typing import Any

from wdro_viz.scenario import DEFAULT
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
    """The panels and facts of a page, for settings named as in a link."""
    if page not in TITLES:
        raise ValueError(f"There is no page {page!r}. Choose from {', '.join(TITLES)}.")
    scenario = DEFAULT.changed(**settings)
    return load_page(page).section(scenario.section).scene(scenario)
