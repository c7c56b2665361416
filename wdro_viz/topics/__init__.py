"""One folder a page, with its settings, computing, charts and words. No page imports another."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wdro_viz.views.page import Page

# Each key is a folder here, a script in pages/ and a URL path.
TITLES = {
    "explore": "Explore",
    "distance": "Distance",
    "adversary": "Adversary",
    "dual": "Dual",
    "learning": "Linear models",
    "networks": "Networks",
    "decisions": "Decisions",
    "convergence": "Convergence",
    "guarantees": "Guarantees",
    "shift": "Domain shift",
    "balls": "Other balls",
}
# The menu's groups. A page in none stands on its own.
GROUPS = {
    "Basics": ("distance", "adversary", "dual"),
    "Learning": ("learning", "networks", "decisions"),
    "Theory": ("convergence", "guarantees", "shift", "balls"),
}
# The section that the menu opens, where a link that names none means another.
OPENINGS = {"guarantees": "bounds"}
# Shared settings that suit a page better than the defaults, which are part of the link format and cannot change.
STARTS: dict[str, dict[str, Any]] = {
    "networks": {"n": 100, "radius": 0.25, "order": 2},
    "decisions": {"n": 30, "radius": 0.03},
}


def load_page(key: str) -> "Page":
    """Pages load on first use, so that the home page does not wait for the others' libraries."""
    page: Page = import_module(f"{__name__}.{key}.page").PAGE
    return page
