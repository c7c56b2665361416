"""One folder a page, with its settings, computing, charts and words. No page imports another."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wdro_viz.views.page import Page

# Each key is a folder here, a script in pages/ and a URL path.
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


def load_page(key: str) -> "Page":
    """Pages load on first use, so that the home page does not wait for the others' libraries."""
    page: Page = import_module(f"{__name__}.{key}.page").PAGE
    return page
